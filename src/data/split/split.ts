import { filterRows, sortRowsByKey } from '../table/row-indices';

export const SPLIT_NAMES = ['train', 'validation', 'test'] as const;
export type SplitName = (typeof SPLIT_NAMES)[number];

export const mapSplits = <T>(createValue: (splitName: SplitName, index: number) => T) =>
  Object.fromEntries(
    SPLIT_NAMES.map((splitName, index) => [splitName, createValue(splitName, index)]),
  ) as Record<SplitName, T>;

export interface SplitRule {
  /** Rows with equal keys form a group and stay in one split. Groups are held out in ascending key order. */
  readonly groupKeys: Float64Array;
  /** Each stratum is split in the same proportions. A group belongs to the lowest stratum of its rows. */
  readonly strata?: Float64Array;
  /** Whether each split must be a contiguous key range, test first, even if it then exceeds its fraction. */
  readonly isChronological: boolean;
}

export interface SplitRequest extends SplitRule {
  readonly rows: Int32Array;
  readonly validation: number;
  readonly test: number;
}

/** Returns, for each stratum, its row count and the start index in `sorted` of each of its groups. */
export function collectGroupsByStratum(sorted: Int32Array, { groupKeys, strata }: SplitRule) {
  const byStratum = new Map<number, { starts: number[]; rowCount: number }>();
  for (let start = 0, end: number; start < sorted.length; start = end) {
    end = findGroupEnd(sorted, start, groupKeys);
    let minStratum = Infinity;
    for (let index = start; strata && index < end; index++)
      minStratum = Math.min(minStratum, strata[sorted[index]]);
    let stratum = byStratum.get(minStratum);
    if (!stratum) byStratum.set(minStratum, (stratum = { starts: [], rowCount: 0 }));
    stratum.starts.push(start);
    stratum.rowCount += end - start;
  }
  return byStratum.values();
}

export const countGroups = (rows: Int32Array, { groupKeys }: SplitRule): number =>
  new Set(Array.from(rows, (row) => groupKeys[row])).size;

export function findGroupEnd(sorted: Int32Array, start: number, keys: Float64Array): number {
  let end = start + 1;
  while (end < sorted.length && keys[sorted[end]] === keys[sorted[start]]) end++;
  return end;
}

/** Returns the rows of each split, in their order in `request.rows`. Every stratum keeps training rows. */
export function splitRows(request: SplitRequest): Record<SplitName, Int32Array> {
  const { rows, groupKeys, validation, test } = request;
  if (validation + test === 0) return { train: rows, validation: new Int32Array(), test: new Int32Array() };

  const sorted = sortRowsByKey(rows, groupKeys);
  const splitSizes = { train: 0, validation: 0, test: 0 };
  const splitIndexByRow = new Uint8Array(groupKeys.length);
  let cumulativeRowCount = 0;

  function canAcceptGroup(splitName: 'validation' | 'test', groupSize: number): boolean {
    const fits = splitSizes[splitName] + groupSize / 2 <= request[splitName] * cumulativeRowCount;
    if (!request.isChronological) return fits;
    const isClosed = splitSizes.train > 0 || (splitName === 'test' && splitSizes.validation > 0);
    return !isClosed && request[splitName] > 0 && (fits || splitSizes[splitName] === 0);
  }

  for (const stratum of collectGroupsByStratum(sorted, request)) {
    // Cumulative counts carry the rounding error forward, so many small strata still fill each split.
    cumulativeRowCount += stratum.rowCount;
    // The last group of each stratum always goes to the training split.
    stratum.starts.slice(0, -1).forEach((start) => {
      const groupSize = findGroupEnd(sorted, start, groupKeys) - start;
      const splitName = canAcceptGroup('test', groupSize)
        ? 'test'
        : canAcceptGroup('validation', groupSize)
          ? 'validation'
          : 'train';
      splitSizes[splitName] += groupSize;
      for (let index = start; index < start + groupSize; index++)
        splitIndexByRow[sorted[index]] = SPLIT_NAMES.indexOf(splitName);
    });
  }
  return mapSplits((_, index) => filterRows(rows, (row) => splitIndexByRow[row] === index));
}
