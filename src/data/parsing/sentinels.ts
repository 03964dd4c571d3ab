// Detects sentinel values such as -999, which instruments and legacy databases write for missing data.

import { getColumnValues, mapValues, type ColumnValues, type SentinelCandidate } from './parsed-column';

const SENTINEL_PATTERN = /^(?:-99(?:\.99?)?|-?9{3,9}(?:\.99?)?|-999\.25)$/;
/** Distances from the column's other values, in multiples of their range. */
const MIN_CANDIDATE_DISTANCE = 3;
const MIN_CERTAIN_DISTANCE = 10;
/** Values between these thresholds, such as -99 or 999, are also plausible as real data. */
const SENTINEL_THRESHOLDS = { maxNegative: -999, minPositive: 9999 };

export const maskSentinels = (values: Float64Array, sentinels: readonly number[]): Float64Array =>
  mapValues(values, (value) => (sentinels.includes(value) ? NaN : value));

/** Hot loop: it visits every number of a table. */
function computeMinMax(block: Float64Array): [min: number, max: number] {
  let min = Infinity;
  let max = -Infinity;
  for (let index = 0; index < block.length; index++) {
    const value = block[index];
    if (value < min && value !== -Infinity) min = value;
    if (value > max && value !== Infinity) max = value;
  }
  return [min, max];
}

function computeRangeExcluding(
  sentinels: readonly number[],
  { values }: ColumnValues,
): { min: number; max: number } {
  const blockRanges = values.map((block) =>
    computeMinMax(sentinels.length > 0 ? maskSentinels(block, sentinels) : block),
  );
  return {
    min: blockRanges.reduce((overallMin, [min]) => Math.min(overallMin, min), Infinity),
    max: blockRanges.reduce((overallMax, [, max]) => Math.max(overallMax, max), -Infinity),
  };
}

/** Returns the sentinel-like values at either extreme of `column`, and the range of the remaining values. */
function findExtremeSentinels(
  column: ColumnValues,
  sentinels: number[] = [],
): { sentinels: number[]; min: number; max: number } {
  const { min, max } = computeRangeExcluding(sentinels, column);
  const newSentinels = [Math.min(0, min), Math.max(0, max)].filter((extreme) =>
    SENTINEL_PATTERN.test(String(extreme)),
  );
  return newSentinels.length > 0
    ? findExtremeSentinels(column, [...sentinels, ...newSentinels])
    : { sentinels, min, max };
}

export function findSentinelCandidates(column: ColumnValues): SentinelCandidate[] {
  const { sentinels, min, max } = findExtremeSentinels(column);
  if (min >= max) return [];
  return sentinels.flatMap((value) => {
    const distance = Math.max(min - value, value - max) / (max - min);
    if (distance < MIN_CANDIDATE_DISTANCE && !(value < 0 && min >= 0)) return [];
    const values = getColumnValues(column);
    const cellCount = values.reduce((sum, other) => sum + Number(other === value), 0);
    // A large positive value may also be a cap or mean "never", so it needs stronger evidence.
    const isPositiveSentinel =
      value >= SENTINEL_THRESHOLDS.minPositive &&
      distance >= MIN_CERTAIN_DISTANCE &&
      cellCount < values.length / 2;
    const isSentinel = cellCount > 1 && (value <= SENTINEL_THRESHOLDS.maxNegative || isPositiveSentinel);
    return { value, cellCount, firstRow: values.indexOf(value), isSentinel };
  });
}
