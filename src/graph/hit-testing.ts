// Finds the element of the graph at a point.

import type { ConnectionRef, ElementRef } from '../model/element-ref';
import { findNearestLine } from './curves';
import type { GraphGeometry } from './geometry';
import { findCellAt, type CellEndpoints, type HeatMapGrid } from './heat-map-grid';
import { getKernelCell } from './kernel-cells';
import { LAYER_HEADER_HEIGHT_PX } from './layer-header';
import { PRUNED_LEVEL } from './quantization';
import { containsPoint, type Point } from './shapes';
import type { WeightFrame } from './types';

const MARGIN_PX = 2;

/** What is currently drawn between the layers. */
export interface DrawnConnections {
  readonly weightFrame: WeightFrame;
  /** The connections of a neuron that are drawn over the heat maps. */
  readonly overlayConnections: readonly ConnectionRef[];
  /** Per link, the grid that is drawn over its sample, if any. */
  readonly detailGrids: readonly (HeatMapGrid | undefined)[];
}

const getCellIndex = (fraction: number, cellCount: number): number =>
  Math.max(0, Math.min(cellCount - 1, Math.floor(fraction * cellCount)));

export function hitTestBias(geometry: GraphGeometry, point: Point): ElementRef | undefined {
  return geometry.view.layers.flatMap(({ name }, layerIndex) =>
    geometry.layout.layerBounds[layerIndex].nodes.flatMap((node): ElementRef[] => {
      const marker = geometry.getBiasMarkerBounds(layerIndex, node);
      return marker && containsPoint(marker, point, MARGIN_PX)
        ? [{ kind: 'neuron', layer: name, unit: node.firstUnit }]
        : [];
    }),
  )[0];
}

/** Returns the neuron at `point`, or the layer whose header contains it. */
export function hitTestNode(
  geometry: GraphGeometry,
  point: Point,
): Exclude<ElementRef, { kind: 'connection' }> | undefined {
  for (const [layerIndex, { x, headerTop, headerWidth, nodes }] of geometry.layout.layerBounds.entries()) {
    const layer = geometry.view.layers[layerIndex].name;
    const header = {
      left: x - headerWidth / 2,
      width: headerWidth,
      top: headerTop,
      height: LAYER_HEADER_HEIGHT_PX - 6,
    };
    if (containsPoint(header, point)) return { kind: 'layer', layer };
    const node = nodes.find((candidate) => containsPoint(candidate, point, MARGIN_PX));
    if (!node) continue;
    const rank = node.firstUnit + getCellIndex((point.y - node.top) / node.height, node.unitCount);
    return { kind: 'neuron', layer, unit: geometry.getUnit(layerIndex, rank) };
  }
  return undefined;
}

function hitTestHeatMap(
  geometry: GraphGeometry,
  linkIndex: number,
  point: Point,
  detailGrid?: HeatMapGrid,
): CellEndpoints | undefined {
  const grid = detailGrid ?? geometry.grids[linkIndex]?.sampled;
  if (grid) return findCellAt(grid, point);
  const { link, heatMapBounds } = geometry.layout.routes[linkIndex];
  if (!heatMapBounds) return undefined;
  const row = getCellIndex((point.y - heatMapBounds.top) / heatMapBounds.height, link.rows);
  const column = getCellIndex((point.x - heatMapBounds.left) / heatMapBounds.width, link.columns);
  return getKernelCell(link, row, column);
}

export function hitTestConnection(
  geometry: GraphGeometry,
  point: Point,
  tolerance: number,
  { weightFrame, overlayConnections, detailGrids }: DrawnConnections,
): ElementRef | undefined {
  const {
    layout: { routes },
    view: { layers },
  } = geometry;
  const overlayLine = findNearestLine(
    overlayConnections.flatMap((connection) => geometry.getLine(connection) ?? []),
    point,
    tolerance,
  );
  const linkIndex = routes.findIndex(
    ({ heatMapBounds }) => heatMapBounds && containsPoint(heatMapBounds, point),
  );
  if (overlayLine ?? linkIndex < 0) {
    const visibleLines = routes.flatMap((route, index) => [
      ...geometry.lines[index].filter((_, cell) => weightFrame.links[index].levels[cell] !== PRUNED_LEVEL),
      ...geometry.getColumnLines(route),
    ]);
    const line = overlayLine ?? findNearestLine(visibleLines, point, tolerance);
    return line && { kind: 'connection', from: line.from, to: line.to };
  }
  const { from, to } = routes[linkIndex].link;
  const cell = hitTestHeatMap(geometry, linkIndex, point, detailGrids.at(linkIndex));
  return (
    cell && {
      kind: 'connection',
      from: { layer: layers[from].name, unit: cell.sourceUnit },
      to: { layer: layers[to].name, unit: cell.targetUnit },
    }
  );
}
