// Split keys order the rows for holding out. They hash full rows, so changing the inputs keeps the split.

import type { DataSpec } from '../../document/schema';
import { InputError } from '../../util/errors';
import { hashText } from '../../util/random';
import { detectExclusion, isRowCounter } from '../column-exclusion';
import type { ColumnRoles } from '../column-roles';
import { parseColumn } from '../parsing/infer-format';
import type { ParsedColumn } from '../parsing/parsed-column';
import type { TableParser } from '../parsing/table-parser';
import type { HashedSubset } from '../subset';
import { sortRowsByKey } from '../table/row-indices';
import { computeSeededRowHashes, hashOccurrence } from './row-hashes';
import { findGroupEnd } from './split';

/** Returns a short hash of a column name, for listing columns in a fingerprint. */
export const hashColumnName = (name: string): string => (hashText(name) >>> 0).toString(36);

/** The columns of an earlier split that must be reproduced. */
export interface StoredSplitKeys {
  /** Name hashes of the columns from which the split keys are computed. Default: all eligible columns. */
  readonly splitKeyColumns?: readonly string[];
  /** Name hashes in the order in which their columns are hashed. Set if a rename has changed the default order. */
  readonly splitKeyOrder?: readonly string[];
}

/** Sorts by the index in `splitKeyOrder`, then by length, so that x2 precedes x10, and then by name. */
export function sortSplitKeyColumns(
  names: readonly string[],
  splitKeyOrder: readonly string[] = [],
): string[] {
  const indexByHash = new Map(splitKeyOrder.map((hash, index) => [hash, index]));
  const getIndex = (name: string) => indexByHash.get(hashColumnName(name)) ?? -1;
  return names.toSorted((a, b) => getIndex(a) - getIndex(b) || a.length - b.length || (a < b ? -1 : 1));
}

/**
 * Returns the columns that feed the split keys, parsed with their inferred types and sorted by name, followed
 * by the targets. Identifiers and free text are excluded, because they are often edited while the
 * observations stay the same.
 */
function selectSplitKeyColumns(
  parser: TableParser,
  roles: ColumnRoles,
  { splitKeyColumns, splitKeyOrder }: StoredSplitKeys,
): ParsedColumn[] {
  const inputs = new Map(roles.inputs.map((input) => [input.format.column, input]));
  const targets = new Set(roles.targets.map(({ format }) => format.column));
  const requestedHashes = splitKeyColumns && new Set(splitKeyColumns);

  function tryParseColumn(name: string): ParsedColumn | undefined {
    const input = inputs.get(name);
    if (input?.format.type === parser.inferType(parser.getColumn(name))) return input;
    try {
      return parseColumn(parser, {}, name);
    } catch (error) {
      // The document may ignore this column precisely because it cannot be parsed.
      if (!(error instanceof InputError)) throw error;
      return undefined;
    }
  }
  const names = parser.table.columns
    .map(({ name }) => name)
    .filter(
      (name) =>
        !targets.has(name) &&
        (requestedHashes?.has(hashColumnName(name)) ?? !roles.excludedColumns.has(name)),
    );
  const featureColumns = sortSplitKeyColumns(names, splitKeyOrder)
    .flatMap((name) => tryParseColumn(name) ?? [])
    .filter(
      (column) =>
        requestedHashes ??
        !(column.format.type === 'text' || isRowCounter(column) || detectExclusion(column, false)),
    );
  return [...featureColumns, ...roles.targets];
}

/** The low 21 bits are an independent hash, so selecting by them is not biased toward low or high keys. */
const getTieBreakBits = (hash: number): number => hash % 2 ** 21;

/**
 * Assigns each set of duplicates the full-row hash of one member. Taking the minimum would bias rows with
 * many duplicates toward the test split.
 */
function unifyDuplicateHashes(
  sorted: Int32Array,
  rowHashes: Float64Array,
  fullRowHashes: Float64Array,
): Float64Array {
  const unifiedHashes = fullRowHashes.slice();
  for (let start = 0, end: number; start < sorted.length; start = end) {
    end = findGroupEnd(sorted, start, rowHashes);
    let selectedHash = fullRowHashes[sorted[start]];
    for (let index = start + 1; index < end; index++) {
      const hash = fullRowHashes[sorted[index]];
      if ((getTieBreakBits(hash) - getTieBreakBits(selectedHash) || hash - selectedHash) < 0)
        selectedHash = hash;
    }
    for (let index = start; index < end; index++) unifiedHashes[sorted[index]] = selectedHash;
  }
  return unifiedHashes;
}

/**
 * Returns a split key for each table row, and `rows` sorted by it. Only duplicates have equal keys; with
 * `hasNaturalDuplicates`, all keys are distinct.
 * @param rowHashes Hashes over the model's columns. Rows with equal hashes are duplicates.
 * @param fullRowHashes Hashes over the columns from `selectSplitKeyColumns`.
 */
function computeSplitKeys(
  rows: Int32Array,
  rowHashes: Float64Array,
  fullRowHashes: Float64Array,
  hasNaturalDuplicates: boolean,
): { splitKeys: Float64Array; sortedRows: Int32Array } {
  const rowsByHash = sortRowsByKey(rows, rowHashes);
  if (fullRowHashes === rowHashes && !hasNaturalDuplicates)
    return { splitKeys: rowHashes, sortedRows: rowsByHash };
  const unifiedHashes = hasNaturalDuplicates
    ? fullRowHashes
    : unifyDuplicateHashes(rowsByHash, rowHashes, fullRowHashes);
  const sorted = sortRowsByKey(rowsByHash, unifiedHashes);
  const splitKeys = unifiedHashes.slice();
  // Rehash non-duplicates with equal full-row hashes, which would otherwise be held out together.
  for (let index = 1, occurrence = 0; index < sorted.length; index++) {
    const [row, previousRow] = [sorted[index], sorted[index - 1]];
    if (unifiedHashes[row] !== unifiedHashes[previousRow]) occurrence = 0;
    else if (hasNaturalDuplicates || rowHashes[row] !== rowHashes[previousRow]) occurrence++;
    if (occurrence > 0) splitKeys[row] = hashOccurrence(unifiedHashes[row], occurrence);
  }
  return { splitKeys, sortedRows: sortRowsByKey(sorted, splitKeys) };
}

export interface SplitKeys {
  /** Name hashes of the columns from which the split keys are computed. */
  readonly splitKeyColumns: readonly string[];
  /** For each row of the main table, its hash over the `splitKeyColumns`. */
  readonly fullRowHashes: Float64Array;
  /** Rows are held out in ascending key order. Rows with equal keys stay in the same split. */
  readonly splitKeys: Float64Array;
}

export function resolveSplitKeys(
  main: HashedSubset,
  parser: TableParser,
  roles: ColumnRoles,
  hasNaturalDuplicates: boolean,
  spec: DataSpec,
  storedKeys: StoredSplitKeys,
): SplitKeys & { sortedRows: Int32Array } {
  const { table, rows, rowHashes } = main;
  const [columns, modelColumns] = [
    selectSplitKeyColumns(parser, roles, storedKeys),
    [...main.inputs, ...main.targets],
  ];
  const matchesModelColumns =
    columns.length === modelColumns.length &&
    columns.every((column, index) => column === modelColumns[index]);
  const fullRowHashes = matchesModelColumns ? rowHashes : computeSeededRowHashes(columns, table, spec);
  return {
    splitKeyColumns: columns.map(({ format }) => hashColumnName(format.column)),
    fullRowHashes,
    ...computeSplitKeys(rows, rowHashes, fullRowHashes, hasNaturalDuplicates),
  };
}
