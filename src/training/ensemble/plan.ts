// Decides from which weights the members of an ensemble start, and which rows they hold out.

import { getWeightOrigin } from '../../model/encoded-dataset';
import type { ModelWithDataset } from '../../model/model';
import { hasWeightValues } from '../../model/weights';
import type { DiagnosticCollector } from '../../util/diagnostics';
import { pluralize } from '../../util/text';
import { computeFoldFingerprint, createMemberFolds, getTrainingSplitRule } from './folds';
import type { EnsemblePlan } from './start-ensemble';

function reportChangedMemberCount(
  storedCount: number,
  memberCount: number,
  diagnostics: DiagnosticCollector,
): void {
  const path = ['training', 'ensemble'];
  if (memberCount < storedCount)
    diagnostics.warn(
      'weights-discarded',
      `"training.ensemble" is ${memberCount}, so the weights of the last ${pluralize(storedCount - memberCount, 'member')} of ${storedCount} are discarded.`,
      path,
    );
  if (memberCount > storedCount)
    diagnostics.info(
      'continued',
      `The document has weights for ${storedCount} of the ${memberCount} members. The others start from new weights.`,
      path,
    );
}

/** Returns undefined for a single network. */
export function planEnsemble(
  model: ModelWithDataset,
  memberCount: number,
  fromScratch: boolean,
  diagnostics: DiagnosticCollector,
): EnsemblePlan | undefined {
  const { document, dataset, specs, members } = model;
  if (!fromScratch && hasWeightValues(model.weights))
    reportChangedMemberCount(members.length, memberCount, diagnostics);
  if (memberCount === 1) return undefined;
  const folds = createMemberFolds(dataset.train.rows, getTrainingSplitRule(dataset), memberCount);
  const { keepsWeights, previousRun } = getWeightOrigin(document, fromScratch);
  const areFoldsHeldOut =
    !keepsWeights || !previousRun || previousRun.fingerprint.folds === computeFoldFingerprint(dataset, folds);
  if (!areFoldsHeldOut)
    diagnostics.warn(
      'folds-not-held-out',
      'The stored weights may have trained on rows that their member now holds out, so the ensemble is not calibrated and has no out-of-fold score. Train from scratch, with no frozen weights of an earlier run, to get both.',
    );
  return { specs, members, folds, areFoldsHeldOut };
}
