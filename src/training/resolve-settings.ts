import type { LayerSpec, TrainingSpec } from '../document/schema';
import { activations } from '../ir/activations';
import { losses, type LossDefinition } from '../ir/losses';
import type { Architecture, OutputSpec } from '../model/architecture';
import { checkEnsembleSize } from '../model/ensemble';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import { chooseDefaultHyperparameters, chooseDefaultLayers, type ProblemSize } from './defaults';
import { algorithms } from './optimizers';
import { DEFAULT_SEED, type TrainingSettings } from './settings';

const DEFAULT_PRECISION = 'f32';
/** Each adversarial step computes the full covariance matrix of the inputs. */
const MAX_ADVERSARIAL_INPUTS = 1000;

/** Defaults for an explicit `algorithm`: no regularization and no schedule. */
const BASE_SETTINGS = {
  schedule: 'constant',
  momentum: 0,
  nesterov: false,
  beta1: 0.9,
  beta2: 0.999,
  batchSize: 32,
  epochs: 200,
  patience: 0,
  shuffle: true,
  l1: 0,
  l2: 0,
  weightDecay: 0,
  weightAveraging: 0,
  inputGain: 1,
  inputShrinkage: 0,
  noiseShrinkage: 0,
  adaptiveDecay: false,
  adversarial: 0,
  clipNorm: 0,
  labelSmoothing: 0,
  restarts: 0,
  ensemble: 1,
  pseudoInverse: false,
  precision: DEFAULT_PRECISION,
  seed: DEFAULT_SEED,
} satisfies TrainingSpec;

export function resolveLoss(
  spec: TrainingSpec | undefined,
  { output }: Architecture,
  outputs: OutputSpec,
): TrainingSettings['loss'] {
  const isCompatible = ({ requiredActivations }: LossDefinition) =>
    requiredActivations?.includes(output.activation) ?? true;
  const defaultLoss = spec?.algorithm && algorithms[spec.algorithm].defaults.loss;
  const loss =
    spec?.loss ??
    (defaultLoss && isCompatible(losses[defaultLoss])
      ? defaultLoss
      : outputs.kind === 'classes' && isCompatible(losses.crossEntropy)
        ? 'crossEntropy'
        : 'mse');
  const { requiredActivations = [] }: LossDefinition = losses[loss];
  if (isCompatible(losses[loss])) return loss;
  throw new InputError(
    'conflicting-keys',
    `${quoteString(loss)} requires the output activation ${requiredActivations.map(quoteString).join(' or ')}, not ${quoteString(output.activation)}. Change the activation, or use the loss "mse".`,
    ['training', 'loss'],
  );
}

/** The floating-point precision in which a document's network is computed. */
export const resolvePrecision = (spec: TrainingSpec = {}): TrainingSettings['precision'] =>
  spec.precision ?? algorithms[spec.algorithm ?? 'adam'].defaults.precision ?? DEFAULT_PRECISION;

/** Describes the first requirement of adversarial training that the network does not meet, if any. */
function findUnmetAdversarialRequirement({ layers, inputCount }: Architecture): string | undefined {
  if (inputCount > MAX_ADVERSARIAL_INPUTS)
    return `at most ${MAX_ADVERSARIAL_INPUTS} inputs, and the network has ${inputCount}`;
  const nonDifferentiableLayer = layers.find(({ activation }) => !activations[activation].isDifferentiable);
  return (
    nonDifferentiableLayer &&
    `differentiable activations, and the layer ${quoteString(nonDifferentiableLayer.name)} has ${quoteString(nonDifferentiableLayer.activation)}`
  );
}

export function resolveSettings(
  spec: TrainingSpec,
  architecture: Architecture,
  problem: ProblemSize,
  diagnostics: DiagnosticCollector,
): TrainingSettings {
  const loss = resolveLoss(spec, architecture, problem.outputs);
  const algorithm = spec.algorithm ?? 'adam';
  const { defaults, ignoredSettings } = algorithms[algorithm];
  const automaticSettings = spec.algorithm ? {} : chooseDefaultHyperparameters(problem, { ...spec, loss });
  const adversarialOverride = findUnmetAdversarialRequirement(architecture) ? { adversarial: 0 } : {};
  const settings: TrainingSettings = {
    algorithm,
    ...BASE_SETTINGS,
    ...defaults,
    ...automaticSettings,
    ...adversarialOverride,
    ...spec,
    loss,
  };

  for (const key of ignoredSettings) {
    const defaultValue = ({ ...BASE_SETTINGS, ...defaults } as TrainingSpec)[key];
    if (settings[key] !== defaultValue)
      diagnostics.warn(
        'ignored-setting',
        `${quoteString(key)} has no effect on the algorithm ${algorithm}.`,
        ['training', key],
      );
    Object.assign(settings, { [key]: defaultValue });
  }
  const unmetRequirement = settings.adversarial > 0 && findUnmetAdversarialRequirement(architecture);
  if (unmetRequirement)
    throw new InputError('conflicting-keys', `Adversarial training requires ${unmetRequirement}.`, [
      'training',
      'adversarial',
    ]);
  if (settings.noiseShrinkage > 0 && loss !== 'crossEntropy')
    throw new InputError(
      'conflicting-keys',
      `Noise shrinkage requires the loss "crossEntropy", not ${quoteString(loss)}.`,
      ['training', 'noiseShrinkage'],
    );
  checkEnsembleSize(architecture, settings.ensemble);
  if (settings.patience > 0 && settings.ensemble === 1 && problem.validationRowCount === 0)
    diagnostics.warn('ignored-setting', '"patience" has no effect without validation rows.', [
      'training',
      'patience',
    ]);
  for (const key of ['classWeights', 'labelSmoothing'] as const) {
    if (settings[key] && problem.outputs.kind !== 'classes')
      throw new InputError(
        'conflicting-keys',
        'This setting applies to classification only, and the targets are numeric.',
        ['training', key],
      );
  }
  return settings;
}

/** Returns the layers for a document without `layers`. */
export function resolveDefaultLayers(problem: ProblemSize, spec?: TrainingSpec): LayerSpec[] {
  const { createHiddenLayers, outputActivation, outputOverrides } =
    (spec?.algorithm && algorithms[spec.algorithm].defaultLayers) ?? {};
  return (createHiddenLayers ?? outputActivation)
    ? [
        ...(createHiddenLayers?.(problem) ?? []),
        { name: 'output', activation: outputActivation, ...outputOverrides },
      ]
    : chooseDefaultLayers(problem, spec);
}
