import type { Diagram } from '../graph/diagrams';
import type { HeatMapImage } from '../graph/geometry';
import { getColorIntensity, MAX_LEVEL, PRUNED_LEVEL } from '../graph/quantization';
import { getMaxLineWidth, groupStrokes } from '../graph/strokes';
import {
  COLORS,
  estimateTextWidth,
  formatSigned,
  getSignColor,
  toRectAttributes,
  type Figure,
} from './figure-style';
import { renderSvgElement, renderSvgText, toSvgPathData } from './svg';

const HEATMAP_SHADE_COUNT = 24;

export function renderConnections({ geometry, weightFrame }: Figure, index: number): string[] {
  const route = geometry.layout.routes[index];
  const { levels } = weightFrame.links[index];
  const hasWeights = geometry.view.layers[route.link.to].settings?.hasWeights ?? false;
  const visibleLines = geometry.lines[index].flatMap(({ points }, cell) =>
    levels[cell] === PRUNED_LEVEL ? [] : [[points, levels[cell] / MAX_LEVEL] as const],
  );
  return groupStrokes(visibleLines, getMaxLineWidth(route, visibleLines.length, hasWeights)).map((stroke) =>
    renderSvgElement('path', {
      stroke: !hasWeights ? COLORS.muted : stroke.isNegative ? COLORS.negative : COLORS.positive,
      'stroke-width': stroke.width,
      'stroke-opacity': stroke.opacity,
      d: toSvgPathData(stroke.lines),
    }),
  );
}

/** Renders the cells as vector graphics, with one path per shade. */
function renderHeatmapCells(levels: Int8Array, columns: number): string[] {
  const paths = new Map<number, string>();
  levels.forEach((level, cell) => {
    const shade =
      level === PRUNED_LEVEL
        ? 0
        : Math.sign(level) * Math.round(HEATMAP_SHADE_COUNT * getColorIntensity(level));
    if (shade !== 0)
      paths.set(shade, `${paths.get(shade) ?? ''}M${cell % columns} ${Math.floor(cell / columns)}h1v1h-1z`);
  });
  return [...paths].map(([shade, d]) =>
    renderSvgElement('path', {
      fill: getSignColor(shade),
      'fill-opacity': Math.abs(shade) / HEATMAP_SHADE_COUNT,
      d,
    }),
  );
}

const renderHeatmapStrips = ({ levels, columnCount, strips }: HeatMapImage): string[] =>
  strips.map(({ bounds: { left, top, width, height }, firstRow, rowCount }) => {
    const matrix = [width / columnCount, 0, 0, height / rowCount, left, top].map((coefficient) =>
      coefficient.toFixed(4),
    );
    return renderSvgElement(
      'g',
      { transform: `matrix(${matrix.join(' ')})`, 'shape-rendering': 'crispEdges' },
      renderHeatmapCells(
        levels.subarray(firstRow * columnCount, (firstRow + rowCount) * columnCount),
        columnCount,
      ),
    );
  });

export function renderHeatmap({ geometry, weightFrame }: Figure, index: number): string[] {
  const route = geometry.layout.routes[index];
  const { link, heatMapBounds } = route;
  const bands = geometry
    .getShadedBands(route)
    .map((edges) =>
      renderSvgElement('path', { fill: COLORS.text, 'fill-opacity': 0.06, d: toSvgPathData(edges, true) }),
    );
  const image = geometry.arrangeHeatMap(index, weightFrame.links[index].levels);
  if (!heatMapBounds || !image) return bands;
  const { left, top, width, height } = heatMapBounds;
  const { layers } = geometry.view;
  const [targetCount, sourceCount] = [layers[link.to].units, layers[link.from].units];
  const shape = `${targetCount} × ${sourceCount}${link.rows * link.columns < targetCount * sourceCount ? ', sampled' : ''}`;
  const caption = `${link.sample ? shape : 'kernels'} · ±${formatSigned(weightFrame.links[index].scale)}`;
  const [x, y, captionWidth] = [left + width / 2, top + height + 13, 0.8 * estimateTextWidth(caption)];
  return [
    ...bands,
    renderSvgElement('rect', { ...toRectAttributes(heatMapBounds), fill: COLORS.background }),
    ...renderHeatmapStrips(image),
    renderSvgElement('rect', {
      ...toRectAttributes(heatMapBounds),
      fill: 'none',
      stroke: COLORS.muted,
      'stroke-width': 0.5,
    }),
    // The caption's background, because a skip connection may pass behind it.
    renderSvgElement('rect', {
      x: x - captionWidth / 2,
      y: y - 10,
      width: captionWidth,
      height: 13,
      rx: 3,
      fill: COLORS.background,
      opacity: 0.85,
    }),
    renderSvgText(caption, { x, y, 'font-size': 11, fill: COLORS.muted }),
  ];
}

export const renderDiagram = ({ connectivityLines, boxes, cells, curves, labels }: Diagram): string[] => [
  ...connectivityLines.map((points) =>
    renderSvgElement('path', {
      fill: 'none',
      stroke: COLORS.muted,
      'stroke-opacity': 0.35,
      d: toSvgPathData([points]),
    }),
  ),
  ...boxes.map((box) =>
    renderSvgElement('rect', {
      ...toRectAttributes(box),
      rx: 2,
      fill: COLORS.background,
      stroke: COLORS.muted,
      'stroke-opacity': 0.5,
    }),
  ),
  ...cells.map((cell) =>
    renderSvgElement('rect', {
      ...toRectAttributes(cell),
      fill: COLORS.positive,
      'fill-opacity': cell.opacity,
    }),
  ),
  ...curves.map((points) =>
    renderSvgElement('polyline', {
      fill: 'none',
      stroke: COLORS.positive,
      points: points.map(({ x, y }) => `${x.toFixed(2)},${y.toFixed(2)}`).join(' '),
    }),
  ),
  ...labels.map(({ text, x, y }) => renderSvgText(text, { x, y: y + 4, 'font-size': 11 })),
];
