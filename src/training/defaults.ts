// Default layers and hyperparameters. `bench/quality.ts` measures these choices.

import type { LayerSpec, TrainingSpec } from '../document/schema';
import type { OutputSpec } from '../model/architecture';
import { DEFAULT_WIDTHS } from '../model/layers/embedding-width';
import type { InputTraits } from '../model/layers/layer-type';

export interface ProblemSize extends InputTraits {
  readonly trainingRowCount: number;
  readonly validationRowCount: number;
  readonly inputCount: number;
  /** Whether inputs and numeric targets have a standard deviation of about 1. */
  readonly isStandardized: boolean;
  readonly outputs: OutputSpec;
}

/** A dataset with fewer rows is treated as a truth table or an exercise, and fitted exactly. */
const TINY_DATASET_ROWS = 30;
const SMALL_DATASET_ROWS = 500;
const LARGE_DATASET_ROWS = 20_000;
/** From this many inputs, the table holds something like pixels or words. */
const HIGH_DIMENSION_INPUTS = 256;
/** Up to this many inputs, rows cover the input space densely, so underfitting is the greater risk. */
const LOW_DIMENSION_INPUTS = 3;
/** Each member of an ensemble has a copy of the encoded rows. */
const MAX_ENSEMBLE_CELLS = 2.5e7;
/** Keeps the members' first layers together within the limit on parameters. */
const MAX_ENSEMBLE_INPUTS = 10_000;

const EPOCHS = 25;
const MIN_EPOCHS = 10;
/** The epoch count of a large dataset is reduced to process about this many rows in total. */
const MAX_TRAINING_SAMPLES = 1.5e6;
/** Over a run at the peak learning rate, weight decay alone would scale a weight by exp(−TOTAL_DECAY). */
const TOTAL_DECAY = 3;
/** On more rows, selecting the best epoch suffices, and further regularization does not lower the loss. */
const MAX_SCARCE_ROWS = 2000;

const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));
const roundToTwoDigits = (value: number): number => Number(value.toPrecision(2));

/** Returns the measures of a problem on which the defaults depend. */
function describeProblem(problem: ProblemSize) {
  const { trainingRowCount: rowCount, inputCount, indexInputs = [], isStandardized, outputs } = problem;
  const featureCount = inputCount + indexInputs.length * (DEFAULT_WIDTHS.embedding - 1);
  const isTiny = rowCount < TINY_DATASET_ROWS;
  const isLowDimension = featureCount <= LOW_DIMENSION_INPUTS;
  return {
    rowCount,
    isTiny,
    isSmall: rowCount < SMALL_DATASET_ROWS && outputs.count <= 8,
    isLarge: rowCount >= LARGE_DATASET_ROWS,
    isLowDimension,
    isHighDimension: featureCount >= HIGH_DIMENSION_INPUTS,
    /** Whether the full recipe applies. Its regularization assumes standardized inputs. */
    isRegularized: isStandardized && !isTiny && !isLowDimension,
    /** √(features / rows), which is proportional to the estimation error of a linear model. */
    estimationError: Math.sqrt(featureCount / rowCount),
  };
}

/** The member count of a document with neither `layers` nor `training.algorithm`. */
export function chooseDefaultMemberCount(problem: ProblemSize): number {
  const { rowCount, isTiny, isSmall, isLarge, isHighDimension } = describeProblem(problem);
  const { inputCount, isStandardized } = problem;
  const isTooLarge = inputCount > MAX_ENSEMBLE_INPUTS || rowCount * inputCount > MAX_ENSEMBLE_CELLS;
  if (isTiny || isTooLarge || !isStandardized) return 1;
  return isSmall || isLarge || isHighDimension ? 5 : 8;
}

/** @param isPlain Returns only the layer that the encoding requires. */
function chooseFeatureLayers(problem: ProblemSize, isPlain: boolean): LayerSpec[] {
  const { indexInputs = [], continuousInputs = [], trainingRowCount } = problem;
  const embedding: LayerSpec[] = indexInputs.length > 0 ? [{ name: 'embedding', kind: 'embedding' }] : [];
  if (isPlain || continuousInputs.length >= HIGH_DIMENSION_INPUTS) return embedding;
  const bins = clamp(Math.round(Math.sqrt(trainingRowCount) / 1.5), 4, 40);
  const numericEmbedding: LayerSpec[] =
    continuousInputs.length > 0 ? [{ name: 'curves', kind: 'numericEmbedding', bins, width: 2 }] : [];
  return [...embedding, ...numericEmbedding, { name: 'scale', kind: 'scale' }];
}

