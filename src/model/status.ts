// Whether a model is still what its last training run produced.

import { computeSubsetFingerprint } from '../data/split/row-hashes';
import { SPLIT_NAMES } from '../data/split/split';
import { computeTrainingFingerprint } from '../data/split/stored-split';
import type { FittedState } from '../document/schema';
import { computeShortHash } from '../util/hash';
import { canonicalizeLayers } from './architecture';
import { hasDataset, isImported, type Model, type ModelWithDataset } from './model';
import { findLayerWithoutWeights, getParameterArrays, hasWeightValues, type Weights } from './weights';

/** `typed`: all weights were entered manually. `stale`: the rows, settings or weights differ from the last run's. */
export type Status = 'untrained' | 'typed' | 'trained' | 'stale';

const COMPARED_HASHES = ['rows', 'settings', 'weights'] as const;

export interface ModelStatus {
  readonly status: Status;
  /** What differs from the last run. Empty for an imported model, which has had none. */
  readonly changed: (typeof COMPARED_HASHES)[number][];
}

/** Hashes the values as f32, which a weight's shortest decimal in the document preserves exactly. */
export const hashWeights = (weights: Weights): string =>
  computeShortHash(...getParameterArrays(weights).map((values) => new Float32Array(values)));

/** Documents store these hashes, so their inputs are part of the file format. */
export function computeFingerprints(
  { document, dataset, architecture, encoding }: ModelWithDataset,
  members: readonly Weights[],
): FittedState['fingerprint'] {
  const training = Object.entries<unknown>(document.training ?? {})
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    trainingRows: computeTrainingFingerprint(dataset, encoding),
    rows: computeShortHash(...SPLIT_NAMES.map((splitName) => computeSubsetFingerprint(dataset[splitName]))),
    settings: computeShortHash(
      JSON.stringify([document.data.scale, dataset.roles.task, training, canonicalizeLayers(architecture)]),
    ),
    weights: hashWeights(members.flat()),
  };
}

/** Without a dataset, only the weights can be compared. */
export function getModelStatus(model: Model): ModelStatus {
  const {
    document: { fitted },
    architecture,
    weights,
    members,
  } = model;
  if (!hasWeightValues(weights)) return { status: 'untrained', changed: [] };
  if (!fitted)
    return {
      status: findLayerWithoutWeights(architecture, weights) < 0 ? 'typed' : 'untrained',
      changed: [],
    };
  const current = hasDataset(model)
    ? computeFingerprints(model, members)
    : { ...fitted.fingerprint, weights: hashWeights(members.flat()) };
  const changed = COMPARED_HASHES.filter((key) => current[key] !== fitted.fingerprint[key]);
  return { status: changed.length > 0 ? 'stale' : 'trained', changed: isImported(fitted) ? [] : changed };
}
