// Trains a single network or an ensemble from start to end, for a fold of a cross-validation or a search.

import type { SplitRule } from '../data/split/split';
import type { LayerSpec } from '../document/schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { driveTraining } from './driver';
import { createMemberFolds } from './ensemble/folds';
import { resolveMemberCount, type EnsembleConfig } from './ensemble/member-count';
import type { LabeledEvaluation } from './scoring';
import type { TrainingSettings } from './settings';
import {
  createTrainingLoop,
  resolveRunSettings,
  type SplitSubsets,
  type ThreadOptions,
  type TrainableNetwork,
} from './setup';

export interface EvaluationJob extends ThreadOptions {
  /** `specs` are the layers of its architecture. */
  readonly network: TrainableNetwork & { readonly specs: readonly LayerSpec[] };
  /** The member count follows from it as it does for a document that is trained from scratch. */
  readonly config: EnsembleConfig;
  readonly subsets: SplitSubsets;
  /** Returns the rule by which an ensemble divides `subsets.train`. Not called for a single network. */
  readonly getSplitRule: () => SplitRule;
}

/** Returns the settings used, and the results on `job.subsets.test`. Those of an ensemble are calibrated. */
export async function trainAndEvaluate(
  job: EvaluationJob,
  diagnostics: DiagnosticCollector,
): Promise<{ settings: TrainingSettings; evaluation: LabeledEvaluation }> {
  const { network, config, subsets, getSplitRule } = job;
  const { specs, weights, problemSize } = network;
  const trainingRows = subsets.train.rows;
  const ensemble = resolveMemberCount({ config, problemSize, trainingRows, getSplitRule });
  const settings = resolveRunSettings(network, subsets.train, { ...config.training, ensemble }, diagnostics);
  const folds = ensemble > 1 ? createMemberFolds(trainingRows, getSplitRule(), ensemble) : undefined;
  const plan = folds && { specs, members: [weights], folds, areFoldsHeldOut: true };
  const { loop, rows } = await createTrainingLoop(network, subsets, settings, diagnostics, job, plan);
  try {
    await driveTraining(loop);
    loop.finish();
    const evaluation = loop.createTrainedNetwork().session.evaluate(rows.test);
    // The training loop does not check the result of the final step for divergence.
    loop.checkLoss(evaluation.meanLoss, loop.epoch);
    return { settings, evaluation: { ...evaluation, labels: rows.test.labels } };
  } finally {
    await loop.dispose();
  }
}
