// Display names of layers, neurons and connections, used by both the worker and the webview.

import type { ConnectionRef, ElementRef, NeuronRef } from '../model/element-ref';
import type { LayerView } from './types';

/** The input layer has index 0. */
export interface LabeledGraph {
  readonly layers: readonly Pick<LayerView, 'name' | 'labels' | 'isFeaturewise' | 'sourceLabels' | 'grid'>[];
}

function formatGridPosition(
  { height, width, channels }: NonNullable<LayerView['grid']>,
  unit: number,
): string {
  const position = Math.floor(unit / channels);
  return [
    ...(channels > 1 ? [`channel ${(unit % channels) + 1}`] : []),
    ...(height > 1 ? [`row ${Math.floor(position / width) + 1}`] : []),
    `column ${(position % width) + 1}`,
  ].join(', ');
}

export function formatNeuronName({ layers }: LabeledGraph, { layer, unit }: NeuronRef): string {
  const { labels, isFeaturewise, sourceLabels, grid } = layers.find(({ name }) => name === layer) ?? {};
  const inputLabel = isFeaturewise ? layers[0].labels?.at(unit) : sourceLabels?.at(unit);
  if (labels?.at(unit) !== undefined) return labels[unit];
  if (inputLabel !== undefined) return `${inputLabel} in ${layer}`;
  return grid ? `${layer} (${formatGridPosition(grid, unit)})` : `${layer} #${unit + 1}`;
}

export const formatConnectionName = (network: LabeledGraph, { from, to }: ConnectionRef): string =>
  `${formatNeuronName(network, from)} → ${formatNeuronName(network, to)}`;

export function formatElementName(network: LabeledGraph, element: ElementRef): string {
  if (element.kind === 'layer') return element.layer;
  return element.kind === 'neuron'
    ? formatNeuronName(network, element)
    : formatConnectionName(network, element);
}
