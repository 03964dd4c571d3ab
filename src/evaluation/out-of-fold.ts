import { selectMember } from '../model/ensemble';
import type { Model } from '../model/model';
import { findLayerWithoutWeights, initializeMissingWeights } from '../model/weights';
import { concatenateScoredRows, getMemberFolds, reindexFolds } from '../training/ensemble/folds';
import { evaluateOutOfFold, selectFoldLabels } from '../training/ensemble/out-of-fold';
import type { LabeledEvaluation } from '../training/scoring';
import { DiagnosticCollector } from '../util/diagnostics';
import { createScoringSession } from './scoring-session';

export interface OutOfFoldOutputs extends LabeledEvaluation {
  /** For each row of `outputs`, its index in `dataset.train.table`. */
  readonly rows: Int32Array;
}

/**
 * Evaluates each training row of a trained ensemble under the member that held it out. The outputs are calibrated,
 * because the stored weights are. Returns undefined if `getMemberFolds` does, or if a layer has no weights.
 */
export async function computeOutOfFoldOutputs(model: Model): Promise<OutOfFoldOutputs | undefined> {
  const { dataset, architecture, weights, members } = model;
  const tableFolds = getMemberFolds(model);
  if (!dataset || !tableFolds || findLayerWithoutWeights(architecture, weights) >= 0) return undefined;
  const { session, rows } = await createScoringSession(
    selectMember(model, 0),
    [dataset.train],
    new DiagnosticCollector(),
  );
  const folds = reindexFolds(tableFolds, dataset.train.rows);
  const evaluation = evaluateOutOfFold(
    { session, folds, labels: selectFoldLabels(rows[0], folds) },
    members.map((member) => initializeMissingWeights(architecture, member, 0)),
  );
  return { ...evaluation, rows: concatenateScoredRows(tableFolds) };
}
