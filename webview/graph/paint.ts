// Paints everything that changes during a run, on a canvas under Cytoscape's. Restyling that many
// Cytoscape edges per frame would be too slow.

import { appendCurve, MAX_LEVEL, PRUNED_LEVEL, type ElementRef } from '../../src/protocol/graph';
import { paintDiagram } from './paint-diagram';
import { paintHeatMap } from './paint-heat-maps';
import { paintExpandedConnections, paintLines } from './paint-lines';
import { paintLayerNodes } from './paint-nodes';
import type { PaintState } from './paint-state';
import { paintValueLabels } from './value-labels';

/** Highlights a connection, or a neuron in a node of several. Cytoscape highlights the other neurons. */
function paintHighlight(
  context: CanvasRenderingContext2D,
  { geometry, theme, weightFrame, heatMapDetails, textScale }: PaintState,
  item: ElementRef,
): void {
  context.strokeStyle = theme.text;
  context.lineWidth = 1.5 * textScale;
  if (item.kind === 'neuron') {
    const layerIndex = geometry.getLayerIndex(item.layer);
    const { left, width, unitCount } = geometry.getNode(layerIndex, item.unit);
    if (unitCount > 1)
      context.strokeRect(left - 3, geometry.getNeuronY(layerIndex, item.unit) - 2.5, width + 6, 5);
  }
  if (item.kind !== 'connection') return;
  const linkIndex = geometry.getLinkIndex(item);
  const [cell, line] = [
    geometry.getCellBounds(item, heatMapDetails.at(linkIndex)?.grid),
    geometry.getLine(item),
  ];
  const margin = 2 * textScale;
  if (cell)
    context.strokeRect(
      cell.left - margin,
      cell.top - margin,
      cell.width + 2 * margin,
      cell.height + 2 * margin,
    );
  // When zoomed in on a cell, its line would cross the values around it.
  if (!line || (cell && textScale < 1)) return;
  const { renderMode, columns } = geometry.view.links[linkIndex];
  const quantizedValue =
    renderMode === 'lines'
      ? weightFrame.links[linkIndex].levels[item.to.unit * columns + item.from.unit]
      : PRUNED_LEVEL;
  context.beginPath();
  appendCurve(context, line.points);
  if (quantizedValue === PRUNED_LEVEL) {
    context.setLineDash([4, 4]);
    context.lineWidth = 1;
    context.stroke();
    context.setLineDash([]);
    return;
  }
  const width = 1.5 + (3.5 * Math.abs(quantizedValue)) / MAX_LEVEL;
  for (const [color, extraWidth] of [
    [theme.text, 4],
    [theme.background, 2],
    [quantizedValue < 0 ? theme.negative : theme.positive, 0],
  ] as const) {
    context.strokeStyle = color;
    context.lineWidth = width + extraWidth;
    context.stroke();
  }
}

/** Paints a background behind the overlay's active layer. */
function paintActiveLayerHighlight(
  context: CanvasRenderingContext2D,
  { geometry, theme, overlay }: PaintState,
): void {
  if (overlay?.activeLayerIndex === undefined) return;
  const { left, top, width, height } = geometry.layout.layerBounds[overlay.activeLayerIndex];
  context.beginPath();
  context.roundRect(left - 14, top - 4, width + 28, height + 8, 10);
  context.fillStyle = theme.text;
  context.globalAlpha = 0.1;
  context.fill();
  context.globalAlpha = 1;
}

export function paintGraph(context: CanvasRenderingContext2D, state: PaintState): void {
  const { geometry, theme, highlightedElements, connectionPreview } = state;
  const { routes, layerBounds } = geometry.layout;
  paintActiveLayerHighlight(context, state);
  paintLines(context, state);
  routes.forEach((_, index) => paintHeatMap(context, state, index));
  paintDiagram(context, state);
  paintExpandedConnections(context, state);
  layerBounds.forEach((_, layerIndex) => paintLayerNodes(context, state, layerIndex));
  for (const item of highlightedElements) paintHighlight(context, state, item);
  paintValueLabels(context, state);
  if (!connectionPreview) return;
  context.beginPath();
  appendCurve(context, [connectionPreview.from, connectionPreview.to]);
  context.strokeStyle = connectionPreview.isInvalid ? theme.error : theme.text;
  context.lineWidth = 2;
  context.setLineDash([6, 4]);
  context.stroke();
  context.setLineDash([]);
}
