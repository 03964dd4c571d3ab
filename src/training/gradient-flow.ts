import { activations } from '../ir/activations';
import type { Architecture, Layer } from '../model/architecture';
import { findUpstreamLayers } from '../model/element-ref';
import type { TrainingSettings } from './settings';

/** Returns the layers with any path to the output through a non-differentiable activation. */
export function findLayersWithoutGradient(
  { layers, output }: Architecture,
  loss?: TrainingSettings['loss'],
): Set<string> {
  const hasDerivative = (layer: Layer) =>
    activations[layer.activation].isDifferentiable || (layer === output && loss === 'perceptron');
  const blockedLayers = new Set(
    layers.flatMap((layer) => (hasDerivative(layer) ? [] : [...findUpstreamLayers(layers, layer.name)])),
  );
  for (const { name, tiedTo } of layers.toReversed())
    if (tiedTo && blockedLayers.has(name)) blockedLayers.add(tiedTo);
  return blockedLayers;
}
