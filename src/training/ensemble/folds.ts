// The fold of the training rows that each member of an ensemble holds out.

import type { Dataset } from '../../data/dataset';
import { createFolds } from '../../data/split/folds';
import { computeRowSetFingerprint } from '../../data/split/row-hashes';
import type { SplitRule } from '../../data/split/split';
import { createSplitRule } from '../../data/split/split-policy';
import { filterRows } from '../../data/table/row-indices';
import type { Model } from '../../model/model';
import { computeShortHash } from '../../util/hash';
import { memoizeByIdentity } from '../../util/memoize';

export interface MemberFold {
  /** Row indices. The member trains on all other training rows. */
  readonly rows: Int32Array;
  /** Whether scores and calibration use these rows. False if the member trains on later rows of a time series. */
  readonly isScored: boolean;
}

export const getTrainingSplitRule = memoizeByIdentity((dataset: Dataset): SplitRule =>
  createSplitRule(dataset, dataset.train.rows, dataset.spec),
);

/** Returns `memberCount`, or the number of groups in `rows` if that is smaller. */
export function limitMemberCount(rows: Int32Array, { groupKeys }: SplitRule, memberCount: number): number {
  const keys = new Set<number>();
  for (let index = 0; index < rows.length && keys.size < memberCount; index++)
    keys.add(groupKeys[rows[index]]);
  return keys.size;
}

/** Divides `rows` among `memberCount` members, which is at least 2 and within `limitMemberCount`. */
export function createMemberFolds(rows: Int32Array, rule: SplitRule, memberCount: number): MemberFold[] {
  if (!rule.isChronological)
    return createFolds(rows, rule, memberCount).map(({ test }) => ({ rows: test, isScored: true }));
  // Expanding windows would leave the first members few rows, so each member holds out one contiguous block.
  const windows = createFolds(rows, rule, memberCount - 1);
  return [windows[0].train, ...windows.map(({ test }) => test)].map((block, index) => ({
    rows: block,
    isScored: index === memberCount - 1,
  }));
}

/** Returns the rows of the scored folds, in the order of out-of-fold outputs. */
export const concatenateScoredRows = (folds: readonly MemberFold[]): Int32Array =>
  Int32Array.from(folds.flatMap(({ rows, isScored }) => (isScored ? [...rows] : [])));

/** Returns `folds` with each row replaced by its index in `orderedRows`. */
export function reindexFolds(folds: readonly MemberFold[], orderedRows: Int32Array): MemberFold[] {
  const indexByRow = new Int32Array(orderedRows.reduce((max, row) => Math.max(max, row), 0) + 1);
  orderedRows.forEach((row, index) => (indexByRow[row] = index));
  return folds.map((fold) => ({ ...fold, rows: fold.rows.map((row) => indexByRow[row]) }));
}

/** Returns the indices below `rowCount` that are not in `foldRows`, in ascending order, and then `foldRows`. */
export function orderMemberRows(rowCount: number, foldRows: Int32Array): Int32Array {
  const isInFold = new Uint8Array(rowCount);
  for (const row of foldRows) isInFold[row] = 1;
  const rows = new Int32Array(rowCount).map((_, row) => row);
  rows.set(filterRows(rows, (row) => !isInFold[row]));
  rows.set(foldRows, rowCount - foldRows.length);
  return rows;
}

/** `fitted.fingerprint.folds` stores this hash, so its inputs are part of the file format. */
export const computeFoldFingerprint = ({ fullRowHashes }: Dataset, folds: readonly MemberFold[]): string =>
  computeShortHash(...folds.map(({ rows }) => computeRowSetFingerprint(fullRowHashes, rows)));

/**
 * Returns the fold of each member of a trained ensemble, as rows of `dataset.train.table`. Returns undefined
 * for a single network, without a dataset, or if a member may have trained on rows of its fold.
 */
export function getMemberFolds({
  document,
  dataset,
  members,
}: Pick<Model, 'document' | 'dataset' | 'members'>): MemberFold[] | undefined {
  const storedFingerprint = document.fitted?.fingerprint.folds;
  if (!dataset || storedFingerprint === undefined || members.length === 1) return undefined;
  const [{ rows }, rule] = [dataset.train, getTrainingSplitRule(dataset)];
  if (limitMemberCount(rows, rule, members.length) < members.length) return undefined;
  const folds = createMemberFolds(rows, rule, members.length);
  return computeFoldFingerprint(dataset, folds) === storedFingerprint ? folds : undefined;
}
