// Runs one job of a study: fits the encoding on a fold's training rows, trains a network or an ensemble
// from scratch, and scores it on the fold's test rows.

import { getFeatureNames } from '../data/encoding/encode';
import { fitInputs } from '../data/encoding/fit';
import { fitTargetsForActivation } from '../data/encoding/fit-targets';
import { mapSplits } from '../data/split/split';
import type { Encoding } from '../document/schema';
import type { ThreadConfig } from '../engine/runtime';
import { resolveArchitecture } from '../model/architecture';
import { allowsIndexFeatures, checkIndexFeatureReaders } from '../model/index-features';
import type { InputTraits } from '../model/layers/layer-type';
import { remapWeights } from '../model/remap-weights';
import { resolveDefaultLayers } from '../training/resolve-settings';
import { computeEvaluationMetrics } from '../training/scoring';
import { DEFAULT_SEED } from '../training/settings';
import { getOutputActivation, getProblemSize } from '../training/setup';
import { trainAndEvaluate } from '../training/train-and-evaluate';
import { DiagnosticCollector } from '../util/diagnostics';
import { MlpError } from '../util/errors';
import { createFoldPredictions } from './pooled-scores';
import { computeRankingError } from './ranking-error';
import { pickFoldScores, type JobResult, type JobSuccess, type Study, type TrialJob } from './study';

async function trainAndScore(
  study: Study,
  { config, fold, includePredictions }: TrialJob,
  threads?: ThreadConfig,
): Promise<JobSuccess> {
  const { encodingOptions, classes, inherited } = study;
  const { inference, scale } = encodingOptions;
  const diagnostics = new DiagnosticCollector();
  const subsets = mapSplits((splitName) => {
    const { table, rows } = study.folds[fold][splitName];
    return { ...study.tables[table], rows };
  });
  const encoding: Encoding = {
    inference,
    scale,
    inputs: fitInputs(
      subsets.train,
      { ...encodingOptions, allowsIndices: allowsIndexFeatures(config) },
      diagnostics,
    ),
    targets: classes
      ? [classes]
      : fitTargetsForActivation(getOutputActivation(config), subsets.train, encodingOptions),
  };
  const problemSize = getProblemSize(subsets, encoding);
  const specs = config.layers ?? resolveDefaultLayers(problemSize, config.training);
  const buildStructure = (features: readonly string[], traits: InputTraits) => ({
    features,
    architecture: resolveArchitecture(specs, features.length, problemSize.outputs, traits),
  });
  const structure = buildStructure(getFeatureNames(encoding), problemSize);
  checkIndexFeatureReaders(structure.architecture);
  const weights = inherited
    ? remapWeights(
        buildStructure(inherited.features, inherited),
        inherited.weights,
        structure,
        config.training?.seed ?? DEFAULT_SEED,
      )
    : specs.map(() => ({}));
  const network = { architecture: structure.architecture, specs, encoding, problemSize, weights };
  const { settings, evaluation } = await trainAndEvaluate(
    { network, config, subsets, threads, getSplitRule: () => study.splitRule },
    diagnostics,
  );
  const { labels, outputs } = evaluation;
  const metrics = computeEvaluationMetrics(evaluation, encoding, evaluation, settings, study.positiveClass);
  return {
    error: computeRankingError({ encoding, settings, metrics, labels, outputs }),
    scores: pickFoldScores(metrics),
    baseline: pickFoldScores(metrics.baseline),
    ...(includePredictions && { predictions: createFoldPredictions(encoding, labels, outputs) }),
  };
}

/** Deterministic: the result depends on `study` and `job`, not on the thread count. */
export async function runJob(study: Study, job: TrialJob, threads?: ThreadConfig): Promise<JobResult> {
  try {
    return await trainAndScore(study, job, threads);
  } catch (error) {
    if (!(error instanceof MlpError)) throw error;
    return { code: error.code, failure: error.message };
  }
}
