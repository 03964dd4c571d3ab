import type { ByteSource } from '../../fs/file-accessor';
import { InputError } from '../../util/errors';
import { formatSuggestion, formatTruncatedList, quoteString } from '../../util/text';
import { toCellText } from '../table/table-builder';
import { GridReader } from './grid';
import type { TableReader } from './reader';
import { readNonEmptySheets } from './workbook';

/** Rounds times to the second: the stored fraction of a day may be slightly below the displayed time. */
function formatCell(cell: unknown): string {
  if (!(cell instanceof Date)) return toCellText(cell);
  const rounded = new Date(Math.round(cell.getTime() / 1000) * 1000);
  return toCellText(rounded).replace(/T(.*)\.000Z$/, ' $1');
}

export async function readSheetNames(source: ByteSource): Promise<string[]> {
  return (await readNonEmptySheets(source)).filter(({ isHidden }) => !isHidden).map(({ sheet }) => sheet);
}

export const readXlsx: TableReader = async (source, options) => {
  const { sheet: requestedSheet, expectedColumns } = options;
  const sheets = await readNonEmptySheets(source, options.inference);
  const names = sheets.map(({ sheet }) => sheet);
  const hasExpectedColumns = (rows: unknown[][]) =>
    rows
      .slice(0, 50)
      .some((row) => expectedColumns.every((name) => row.some((cell) => toCellText(cell) === name)));
  const visibleSheets = sheets.filter(({ isHidden }) => !isHidden);
  // A hidden sheet is read only if no visible sheet has the expected columns.
  const matchingSheets =
    requestedSheet === undefined
      ? ([visibleSheets, sheets]
          .map((candidates) =>
            candidates.filter(({ data }) => sheets.length === 1 || hasExpectedColumns(data)),
          )
          .find((candidates) => candidates.length > 0) ?? (visibleSheets.length === 1 ? visibleSheets : []))
      : sheets.filter(({ sheet }) => sheet === requestedSheet);
  if (sheets.length === 0) throw new InputError('empty-table', `${source.name} contains no table.`);
  if (requestedSheet !== undefined && matchingSheets.length === 0) {
    throw new InputError(
      'unknown-sheet',
      `${source.name} has no non-empty sheet ${quoteString(requestedSheet)}. ${formatSuggestion(requestedSheet, names)}`,
      ['data', 'sheet'],
    );
  }
  if (matchingSheets.length !== 1)
    throw new InputError(
      'ambiguous-sheet',
      `${source.name} has the sheets ${formatTruncatedList(names.map(quoteString))}. Choose one with "data.sheet", or with --sheet for a table named on the command line.`,
    );

  const [{ sheet, data, uncalculatedCells, hasDurations }] = matchingSheets;
  const name = sheets.length > 1 ? `${source.name}, sheet ${quoteString(sheet)}` : source.name;
  if (uncalculatedCells.length > 0)
    options.diagnostics.warn(
      'uncalculated-formula',
      `${name}: the file stores no result for the formulas in ${formatTruncatedList(uncalculatedCells.slice(0, 5), 5, uncalculatedCells.length)}. Open it in a spreadsheet program, recalculate it and save it.`,
    );
  if (hasDurations)
    options.diagnostics.info(
      'duration-in-seconds',
      `${name}: durations and times of day are read as seconds.`,
    );
  // Numeric cells are unambiguous, but a text cell such as "1.234" may use either decimal mark.
  const hasAmbiguousDecimal = data.some((row) =>
    row.some((cell) => typeof cell === 'string' && /^-?\d{1,3}\.\d{3}$/.test(cell)),
  );
  const grid = new GridReader(
    { name, locationUnit: 'row', decimalHint: hasAmbiguousDecimal ? 'unknown' : 'point' },
    options,
  );
  data.forEach((row, index) => grid.addRow(row.map(formatCell), index + 1));
  return {
    ...grid.buildTable(),
    dialect: { isExcelStyle: true },
    otherSheets: visibleSheets.map((other) => other.sheet).filter((other) => other !== sheet),
  };
};
