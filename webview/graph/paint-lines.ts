import {
  appendCurve,
  getMaxLineWidth,
  getMaxMagnitude,
  groupStrokes,
  MAX_LEVEL,
  PRUNED_LEVEL,
  type ConnectionLine,
  type NeuronRef,
} from '../../src/protocol/graph';
import type { Theme } from '../state/theme';
import { DIMMED_OPACITY, isInactiveLink, type PaintState } from './paint-state';

const isIncidentTo = ({ from, to }: ConnectionLine, neuron: NeuronRef): boolean =>
  [from, to].some(({ layer, unit }) => layer === neuron.layer && unit === neuron.unit);

/** @param lines Pairs of a line and its weight as a signed fraction of `maxWidth`. */
function strokeLines(
  context: CanvasRenderingContext2D,
  theme: Theme,
  lines: readonly (readonly [ConnectionLine, number])[],
  maxWidth: number,
  opacity: number,
): void {
  for (const stroke of groupStrokes(lines, maxWidth)) {
    context.beginPath();
    for (const { points } of stroke.lines) appendCurve(context, points);
    context.strokeStyle = stroke.isNegative ? theme.negative : theme.positive;
    context.lineWidth = stroke.width;
    context.globalAlpha = opacity * stroke.opacity;
    context.stroke();
  }
  context.globalAlpha = 1;
}

export function paintLines(context: CanvasRenderingContext2D, state: PaintState): void {
  const { geometry, theme, weightFrame, focusedNeuron, overlay, isWeightDelta } = state;
  geometry.lines.forEach((lines, index) => {
    const { levels } = weightFrame.links[index];
    const route = geometry.layout.routes[index];
    const { link } = route;
    const sourceActivations =
      overlay?.linkQuantity === 'signal' ? overlay.neurons[link.from].levels : undefined;
    // Lines into a layer without weights show only connectivity, so they are muted.
    const colors = geometry.view.layers[link.to].settings?.hasWeights
      ? theme
      : { ...theme, positive: theme.muted };
    const weightedLines = lines.flatMap((line, cellIndex) =>
      levels[cellIndex] === PRUNED_LEVEL
        ? []
        : [
            [
              line,
              (levels[cellIndex] / MAX_LEVEL) *
                (sourceActivations ? sourceActivations[line.from.unit] / MAX_LEVEL : 1),
            ] as const,
          ],
    );
    const maxWidth = getMaxLineWidth(route, weightedLines.length, colors === theme);
    const opacity = (focusedNeuron ?? isInactiveLink(state, index)) ? DIMMED_OPACITY : 1;
    // A zero delta has no sign, so its line is muted.
    const isUnchanged = ([, fraction]: (typeof weightedLines)[number]) => isWeightDelta && fraction === 0;
    strokeLines(
      context,
      { ...theme, positive: theme.muted },
      weightedLines.filter(isUnchanged),
      maxWidth,
      opacity,
    );
    strokeLines(
      context,
      colors,
      weightedLines.filter((line) => !isUnchanged(line)),
      maxWidth,
      opacity,
    );
    if (focusedNeuron)
      strokeLines(
        context,
        theme,
        weightedLines.filter(([line]) => isIncidentTo(line, focusedNeuron)),
        Math.max(3.5, maxWidth),
        1,
      );
  });
}

export function paintExpandedConnections(
  context: CanvasRenderingContext2D,
  { geometry, theme, expandedConnections }: PaintState,
): void {
  const scale = getMaxMagnitude(expandedConnections.map(({ weight }) => weight)) || 1;
  const lines = expandedConnections.flatMap((connection) => {
    const line = geometry.getLine(connection);
    return line ? [[line, connection.weight / scale] as const] : [];
  });
  strokeLines(context, theme, lines, 3.5, 1);
}
