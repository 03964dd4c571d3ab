// Measures how similar pairs of rows are in one column, relative to random pairs.

import { getColumnValues, type ParsedColumn } from '../parsing/parsed-column';
import { filterRows } from '../table/row-indices';

/** Row indices. Pair `i` is `first[i]` and `second[i]`. */
export interface RowPairs {
  readonly first: number[];
  readonly second: number[];
}

/**
 * Returns 1 if the rows of each pair are equal, and 0 unless they differ significantly less than random pairs.
 * @param keys If provided, the rows of a random pair have the same key.
 */
export type SimilarityMeasure = (pairs: RowPairs, keys?: Float64Array) => number;

/** The number of standard errors by which a similarity must exceed 0. */
const MIN_Z_SCORE = 3;

/** Pairs each of `rows` with the previous one that has the same key. Rows with a NaN key are skipped. */
export function pairRowsByKey(rows: Int32Array, keys?: Float64Array): RowPairs & { keyCount: number } {
  const lastRowByKey = new Map<number, number>();
  const pairs: RowPairs = { first: [], second: [] };
  for (const row of rows) {
    const key = keys ? keys[row] : 0;
    if (Number.isNaN(key)) continue;
    const previousRow = lastRowByKey.get(key);
    lastRowByKey.set(key, row);
    if (previousRow === undefined) continue;
    pairs.first.push(previousRow);
    pairs.second.push(row);
  }
  return { ...pairs, keyCount: lastRowByKey.size };
}

/** Replaces the values of `rows` by their mid-ranks, so that outliers do not dominate a squared difference. */
function replaceWithRanks(values: Float64Array, rows: Int32Array): void {
  const sorted = new Float64Array(rows.length).map((_, index) => values[rows[index]]).sort();
  const rankByValue = new Map<number, number>();
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (sorted[end] === sorted[start]) end++;
    rankByValue.set(sorted[start], (start + end) / 2);
  }
  for (const row of rows) if (!Number.isNaN(values[row])) values[row] = rankByValue.get(values[row]) ?? NaN;
}

/** Returns the probability that the values of a random pair differ, and their expected squared difference. */
function describeRandomPairs(values: Float64Array, rows: Int32Array, keys?: Float64Array) {
  const presentRows = filterRows(rows, (row) => !Number.isNaN(values[row]));
  let [pairCount, differingCount, sumOfSquares] = [0, 0, 0];
  for (const group of Map.groupBy(presentRows, (row) => keys?.[row]).values()) {
    const mean = group.reduce((sum, row) => sum + values[row], 0) / group.length;
    const counts = new Map<number, number>();
    let equalPairCount = 0;
    for (const row of group) {
      const count = counts.get(values[row]) ?? 0;
      counts.set(values[row], count + 1);
      equalPairCount += count;
      sumOfSquares += (values[row] - mean) ** 2;
    }
    // A group of n rows has the weight of the n − 1 pairs that `pairRowsByKey` makes.
    pairCount += group.length - 1;
    differingCount += group.length - 1 - (2 * equalPairCount) / group.length;
  }
  return { differingFraction: differingCount / pairCount, meanSquare: (2 * sumOfSquares) / pairCount };
}

/** @param rows The rows that pairs may contain. */
export function createSimilarityMeasure(
  column: ParsedColumn,
  isNominal: boolean,
  rows: Int32Array,
): SimilarityMeasure {
  const values = getColumnValues(column);
  if (!isNominal) replaceWithRanks(values, rows);
  const allPairs = describeRandomPairs(values, rows);
  return ({ first, second }, keys) => {
    let [totalDistance, pairCount] = [0, 0];
    for (let index = 0; index < first.length; index++) {
      const difference = values[first[index]] - values[second[index]];
      if (Number.isNaN(difference)) continue;
      pairCount++;
      totalDistance += isNominal ? Number(difference !== 0) : difference ** 2;
    }
    const { differingFraction, meanSquare } = keys ? describeRandomPairs(values, rows, keys) : allPairs;
    const similarity = 1 - totalDistance / pairCount / (isNominal ? differingFraction : meanSquare);
    return similarity > MIN_Z_SCORE / Math.sqrt(differingFraction * pairCount) ? similarity : 0;
  };
}
