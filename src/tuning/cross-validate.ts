import type { LoadContext } from '../data/load-table';
import { reportLeakage } from '../data/quality/leakage';
import { SPLIT_NAMES } from '../data/split/split';
import type { NetworkDocument } from '../document/schema';
import { reportUnpredictedClasses } from '../evaluation/class-diagnostics';
import { resolvePositiveClass } from '../evaluation/positive-class';
import { loadModel } from '../model/load-model';
import { getSpecsWithoutWeights } from '../model/strip-weights';
import { countParameters } from '../model/weights';
import { limitMemberCount } from '../training/ensemble/folds';
import { resolveRunSettings } from '../training/setup';
import type { Diagnostic } from '../util/diagnostics';
import { RunError } from '../util/errors';
import { computeSampleStdDev } from '../util/statistics';
import { pluralize } from '../util/text';
import { awaitUnlessAborted } from './abort';
import { createStudy } from './create-study';
import { aggregateFoldScores } from './fold-statistics';
import { resolveStudyMemberCount } from './member-count';
import {
  computePooledMetrics,
  computePooledScores,
  computeRowWeightedScores,
  type ScoredFold,
} from './pooled-scores';
import type { FoldScores, TrialExecutorFactory } from './study';
import { createCrossValidationFolds, getSplitRows } from './study-folds';

/** `mlp evaluate --folds --json` prints these keys, so they must not be renamed. */
export interface CrossValidationResult {
  /** Of all members together. */
  readonly parameters: number;
  /** The number of networks in the ensemble, or 1. */
  readonly members: number;
  /** Number of scored rows. Each is scored in exactly one fold. */
  readonly rows: number;
  readonly folds: readonly ScoredFold[];
  /** Of two classes, the one that precision, recall and F1 refer to. */
  readonly positiveClass?: string;
  /** Scores pooled over all `rows`. */
  readonly mean: FoldScores;
  /** The standard deviation between folds. */
  readonly deviation: FoldScores;
  readonly baseline: FoldScores;
  readonly diagnostics: readonly Diagnostic[];
}

export interface CrossValidationOptions {
  readonly foldCount: number;
  readonly createExecutor: TrialExecutorFactory;
  readonly signal?: AbortSignal;
  readonly onProgress?: (completedFoldCount: number) => void;
}

/** Cross-validates the document's layers and settings on all rows. Trained weights are ignored. */
export async function crossValidate(
  document: NetworkDocument,
  context: LoadContext,
  { foldCount, createExecutor, signal, onProgress }: CrossValidationOptions,
): Promise<CrossValidationResult> {
  const { diagnostics } = context;
  const model = await loadModel(document, context, { weights: 'reset' });
  const { dataset, encoding } = model;
  const { positiveClass } = document.data;
  resolvePositiveClass(encoding, positiveClass);
  const memberCount = resolveStudyMemberCount(model);
  resolveRunSettings(model, dataset.train, { ...document.training, ensemble: memberCount }, diagnostics);
  reportLeakage(dataset, diagnostics);
  const study = createStudy(
    model,
    createCrossValidationFolds(model, getSplitRows(model, SPLIT_NAMES), foldCount),
    diagnostics,
    memberCount,
  );
  const layers = getSpecsWithoutWeights(model);

  const executor = await createExecutor(study);
  let completedFoldCount = 0;
  const pendingResults = study.folds.map(async ({ train, test }, foldIndex) => {
    const ensemble =
      document.training?.ensemble ?? limitMemberCount(train.rows, study.splitRule, memberCount);
    const config = { layers, training: { ...document.training, ensemble } };
    const result = await executor.executeJob({ config, fold: foldIndex, includePredictions: true });
    if ('failure' in result) throw new RunError(result.code, `Fold ${foldIndex + 1}: ${result.failure}`);
    onProgress?.(++completedFoldCount);
    return { ...result, rows: test.rows.length };
  });
  const results = await awaitUnlessAborted(Promise.all(pendingResults), signal).finally(() =>
    executor.close(),
  );
  if (!results) throw new RunError('stopped', 'Cross-validation was stopped before every fold was scored.');

  const scores = results.map(({ rows, scores: jobScores }) => ({ rows, ...jobScores }));
  const pooledMetrics = computePooledMetrics(
    encoding,
    results.flatMap(({ predictions }) => predictions ?? []),
    positiveClass,
  );
  reportUnpredictedClasses([pooledMetrics], diagnostics);
  const singleClassFoldCount = study.classes ? scores.filter(({ auc }) => auc === undefined).length : 0;
  if (singleClassFoldCount > 0)
    diagnostics.warn(
      'too-few-rows',
      `${pluralize(singleClassFoldCount, 'fold has', 'folds have')} rows of one class only, so AUC is pooled over the outputs of different folds, and is biased low. Use fewer folds.`,
    );
  return {
    parameters: memberCount * countParameters(model.architecture, model.weights),
    members: memberCount,
    rows: results.reduce((sum, { rows }) => sum + rows, 0),
    folds: scores,
    ...('classes' in pooledMetrics && { positiveClass: pooledMetrics.positiveClass }),
    mean: computePooledScores(pooledMetrics, scores),
    deviation: aggregateFoldScores(scores, computeSampleStdDev),
    baseline: computeRowWeightedScores(results.map(({ rows, baseline }) => ({ rows, ...baseline }))),
    diagnostics: diagnostics.all,
  };
}
