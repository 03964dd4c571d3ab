import { getClassTarget, getNumericTargets } from '../data/encoding/targets';
import type { ClassTarget, DataSpec, Encoding, NumericTarget } from '../document/schema';
import { resolvePositiveClass } from './positive-class';

/** The standard normal quantile for a two-sided 95 % interval. */
const Z_95 = 1.959964;

type ConfidenceInterval = [low: number, high: number];

export interface ClassificationMetrics {
  readonly accuracy: number;
  /** For two classes, of `positiveClass`. Otherwise the macro average. Likewise `recall` and `f1`. */
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  /** Undefined if all rows have the same class. */
  readonly auc?: number;
  readonly intervals: Partial<Record<'accuracy' | 'precision' | 'recall' | 'f1' | 'auc', ConfidenceInterval>>;
  /** The score of always predicting the training set's majority class. */
  readonly baseline: { readonly accuracy: number };
  readonly classes: readonly string[];
  /** Undefined unless there are two classes. */
  readonly positiveClass?: string;
  /** Counts by true class, then by predicted class. */
  readonly confusion: number[][];
  /**
   * Counts by predicted class, for rows whose class is not in the training set. Undefined if there are none.
   */
  readonly unseen?: number[];
}

export interface RegressionMetrics {
  readonly rmse: number;
  readonly mae: number;
  /** Undefined if the target is constant. */
  readonly r2?: number;
  readonly intervals: Partial<Record<'rmse' | 'mae' | 'r2', ConfidenceInterval>>;
  /** The errors of always predicting the training set's mean. */
  readonly baseline: { readonly rmse: number; readonly mae: number };
  /** The metrics of each target, if there are several. */
  readonly targets?: Record<string, RegressionMetrics>;
}

export type Metrics = { readonly rows: number; readonly loss: number } & (
  ClassificationMetrics | RegressionMetrics
);

const sum = (values: readonly number[] | Float64Array): number =>
  (values as number[]).reduce((total, value) => total + value, 0);

/** The Wilson score interval, which remains valid for a `proportion` of 0 or 1. */
function computeWilsonInterval(proportion: number, sampleSize: number): ConfidenceInterval {
  const correction = (Z_95 * Z_95) / sampleSize;
  const halfWidth = Math.sqrt(correction * proportion * (1 - proportion) + (correction * correction) / 4);
  return [
    Math.max(0, (proportion + correction / 2 - halfWidth) / (1 + correction)),
    Math.min(1, (proportion + correction / 2 + halfWidth) / (1 + correction)),
  ];
}

/** The mean of proportions with different sample sizes, and its confidence interval. */
function computeMeanProportion(
  proportions: readonly { proportion: number; sampleSize: number }[],
): [number, ConfidenceInterval] {
  const mean = sum(proportions.map(({ proportion }) => proportion)) / Math.max(1, proportions.length);
  const sampleSize =
    proportions.length ** 2 / sum(proportions.map((entry) => 1 / Math.max(1, entry.sampleSize)));
  return [mean, computeWilsonInterval(mean, sampleSize || 1)];
}

/** Returns the index of the class that `outputs` predicts for `row`. */
export function getPredictedClass(outputs: Float64Array, row: number, outputCount: number): number {
  if (outputCount === 1) return Number(outputs[row] >= 0.5);
  let bestIndex = 0;
  for (let outputIndex = 1; outputIndex < outputCount; outputIndex++)
    if (outputs[row * outputCount + outputIndex] > outputs[row * outputCount + bestIndex])
      bestIndex = outputIndex;
  return bestIndex;
}

export const toTargetUnit = ({ center, factor, lowerBound }: NumericTarget, output: number): number =>
  Math.max(output / factor + center, lowerBound ?? -Infinity);

/** ROC AUC: the probability that a row of `classIndex` scores above a row of another class. Ties count ½. */
function computeAuc(
  scores: Float64Array,
  labels: Float64Array,
  classIndex: number,
): { proportion: number; sampleSize: number } {
  const positiveScores = scores.filter((_, row) => labels[row] === classIndex).sort();
  const negativeScores = scores.filter((_, row) => labels[row] !== classIndex).sort();
  let [lessCount, lessOrEqualCount, uStatistic] = [0, 0, 0];
  for (const score of positiveScores) {
    while (lessCount < negativeScores.length && negativeScores[lessCount] < score) lessCount++;
    while (lessOrEqualCount < negativeScores.length && negativeScores[lessOrEqualCount] <= score)
      lessOrEqualCount++;
    uStatistic += (lessCount + lessOrEqualCount) / 2;
  }
  return {
    proportion: uStatistic / (positiveScores.length * negativeScores.length),
    sampleSize: Math.min(positiveScores.length, negativeScores.length),
  };
}

