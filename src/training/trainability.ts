import { activations } from '../ir/activations';
import { findFeaturewiseLayers, hasTrainableParameters, type Architecture } from '../model/architecture';
import { isElementwiseLayer, isFeatureTransform, readsIndices } from '../model/layers';
import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import type { ProblemSize } from './defaults';
import { algorithms } from './optimizers';
import type { TrainingSettings } from './settings';

/**
 * Only with crossEntropy is the perturbation independent of the target. With any other loss it leaks the
 * target, which a trainable `curve` layer quickly learns to decode.
 */
function checkAdversarialLabelLeakage(
  architecture: Architecture,
  { adversarial, loss }: TrainingSettings,
): void {
  if (adversarial === 0 || loss === 'crossEntropy') return;
  const featurewiseLayers = findFeaturewiseLayers(architecture, isFeatureTransform);
  const leakingLayer = architecture.layers.find(
    (layer) =>
      isElementwiseLayer(layer) &&
      !layer.frozen &&
      layer.from.some((source) => featurewiseLayers.has(source)),
  );
  if (!leakingLayer) return;
  throw new InputError(
    'target-leakage',
    `With the loss ${quoteString(loss)}, the perturbation depends on the target, and the curve layer ${quoteString(leakingLayer.name)} would learn to decode it (target leakage). Remove this key or that layer, or use "crossEntropy" for classification.`,
    ['training', 'adversarial'],
  );
}

function checkTablesTrainable({ layers }: Architecture, { algorithm }: TrainingSettings): void {
  const embedding = layers.find((layer) => readsIndices(layer) && hasTrainableParameters(layer));
  if (!embedding || algorithms[algorithm].trainsTables) return;
  const alternatives = Object.entries(algorithms).flatMap(([name, { trainsTables }]) =>
    trainsTables ? name : [],
  );
  throw new InputError(
    'unsupported-algorithm',
    `${algorithm} cannot train the embedding layer ${quoteString(embedding.name)}. Use one of ${alternatives.join(', ')}, or freeze or remove the layer.`,
    ['training', 'algorithm'],
  );
}

/** Throws an InputError if `settings.algorithm` cannot train `architecture`. */
export function checkTrainable(
  architecture: Architecture,
  settings: TrainingSettings,
  problem: ProblemSize,
): void {
  const [{ layers }, { algorithm }] = [architecture, settings];
  if (!layers.some(hasTrainableParameters))
    throw new InputError('untrainable', 'Every layer is frozen, so there is nothing to train.', ['layers']);
  checkAdversarialLabelLeakage(architecture, settings);
  checkTablesTrainable(architecture, settings);
  algorithms[algorithm].validate?.(architecture, settings, problem);
  if (!algorithms[algorithm].needsGradients) return;
  // Every trainable layer, and every layer downstream of one, must be differentiable.
  const gradientLayers = new Set<string>();
  layers.forEach((layer, index) => {
    const { name, from, tiedTo, activation } = layer;
    if (
      !hasTrainableParameters(layer) &&
      ![...from, tiedTo ?? ''].some((source) => gradientLayers.has(source))
    )
      return;
    gradientLayers.add(name);
    if (activations[activation].isDifferentiable) return;
    throw new InputError(
      'unsupported-algorithm',
      `${algorithm} requires gradients, and the derivative of ${quoteString(activation)} is zero everywhere. Use the algorithm perceptron, hebb or pDelta, change the activation to "sigmoid", or freeze the layer.`,
      ['layers', index, 'activation'],
    );
  });
}
