// The query for the latest run's primary metric by epoch.

import { computePrimaryMetric } from '../../evaluation/metrics';
import type { WeightSnapshot } from '../../training/timeline';
import { memoizeByIdentity } from '../../util/memoize';
import { selectSnapshot } from '../inspection-session';
import type { ScoredSplit } from '../out-of-fold-rows';
import type { QueryContext, TrackedRun } from './context';

const SCORING_MAC_BUDGET = 5e8;
/** The maximum time that one query spends scoring snapshots during a run. */
const SCORING_TIME_BUDGET_MS = 10;

export interface MetricCurve {
  readonly name: 'accuracy' | 'RMSE';
  readonly split: ScoredSplit;
  readonly rowCount: number;
  readonly epochs: number[];
  readonly values: number[];
}

const getScoreCache = memoizeByIdentity<TrackedRun, WeakMap<WeightSnapshot, number>>(() => new WeakMap());

/** Computes the accuracy or RMSE at each snapshot of the latest run. */
export async function computeMetricCurve({ trackedRun }: QueryContext): Promise<MetricCurve | undefined> {
  if (!trackedRun) return undefined;
  const { modelView, timeline, isActive } = trackedRun;
  const [inspection, split, scores] = [
    await modelView.getInspectionSession(),
    modelView.resolveSplit(),
    getScoreCache(trackedRun),
  ];
  const rows = modelView.getRows(split, SCORING_MAC_BUDGET);
  if (!rows) return undefined;
  const deadline = performance.now() + (isActive ? SCORING_TIME_BUDGET_MS : Infinity);
  for (const snapshot of timeline.snapshots) {
    if (scores.has(snapshot) || performance.now() > deadline) continue;
    inspection.loadWeights(selectSnapshot(snapshot));
    const score = computePrimaryMetric(
      modelView.model.encoding,
      rows.labels,
      inspection.evaluate(rows).outputs,
    );
    scores.set(snapshot, 'accuracy' in score ? score.accuracy : score.rmse);
  }
  const scoredSnapshots = timeline.snapshots.filter((snapshot) => scores.has(snapshot));
  return {
    name: modelView.dataset?.roles.task === 'regression' ? 'RMSE' : 'accuracy',
    split,
    rowCount: rows.rowCount,
    epochs: scoredSnapshots.map(({ epoch }) => epoch),
    values: scoredSnapshots.map((snapshot) => scores.get(snapshot) ?? NaN),
  };
}
