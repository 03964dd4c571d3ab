// Detects common training problems and suggests a quick fix for each.

import type { TrainingSpec } from '../../document/schema';
import type { EditCommand } from '../../editing/commands';
import { computeMetrics } from '../../evaluation/metrics';
import type { Layer } from '../../model/architecture';
import { hasConfigurableUnits, isFeatureTransform, readsIndices } from '../../model/layers';
import { algorithms } from '../../training/optimizers';
import type { TrainingSettings } from '../../training/settings';
import type { Diagnostic } from '../../util/diagnostics';
import { formatCount, formatGroupedNumber } from '../../util/format';
import { formatIdentifier } from '../../util/setting-labels';
import { pluralize, quoteString } from '../../util/text';
import { getSampleActivations, type QueryContext, type TrackedRun } from './context';
import { computeGradientRms, diagnoseNeuron, extractColumn } from './layer-statistics';
import { getValidationLabel } from './training-progress';

const MIN_EPOCHS = 20;
/**
 * Overfitting: relative to the best epoch, the training loss is at most `trainRatio` times its value, and the
 * validation loss exceeds `validationRatio` times its value plus `initialLossFraction` of its initial value.
 */
const OVERFITTING_THRESHOLDS = { validationRatio: 1.15, trainRatio: 0.9, initialLossFraction: 0.02 };
/**
 * Plateau: the loss improved by at most `minImprovement` in the second half of the run, and the error is at
 * least `baselineErrorRatio` of the baseline's.
 */
const PLATEAU_THRESHOLDS = { minImprovement: 0.02, baselineErrorRatio: 0.8 };
const SCORING_MAC_BUDGET = 1e8;
const MIN_AFFECTED_FRACTION = { dead: 0.3, saturated: 0.6 };
const VANISHING_GRADIENT_RATIO = 1e-3;

export interface TrainingHint extends Diagnostic {
  readonly quickFix: { readonly title: string; readonly command: EditCommand };
}

const usesSetting = ({ algorithm }: TrainingSettings, key: keyof TrainingSpec): boolean =>
  !algorithms[algorithm].ignoredSettings.includes(key);

function createSettingFix(key: keyof TrainingSpec, value: number): TrainingHint['quickFix'] {
  const rounded = Number(value.toPrecision(2));
  return {
    title: `Set ${formatIdentifier(key)} to ${rounded}`,
    command: { kind: 'setSetting', path: ['training', key], value: rounded },
  };
}

function createActivationFix(layers: readonly string[], name: 'relu' | 'silu'): TrainingHint['quickFix'] {
  return {
    title: `Use ${name}`,
    command: layers.map((layer) => ({ kind: 'changeLayer', layer, patch: { activation: name } })),
  };
}

/**
 * Whether the activation hints apply to `layer`. They do not to one that only encodes, rescales or adds its inputs:
 * its outputs are constant wherever a rare input is, and another activation would change its purpose.
 */
const hasHiddenNeurons = (layer: Layer): boolean =>
  !readsIndices(layer) &&
  !isFeatureTransform(layer) &&
  (hasConfigurableUnits(layer) || layer.activation !== 'linear');

/** Quotes the name of a layer, and adds the displayed member of an ensemble. */
const formatLayerName = ({ modelView, memberIndex }: QueryContext, name: string): string =>
  `${quoteString(name)}${modelView.model.members.length > 1 ? ` of member ${memberIndex + 1}` : ''}`;

const computeMean = (values: Float64Array): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;
/** Returns the mean over a window of 10 % of `values` that ends at `endFraction` of its length. */
const computeTrailingMean = (values: Float64Array, endFraction: number): number => {
  const end = Math.max(1, Math.round(endFraction * values.length));
  return computeMean(values.subarray(Math.max(0, end - Math.ceil(values.length / 10)), end));
};

function detectOverfitting({ run }: TrackedRun): TrainingHint[] {
  const { loop, settings } = run;
  const { train, validation } = loop.history.getCurve();
  const bestEpochFraction = loop.bestEpoch / loop.epoch;
  const hasValidationRisen =
    computeTrailingMean(validation, 1) >
    OVERFITTING_THRESHOLDS.validationRatio *
      computeTrailingMean(validation, Math.min(1, bestEpochFraction + 0.05)) +
      OVERFITTING_THRESHOLDS.initialLossFraction * validation[0];
  if (
    !hasValidationRisen ||
    computeTrailingMean(train, 1) >
      OVERFITTING_THRESHOLDS.trainRatio * computeTrailingMean(train, bestEpochFraction)
  )
    return [];
  if (!usesSetting(settings, 'weightDecay') && !usesSetting(settings, 'l2')) return [];
  return [
    {
      code: 'overfitting',
      severity: 'info',
      message: `Overfitting: since epoch ${formatCount(loop.bestEpoch)}, the training loss has decreased and the ${getValidationLabel(run)} loss has increased. The weights of the best epoch are saved. Try more weight decay, dropout or fewer neurons.`,
      quickFix: usesSetting(settings, 'weightDecay')
        ? createSettingFix('weightDecay', Math.max(0.1, 3 * settings.weightDecay))
        : createSettingFix('l2', Math.max(0.001, 3 * settings.l2)),
    },
  ];
}

