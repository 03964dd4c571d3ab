// Arrays of row indices. These loops are several times faster than TypedArray `filter`, `map` and `sort`.

import type { Table } from './table';
/** Larger buckets use the built-in sort instead of insertion sort. */
const MAX_INSERTION_SORT_ROWS = 16;

export function createRowIndices(rowCount: number): Int32Array {
  const rows = new Int32Array(rowCount);
  for (let row = 0; row < rowCount; row++) rows[row] = row;
  return rows;
}

export function filterRows(rows: Int32Array, predicate: (row: number) => boolean): Int32Array {
  const matches = new Int32Array(rows.length);
  let matchCount = 0;
  for (let index = 0; index < rows.length; index++)
    if (predicate(rows[index])) matches[matchCount++] = rows[index];
  return matchCount === rows.length ? matches : matches.slice(0, matchCount);
}

/** Stable bucket sort with one bucket per row, efficient because hash keys are uniformly distributed. */
export function sortRowsByKey(rows: Int32Array, keys: Float64Array): Int32Array {
  let [minKey, maxKey, isSorted] = [Infinity, -Infinity, true];
  for (let index = 0; index < rows.length; index++) {
    const key = keys[rows[index]];
    isSorted &&= key >= maxKey;
    minKey = Math.min(minKey, key);
    maxKey = Math.max(maxKey, key);
  }
  if (isSorted) return rows;

  const getBucket = (row: number) => (((keys[row] - minKey) / (maxKey - minKey)) * (rows.length - 1)) | 0;
  const bucketOffsets = new Int32Array(rows.length + 1);
  for (let index = 0; index < rows.length; index++) bucketOffsets[getBucket(rows[index]) + 1]++;
  for (let bucket = 1; bucket < bucketOffsets.length; bucket++)
    bucketOffsets[bucket] += bucketOffsets[bucket - 1];
  const sorted = new Int32Array(rows.length);
  for (let index = 0; index < rows.length; index++)
    sorted[bucketOffsets[getBucket(rows[index])]++] = rows[index];
  for (let bucket = 0, start = 0; bucket < rows.length; start = bucketOffsets[bucket++])
    sortRange(sorted, start, bucketOffsets[bucket], keys);
  return sorted;
}

function sortRange(rows: Int32Array, start: number, end: number, keys: Float64Array): void {
  if (end - start > MAX_INSERTION_SORT_ROWS) {
    rows.subarray(start, end).sort((a, b) => keys[a] - keys[b]);
    return;
  }
  for (let next = start + 1; next < end; next++) {
    const row = rows[next];
    let insertIndex = next;
    for (; insertIndex > start && keys[rows[insertIndex - 1]] > keys[row]; insertIndex--)
      rows[insertIndex] = rows[insertIndex - 1];
    rows[insertIndex] = row;
  }
}

export const getAllRowIndices = ({ rowCount }: Table): Int32Array => createRowIndices(rowCount);
