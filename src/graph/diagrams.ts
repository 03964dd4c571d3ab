// Diagrams of what a layer does where it has no weight matrix to show. The editor and the figure both draw them.

import type { PoolingWindow } from '../model/layers/layer-type';
import { computeMean } from '../util/statistics';
import type { GraphGeometry } from './geometry';
import type { LinkRoute } from './layout-types';
import type { Point, Rectangle } from './shapes';
import type { ColumnGlyph } from './types';

const BAND_LINE_COUNT = 13;
const GLYPH_PADDING_PX = 2;
const DOT_SIZE_PX = 1.8;
const POOLING = { maxWindowSide: 3, cellSize: 10, labelHeight: 26 };

/** The parts are drawn in this order. */
export interface Diagram {
  /** Drawn muted. */
  readonly connectivityLines: (readonly Point[])[];
  /** Outlined, and filled with the background color. */
  readonly boxes: Rectangle[];
  /** Filled with the color of a positive weight. */
  readonly cells: (Rectangle & { readonly opacity: number })[];
  /** Polylines in the same color. */
  readonly curves: (readonly Point[])[];
  /** Centered on their points. */
  readonly labels: (Point & { readonly text: string })[];
}

function addGlyph({ boxes, cells, curves }: Diagram, glyph: ColumnGlyph, node: Rectangle): void {
  // The layer passes this column through.
  if (glyph.curves.length + glyph.points.length === 0 && glyph.gain === undefined) return;
  const [width, height] = [node.width - 2 * GLYPH_PADDING_PX, node.height - 2 * GLYPH_PADDING_PX];
  const toPoint = (x: number, y: number) => ({
    x: node.left + node.width / 2 + (x * width) / 2,
    y: node.top + node.height / 2 - (y * height) / 2,
  });
  if (glyph.gain !== undefined) {
    const { x, y } = toPoint(-1, 0);
    cells.push({ left: x, top: y - 2.5, width: glyph.gain * width, height: 5, opacity: 0.85 });
    return;
  }
  boxes.push(node);
  for (const values of glyph.curves)
    curves.push(values.map((value, index) => toPoint((2 * index) / (values.length - 1) - 1, value)));
  for (const [pointX, pointY] of glyph.points) {
    const { x, y } = toPoint(pointX, pointY);
    cells.push({
      left: x - DOT_SIZE_PX / 2,
      top: y - DOT_SIZE_PX / 2,
      width: DOT_SIZE_PX,
      height: DOT_SIZE_PX,
      opacity: 0.8,
    });
  }
}

/** Draws two windows per axis of example values, and under them the value that each window is reduced to. */
function addPoolingExample({ boxes, cells, labels }: Diagram, pooling: PoolingWindow, center: Point): void {
  const [rowCount, columnCount] = [pooling.height, pooling.width].map((side) =>
    Math.min(POOLING.maxWindowSide, side),
  );
  const windowRowCount = pooling.height > 1 ? 2 : 1;
  const size = (2 * POOLING.cellSize) / Math.max(2, columnCount);
  const [width, height] = [size * columnCount, size * rowCount];
  const resultSize = 1.4 * POOLING.cellSize;
  for (let windowIndex = 0; windowIndex < 2 * windowRowCount; windowIndex++) {
    const [windowRow, windowColumn] = [windowIndex >> 1, windowIndex & 1];
    const left = center.x + (windowColumn - 1) * (width + 2) + 1;
    const top = center.y - POOLING.labelHeight / 2 + (windowRow - windowRowCount) * (height + 2);
    const area = rowCount * columnCount;
    const peak = [1, 0.45, 0.3, 0.75][windowIndex];
    const values = Array.from({ length: area }, (_, offset) =>
      offset === (3 * windowIndex + 1) % area ? peak : 0.1 + 0.04 * (offset % 3),
    );
    const result = {
      left: center.x + (windowColumn - 1) * (resultSize + 2) + 1,
      top: center.y + POOLING.labelHeight / 2 + windowRow * (resultSize + 2),
      width: resultSize,
      height: resultSize,
    };
    boxes.push({ left, top, width, height }, result);
    cells.push(
      ...values.map((opacity, offset) => ({
        left: left + size * (offset % columnCount),
        top: top + size * Math.floor(offset / columnCount),
        width: size,
        height: size,
        opacity,
      })),
      {
        ...result,
        opacity: pooling.reduction === 'max' ? peak : computeMean(values),
      },
    );
  }
  labels.push({ ...center, text: `↓ ${pooling.reduction}` });
}

function listBandLines(geometry: GraphGeometry, route: LinkRoute): Point[][] {
  const [[upper, lower]] = geometry.getBandOutlines(route);
  return Array.from({ length: BAND_LINE_COUNT }, (_, lineIndex) =>
    upper.map(({ x, y }, index) => ({
      x,
      y: y + ((lower[lower.length - 1 - index].y - y) * (lineIndex + 0.5)) / BAND_LINE_COUNT,
    })),
  );
}

/** @param glyphs Per layer, a glyph for each of its nodes, or none. */
export function buildDiagram(geometry: GraphGeometry, glyphs: readonly (readonly ColumnGlyph[])[]): Diagram {
  const diagram: Diagram = { connectivityLines: [], boxes: [], cells: [], curves: [], labels: [] };
  const { routes, layerBounds } = geometry.layout;
  for (const route of routes) {
    const { to, renderMode } = route.link;
    const { pooling } = geometry.view.layers[to];
    diagram.connectivityLines.push(...geometry.getColumnLines(route).map(({ points }) => points));
    if (renderMode !== 'band') continue;
    if (!pooling) diagram.connectivityLines.push(...listBandLines(geometry, route));
    else {
      const { x, top, height, column } = layerBounds[to];
      const previousX = layerBounds.find((bounds) => bounds.column === column - 1)?.x ?? x;
      addPoolingExample(diagram, pooling, { x: (previousX + x) / 2, y: top + height / 2 });
    }
  }
  glyphs.forEach((layerGlyphs, layerIndex) =>
    layerGlyphs.forEach((glyph, nodeIndex) =>
      addGlyph(diagram, glyph, layerBounds[layerIndex].nodes[nodeIndex]),
    ),
  );
  return diagram;
}
