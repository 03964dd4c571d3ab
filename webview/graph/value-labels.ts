// Labels weights and neurons with the values of a backpropagation step, if the network is small enough.

import { getPointOnLine } from '../../src/protocol/graph';
import { formatNumber } from '../../src/util/format';
import type { Point } from '../state/selection';
import type { Theme } from '../state/theme';
import { prepareText, type PaintState } from './paint-state';

/** Lines cross at their midpoints, and are furthest apart near the layer with more neurons. */
const LABEL_LINE_FRACTION = { nearSource: 0.3, nearTarget: 0.7 };
const MIN_NEURON_SPACING_PX = 46;
const LABEL_OFFSET_PX = 8;
const FONT_SIZE_PX = 11;

/** Paints a background behind the text, so that a minus sign is distinguishable from the line under it. */
function paintLabel(context: CanvasRenderingContext2D, theme: Theme, value: number, { x, y }: Point): void {
  const text = formatNumber(value).replace('-', '−');
  const width = context.measureText(text).width + FONT_SIZE_PX / 2;
  context.fillStyle = theme.background;
  context.fillRect(x - width / 2, y - FONT_SIZE_PX / 2, width, FONT_SIZE_PX);
  context.fillStyle = theme.text;
  context.fillText(text, x, y);
}

export function paintValueLabels(context: CanvasRenderingContext2D, state: PaintState): void {
  const { geometry, theme, weightFrame, overlay } = state;
  const { layerBounds, routes } = geometry.layout;
  const hasSpaceForLabels = (layer: number) =>
    layerBounds[layer].height / layerBounds[layer].nodes.length >= MIN_NEURON_SPACING_PX;
  if (!overlay?.activeLinkIndices || !prepareText(context, { ...state, textScale: 1 })) return;
  for (const index of overlay.activeLinkIndices) {
    const [{ from, to }, { values }] = [routes[index].link, weightFrame.links[index]];
    if (
      !values ||
      !hasSpaceForLabels(from) ||
      !hasSpaceForLabels(to) ||
      !geometry.view.layers[to].settings?.hasWeights
    )
      continue;
    const lineFraction =
      LABEL_LINE_FRACTION[
        geometry.view.layers[from].units >= geometry.view.layers[to].units ? 'nearSource' : 'nearTarget'
      ];
    geometry.lines[index].forEach((line, cellIndex) => {
      if (Number.isFinite(values[cellIndex]))
        paintLabel(context, theme, values[cellIndex], getPointOnLine(line, lineFraction));
    });
  }
  layerBounds.forEach(({ x, nodes }, layer) => {
    for (const { firstUnit, unitCount, top } of hasSpaceForLabels(layer) ? nodes : []) {
      const value = overlay.values[layer].at(firstUnit);
      if (unitCount === 1 && value !== undefined)
        paintLabel(context, theme, value, { x, y: top - LABEL_OFFSET_PX });
    }
  });
}
