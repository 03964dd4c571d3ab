// Evaluates each training row under the member that held it out.

import type { Weights } from '../../model/weights';
import type { LoadedRows } from '../load-rows';
import type { EvaluationResult, ModelSession, OutputKind } from '../model-session';
import type { LabeledEvaluation } from '../scoring';
import { concatenateScoredRows, type MemberFold } from './folds';

/** Concatenates the results of the scored folds. `getResult` is called for those only. */
export function poolFoldResults(
  folds: readonly MemberFold[],
  getResult: (memberIndex: number) => EvaluationResult,
): EvaluationResult {
  const scored = folds.flatMap(({ rows, isScored }, memberIndex) =>
    isScored ? { ...getResult(memberIndex), rowCount: rows.length } : [],
  );
  const pooledOutputs = new Float64Array(scored.reduce((sum, { outputs }) => sum + outputs.length, 0));
  let [offset, totalLoss, totalRowCount] = [0, 0, 0];
  for (const { outputs, meanLoss, rowCount } of scored) {
    pooledOutputs.set(outputs, offset);
    offset += outputs.length;
    totalLoss += meanLoss * rowCount;
    totalRowCount += rowCount;
  }
  return { meanLoss: totalLoss / totalRowCount, outputs: pooledOutputs };
}

/** Returns the labels of the scored folds, whose rows are indices into `train`. */
export function selectFoldLabels(train: LoadedRows, folds: readonly MemberFold[]): Float64Array[] {
  const rows = concatenateScoredRows(folds);
  return train.labels.map((labels) => new Float64Array(rows).map((row) => labels[row]));
}

/** The training rows of an ensemble in the engine. */
export interface FoldedRows {
  /** A session of one member. Its tables start with the training rows. */
  readonly session: ModelSession;
  /** Their rows are indices into the tables of `session`. */
  readonly folds: readonly MemberFold[];
  /** From `selectFoldLabels`. */
  readonly labels: readonly Float64Array[];
}

/** Overwrites the weights of `session`. */
export function evaluateOutOfFold(
  { session, folds, labels }: FoldedRows,
  members: readonly Weights[],
  outputKind?: OutputKind,
): LabeledEvaluation {
  const evaluation = poolFoldResults(folds, (memberIndex) => {
    session.setWeights(members[memberIndex]);
    return session.evaluateRows(folds[memberIndex].rows, outputKind);
  });
  return { ...evaluation, labels };
}
