// Scores pooled over all folds. Per-fold scores are biased or undefined for small folds: with one row, RMSE
// equals MAE and R² is undefined.

import { getNumericTargets } from '../data/encoding/targets';
import type { DataSpec, Encoding } from '../document/schema';
import {
  computeMetrics,
  toTargetUnit,
  type ClassificationMetrics,
  type RegressionMetrics,
} from '../evaluation/metrics';
import { computeMean } from '../util/statistics';
import { pickFoldScores, type FoldPredictions, type FoldScores } from './study';

export type ScoredFold = FoldScores & { readonly rows: number };

/** Converts `outputs` to the targets' original units, because target scaling differs between folds. */
export function createFoldPredictions(
  encoding: Encoding,
  labels: FoldPredictions['labels'],
  outputs: Float64Array,
): FoldPredictions {
  const targets = getNumericTargets(encoding);
  return {
    labels,
    outputs: outputs.map((output, index) =>
      targets.length === 0 ? output : toTargetUnit(targets[index % targets.length], output),
    ),
  };
}

function concatArrays(arrays: readonly Float64Array[]): Float64Array {
  const result = new Float64Array(arrays.reduce((sum, { length }) => sum + length, 0));
  arrays.reduce((offset, array) => (result.set(array, offset), offset + array.length), 0);
  return result;
}

/** Pools the scores that are means over rows, weighting each fold by its row count. */
export function computeRowWeightedScores(folds: readonly ScoredFold[]): FoldScores {
  const rowCount = folds.reduce((sum, fold) => sum + fold.rows, 0);
  const scoreNames = (['loss', 'accuracy', 'rmse', 'mae'] as const).filter(
    (name) => folds[0][name] !== undefined,
  );
  return Object.fromEntries(
    scoreNames.map((name) => {
      const power = name === 'rmse' ? 2 : 1;
      const total = folds.reduce((sum, fold) => sum + fold.rows * (fold[name] ?? 0) ** power, 0);
      return [name, (total / rowCount) ** (1 / power)];
    }),
  );
}

export function computePooledMetrics(
  encoding: Encoding,
  predictions: readonly FoldPredictions[],
  positiveClass?: DataSpec['positiveClass'],
): ClassificationMetrics | RegressionMetrics {
  const unscaledTargets = getNumericTargets(encoding).map((target) => ({ ...target, center: 0, factor: 1 }));
  return computeMetrics(
    unscaledTargets.length > 0 ? { ...encoding, targets: unscaledTargets } : encoding,
    predictions[0].labels.map((_, target) => concatArrays(predictions.map(({ labels }) => labels[target]))),
    concatArrays(predictions.map(({ outputs }) => outputs)),
    positiveClass,
  );
}

export function computePooledScores(
  pooledMetrics: ClassificationMetrics | RegressionMetrics,
  folds: readonly ScoredFold[],
): FoldScores {
  // Outputs of different networks are not comparable by rank, so AUC is pooled only if some fold has no AUC.
  const aucValues = folds.flatMap(({ auc }) => auc ?? []);
  return {
    loss: computeRowWeightedScores(folds).loss,
    ...pickFoldScores(pooledMetrics),
    ...(aucValues.length === folds.length && { auc: computeMean(aucValues) }),
  };
}