function detectPlateau(
  { modelView, inspection }: QueryContext,
  { run: { loop, settings } }: TrackedRun,
): TrainingHint[] {
  const { train } = loop.history.getCurve();
  const rows = modelView.getRows('train', SCORING_MAC_BUDGET);
  if (
    !rows ||
    !usesSetting(settings, 'learningRate') ||
    computeTrailingMean(train, 1) < (1 - PLATEAU_THRESHOLDS.minImprovement) * computeTrailingMean(train, 0.5)
  )
    return [];
  const metrics = computeMetrics(modelView.model.encoding, rows.labels, inspection.evaluate(rows).outputs);
  const baselineErrorRatio =
    'accuracy' in metrics
      ? (1 - metrics.accuracy) / (1 - metrics.baseline.accuracy)
      : (metrics.rmse / metrics.baseline.rmse) ** 2;
  if (!(baselineErrorRatio >= PLATEAU_THRESHOLDS.baselineErrorRatio)) return [];
  const secondHalf = train.subarray(train.length >> 1);
  const isOscillating = Math.max(...secondHalf) > 1.05 * Math.min(...secondHalf);
  const cause = isOscillating
    ? 'It oscillates, so the learning rate may be too high'
    : 'The learning rate may be too low, or the network may be underfitting';
  return [
    {
      code: 'loss-plateau',
      severity: 'info',
      message: `Plateau: the loss has stopped decreasing, close to the baseline. ${cause}.`,
      quickFix: createSettingFix('learningRate', settings.learningRate * (isOscillating ? 0.1 : 10)),
    },
  ];
}

function detectUnhealthyNeurons(context: QueryContext): TrainingHint[] {
  const activations = getSampleActivations(context);
  return context.modelView.model.architecture.layers.slice(0, -1).flatMap((layer, index): TrainingHint[] => {
    const { name, units, activation } = layer;
    if (!activations || activation === 'step' || !hasHiddenNeurons(layer)) return [];
    const diagnoses = Array.from({ length: units }, (_, unit) =>
      diagnoseNeuron(extractColumn(activations.layers[index + 1], unit, units), activation),
    );
    const [deadCount, saturatedCount] = (['dead', 'saturated'] as const).map(
      (kind) => diagnoses.filter((health) => health === kind).length,
    );
    const formatSubject = (neuronCount: number) =>
      `${neuronCount} of ${pluralize(units, 'neuron')} in ${formatLayerName(context, name)} ${neuronCount === 1 ? 'is' : 'are'}`;
    if (deadCount >= MIN_AFFECTED_FRACTION.dead * units && activation !== 'silu')
      return [
        {
          code: 'dead-neurons',
          severity: 'info',
          message: `${formatSubject(deadCount)} dead: the output is the same on every row. Try a smooth activation or a lower learning rate.`,
          quickFix: createActivationFix([name], 'silu'),
        },
      ];
    // Saturation is expected on a very small dataset, such as a truth table.
    if (saturatedCount < MIN_AFFECTED_FRACTION.saturated * units || activations.rowCount < 30) return [];
    return [
      {
        code: 'saturated-neurons',
        severity: 'info',
        message: `${formatSubject(saturatedCount)} saturated: the activation’s derivative is near 0, which slows training. Try scaled inputs or another activation.`,
        quickFix: createActivationFix([name], 'silu'),
      },
    ];
  });
}

/** Uses the gradients of a single row, because on a plateau the mean gradient is near 0 in every layer. */
function detectVanishingGradients(context: QueryContext): TrainingHint[] {
  const { modelView, inspection } = context;
  const allLayers = modelView.model.architecture.layers;
  const layers = allLayers
    .slice(0, -1)
    .filter((layer) => hasHiddenNeurons(layer) && layer.weightRowCount > 0);
  if (layers.length < 2) return [];
  const rows = modelView.getRows('train', 0);
  const gradients = rows && inspection.computeGradients({ ...rows, rowCount: 1 }, 1);
  const [firstLayerRms = NaN, lastLayerRms = NaN] = [allLayers.indexOf(layers[0]), allLayers.length - 1].map(
    (index) => computeGradientRms(modelView, gradients, index),
  );
  if (!(firstLayerRms > 0 && firstLayerRms < VANISHING_GRADIENT_RATIO * lastLayerRms)) return [];
  return [
    {
      code: 'vanishing-gradients',
      severity: 'info',
      message: `Vanishing gradients: the gradients of ${formatLayerName(context, layers[0].name)} are ${formatGroupedNumber(lastLayerRms / firstLayerRms, 2)} times smaller than those of the output layer. Try a ReLU activation, fewer layers or a skip connection.`,
      quickFix: createActivationFix(
        layers.map(({ name }) => name),
        'relu',
      ),
    },
  ];
}

/** Returns the hints in descending order of likelihood. */
export function getTrainingHints(context: QueryContext): TrainingHint[] {
  const { sourceRun } = context;
  if (!sourceRun || sourceRun.run.loop.epoch < Math.min(MIN_EPOCHS, sourceRun.run.settings.epochs)) return [];
  const hasMinEpochs = sourceRun.run.loop.epoch >= MIN_EPOCHS;
  const training: Record<string, unknown> = context.modelView.model.document.training ?? {};
  const isFixApplied = ({ quickFix: { command } }: TrainingHint) =>
    'path' in command && training[command.path[1]] === command.value;
  return [
    ...detectVanishingGradients(context),
    ...detectUnhealthyNeurons(context),
    ...(hasMinEpochs ? [...detectOverfitting(sourceRun), ...detectPlateau(context, sourceRun)] : []),
  ].filter((hint) => !isFixApplied(hint));
}
