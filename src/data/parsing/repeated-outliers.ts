// Detects sentinels with any digits: values that repeat, far outside a column's other values.

import type { Table } from '../table/table';
import { getColumnValues, type ColumnValues } from './parsed-column';

/** The number of distinct values that are examined at each end of a column's range. */
const EXTREME_COUNT = 14;
/** Surveys use several codes, such as 97, 98 and 99. */
const MAX_CODES_PER_END = 3;
const CONVENTIONAL_CODE_PATTERN = /^(?:-[789]|-?9+[6-9]|-?8{2,}|-?7{2,})(?:\.99?)?$/;
/** In multiples of the range of the other values. */
const MIN_DISTANCE = 3;
const MIN_NEGATIVE_DISTANCE = 0.5;
/** In multiples of the spacing of the smallest other values. */
const MIN_NEGATIVE_GAP = 5;
/** Without conventional digits, a value could be a duplicated outlier, or one of a few experimental levels. */
const MIN_UNCONVENTIONAL = { cellCount: 3, cellFraction: 0.002, otherValueCount: 10 };

/** Returns the `EXTREME_COUNT` smallest distinct finite values of `sign * value`, ascending. Hot loop. */
function findSmallestValues({ values }: ColumnValues, sign: 1 | -1): number[] {
  const smallest = new Float64Array(EXTREME_COUNT).fill(Infinity);
  let threshold = Infinity;
  for (const block of values) {
    for (let code = 0; code < block.length; code++) {
      const value = sign * block[code];
      if (!(value < threshold) || value === -Infinity) continue;
      let index = 0;
      while (smallest[index] < value) index++;
      if (smallest[index] === value) continue;
      for (let last = EXTREME_COUNT - 1; last > index; last--) smallest[last] = smallest[last - 1];
      smallest[index] = value;
      threshold = smallest[EXTREME_COUNT - 1];
    }
  }
  return [...smallest].filter(Number.isFinite);
}

const isConventional = (value: number): boolean => CONVENTIONAL_CODE_PATTERN.test(String(value));

const countColumnsWithValue = ({ columns }: Table, value: number): number =>
  columns.filter(({ blocks }) => blocks.some(({ numbers }) => numbers.includes(value))).length;

/** @param others The ascending extremes of the values that are not codes. */
function isFarOutside(value: number, others: readonly number[], table: Table): boolean {
  if (value === 0 || others.length < (isConventional(value) ? 2 : 3)) return false;
  const [min, max] = [others[0], others[others.length - 1]];
  const gap = Math.max(min - value, value - max);
  const distance = gap / (max - min);
  if (value < 0 && min >= 0) {
    // A column's only negative value needs less distance, given further evidence.
    const index = Math.min(MIN_UNCONVENTIONAL.otherValueCount, others.length - 1);
    if (gap < (MIN_NEGATIVE_GAP * (others[index] - min)) / index) return false;
    if (distance >= MIN_NEGATIVE_DISTANCE || isConventional(value)) return true;
    return gap >= MIN_NEGATIVE_GAP && (value === -1 || countColumnsWithValue(table, value) > 1);
  }
  if (distance < MIN_DISTANCE) return false;
  if (isConventional(value)) return true;
  // On a logarithmic scale, every value is far from the previous ones.
  const outermostGap = value > max ? max - others[others.length - 2] : others[1] - min;
  const isLinearScale = outermostGap < (max - min) / 3;
  return isLinearScale && others.length >= MIN_UNCONVENTIONAL.otherValueCount;
}

function isRepeated(value: number, cells: Float64Array): boolean {
  const cellCount = cells.reduce((sum, cell) => sum + Number(cell === value), 0);
  // A positive value in most cells is a cap, or means "never".
  if (value > 0 && cellCount >= cells.length / 2) return false;
  const { cellCount: minCount, cellFraction } = MIN_UNCONVENTIONAL;
  return cellCount >= (isConventional(value) ? 2 : Math.max(minCount, cellFraction * cells.length));
}

/** Returns the largest set of sentinels at the two ends of the range of `column`. */
export function findRepeatedOutliers(column: ColumnValues, table: Table): number[] {
  const largest = findSmallestValues(column, -1).map((value) => -value);
  const extremes = [...new Set([...findSmallestValues(column, 1), ...largest.reverse()])];
  let cells: Float64Array | undefined;
  let sentinels: number[] = [];
  for (let start = 0; start <= MAX_CODES_PER_END; start++) {
    for (let end = extremes.length; end > start && end >= extremes.length - MAX_CODES_PER_END; end--) {
      const others = extremes.slice(start, end);
      const codes = [...extremes.slice(0, start), ...extremes.slice(end)];
      if (
        codes.length > sentinels.length &&
        codes.every((code) => isFarOutside(code, others, table)) &&
        codes.every((code) => isRepeated(code, (cells ??= getColumnValues(column))))
      )
        sentinels = codes;
    }
  }
  return sentinels;
}