function chooseHiddenLayers(problem: ProblemSize): LayerSpec[] {
  const { isTiny, isSmall, isLarge, isLowDimension, isHighDimension } = describeProblem(problem);
  if (isTiny) return [{ units: 8, activation: 'tanh' }];
  if (isLowDimension && !isLarge) return [32, 32].map((units) => ({ units, activation: 'silu' }));
  const [first, second] = isSmall ? [32, 32] : isLarge && isHighDimension ? [256, 128] : [96, 64];
  // relu follows thresholds, and silu smooth trends.
  return [
    { units: first, activation: 'relu', dropout: 0.15 },
    { units: second, activation: 'silu', dropout: 0.05 },
  ];
}

/** A named algorithm gets neither dropout nor learned feature transforms. */
export const chooseDefaultLayers = (problem: ProblemSize, { algorithm }: TrainingSpec = {}): LayerSpec[] => [
  ...chooseFeatureLayers(problem, algorithm !== undefined || !describeProblem(problem).isRegularized),
  ...chooseHiddenLayers(problem).map(({ dropout, ...layer }, index) => ({
    name: `hidden${index + 1}`,
    ...layer,
    dropout: algorithm ? undefined : dropout,
  })),
  { name: 'output' },
];

function chooseSchedule(problem: ProblemSize, isClassification: boolean, selectsEpoch: boolean) {
  const { rowCount, isSmall, isLarge, isHighDimension, isRegularized } = describeProblem(problem);
  const classificationRate = !selectsEpoch ? 0.005 : isSmall ? 0.01 : 0.02;
  const learningRate = isHighDimension
    ? 0.003
    : isClassification && isRegularized
      ? classificationRate
      : 0.01;
  const batchSize = isLarge ? 256 : clamp(2 ** Math.floor(Math.log2(rowCount / 24)), 32, 128);
  const minEpochs = (isSmall && isRegularized ? 1000 : 1500) / Math.ceil(rowCount / batchSize);
  const epochs = Math.ceil(Math.max(minEpochs, clamp(MAX_TRAINING_SAMPLES / rowCount, MIN_EPOCHS, EPOCHS)));
  return { learningRate, batchSize, epochs, schedule: 'warmupCosine' } as const;
}

/** Hyperparameters for Adam, with regularization chosen from the problem size. */
export function chooseDefaultHyperparameters(problem: ProblemSize, spec: TrainingSpec): TrainingSpec {
  const { rowCount, isTiny, isLarge, isHighDimension, isRegularized, estimationError } =
    describeProblem(problem);
  const isClassification = spec.loss === 'crossEntropy';
  const selectsEpoch = problem.validationRowCount > 0 || (spec.ensemble ?? 1) > 1;
  const schedule = chooseSchedule(problem, isClassification, selectsEpoch);
  if (isTiny) return schedule;

  const stepCount = schedule.epochs * Math.ceil(rowCount / schedule.batchSize);
  /** Returns the coefficient that accumulates to `total` over a run at the peak learning rate. */
  const toPerStepRate = (total: number) => roundToTwoDigits(total / (schedule.learningRate * stepCount));
  const decayFactor = !isRegularized ? 1 / 4 : isLarge && isHighDimension ? 2 : 1;
  const settings = {
    ...schedule,
    beta2: 0.95,
    weightDecay: toPerStepRate(decayFactor * TOTAL_DECAY),
    // With more epochs than the default, a longer average would lag behind a run that stops early.
    weightAveraging: roundToTwoDigits(0.1 * Math.min(1, schedule.epochs / (spec.epochs ?? 1))),
    ...(problem.indexInputs?.length ? { embeddingPrior: true } : {}),
  };
  // Without held-out rows the last epoch is kept, so regularization alone must prevent overfitting.
  const mayOverfit = !selectsEpoch || (isClassification && rowCount < MAX_SCARCE_ROWS);
  if (!isRegularized || isLarge || !mayOverfit) return settings;
  const regularized = { ...settings, inputGain: 0.2 };
  if (isClassification)
    return {
      ...regularized,
      inputShrinkage: toPerStepRate(0.4),
      noiseShrinkage: selectsEpoch ? 0 : roundToTwoDigits(Math.min(0.13, 1.5 * estimationError)),
      // Perturbation is quadratic in the input count, and does not help high-dimensional data.
      adversarial: isHighDimension ? 0 : roundToTwoDigits(Math.min(1, 0.8 * estimationError)),
    };
  // The mean squared error is the fraction of unexplained variance, so noisy targets get the strongest decay.
  return spec.loss === 'mse' && problem.outputs.kind === 'numbers'
    ? {
        ...regularized,
        inputShrinkage: toPerStepRate(2.3),
        weightDecay: toPerStepRate(12),
        adaptiveDecay: true,
      }
    : settings;
}
