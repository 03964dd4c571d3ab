// Extracts a table from a grid of cells that may have a title, blank rows, a footer or no header.

import type { DiagnosticCode } from '../../util/diagnostics';
import { InputError } from '../../util/errors';
import { checkLimit } from '../../util/limits';
import { formatTruncatedList, pluralize, quoteString } from '../../util/text';
import { createMissingValueRule } from '../parsing/tokens';
import { LineCursor } from '../table/line-cursor';
import type { Table } from '../table/table';
import { checkTableSize, TableBuilder } from '../table/table-builder';
import { hasRowNames, isNumberOrDate, isUnitsRow } from './header-rows';
import type { ReadOptions } from './reader';
import { countLeadingDataRows, isTotalLabel, parseSummaryLabel } from './summary-rows';
import { isTotalRow } from './total-row';

const SAMPLE_ROW_COUNT = 50;
/** The name that pandas gives to an unnamed index, which is never an input. */
const ROW_NAMES_COLUMN = '__index_level_0__';
const { isMissingUnlessCategory: isMissing } = createMissingValueRule();

interface GridRow {
  readonly cells: readonly string[];
  readonly lineNumber: number;
}

/** A possible summary row (with `label`) or footnote (without). It counts as data if a data row follows. */
interface TrailingRow extends GridRow {
  readonly label?: string;
}

type TableMetadata = Pick<Table, 'name' | 'locationUnit' | 'decimalHint'>;

const isNonBlank = (cell: string): boolean => cell.trim() !== '';
const getRowWidth = ({ cells }: GridRow): number => cells.findLastIndex(isNonBlank) + 1;
const countNonBlankCells = ({ cells }: GridRow): number => cells.filter(isNonBlank).length;
const getCell = ({ cells }: GridRow, column: number): string => cells.at(column)?.trim() ?? '';
const normalizeColumnName = (cell: string): string => cell.trim().replace(/\s+/g, ' ').normalize();

const getFirstNonBlankCell = ({ cells }: GridRow): string => cells.find(isNonBlank)?.trim() ?? '';
const isFootnote = (row: GridRow): boolean =>
  (row.cells.length === 1 || / .* /.test(getFirstNonBlankCell(row))) && countNonBlankCells(row) === 1;

function describeTrailingRow({ label }: TrailingRow): string {
  if (label === undefined) return 'note below the table';
  return isTotalLabel(label) ? 'totals' : 'summary below the table';
}

/** A header has text above numeric columns, where a data row would have numbers. */
function isLikelyHeader(row: GridRow, followingRows: readonly GridRow[]): boolean {
  if (followingRows.length === 0) return !row.cells.some(isNumberOrDate);
  let textCount = 0;
  let numericCount = 0;
  let repeatCount = 0;
  row.cells.forEach((_, column) => {
    const cell = getCell(row, column);
    const columnCells = followingRows
      .map((other) => getCell(other, column))
      .filter((other) => !isMissing(other));
    if (isMissing(cell)) return;
    if (!(columnCells.slice(0, 10).filter(isNumberOrDate).length > Math.min(10, columnCells.length) / 2))
      repeatCount += Number(columnCells.includes(cell));
    else if (isNumberOrDate(cell)) numericCount++;
    else textCount++;
  });
  return textCount + numericCount > 0 ? textCount > numericCount : repeatCount === 0;
}

/** Returns the index in `sample` of the table's first row, and whether that row is a header. */
function findTableStart(
  sample: readonly GridRow[],
  { header, expectedColumns }: ReadOptions,
): { start: number; hasHeader: boolean } {
  if (typeof header === 'number')
    return { start: sample.findIndex(({ lineNumber }) => lineNumber >= header), hasHeader: true };
  const hasExpectedColumns = ({ cells }: GridRow) =>
    expectedColumns.length > 0 &&
    expectedColumns.every((name) => cells.some((cell) => normalizeColumnName(cell) === name));
  const medianCellCount = sample.map(countNonBlankCells).sort((a, b) => a - b)[sample.length >> 1];
  const isTitle = (row: GridRow) =>
    countNonBlankCells(row) <= medianCellCount / 2 && getRowWidth(row) < medianCellCount;
  const headerIndex =
    header === false ? -1 : sample.findIndex((row) => !isTitle(row) && hasExpectedColumns(row));
  if (headerIndex >= 0) return { start: headerIndex, hasHeader: true };
  const start = sample.findIndex((row) => !isTitle(row));
  return { start, hasHeader: header ?? isLikelyHeader(sample[start], sample.slice(start + 1)) };
}

