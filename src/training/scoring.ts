import type { DataSpec, Encoding } from '../document/schema';
import { computeMetrics, type Metrics } from '../evaluation/metrics';
import { losses } from '../ir/losses';
import { RunError } from '../util/errors';
import type { LoadedRows } from './load-rows';
import type { EvaluationResult, ModelSession } from './model-session';
import type { ScoringSettings, TrainingSettings } from './settings';

export interface LabeledEvaluation extends EvaluationResult {
  /** For each target, its value in each row of `outputs`. */
  readonly labels: readonly Float64Array[];
}

/** Converts `meanLoss` to the loss of `rowCount` rows under the loss's reduction (mean or sum). */
export function reduceLoss(
  meanLoss: number,
  rowCount: number,
  { loss }: Pick<TrainingSettings, 'loss'>,
): number {
  return losses[loss].reduction === 'sum' ? meanLoss * rowCount : meanLoss;
}

export function computeEvaluationMetrics(
  { meanLoss, outputs }: EvaluationResult,
  encoding: Encoding,
  { labels }: Pick<LoadedRows, 'labels'>,
  settings: ScoringSettings,
  positiveClass?: DataSpec['positiveClass'],
): Metrics {
  if (!Number.isFinite(meanLoss))
    throw new RunError(
      'numeric-overflow',
      'The loss overflowed. Look for extreme values in the data, or set "training.precision" to "f64".',
    );
  const metrics = computeMetrics(encoding, labels, outputs, positiveClass);
  // JSON cannot represent a non-finite RMSE, so the saved document would be invalid.
  if ('rmse' in metrics && !Number.isFinite(metrics.rmse))
    throw new RunError(
      'numeric-overflow',
      'The RMSE overflowed in the units of the targets. Look for extreme values in the data, or train from scratch.',
    );
  const rowCount = labels[0].length;
  return { rows: rowCount, loss: reduceLoss(meanLoss, rowCount, settings), ...metrics };
}

/** Returns undefined if `rows` is empty. */
export function scoreRows(
  session: ModelSession,
  encoding: Encoding,
  rows: LoadedRows,
  settings: ScoringSettings,
  positiveClass?: DataSpec['positiveClass'],
): Metrics | undefined {
  return rows.count > 0
    ? computeEvaluationMetrics(session.evaluate(rows), encoding, rows, settings, positiveClass)
    : undefined;
}
