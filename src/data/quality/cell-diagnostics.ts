// Reports irregular cells in a column and how they were interpreted.

import type { DiagnosticCollector } from '../../util/diagnostics';
import { InputError } from '../../util/errors';
import { formatTruncatedList, pluralize, quoteString } from '../../util/text';
import { formatDate } from '../parsing/dates';
import { collectDistinctValues, type ParsedColumn, type StoredFormat } from '../parsing/parsed-column';
import { parseUnit } from '../parsing/units';
import { getCells, type Table } from '../table/table';
import { assertConsistentUnits } from './unit-checks';

/** Warns instead of merging: "Male" and "male" may be one category, but "mA" and "MA" are not. */
export function reportSpellingVariants(
  { format, labels }: ParsedColumn,
  diagnostics: DiagnosticCollector,
): void {
  if (format.type === 'text') return;
  const labelsByNormalizedForm = new Map<string, string>();
  const pairs = labels.flatMap((label) => {
    const normalized = label
      .normalize('NFKC')
      .toLowerCase()
      .replace(/\s+|\.$/g, '');
    const firstVariant = labelsByNormalizedForm.get(normalized);
    labelsByNormalizedForm.set(normalized, firstVariant ?? label);
    return firstVariant === undefined ? [] : `${quoteString(firstVariant)} and ${quoteString(label)}`;
  });
  if (pairs.length > 0) {
    diagnostics.warn(
      'spelling-variants',
      `${quoteString(format.column)} has values that differ only in spelling and are treated as separate categories: ${formatTruncatedList(pairs, 3)}. If they are one category, use one spelling in the file.`,
    );
  }
}

/**
 * Throws if a numeric column has no valid cell and some cell has a unit other than the training unit. Units
 * are not converted, and imputing every row would silently ignore the column.
 */
function assertMatchingUnit(column: ParsedColumn, tableName: string): void {
  const { format, invalidCells } = column;
  if (format.type !== 'number' || collectDistinctValues(column, 0).size > 0) return;
  const cell = invalidCells.keys().find(parseUnit);
  if (cell === undefined) return;
  const expected = format.unit === undefined ? 'without a unit' : `in ${quoteString(format.unit)}`;
  throw new InputError(
    'unit-mismatch',
    `${tableName}: ${quoteString(format.column)} contains ${quoteString(cell)}, but the network expects numbers ${expected}. Units are not converted: write the cells as in the training data.`,
  );
}

function reportInvalidCells(
  { format, invalidCells, unitSymbols, inference }: ParsedColumn,
  tableName: string,
  diagnostics: DiagnosticCollector,
): void {
  if (inference === 1 && unitSymbols.size > (unitSymbols.has('') && !unitSymbols.has('%') ? 2 : 1)) {
    diagnostics.warn(
      'mixed-units',
      `${tableName}: ${quoteString(format.column)} mixes ${formatTruncatedList([...unitSymbols.values()].map(quoteString))}. Currencies are not converted, and a percentage is divided by 100.`,
    );
  }
  if (invalidCells.size === 0) return;
  const cellCount = [...invalidCells.values()].reduce((sum, occurrenceCount) => sum + occurrenceCount, 0);
  const formattedCells = formatTruncatedList(
    [...invalidCells.keys()].slice(0, 8).map(quoteString),
    8,
    invalidCells.size,
  );
  diagnostics.warn(
    'invalid-cell',
    `${tableName}: ${quoteString(format.column)} has the type ${format.type}, so ${pluralize(cellCount, 'invalid cell is', 'invalid cells are')} treated as missing: ${formattedCells}.`,
  );
}

/** Returns undefined if the column has no censored values. */
export function describeCensoredValues({ censoredValues }: ParsedColumn): string | undefined {
  const examples = [...censoredValues].slice(0, 3).map(([text, value]) => `${quoteString(text)} as ${value}`);
  return censoredValues.size > 0 ? formatTruncatedList(examples, 3, censoredValues.size) : undefined;
}

function reportSentinels(
  { format, source, sentinelCandidates }: ParsedColumn,
  tableName: string,
  diagnostics: DiagnosticCollector,
): void {
  const messagePrefix = `${tableName}: ${quoteString(format.column)}`;
  for (const { cellCount, firstRow } of sentinelCandidates) {
    const cell = quoteString(getCells(source, firstRow, firstRow + 1)[0]);
    diagnostics.warn(
      'possible-sentinel',
      `${messagePrefix} has ${cell} in ${pluralize(cellCount, 'cell')}, far from its other values. It is parsed as a number; if it marks a missing value, list it in "data.missing".`,
    );
  }
  const codes = format.missingCodes?.map(format.type === 'date' ? formatDate : String);
  if (codes)
    diagnostics.info(
      'missing-values',
      `${messagePrefix} has the sentinel ${codes.join(' and ')}, which is treated as missing. To keep it as a value, set "data.missing" to [].`,
    );
}

/** @param storedFormat The format of the training table, or of `column` if this is the training table. */
export function reportCellDiagnostics(
  column: ParsedColumn,
  storedFormat: StoredFormat,
  table: Table,
  diagnostics: DiagnosticCollector,
): void {
  const tableName = table.name;
  if (column.inference > 1) assertConsistentUnits(column, storedFormat, table);
  if (column.inference > 1 && column.format.type === 'category' && column.labels.includes('NA'))
    diagnostics.info(
      'missing-values',
      `${tableName}: "NA" in ${quoteString(column.format.column)} is read as a value. If it marks a missing value, list it in "data.missing".`,
    );
  assertMatchingUnit(column, tableName);
  reportInvalidCells(column, tableName, diagnostics);
  reportSentinels(column, tableName, diagnostics);
  const censoredDescription = describeCensoredValues(column);
  if (censoredDescription)
    diagnostics.info(
      'censored-values',
      `${tableName}: ${quoteString(column.format.column)} has censored values, which are parsed as numbers: ${censoredDescription}.`,
    );
}
