// Distinguishes a row of totals from a data row whose label is "Total".

import { parseFormattedNumber } from '../parsing/numbers';
import { decodeDictionary, getCells, type Column, type Table } from '../table/table';
import { isNumberOrDate } from './header-rows';

/** Allows for totals of values that were rounded for display. */
const RELATIVE_TOLERANCE = 0.005;
/** From this many rows, one cell is unlikely to equal the sum of its column by chance. */
const MIN_CONCLUSIVE_ROW_COUNT = 10;
const LABEL_SAMPLE_SIZE = 20;
const DECIMAL_MARKS = ['.', ','] as const;

type DecimalMark = (typeof DECIMAL_MARKS)[number];

function summarizeColumn(
  { blocks }: Column,
  decimalMark: DecimalMark,
): Record<'sum' | 'count' | 'min' | 'max', number> {
  let [sum, count, min, max] = [0, 0, Infinity, -Infinity];
  for (const block of blocks) {
    const values = decodeDictionary(block).map((text) => parseFormattedNumber(text, decimalMark));
    for (const code of block.codes) {
      const value = values[code];
      if (!Number.isFinite(value)) continue;
      sum += value;
      count++;
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
  }
  return { sum, count, min, max };
}

/** `conclusive` is a sum of many rows that lies outside the range of its column. */
type Evidence = 'conclusive' | 'sum' | 'mean' | 'other';

/** Returns undefined if `cell` is not a number, or repeats the only value of `column`. */
function compareWithColumn(cell: string, column: Column): Evidence | undefined {
  let evidence: Evidence | undefined;
  for (const decimalMark of DECIMAL_MARKS) {
    const value = parseFormattedNumber(cell, decimalMark);
    if (!Number.isFinite(value)) continue;
    const { sum, count, min, max } = summarizeColumn(column, decimalMark);
    if (value === min && value === max) return undefined;
    const isClose = (expected: number) =>
      Math.abs(value - expected) < RELATIVE_TOLERANCE * Math.abs(expected);
    // Subtotals among the rows double the sum.
    const isSum = isClose(sum) || (count > 2 && isClose(sum / 2));
    if (isSum)
      return count >= MIN_CONCLUSIVE_ROW_COUNT && (value < min || value > max) ? 'conclusive' : 'sum';
    if (isClose(sum / count)) return 'mean';
    evidence = 'other';
  }
  return evidence;
}

/**
 * @param cells A row below `table` whose first non-blank cell is a label such as "Total".
 * @param isKnownCategory Whether a data row has that label, or the caller expects its column.
 */
export function isTotalRow(cells: readonly string[], { columns }: Table, isKnownCategory: boolean): boolean {
  const labelIndex = cells.findIndex((cell) => cell.trim() !== '');
  // "Grand total" and "Total:" are not names.
  if (!/^\p{L}+$/u.test(cells[labelIndex].trim())) return true;
  const labels = getCells(columns[labelIndex], 0, LABEL_SAMPLE_SIZE);
  if (labels.length > 0 && labels.every(isNumberOrDate)) return true;
  if (!isKnownCategory && columns.some((_, index) => (cells.at(index) ?? '').trim() === '')) return true;
  const matches = columns.flatMap(
    (column, index) => compareWithColumn(cells.at(index)?.trim() ?? '', column) ?? [],
  );
  if (matches.length === 0) return !isKnownCategory;
  if (matches.includes('conclusive')) return true;
  const aggregateCount = matches.filter((match) => match !== 'other').length;
  // A data row may be close to the means, so they alone do not outweigh a known category.
  return matches.includes('sum')
    ? aggregateCount >= matches.length / 2
    : !isKnownCategory && aggregateCount === matches.length;
}
