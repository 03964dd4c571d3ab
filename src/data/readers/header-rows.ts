// Recognizes headers that do not map one to one to the rows below them.

import { isNumericText } from '../parsing/censored-values';
import { parseDate } from '../parsing/dates';
import { parseFormattedNumber, parseInfinity } from '../parsing/numbers';
import { createMissingValueRule } from '../parsing/tokens';
import { parseUnit } from '../parsing/units';

type Cells = readonly string[];

const { isMissingUnlessCategory: isMissing } = createMissingValueRule();
const PLACEHOLDER_PATTERN = /^[-–—]*$/;
const ANNOTATION_PATTERN = /^(?:\(.*\)|\[.*\]|units?:?)$/i;

export function isNumberOrDate(cell: string): boolean {
  return [
    parseFormattedNumber(cell, '.'),
    parseFormattedNumber(cell, ','),
    parseDate(cell, 'dmy'),
    parseDate(cell, 'mdy'),
  ].some(Number.isFinite);
}

/**
 * R writes no header cell above its row names, which are distinct labels or ascending integers. An unquoted
 * delimiter in every row, as in `Doe, Jane` or `1,5`, gives neither.
 */
export function hasRowNames(header: Cells, rows: readonly Cells[]): boolean {
  if (rows.length < 2 || rows.some((cells) => cells.length !== header.length + 1)) return false;
  if (rows.every((cells) => cells[header.length].trim() === '')) return false;
  const names = rows.map(([name]) => name);
  if (names.every((name) => /^\d+$/.test(name)))
    return names.every((name, index) => index === 0 || Number(name) > Number(names[index - 1]));
  return (
    new Set(names).size === names.length &&
    !names.some(isNumberOrDate) &&
    !rows.some((cells) => cells.some((cell) => cell.startsWith(' ')))
  );
}

const isValue = (cell: string): boolean =>
  isNumberOrDate(cell) ||
  isNumericText(cell) ||
  parseUnit(cell) !== undefined ||
  !Number.isNaN(parseInfinity(cell));

/** Returns whether the first of `rows` has no value, but has units above the numeric columns of the others. */
export function isUnitsRow(rows: readonly Cells[]): boolean {
  if (rows.length < 2) return false;
  const cells = rows[0].map((cell) => cell.trim());
  if (cells.some(isValue)) return false;
  const units = new Set<string>();
  let hasLabel = false;
  let hasNumericColumn = false;
  for (const [column, cell] of cells.entries()) {
    const values = rows
      .slice(1)
      .map((row) => row.at(column)?.trim() ?? '')
      .filter((value) => !isMissing(value));
    const isNumeric = values.filter(isNumberOrDate).length > 0.8 * values.length;
    hasNumericColumn ||= isNumeric;
    if (PLACEHOLDER_PATTERN.test(cell)) continue;
    if (values.includes(cell)) return false;
    if (isNumeric && !isMissing(cell)) units.add(cell);
    else hasLabel ||= !ANNOTATION_PATTERN.test(cell);
  }
  // A label beside one repeated word, as in `P17,failed,failed`, is a data row.
  return hasNumericColumn && (!hasLabel || units.size > 1);
}
