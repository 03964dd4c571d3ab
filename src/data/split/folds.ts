// Assigns rows to cross-validation folds under the same `SplitRule` as the train/test split.

import { InputError } from '../../util/errors';
import { pluralize } from '../../util/text';
import { filterRows, sortRowsByKey } from '../table/row-indices';
import { collectGroupsByStratum, findGroupEnd, type SplitRule } from './split';

export interface FoldRows {
  readonly train: Int32Array;
  readonly test: Int32Array;
}

/** Returns, for each stratum, the groups of rows that must stay in one fold. */
function collectGroups(rows: Int32Array, rule: SplitRule): Int32Array[][] {
  const sorted = sortRowsByKey(rows, rule.groupKeys);
  return Array.from(collectGroupsByStratum(sorted, rule), ({ starts }) =>
    starts.map((start) => sorted.subarray(start, findGroupEnd(sorted, start, rule.groupKeys))),
  );
}

/**
 * Greedy stratified group k-fold: in descending size, each group joins the fold with the fewest rows of its
 * stratum. Ties go to the fold with the fewest rows overall.
 */
function assignStratifiedFolds(strata: Int32Array[][], foldCount: number, foldByRow: Uint8Array): void {
  const foldSizes = new Array<number>(foldCount).fill(0);
  for (const groups of strata) {
    const stratumSizes = foldSizes.map(() => 0);
    for (const group of groups.sort((a, b) => b.length - a.length)) {
      let fold = 0;
      for (let candidate = 1; candidate < foldCount; candidate++)
        if ((stratumSizes[candidate] - stratumSizes[fold] || foldSizes[candidate] - foldSizes[fold]) < 0)
          fold = candidate;
      stratumSizes[fold] += group.length;
      foldSizes[fold] += group.length;
      for (const row of group) foldByRow[row] = fold;
    }
  }
}

/** Divides `groups` into `segmentCount` contiguous, non-empty segments of about equal size. */
function assignTimeSeriesFolds(
  groups: Int32Array[],
  rowCount: number,
  segmentCount: number,
  segmentByRow: Uint8Array,
): void {
  let [segment, cumulativeRowCount] = [0, 0];
  groups.forEach((group, index) => {
    for (const row of group) segmentByRow[row] = segment;
    cumulativeRowCount += group.length;
    const isFull = cumulativeRowCount >= (rowCount * (segment + 1)) / segmentCount;
    if (isFull || groups.length - index === segmentCount - segment) segment++;
  });
}

/**
 * Returns folds in which each row is tested once. With `rule.isChronological`, each fold trains only on
 * earlier rows, and the earliest segment is never tested.
 */
export function createFolds(rows: Int32Array, rule: SplitRule, foldCount: number): FoldRows[] {
  const strata = collectGroups(rows, rule);
  const partitionCount = foldCount + Number(rule.isChronological);
  const groupCount = strata.reduce((sum, { length }) => sum + length, 0);
  if (groupCount < partitionCount) {
    const [singular, plural] = rule.isChronological
      ? ['distinct time', 'distinct times']
      : ['distinct row or group', 'distinct rows or groups'];
    throw new InputError(
      'too-few-rows',
      `${pluralize(foldCount, 'fold needs', 'folds need')} ${pluralize(partitionCount, singular, plural)}, but the table has ${groupCount}.`,
    );
  }
  const partitionByRow = new Uint8Array(rule.groupKeys.length);
  if (rule.isChronological) assignTimeSeriesFolds(strata[0], rows.length, partitionCount, partitionByRow);
  else assignStratifiedFolds(strata, foldCount, partitionByRow);
  // Chronological keys are ordered from latest to earliest.
  return Array.from({ length: foldCount }, (_, index) => {
    const fold = rule.isChronological ? foldCount - 1 - index : index;
    return {
      train: filterRows(rows, (row) =>
        rule.isChronological ? partitionByRow[row] > fold : partitionByRow[row] !== fold,
      ),
      test: filterRows(rows, (row) => partitionByRow[row] === fold),
    };
  });
}
