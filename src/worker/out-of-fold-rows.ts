// The training rows of an ensemble, each with the member that held it out.

import type { Dataset } from '../data/dataset';
import type { SplitName } from '../data/split/split';
import type { Subset } from '../data/subset';
import { filterRows } from '../data/table/row-indices';
import type { Model } from '../model/model';
import { getMemberFolds, type MemberFold } from '../training/ensemble/folds';
import { memoizeByIdentity } from '../util/memoize';

/** The rows that a score is computed on. */
export type ScoredSplit = SplitName | 'outOfFold';

/** In the order of preference for a primary score. The test rows come late, so that nobody tunes on them. */
export const SCORED_SPLITS: readonly ScoredSplit[] = ['validation', 'outOfFold', 'test', 'train'];

export interface OutOfFoldRows extends Subset {
  /** For each of `rows`, the index of the member that held it out. */
  readonly memberIndices: Int32Array;
}

/** Keeps the order of the training rows, so that the first rows are a sample of all folds. */
export function createOutOfFoldRows({ train }: Dataset, folds: readonly MemberFold[]): OutOfFoldRows {
  const memberIndexByRow = new Int32Array(train.table.rowCount).fill(-1);
  folds.forEach(({ rows, isScored }, memberIndex) => {
    if (isScored) for (const row of rows) memberIndexByRow[row] = memberIndex;
  });
  const rows = filterRows(train.rows, (row) => memberIndexByRow[row] >= 0);
  return { ...train, rows, memberIndices: rows.map((row) => memberIndexByRow[row]) };
}

/** Dividing a large table into folds is too slow to repeat after each edit. */
const getRowCache = memoizeByIdentity<Dataset, Map<string, OutOfFoldRows | undefined>>(() => new Map());

/** Returns undefined unless `model` is a trained ensemble whose members have never trained on their folds. */
export function getOutOfFoldRows(model: Model): OutOfFoldRows | undefined {
  const { dataset, document, members } = model;
  if (!dataset) return undefined;
  const [cache, key] = [getRowCache(dataset), [members.length, document.fitted?.fingerprint.folds].join()];
  if (!cache.has(key)) {
    const folds = getMemberFolds(model);
    cache.set(key, folds && createOutOfFoldRows(dataset, folds));
  }
  return cache.get(key);
}
