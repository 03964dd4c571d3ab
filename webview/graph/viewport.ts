// Zooming and panning. A graph opens at zoom 1, so that its text has its full size, and scrolls if it is larger.

import { signal } from '@preact/signals';
import type { Core } from 'cytoscape';
import type { ElementRef, Point, Rectangle, Size } from '../../src/protocol/graph';
import type { Command } from './commands';
import { geometry, viewport } from './layout-state';
import type { NetworkGeometry } from './paint-state';

const ZOOM = { minMax: 6, step: 1.3 };
/** Beyond this zoom, text and outlines keep their size on the screen. */
const MAX_TEXT_ZOOM = 1.6;
/** The size on the screen at which a heat map cell has room for its value, which runs along its longer side. */
const LABELED_CELL_SIZE_PX = { long: 48, short: 15 };
const REVEAL_MARGIN_PX = 50;

/** Undefined while the graph is not shown. */
export const cytoscapeInstance = signal<Core | undefined>(undefined);

/** Returns the length in the layout's coordinates of one pixel of text or of an outline. */
export const getTextScale = (zoom: number): number => Math.min(1, MAX_TEXT_ZOOM / zoom);

/** Returns the zoom from which a heat map cell shows its value. */
export const getLabelingZoom = ({ width, height }: Size): number =>
  Math.max(
    LABELED_CELL_SIZE_PX.long / Math.max(width, height),
    LABELED_CELL_SIZE_PX.short / Math.min(width, height),
  );

const getCellZoom = (cell: Size): number => 1.25 * getLabelingZoom(cell);

/** Limits the zoom to the range from the whole graph to single weights, and keeps the graph in view. Returns a dispose function. */
export function constrainViewport(cy: Core, { layout, grids }: NetworkGeometry): () => void {
  const cellSizes = layout.routes.flatMap(({ link, heatMapBounds }, linkIndex): Size[] => {
    const grid = grids[linkIndex]?.full;
    if (grid)
      return grid.strips.map(({ length, units }) => ({
        width: grid.x.length / grid.x.units.length,
        height: length / units.length,
      }));
    return heatMapBounds
      ? [{ width: heatMapBounds.width / link.columns, height: heatMapBounds.height / link.rows }]
      : [];
  });
  const minZoom = Math.min(1, cy.width() / layout.width, cy.height() / layout.height);
  cy.minZoom(minZoom).maxZoom(Math.max(ZOOM.minMax, ...cellSizes.map(getCellZoom)));
  const clampOffset = (offset: number, freeLength: number, alignment: number) =>
    freeLength >= 0 ? Math.round(freeLength * alignment) : Math.max(freeLength, Math.min(0, offset));
  function clampPan(): void {
    const [zoom, pan] = [cy.zoom(), cy.pan()];
    const x = clampOffset(pan.x, cy.width() - zoom * layout.width, 0.5);
    const y = clampOffset(pan.y, cy.height() - zoom * layout.height, 0);
    // Panning calls this function again.
    if (x !== pan.x || y !== pan.y) cy.pan({ x, y });
    else
      viewport.value = {
        zoom,
        area: { left: -x / zoom, top: -y / zoom, width: cy.width() / zoom, height: cy.height() / zoom },
      };
  }
  cy.on('viewport', clampPan);
  clampPan();
  return () => cy.off('viewport', clampPan);
}

export const resetViewport = (cy: Core): void => void cy.viewport({ zoom: 1, pan: { x: 0, y: 0 } });

function zoomToCell(cy: Core, cell: Rectangle): void {
  const zoom = Math.min(cy.maxZoom(), Math.max(cy.zoom(), getCellZoom(cell)));
  const pan = {
    x: cy.width() / 2 - zoom * (cell.left + cell.width / 2),
    y: cy.height() / 2 - zoom * (cell.top + cell.height / 2),
  };
  cy.viewport({ zoom, pan });
}

/** Returns the command that zooms to `item`, if that is a cell of a heat map. */
export function getZoomCommands(item: ElementRef | undefined): Command[] {
  const [cy, currentGeometry] = [cytoscapeInstance.value, geometry.value];
  if (!cy || !currentGeometry || item?.kind !== 'connection') return [];
  const cell = currentGeometry.getCellBounds(
    item,
    currentGeometry.grids[currentGeometry.getLinkIndex(item)]?.full,
  );
  return cell ? [{ title: 'Zoom to Weight', key: 'Z', run: () => zoomToCell(cy, cell) }] : [];
}

export function zoomViewport(cy: Core, steps: number): void {
  const level = cy.zoom() * ZOOM.step ** steps;
  cy.zoom({
    // A step stops at zoom 1.
    level: (level - 1) * (cy.zoom() - 1) < 0 ? 1 : level,
    renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 },
  });
}

export const toScreenPoint = (cy: Core, { x, y }: Point): Point => ({
  x: x * cy.zoom() + cy.pan().x,
  y: y * cy.zoom() + cy.pan().y,
});
export const toGraphPoint = (cy: Core, { x, y }: Point): Point => ({
  x: (x - cy.pan().x) / cy.zoom(),
  y: (y - cy.pan().y) / cy.zoom(),
});

/** If `point` is outside the viewport, pans until it is `REVEAL_MARGIN_PX` inside. */
export function panIntoView(cy: Core, point: Point): void {
  const { x, y } = toScreenPoint(cy, point);
  const computePanOffset = (coordinate: number, viewportLength: number) =>
    coordinate < 0
      ? REVEAL_MARGIN_PX - coordinate
      : coordinate > viewportLength
        ? viewportLength - REVEAL_MARGIN_PX - coordinate
        : 0;
  cy.panBy({ x: computePanOffset(x, cy.width()), y: computePanOffset(y, cy.height()) });
}
