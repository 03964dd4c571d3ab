// Scores of test predictions, computed the same way for MLP Studio and its peers.

import type { DataSpec } from '../src/document/schema';
import { computeMean } from '../src/util/statistics';

const MIN_PROBABILITY = 1e-6;

/** The output of `mlp predict --json`, which the peers also print. */
export interface Predictions {
  readonly predictions: unknown[];
  readonly classes?: unknown[];
  readonly probabilities?: number[][];
}

export const computeSum = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

export const computeGeometricMean = (values: number[]): number => Math.exp(computeMean(values.map(Math.log)));

export function computeMedian(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Returns the fraction of wrong labels for classification, and RMSE for regression. */
export function computeTestError(
  { task }: Pick<DataSpec, 'task'>,
  labels: unknown[],
  predictions: unknown[],
): number {
  if (task === 'classification')
    return computeMean(labels.map((label, row) => Number(String(label) !== String(predictions[row]))));
  return Math.sqrt(computeMean(labels.map((value, row) => (Number(value) - Number(predictions[row])) ** 2)));
}

/** A label that is not in `classes` has the probability `MIN_PROBABILITY`. */
export function computeLogLoss(labels: unknown[], { classes = [], probabilities = [] }: Predictions): number {
  const classNames = classes.map(String);
  return computeMean(
    labels.map((label, row) => {
      const index = classNames.indexOf(String(label));
      return -Math.log(Math.max(index < 0 ? 0 : probabilities[row][index], MIN_PROBABILITY));
    }),
  );
}
