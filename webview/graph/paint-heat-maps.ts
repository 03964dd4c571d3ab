import {
  appendCurve,
  listStripBounds,
  quantizeForDisplay,
  type HeatMapImage,
  type LinkRoute,
} from '../../src/protocol/graph';
import { formatNumber } from '../../src/util/format';
import { createHeatMapImage } from '../state/theme';
import type { HeatMapDetail } from './layout-state';
import { DIMMED_OPACITY, isInactiveLink, prepareText, type PaintState } from './paint-state';
import { copyToScratchCanvas } from './scratch-canvas';
import { getLabelingZoom } from './viewport';

function paintBands(
  context: CanvasRenderingContext2D,
  { geometry, theme }: PaintState,
  route: LinkRoute,
): void {
  context.fillStyle = theme.text;
  context.globalAlpha = 0.06;
  for (const [upper, lower] of geometry.getShadedBands(route)) {
    context.beginPath();
    appendCurve(context, upper);
    appendCurve(context, lower, true);
    context.fill();
  }
  context.globalAlpha = 1;
}

function paintImage(
  context: CanvasRenderingContext2D,
  { theme, zoom }: PaintState,
  { levels, columnCount, strips }: HeatMapImage,
  opacity: number,
): void {
  const image = copyToScratchCanvas(createHeatMapImage(levels, columnCount));
  context.fillStyle = theme.background;
  for (const { bounds, firstRow, rowCount } of strips) {
    const { left, top, width, height } = bounds;
    context.fillRect(left, top, width, height);
    // Cells under a pixel wide are averaged with their neighbors, not skipped.
    context.imageSmoothingEnabled = devicePixelRatio * zoom * width < columnCount;
    context.globalAlpha = opacity;
    context.drawImage(image, 0, firstRow, columnCount, rowCount, left, top, width, height);
    context.globalAlpha = 1;
  }
}

/** Prints each weight in the visible part of its cell, if the cell has room for it. */
function paintCellValues(
  context: CanvasRenderingContext2D,
  state: PaintState,
  { grid, weights }: HeatMapDetail,
): void {
  const { theme, zoom, visibleArea } = state;
  const columnCount = grid.x.units.length;
  const getVisibleCenter = (start: number, length: number, areaStart: number, areaLength: number) =>
    (zoom * (Math.max(start, areaStart) + Math.min(start + length, areaStart + areaLength))) / 2;
  context.save();
  // The text is drawn in screen pixels, since a font size below one pixel would be rounded.
  context.scale(1 / zoom, 1 / zoom);
  prepareText(context, { ...state, textScale: 1 });
  [context.fillStyle, context.strokeStyle, context.lineWidth, context.lineJoin] = [
    theme.text,
    theme.background,
    3,
    'round',
  ];
  for (const { bounds, firstRow, rowCount } of listStripBounds(grid)) {
    const [width, height] = [bounds.width / columnCount, bounds.height / rowCount];
    if (zoom < getLabelingZoom({ width, height })) continue;
    weights
      .subarray(firstRow * columnCount, (firstRow + rowCount) * columnCount)
      .forEach((weight, cellIndex) => {
        if (Number.isNaN(weight)) return;
        const text = formatNumber(weight, 2).replace('-', '−');
        const [left, top] = [
          bounds.left + width * (cellIndex % columnCount),
          bounds.top + height * Math.floor(cellIndex / columnCount),
        ];
        context.save();
        context.translate(
          getVisibleCenter(left, width, visibleArea.left, visibleArea.width),
          getVisibleCenter(top, height, visibleArea.top, visibleArea.height),
        );
        if (height > width) context.rotate(-Math.PI / 2);
        context.strokeText(text, 0, 0);
        context.fillText(text, 0, 0);
        context.restore();
      });
  }
  context.restore();
}

export function paintHeatMap(context: CanvasRenderingContext2D, state: PaintState, linkIndex: number): void {
  const { geometry, theme, textScale, expandedConnections, weightFrame, heatMapDetails } = state;
  const route = geometry.layout.routes[linkIndex];
  const { heatMapBounds } = route;
  paintBands(context, state, route);
  const { levels, scale } = weightFrame.links[linkIndex];
  const image = geometry.arrangeHeatMap(linkIndex, levels);
  if (!heatMapBounds || !image) return;

  const opacity = expandedConnections.length > 0 || isInactiveLink(state, linkIndex) ? DIMMED_OPACITY : 1;
  paintImage(context, state, image, opacity);
  const detail = heatMapDetails.at(linkIndex);
  if (detail) {
    const { grid, weights } = detail;
    paintImage(
      context,
      state,
      {
        levels: quantizeForDisplay(weights, scale).levels,
        columnCount: grid.x.units.length,
        strips: listStripBounds(grid),
      },
      opacity,
    );
    paintCellValues(context, state, detail);
  }
  const { left, top, width, height } = heatMapBounds;
  context.strokeStyle = theme.grid;
  context.lineWidth = textScale;
  context.strokeRect(left, top, width, height);
  context.fillStyle = theme.muted;
  if (prepareText(context, state))
    context.fillText(`±${formatNumber(scale, 2)}`, left + width / 2, top + height + 10 * textScale);
}