export function deduplicateColumnNames(cells: readonly string[]): string[] {
  const usedNames = new Set<string>();
  const suffixByName = new Map<string, number>();
  return cells.map((cell, index) => {
    const base = normalizeColumnName(cell) || `column${index + 1}`;
    let name = base;
    while (usedNames.has(name)) {
      const suffix = (suffixByName.get(base) ?? 1) + 1;
      suffixByName.set(base, suffix);
      name = `${base} (${suffix})`;
    }
    usedNames.add(name);
    return name;
  });
}

export class GridReader {
  private sampleRows: GridRow[] = [];
  private builder?: TableBuilder;
  private header?: GridRow;
  private headerLine?: string;
  private columnCount = 0;
  private missingCellCount = 0;
  private trailingRows: TrailingRow[] = [];
  private readonly dataRowLabels = new Set<string>();
  private readonly infoByMessage = new Map<string, { code: DiagnosticCode; lineNumbers: number[] }>();

  constructor(
    private readonly metadata: TableMetadata,
    private readonly options: ReadOptions,
  ) {}

  addRow(cells: readonly string[], lineNumber: number): void {
    if (!cells.some(isNonBlank)) return;
    const { header } = this.options;
    if (!this.builder) checkTableSize(this.metadata.name, cells.length, 1);
    if (this.builder) this.processRow({ cells, lineNumber });
    else if (
      this.sampleRows.push({ cells, lineNumber }) >= SAMPLE_ROW_COUNT &&
      !(typeof header === 'number' && lineNumber <= header)
    )
      this.initializeBuilder();
  }

  /** Adds complete lines that contain no quotes, and returns the next line number. */
  addLines(text: string, delimiter: string, firstLine: number): number {
    const cursor = new LineCursor(text, delimiter);
    let lineNumber = firstLine;
    for (; cursor.advanceLine(); lineNumber++) {
      // Fast path: a line that starts with a number is a data row, unless it repeats the header.
      if (
        this.builder &&
        cursor.startsWithNumber() &&
        !cursor.equals((this.headerLine ??= this.header?.cells.join(delimiter) ?? ''))
      ) {
        this.flushTrailingRows();
        if (this.builder.addDelimitedLine(cursor, lineNumber)) continue;
      }
      this.addRow(cursor.splitCells(), lineNumber);
    }
    return lineNumber;
  }

  buildTable(): Table {
    const builder = this.builder ?? this.initializeBuilder();
    const { metadata } = this;
    const labels = this.trailingRows.map(({ label }) => label);
    const footerRows = this.trailingRows.splice(countLeadingDataRows(labels, this.dataRowLabels));
    this.flushTrailingRows();
    while (this.options.inference !== 1 && this.startsWithDataRow(footerRows, builder))
      this.storeRow(footerRows.splice(0, 1)[0]);
    for (const row of footerRows)
      this.recordInfo('rows-dropped', `Excluded the ${describeTrailingRow(row)}`, row);
    for (const [message, { code, lineNumbers }] of this.infoByMessage) {
      this.options.diagnostics.info(
        code,
        `${metadata.name}: ${message} (${metadata.locationUnit} ${formatTruncatedList(lineNumbers.slice(0, 5).map(String), 5, lineNumbers.length)}).`,
      );
    }
    return builder.build(metadata);
  }

  /** "Total" may be a category value, unless a statistic accompanies it. */
  private startsWithDataRow(footerRows: readonly TrailingRow[], builder: TableBuilder): boolean {
    const row = footerRows.at(0);
    if (
      row?.label === undefined ||
      footerRows.some(({ label }) => label !== undefined && !isTotalLabel(label))
    )
      return false;
    const table = builder.build(this.metadata);
    const { name } = table.columns[row.cells.findIndex(isNonBlank)];
    const isKnownCategory = this.dataRowLabels.has(row.label) || this.options.expectedColumns.includes(name);
    return !isTotalRow(row.cells, table, isKnownCategory);
  }

