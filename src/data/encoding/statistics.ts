import { getColumnValues, type ColumnValues } from '../parsing/parsed-column';

export interface SummaryStatistics {
  readonly count: number;
  readonly zeroCount: number;
  readonly min: number;
  readonly max: number;
  readonly mean: number;
  readonly standardDeviation: number;
  /** Whether there are at most two distinct values. */
  readonly isBinary: boolean;
}

/** Summarizes the finite `values` at `rows`. If there are none, every statistic is 0. */
export function computeSummaryStatistics(values: Float64Array, rows: Int32Array): SummaryStatistics {
  let count = 0;
  let zeroCount = 0;
  let sum = 0;
  let sumOfSquares = 0;
  let min = Infinity;
  let max = -Infinity;
  // Shifting by the first value avoids catastrophic cancellation for data such as timestamps.
  let shift = 0;
  for (let index = 0; index < rows.length; index++) {
    const value = values[rows[index]];
    if (!Number.isFinite(value)) continue;
    if (count++ === 0) shift = value;
    zeroCount += +(value === 0);
    sum += value - shift;
    sumOfSquares += (value - shift) * (value - shift);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  if (count === 0) return { count, zeroCount, min: 0, max: 0, mean: 0, standardDeviation: 0, isBinary: true };
  return {
    count,
    zeroCount,
    min,
    max,
    mean: shift + sum / count,
    standardDeviation: Math.sqrt(Math.max(0, sumOfSquares / count - (sum / count) ** 2)),
    isBinary: !rows.some((row) => values[row] > min && values[row] < max),
  };
}

/** Returns the three quartiles of the finite `values` at `rows`, linearly interpolated as in NumPy. */
export function computeQuartiles(values: Float64Array, rows: Int32Array): number[] {
  const sorted = new Float64Array(rows.length)
    .map((_, index) => (Number.isFinite(values[rows[index]]) ? values[rows[index]] : NaN))
    .sort();
  const lastIndex = sorted.findLastIndex((value) => !Number.isNaN(value));
  return [0.25, 0.5, 0.75].map((quantile) => {
    if (lastIndex < 0) return 0;
    const [lowerValue, upperValue] = [
      sorted[Math.floor(quantile * lastIndex)],
      sorted[Math.ceil(quantile * lastIndex)],
    ];
    return lowerValue + (upperValue - lowerValue) * ((quantile * lastIndex) % 1);
  });
}

export function countValues(column: ColumnValues, rows: Int32Array): Map<number, number> {
  const values = getColumnValues(column);
  const counts = new Map<number, number>();
  for (let index = 0; index < rows.length; index++) {
    const value = values[rows[index]];
    if (!Number.isNaN(value)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

/** Rounds to three significant digits, for storage in a document. */
export const toFraction = (count: number, total: number): number => Number((count / total).toPrecision(3));
