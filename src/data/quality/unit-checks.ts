// Rejects numeric columns whose cells are in units that cannot be converted.

import { InputError } from '../../util/errors';
import { quoteString } from '../../util/text';
import { getUnitSymbol } from '../parsing/numbers';
import { getColumnValues, type ParsedColumn, type StoredFormat } from '../parsing/parsed-column';
import { parseUnit } from '../parsing/units';
import { formatRowLocation, getCells, type Table } from '../table/table';

const CURRENCY_ALIASES: Record<string, string> = {
  USD: '$',
  US$: '$',
  EUR: '€',
  GBP: '£',
  JPY: '¥',
  '￥': '¥',
};
/** A fraction may exceed the largest percentage by this factor. A larger number is a percentage without "%". */
const MAX_FRACTION_RATIO = 2;

const normalizeSymbol = (symbol: string): string => CURRENCY_ALIASES[symbol] ?? symbol;

/** @param storedFormat The format of the training table, or of `column` if this is the training table. */
export function assertConsistentUnits(column: ParsedColumn, storedFormat: StoredFormat, table: Table): void {
  const { format, source, invalidCells, unitSymbols } = column;
  if (format.type !== 'number') return;
  function rejectFirstCell(isRejected: (cell: string, value: number) => boolean, cause: string): void {
    const [cells, values] = [getCells(source), getColumnValues(column)];
    const row = cells.findIndex((cell, index) => isRejected(cell, values[index]));
    if (row < 0) return;
    throw new InputError(
      'unit-mismatch',
      `${formatRowLocation(table, row)}: ${quoteString(cells[row])} in the column ${quoteString(format.column)} ${cause}`,
    );
  }

  const foreignCell = format.unit === undefined ? undefined : invalidCells.keys().find(parseUnit);
  if (foreignCell !== undefined)
    rejectFirstCell(
      (cell) => cell === foreignCell,
      `cannot be converted to ${quoteString(format.unit ?? '')}. Write the column in one unit, or exclude it.`,
    );

  const { symbol, min = 0, max } = storedFormat;
  const trainingMagnitude = max === undefined ? undefined : Math.max(max, -min);
  const expectedSymbol = symbol ?? unitSymbols.keys().find(Boolean);
  if (expectedSymbol === undefined) return;
  const isOtherSymbol = (other: string) =>
    other !== '' && normalizeSymbol(other) !== normalizeSymbol(expectedSymbol);
  if (unitSymbols.keys().some(isOtherSymbol))
    rejectFirstCell(
      (cell, value) => Boolean(value) && isOtherSymbol(getUnitSymbol(cell)),
      `is not in ${quoteString(expectedSymbol)}, and currencies are not converted. Write the column in one unit, or move the symbol to a column of its own.`,
    );
  if (expectedSymbol !== '%') return;

  if (symbol === undefined && (trainingMagnitude ?? 0) > MAX_FRACTION_RATIO)
    rejectFirstCell(
      (cell) => cell.includes('%'),
      'would be divided by 100, but the training data had plain numbers. Remove the percent sign.',
    );
  // A column of only plain numbers has no `unitSymbols`.
  if (unitSymbols.has('%') && !unitSymbols.has('')) return;
  const cells = getCells(source);
  const largestPercentage = getColumnValues(column).reduce(
    (largest, value, row) =>
      cells[row].includes('%') && value ? Math.max(largest, Math.abs(value)) : largest,
    trainingMagnitude ?? 0,
  );
  const limit = MAX_FRACTION_RATIO * largestPercentage || 1;
  rejectFirstCell(
    (cell, value) => !cell.includes('%') && Number.isFinite(value) && Math.abs(value) > limit,
    'has no percent sign, but the column holds percentages. Add "%", or write it as a fraction.',
  );
}