function computeClassificationMetrics(
  { classes, baseline }: ClassTarget,
  labels: Float64Array,
  outputs: Float64Array,
  positiveIndex?: number,
): ClassificationMetrics {
  const rowCount = labels.length;
  const outputCount = outputs.length / rowCount;
  const confusion = classes.map(() => classes.map(() => 0));
  const unseen = classes.map(() => 0);
  const predictedCounts = classes.map(() => 0);
  labels.forEach((classIndex, row) => {
    const predictedClass = getPredictedClass(outputs, row, outputCount);
    predictedCounts[predictedClass]++;
    (classIndex >= 0 ? confusion[classIndex] : unseen)[predictedClass]++;
  });
  const actualCounts = confusion.map(sum);
  const scoredClasses =
    positiveIndex !== undefined
      ? [positiveIndex]
      : [...classes.keys()].filter(
          (classIndex) => actualCounts[classIndex] + predictedCounts[classIndex] > 0,
        );
  const computeMacroAverage = (getDenominator: (classIndex: number) => number) =>
    computeMeanProportion(
      scoredClasses.map((classIndex) => ({
        proportion: confusion[classIndex][classIndex] / getDenominator(classIndex) || 0,
        sampleSize: getDenominator(classIndex),
      })),
    );
  const getClassScores = (classIndex: number) =>
    outputCount === 1
      ? outputs.map((output) => (classIndex === 1 ? output : -output))
      : labels.map((_, row) => outputs[row * outputCount + classIndex]);
  const classAucs = scoredClasses
    .map((classIndex) => computeAuc(getClassScores(classIndex), labels, classIndex))
    .filter(({ sampleSize }) => sampleSize > 0);

  const accuracy = sum(confusion.map((counts, classIndex) => counts[classIndex])) / rowCount;
  const precision = computeMacroAverage((classIndex) => predictedCounts[classIndex]);
  const recall = computeMacroAverage((classIndex) => actualCounts[classIndex]);
  const f1 = computeMacroAverage(
    (classIndex) => (predictedCounts[classIndex] + actualCounts[classIndex]) / 2,
  );
  const auc = classAucs.length > 0 ? computeMeanProportion(classAucs) : undefined;
  return {
    accuracy,
    precision: precision[0],
    recall: recall[0],
    f1: f1[0],
    auc: auc?.[0],
    intervals: {
      accuracy: computeWilsonInterval(accuracy, rowCount),
      precision: precision[1],
      recall: recall[1],
      f1: f1[1],
      auc: auc?.[1],
    },
    baseline: { accuracy: actualCounts[classes.indexOf(baseline)] / rowCount },
    classes,
    ...(positiveIndex !== undefined && { positiveClass: classes[positiveIndex] }),
    confusion,
    ...(sum(unseen) > 0 && { unseen }),
  };
}

/** The mean of non-negative `values`. They are skewed, so the interval is normal in the log of the mean. */
function computeMeanWithInterval(values: Float64Array): [number, ConfidenceInterval] {
  const mean = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - mean) ** 2)) / Math.max(1, values.length - 1);
  const factor = Math.exp((Z_95 * Math.sqrt(variance / values.length)) / mean || 0);
  return [mean, [mean / factor, mean * factor]];
}

/** Metrics pooled over the targets at `indices`. */
function computeRegressionMetrics(
  targets: readonly NumericTarget[],
  indices: number[],
  labels: readonly Float64Array[],
  outputs: Float64Array,
): RegressionMetrics {
  const computeMeanError = (
    errorFunction: (error: number) => number,
    getPrediction: (index: number, row: number) => number,
  ) => {
    const rowErrors = new Float64Array(labels[0].length);
    for (const index of indices)
      labels[index].forEach(
        (value, row) => (rowErrors[row] += errorFunction(getPrediction(index, row) - value) / indices.length),
      );
    return computeMeanWithInterval(rowErrors);
  };
  const square = (error: number) => error * error;
  const getPrediction = (index: number, row: number) =>
    toTargetUnit(targets[index], outputs[row * targets.length + index]);
  const getBaseline = (index: number) => targets[index].baseline;
  const means = labels.map((values) => sum(values) / values.length);

  const [mse, [low, high]] = computeMeanError(square, getPrediction);
  const [mae, maeInterval] = computeMeanError(Math.abs, getPrediction);
  const [variance] = computeMeanError(square, (index) => means[index]);
  return {
    rmse: Math.sqrt(mse),
    mae,
    r2: variance > 0 ? 1 - mse / variance : undefined,
    intervals: {
      rmse: [Math.sqrt(low), Math.sqrt(high)],
      mae: maeInterval,
      r2: variance > 0 ? [1 - high / variance, 1 - low / variance] : undefined,
    },
    baseline: {
      rmse: Math.sqrt(computeMeanError(square, getBaseline)[0]),
      mae: computeMeanError(Math.abs, getBaseline)[0],
    },
  };
}

export function computeMetrics(
  encoding: Encoding,
  labels: readonly Float64Array[],
  outputs: Float64Array,
  positiveClass?: DataSpec['positiveClass'],
): ClassificationMetrics | RegressionMetrics {
  const classTarget = getClassTarget(encoding);
  if (classTarget)
    return computeClassificationMetrics(
      classTarget,
      labels[0],
      outputs,
      resolvePositiveClass(encoding, positiveClass),
    );
  const targets = getNumericTargets(encoding);
  const overall = computeRegressionMetrics(targets, [...targets.keys()], labels, outputs);
  if (targets.length === 1) return overall;
  return {
    ...overall,
    targets: Object.fromEntries(
      targets.map(({ column }, index) => [
        column,
        computeRegressionMetrics(targets, [index], labels, outputs),
      ]),
    ),
  };
}

/** The metric shown during training: accuracy, or RMSE in the target's unit. */
export function computePrimaryMetric(
  encoding: Encoding,
  labels: readonly Float64Array[],
  outputs: Float64Array,
): { accuracy: number } | { rmse: number } {
  const rowCount = labels[0].length;
  const targets = getNumericTargets(encoding);
  if (targets.length > 0)
    return { rmse: computeRegressionMetrics(targets, [...targets.keys()], labels, outputs).rmse };
  return {
    accuracy:
      labels[0].reduce(
        (correctCount, classIndex, row) =>
          correctCount + Number(getPredictedClass(outputs, row, outputs.length / rowCount) === classIndex),
        0,
      ) / rowCount,
  };
}
