// The primary score of a trained model, compared with a constant baseline predictor.

import { getTargetValues } from '../data/encoding/encode';
import { computeSummaryStatistics } from '../data/encoding/statistics';
import { getClassTarget, getNumericTargets } from '../data/encoding/targets';
import { getColumnValues } from '../data/parsing/parsed-column';
import type { Subset } from '../data/subset';
import type { Encoding, FittedState } from '../document/schema';
import type { Metrics } from '../evaluation/metrics';
import type { Model } from '../model/model';
import { formatGroupedNumber, formatPercent, formatPrimaryMetric } from '../util/format';
import { quoteString } from '../util/text';
import { getOutOfFoldRows, SCORED_SPLITS, type ScoredSplit } from './out-of-fold-rows';

/** The RMSE must be below this fraction of the baseline RMSE to count as better. */
const MAX_BASELINE_ERROR_RATIO = 0.99;

export interface ScoreView {
  readonly split: ScoredSplit;
  /** For example, "RMSE 3.57 · R² 0.779". */
  readonly text: string;
  /** `majority class "pass"` or `mean`. Set only if the model does not outperform that baseline. */
  readonly unbeatenBaseline?: string;
}

/** The primary metric of a split, with what it is compared with. */
type ComparedScore = Pick<FittedState['scores']['train'], 'accuracy' | 'rmse'> & {
  readonly r2?: number;
  readonly baseline?: { readonly accuracy?: number; readonly rmse?: number };
};

function createScoreView(split: ScoredSplit, score: ComparedScore, encoding: Encoding): ScoreView {
  const { accuracy = NaN, rmse = NaN, r2, baseline } = score;
  const target = getClassTarget(encoding);
  const text = formatPrimaryMetric(score);
  if (!baseline) return { split, text };
  const { accuracy: baselineAccuracy = NaN, rmse: baselineRmse = NaN } = baseline;
  if (!target)
    return {
      split,
      text: r2 === undefined ? text : `${text} · R² ${formatGroupedNumber(r2)}`,
      unbeatenBaseline: rmse > MAX_BASELINE_ERROR_RATIO * baselineRmse ? 'mean' : undefined,
    };
  return accuracy > baselineAccuracy
    ? { split, text: `${text} · baseline (majority class) ${formatPercent(baselineAccuracy)}` }
    : { split, text, unbeatenBaseline: `majority class ${quoteString(target.baseline)}` };
}

/** Adds the baseline and R² to a stored score, without a forward pass. */
function addBaseline(score: ComparedScore, encoding: Encoding, subset: Subset): ComparedScore {
  const target = getClassTarget(encoding);
  if (target) {
    const majorityClassIndex = target.classes.indexOf(target.baseline);
    const [labels] = getTargetValues(encoding, subset);
    const majorityCount = labels.filter((classIndex) => classIndex === majorityClassIndex).length;
    return { ...score, baseline: { accuracy: majorityCount / labels.length } };
  }
  const targets = getNumericTargets(encoding);
  let [variance, baselineMse] = [0, 0];
  targets.forEach(({ baseline }, index) => {
    const { mean, standardDeviation } = computeSummaryStatistics(
      getColumnValues(subset.targets[index]),
      subset.rows,
    );
    variance += standardDeviation ** 2 / targets.length;
    baselineMse += (standardDeviation ** 2 + (mean - baseline) ** 2) / targets.length;
  });
  return {
    ...score,
    r2: variance > 0 ? 1 - (score.rmse ?? NaN) ** 2 / variance : undefined,
    baseline: { rmse: Math.sqrt(baselineMse) },
  };
}

const selectPrimarySplit = (scores: Partial<Record<ScoredSplit, unknown>>): ScoredSplit =>
  SCORED_SPLITS.find((split) => scores[split]) ?? 'train';

export function buildMeasuredScoreView(
  metrics: Partial<Record<ScoredSplit, Metrics>>,
  encoding: Encoding,
): ScoreView {
  const split = selectPrimarySplit(metrics);
  return createScoreView(split, metrics[split] ?? {}, encoding);
}

/** @param isCurrent Whether the dataset of `model` still contains the rows that were scored. */
export function buildScoreView({ scores }: FittedState, model: Model, isCurrent: boolean): ScoreView {
  const { encoding } = model;
  const split = selectPrimarySplit(scores);
  const score = scores[split] ?? scores.train;
  const subset = split === 'outOfFold' ? getOutOfFoldRows(model) : model.dataset?.[split];
  return createScoreView(split, isCurrent && subset ? addBaseline(score, encoding, subset) : score, encoding);
}
