// Summarizes, for the Data page, the values of a column.

import { computeSummaryStatistics, countValues } from '../data/encoding/statistics';
import { formatDate } from '../data/parsing/dates';
import { collectDistinctValues, getColumnValues, type ParsedColumn } from '../data/parsing/parsed-column';
import { createRowIndices, filterRows } from '../data/table/row-indices';
import { isPercentColumn } from '../protocol/input-range';
import type { DistributionView } from '../protocol/view-types';
import { formatCount, formatNumber } from '../util/format';

const BIN_COUNT = 24;
/** A numeric column with no more distinct values than this lists them, like a category. */
const MAX_LISTED_VALUES = 4;
const MAX_LABEL_LENGTH = 40;

function formatValue(column: ParsedColumn, value: number): string {
  const { format, labels } = column;
  if (labels.length > 0)
    return labels[value].length > MAX_LABEL_LENGTH
      ? `${labels[value].slice(0, MAX_LABEL_LENGTH)}…`
      : labels[value];
  if (format.type === 'boolean') return String(value === 1);
  if (format.type === 'date') return formatDate(value);
  if (isPercentColumn(column)) return `${formatNumber(100 * value, 4)}%`;
  // Four digits may be a year, which is not grouped.
  return Math.abs(value) >= 1e4 && Math.abs(value) < 1e12
    ? formatCount(Math.round(value))
    : formatNumber(value, 4);
}

function listFrequentValues(column: ParsedColumn, rows: Int32Array): DistributionView {
  const counts = [...countValues(column, rows)].sort(([a, countA], [b, countB]) =>
    column.labels.length > 0 ? countB - countA : a - b,
  );
  return {
    values: counts
      .slice(0, counts.length > MAX_LISTED_VALUES ? MAX_LISTED_VALUES - 1 : undefined)
      .map(([value, count]) => ({ label: formatValue(column, value), fraction: count / rows.length })),
    distinctCount: counts.length,
  };
}

export function buildDistributionView(column: ParsedColumn): DistributionView {
  const values = getColumnValues(column);
  const rows = filterRows(createRowIndices(values.length), (row) => Number.isFinite(values[row]));
  const distinctValues = [...collectDistinctValues(column, BIN_COUNT)];
  if (column.labels.length > 0 || distinctValues.length <= MAX_LISTED_VALUES)
    return listFrequentValues(column, rows);

  const { min, max } = computeSummaryStatistics(values, rows);
  // One bin per integer avoids gaps that the data does not have.
  const isDiscrete = max - min < BIN_COUNT && distinctValues.every(Number.isInteger);
  const binCounts = new Array<number>(isDiscrete ? max - min + 1 : BIN_COUNT).fill(0);
  for (const row of rows)
    binCounts[
      Math.min(binCounts.length - 1, Math.floor((binCounts.length * (values[row] - min)) / (max - min)))
    ]++;
  return { binCounts, min: formatValue(column, min), max: formatValue(column, max) };
}
