// Rows are identified by a hash of their parsed values, independent of row order and cell formatting.

import type { DataSpec } from '../../document/schema';
import { hash32, hashText } from '../../util/random';
import { collectDistinctValues, type ParsedColumn } from '../parsing/parsed-column';
import type { HashedSubset } from '../subset';
import { createRowIndices, sortRowsByKey } from '../table/row-indices';
import { MAX_BLOCK_ROWS, type ColumnBlock, type Table } from '../table/table';

/** A column above this cardinality that is nearly unique per distinct row is treated as continuous. */
const MAX_DISCRETE_LEVELS = 20;

const float64Scratch = new Float64Array(1);
const int32View = new Int32Array(float64Scratch.buffer);

function hashValues(hashes: Int32Array, values: Float64Array, labelHashes?: readonly number[]): void {
  for (let code = 0; code < values.length; code++) {
    const value = (float64Scratch[0] = values[code] + 0);
    if (Number.isNaN(value)) hashes[code] = -1;
    else hashes[code] = labelHashes ? labelHashes[value] : hash32(int32View[0] + hash32(int32View[1]));
  }
}

function mixColumnHashes(
  high: Int32Array,
  low: Int32Array,
  firstRow: number,
  codes: ColumnBlock['codes'],
  hashes: Int32Array,
): void {
  for (let index = 0, row = firstRow; index < codes.length; index++, row++) {
    const hash = hashes[codes[index]];
    high[row] = Math.imul(high[row] ^ (high[row] >>> 15) ^ hash, 0x2c1b3c6d) + 1;
    low[row] = Math.imul((low[row] ^ (low[row] >>> 13)) + hash, 0x297a2d39) + 1;
  }
}

/** Returns a 53-bit hash of each row over `columns`. The column order matters. */
export function computeRowHashes(columns: readonly ParsedColumn[], rowCount: number, seed = 0): Float64Array {
  const high = new Int32Array(rowCount);
  const low = new Int32Array(rowCount);
  const hashes = new Int32Array(Math.min(rowCount, MAX_BLOCK_ROWS));
  const salt = hashText(String(seed));

  for (const { labels, source, values } of columns) {
    const labelHashes = labels.length > 0 ? labels.map(hashText) : undefined;
    let firstRow = 0;
    source.blocks.forEach(({ codes }, blockIndex) => {
      hashValues(hashes, values[blockIndex], labelHashes);
      mixColumnHashes(high, low, firstRow, codes, hashes);
      firstRow += codes.length;
    });
  }
  const rowHashes = new Float64Array(rowCount);
  for (let row = 0; row < rowCount; row++) rowHashes[row] = combineHashes(high[row] ^ salt, low[row]);
  return rowHashes;
}

function combineHashes(high: number, low: number): number {
  return (hash32(high + hash32(low)) >>> 0) * 2 ** 21 + (hash32(low ^ hash32(high)) >>> 11);
}

/**
 * Returns whether equal rows are separate observations rather than copies. With few possible combinations,
 * such as three boolean columns, duplicates are unavoidable, and holding out all rows of one combination
 * would bias training.
 */
export function detectNaturalDuplicates(columns: readonly ParsedColumn[], rowHashes: Float64Array): boolean {
  const sorted = sortRowsByKey(createRowIndices(rowHashes.length), rowHashes);
  let distinctRowCount = 1;
  for (let index = 1; index < sorted.length; index++)
    distinctRowCount += Number(rowHashes[sorted[index]] !== rowHashes[sorted[index - 1]]);
  if (distinctRowCount > 0.9 * rowHashes.length) return false;
  const cardinalityThreshold = 10 * distinctRowCount;
  let combinationCount = 1;
  return columns.every((column) => {
    const { size } = collectDistinctValues(column, cardinalityThreshold);
    const isNearlyUnique = size > MAX_DISCRETE_LEVELS && size > 0.9 * distinctRowCount;
    return !isNearlyUnique && (combinationCount *= Math.max(1, size)) < cardinalityThreshold;
  });
}

export const hashOccurrence = (hash: number, occurrence: number): number =>
  combineHashes(Math.floor(hash / 2 ** 21) + hash32(occurrence), hash % 2 ** 21);

/** Rehashes each row in `rowLists` with its occurrence number, so that duplicates get distinct hashes. */
export function disambiguateDuplicates(rowHashes: Float64Array, ...rowLists: Int32Array[]): Float64Array {
  const occurrenceCounts = new Map<number, number>();
  const uniqueHashes = rowHashes.slice();
  for (const rows of rowLists) {
    for (const row of rows) {
      const occurrence = occurrenceCounts.get(rowHashes[row]) ?? 0;
      occurrenceCounts.set(rowHashes[row], occurrence + 1);
      uniqueHashes[row] = hashOccurrence(rowHashes[row], occurrence);
    }
  }
  return uniqueHashes;
}

/** Returns an order-independent fingerprint of `rows`. */
export function computeRowSetFingerprint(rowHashes: Float64Array, rows: Int32Array): string {
  const sum = rows.reduce((total, row) => (total + rowHashes[row]) % 2 ** 52, 0);
  return `${rows.length}:${sum.toString(16)}`;
}

export const DEFAULT_SPLIT_SEED = 1;

export const computeSeededRowHashes = (
  columns: readonly ParsedColumn[],
  { rowCount }: Table,
  { seed }: DataSpec,
): Float64Array => computeRowHashes(columns, rowCount, seed ?? DEFAULT_SPLIT_SEED);

export const computeSubsetFingerprint = ({ rowHashes, rows }: HashedSubset): string =>
  computeRowSetFingerprint(rowHashes, rows);
