// Training setup shared by a run and a cross-validation fold.

import { getFeatureNames, getOutputSpec, getTargetValues } from '../data/encoding/encode';
import { getInputTraits } from '../data/encoding/input-traits';
import { getClassTarget } from '../data/encoding/targets';
import { mapSplits, type SplitName } from '../data/split/split';
import type { SubsetValues } from '../data/subset';
import type { Encoding, NetworkDocument, TrainingSpec } from '../document/schema';
import type { ThreadConfig } from '../engine/runtime';
import type { Architecture } from '../model/architecture';
import { initializeMissingWeights, type Weights } from '../model/weights';
import type { DiagnosticCollector } from '../util/diagnostics';
import { resolveClassWeights } from './class-weights';
import { compileNetworkLoop } from './compile-network';
import type { ProblemSize } from './defaults';
import { reindexFolds } from './ensemble/folds';
import { startEnsembleLoop, type EnsemblePlan } from './ensemble/start-ensemble';
import { fitMissingParameters } from './fit-parameters';
import { loadRows, resolveDataShape, type LoadedRows } from './load-rows';
import type { TrainingLoop } from './loop';
import { MIN_PARALLEL_MAC_COUNT, ModelSession } from './model-session';
import { Objective } from './objective';
import { algorithms } from './optimizers';
import { resolveSettings } from './resolve-settings';
import type { TrainingSettings } from './settings';
import { checkTrainable } from './trainability';

export type SplitSubsets = Record<SplitName, SubsetValues>;

export interface TrainableNetwork {
  readonly architecture: Architecture;
  readonly encoding: Encoding;
  readonly problemSize: ProblemSize;
  /** Missing weights are randomly initialized. */
  readonly weights: Weights;
}

export interface ThreadOptions {
  readonly threads?: ThreadConfig;
  /** Starts the worker threads even for a short run. */
  readonly forceThreads?: boolean;
}

export function getOutputActivation({ layers, training }: Pick<NetworkDocument, 'layers' | 'training'>) {
  return layers
    ? layers[layers.length - 1].activation
    : training?.algorithm && algorithms[training.algorithm].defaultLayers?.outputActivation;
}

export function getProblemSize({ train, validation }: SplitSubsets, encoding: Encoding): ProblemSize {
  return {
    trainingRowCount: train.rows.length,
    validationRowCount: validation.rows.length,
    inputCount: getFeatureNames(encoding).length,
    ...getInputTraits(encoding),
    isStandardized: encoding.scale === 'auto' || encoding.scale === 'standard',
    outputs: getOutputSpec(encoding),
  };
}

/** Throws if the network cannot be trained with `spec`. */
export function resolveRunSettings(
  { architecture, encoding, problemSize }: TrainableNetwork,
  train: SubsetValues,
  spec: TrainingSpec | undefined,
  diagnostics: DiagnosticCollector,
): TrainingSettings {
  const resolved = resolveSettings(spec ?? {}, architecture, problemSize, diagnostics);
  const settings = { ...resolved, classWeights: resolveClassWeights(resolved.classWeights, encoding, train) };
  checkTrainable(architecture, settings, problemSize);
  return settings;
}

/** Returns the rows in file order if `shuffle` is false, otherwise grouped by class. */
function orderTrainingRows(
  train: SubsetValues,
  encoding: Encoding,
  { shuffle }: TrainingSettings,
): Int32Array {
  if (!shuffle) return train.rows.slice().sort();
  const rowsByClass = getClassTarget(encoding)?.classes.map((): number[] => []);
  if (!rowsByClass) return train.rows;
  getTargetValues(encoding, train)[0].forEach((classIndex, index) =>
    rowsByClass[classIndex].push(train.rows[index]),
  );
  return Int32Array.from(rowsByClass.flat());
}

/**
 * Compiles the network and encodes the rows. The caller must dispose of the loop.
 * @param ensemble Undefined for a single network.
 */
export async function createTrainingLoop(
  network: TrainableNetwork,
  splits: SplitSubsets,
  settings: TrainingSettings,
  diagnostics: DiagnosticCollector,
  { threads, forceThreads }: ThreadOptions,
  ensemble?: EnsemblePlan,
): Promise<{ loop: TrainingLoop; rows: Record<SplitName, LoadedRows> }> {
  const { architecture, encoding, problemSize } = network;
  const { trainingRowCount, validationRowCount } = problemSize;
  const weights = fitMissingParameters(network, splits.train);
  const train = { ...splits.train, rows: orderTrainingRows(splits.train, encoding, settings) };
  const subsets = [train, splits.validation, splits.test];
  const shape = { ...resolveDataShape(network, subsets, settings), trainingRowCount, validationRowCount };
  const writeRows = (session: ModelSession) => {
    const loadedRows = loadRows(session, encoding, subsets, settings, diagnostics);
    return mapSplits((_, index) => loadedRows[index]);
  };
  const totalEpochCount = settings.epochs * (settings.restarts + 1) * settings.ensemble;
  const totalMacCount = 3 * architecture.macCount * trainingRowCount * totalEpochCount;
  const enabledThreads = (forceThreads ?? totalMacCount > MIN_PARALLEL_MAC_COUNT) ? threads : undefined;
  if (!ensemble) return compileNetworkLoop(architecture, weights, shape, settings, enabledThreads, writeRows);

  // This session only holds the rows and evaluates members, so its initial weights are never used.
  const placeholders = initializeMissingWeights(architecture, weights, settings.seed);
  const objective = new Objective(architecture, placeholders, shape, settings);
  const session = await ModelSession.start(objective, placeholders, settings);
  const rows = writeRows(session);
  const loop = await startEnsembleLoop(
    { architecture, encoding, weights },
    { ...ensemble, folds: reindexFolds(ensemble.folds, train.rows) },
    { session, train: rows.train },
    settings,
    enabledThreads,
  );
  return { loop, rows };
}
