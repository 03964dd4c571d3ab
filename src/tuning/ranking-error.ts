// The error that ranks trials. It depends only on the outputs, so it is comparable across loss functions.

import { getClassTarget } from '../data/encoding/targets';
import type { Encoding, TrainingSpec } from '../document/schema';
import type { Metrics } from '../evaluation/metrics';
import { getClassWeightArray } from '../training/class-weights';
import type { RankingErrorName } from './study';

type ObjectiveSettings = Pick<TrainingSpec, 'loss' | 'classWeights'>;

interface RankingInputs {
  readonly encoding: Encoding;
  readonly settings: ObjectiveSettings;
  readonly metrics: Metrics;
  readonly labels: readonly Float64Array[];
  readonly outputs: Float64Array;
}

/** With an outlier-robust loss, trials are ranked by MAE instead of RMSE. */
export const hasRobustLoss = ({ loss }: ObjectiveSettings = {}): boolean =>
  loss === 'mae' || loss === 'huber';

export function getRankingErrorName(encoding: Encoding, objective?: ObjectiveSettings): RankingErrorName {
  if (getClassTarget(encoding)) return 'Brier score';
  const name = hasRobustLoss(objective) ? 'MAE' : 'RMSE';
  return encoding.targets.length > 1 ? `relative ${name}` : name;
}

/**
 * Half the squared distance between the probabilities and the one-hot label, from 0 (perfect) to 1. Accuracy
 * is too coarse for ranking: on a small table, one row exceeds the differences between trials.
 */
function computeBrierScore({
  encoding,
  settings: { classWeights },
  labels: [classLabels],
  outputs,
}: RankingInputs): number {
  const weightsByClass = getClassWeightArray(encoding, classWeights);
  const outputCount = outputs.length / classLabels.length;
  let [weightedSum, totalWeight] = [0, 0];
  classLabels.forEach((classIndex, row) => {
    let squaredError = 0;
    for (let unit = 0; unit < outputCount; unit++)
      squaredError +=
        (outputs[row * outputCount + unit] - Number(classIndex === (outputCount === 1 ? 1 : unit))) ** 2;
    const weight = weightsByClass[classIndex] ?? 1;
    weightedSum += weight * (classIndex < 0 ? 1 : outputCount === 1 ? squaredError : squaredError / 2);
    totalWeight += weight;
  });
  return weightedSum / (totalWeight || 1);
}

export function computeRankingError(inputs: RankingInputs): number {
  const { metrics, settings } = inputs;
  if ('accuracy' in metrics) return computeBrierScore(inputs);
  const metricName = hasRobustLoss(settings) ? 'mae' : 'rmse';
  if (!metrics.targets) return metrics[metricName];
  // Targets have different units, so each error is divided by that target's baseline error.
  const relativeErrors = Object.values(metrics.targets).map(
    (targetMetrics) => targetMetrics[metricName] / (targetMetrics.baseline[metricName] || 1),
  );
  return relativeErrors.reduce((sum, relativeError) => sum + relativeError) / relativeErrors.length;
}