  private initializeBuilder(): TableBuilder {
    const { sampleRows } = this;
    const { start, hasHeader } =
      sampleRows.length > 0 ? findTableStart(sampleRows, this.options) : { start: -1, hasHeader: false };
    if (start < 0) throw new InputError('empty-table', `${this.metadata.name} contains no table.`);
    for (const row of sampleRows.slice(0, start))
      this.recordInfo('rows-dropped', 'Excluded the text above the table', row);
    const body = sampleRows.slice(start + Number(hasHeader));
    this.header = hasHeader ? sampleRows[start] : undefined;

    let { cells } = sampleRows[start];
    const bodyCells = body.map((row) => row.cells);
    if (hasHeader && hasRowNames(cells, bodyCells)) {
      cells = [ROW_NAMES_COLUMN, ...cells];
      this.recordInfo(
        'row-names',
        'The header is one cell short, so the first column holds row names',
        sampleRows[start],
      );
    } else if (hasHeader && this.options.inference !== 1 && isUnitsRow(bodyCells)) {
      this.recordInfo('rows-dropped', 'Excluded the units below the header', body.splice(0, 1)[0]);
    }

    // A trailing delimiter on every line does not add a column.
    this.columnCount = Math.min(cells.length, Math.max(...sampleRows.slice(start).map(getRowWidth)));
    const names = deduplicateColumnNames(
      cells.slice(0, this.columnCount).map((cell) => (hasHeader ? cell : '')),
    );
    this.builder = new TableBuilder(this.metadata.name, names);
    body.forEach((row) => this.processRow(row));
    this.sampleRows = [];
    return this.builder;
  }

  private processRow(row: GridRow): void {
    const { header, columnCount, metadata } = this;
    if (row.cells.length > columnCount && getRowWidth(row) > columnCount) {
      const mismatch = `${pluralize(getRowWidth(row), 'cell')}, but the table has ${pluralize(columnCount, 'column')}`;
      throw new InputError(
        'malformed-table',
        `${metadata.name}, ${metadata.locationUnit} ${row.lineNumber}: ${mismatch}. The first extra cell is ${quoteString(getCell(row, columnCount))}. A cell that contains the delimiter must be quoted.`,
      );
    }
    if (header?.cells.every((cell, column) => cell === row.cells[column])) {
      this.recordInfo('rows-dropped', 'Excluded a repeated header', row);
      return;
    }
    const label = this.getRowLabel(row);
    this.trailingRows.push({ cells: row.cells, lineNumber: row.lineNumber, label });
    if (label === undefined && !(columnCount > 2 && isFootnote(row))) this.flushTrailingRows();
  }

  /** A complete row with a label such as "Average" is data if the first column is an expected column. */
  private getRowLabel(row: GridRow): string | undefined {
    const label = parseSummaryLabel(row.cells);
    if (label === undefined || isTotalLabel(label) || !this.header) return label;
    const isExpectedColumn = this.options.expectedColumns.includes(
      normalizeColumnName(getCell(this.header, 0)),
    );
    return isExpectedColumn && countNonBlankCells(row) === this.columnCount ? undefined : label;
  }

  private flushTrailingRows(): void {
    if (this.trailingRows.length === 0) return;
    for (const row of this.trailingRows) {
      this.storeRow(row);
      if (row.label !== undefined) this.dataRowLabels.add(row.label);
    }
    this.trailingRows = [];
  }

  private storeRow(row: GridRow): void {
    if (row.cells.length < this.columnCount) {
      const location = `${this.metadata.name}, ${this.metadata.locationUnit} ${row.lineNumber}`;
      this.missingCellCount += this.columnCount - row.cells.length;
      checkLimit(
        'paddedCells',
        this.missingCellCount,
        `${location}: the short rows so far lack ${this.missingCellCount} cells`,
      );
      this.recordInfo('missing-values', 'Padded short rows with missing values', row);
    }
    this.builder?.addRow(row.cells, row.lineNumber);
  }

  /** Collects the lines of each message, so that `buildTable` reports it once. */
  private recordInfo(code: DiagnosticCode, message: string, { lineNumber }: GridRow): void {
    const info = this.infoByMessage.get(message) ?? { code, lineNumbers: [] };
    info.lineNumbers.push(lineNumber);
    this.infoByMessage.set(message, info);
  }
}
