// Builds a `Table` row by row.

import { checkLimit, getLimit } from '../../util/limits';
import { pluralize } from '../../util/text';
import type { LineCursor } from './line-cursor';
import {
  packNumber,
  packText,
  SMALL_INTEGER_COUNT,
  unpackSmallInteger,
  type CellBuffer,
} from './packed-decimal';
import { createBlock, MAX_BLOCK_ROWS, type ColumnBlock, type Table } from './table';

const CELLS_PER_BLOCK = 2 ** 24;
/** A block is finished at about this many pending strings, which bounds garbage collection cost. */
const MAX_PENDING_STRINGS = 2 ** 15;
const PENDING_STRINGS_PER_COLUMN = 512;
/** Rows are buffered and flushed column by column, which keeps each column's lookups in the CPU cache. */
const BUFFERED_ROW_COUNT = 64;
/** Above about this many distinct values, dictionary lookups cost more than they save. */
const MAX_LOOKUP_CARDINALITY = 5000;
/**
 * The number of distinct values after which cardinality is estimated from the repeats so far. It is small for
 * decimals, to keep wide tables fast, and larger for text, which often repeats in long cycles.
 */
const LOOKUP_SAMPLE_SIZES = { text: 1024, decimal: 256 };

/** Converts a value from a typed format to text that parses back to the same value. */
export function toCellText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint')
    return String(value);
  if (value === null || value === undefined) return '';
  if (value instanceof Date)
    return Number.isNaN(value.getTime()) ? String(value) : value.toJSON().replace('T00:00:00.000Z', '');
  return JSON.stringify(value, (_, nestedValue: unknown) =>
    typeof nestedValue === 'bigint' ? String(nestedValue) : nestedValue,
  );
}

/** Shared by all blocks that have one dictionary entry per row. */
const IDENTITY_CODES = new Uint16Array(MAX_BLOCK_ROWS).map((_, row) => row);

export function checkTableSize(name: string, columnCount: number, rowCount: number): void {
  if (columnCount <= getLimit('columns') && columnCount * rowCount <= getLimit('cells')) return;
  checkLimit('columns', columnCount, `${name} has at least ${pluralize(columnCount, 'column')}`);
  checkLimit(
    'cells',
    columnCount * rowCount,
    `${name} has at least ${pluralize(rowCount, 'row')} of ${pluralize(columnCount, 'column')}`,
  );
}

class ColumnBuilder {
  readonly blocks: ColumnBlock[] = [];
  strings: string[] = [];
  private entryCount = 0;
  private packed = new Float64Array(256);
  private readonly codes: Uint16Array;
  private readonly codeByValue = new Map<string | number, number>();
  /** Lookup table for small integers, such as pixel values. It stores code + 1, and 0 means absent. */
  private readonly codeBySmallInteger = new Uint16Array(SMALL_INTEGER_COUNT);
  private isLookupEnabled = true;

  constructor(blockRowCount: number) {
    this.codes = new Uint16Array(blockRowCount);
  }

  /** Appends `rowCount` buffered cells at `firstRow`, reading from `cellIndex` in steps of `stride`. */
  appendCells(
    firstRow: number,
    rowCount: number,
    { packed, texts }: CellBuffer,
    cellIndex: number,
    stride: number,
  ): void {
    const { codes, codeBySmallInteger } = this;
    for (let row = firstRow; row < firstRow + rowCount; row++, cellIndex += stride) {
      const value = packed[cellIndex];
      const smallInteger = unpackSmallInteger(value);
      if (smallInteger >= 0 && this.isLookupEnabled)
        codes[row] = (codeBySmallInteger[smallInteger] ||= this.addEntry(value) + 1) - 1;
      else if (Number.isNaN(value)) codes[row] = this.getOrAddCode(texts[cellIndex], row);
      else codes[row] = this.isLookupEnabled ? this.getOrAddCode(value, row) : this.addEntry(value);
    }
  }

  finishBlock(rowCount: number): void {
    const { entryCount } = this;
    const pendingCodes = this.codes.subarray(0, rowCount);
    const codes =
      entryCount === rowCount
        ? IDENTITY_CODES.subarray(0, rowCount)
        : entryCount <= 256
          ? new Uint8Array(pendingCodes)
          : pendingCodes.slice();
    this.blocks.push(createBlock(codes, this.strings, this.packed.subarray(0, entryCount)));
    [this.strings, this.entryCount] = [[], 0];
    this.codeByValue.clear();
    this.codeBySmallInteger.fill(0);
  }

  private getOrAddCode(cell: string | number, row: number): number {
    let code = this.isLookupEnabled ? this.codeByValue.get(cell) : undefined;
    if (code !== undefined) return code;
    if (typeof cell === 'string') this.strings.push(cell.trim());
    code = this.addEntry(typeof cell === 'string' ? NaN : cell);
    const sampleSize = typeof cell === 'string' ? LOOKUP_SAMPLE_SIZES.text : LOOKUP_SAMPLE_SIZES.decimal;
    if (this.isLookupEnabled && this.codeByValue.set(cell, code).size === sampleSize)
      this.isLookupEnabled = row - sampleSize > sampleSize ** 2 / (2 * MAX_LOOKUP_CARDINALITY);
    return code;
  }

  private addEntry(packed: number): number {
    if (this.entryCount === this.packed.length) {
      const previous = this.packed;
      (this.packed = new Float64Array(2 * previous.length)).set(previous);
    }
    this.packed[this.entryCount] = packed;
    return this.entryCount++;
  }
}

export class TableBuilder {
  private readonly columnBuilders: ColumnBuilder[];
  private readonly blockRowCount: number;
  private lineNumbers = new Int32Array(BUFFERED_ROW_COUNT);
  private readonly buffer: CellBuffer;
  private rowCount = 0;
  private bufferedRowCount = 0;
  private flushedRowCount = 0;

  constructor(
    private readonly name: string,
    private readonly columnNames: readonly string[],
  ) {
    checkTableSize(name, columnNames.length, 0);
    this.blockRowCount =
      BUFFERED_ROW_COUNT *
      Math.ceil(Math.min(MAX_BLOCK_ROWS, CELLS_PER_BLOCK / columnNames.length) / BUFFERED_ROW_COUNT);
    this.columnBuilders = columnNames.map(() => new ColumnBuilder(this.blockRowCount));
    const cellCount = BUFFERED_ROW_COUNT * columnNames.length;
    this.buffer = { packed: new Float64Array(cellCount), texts: new Array<string>(cellCount).fill('') };
  }

  /** If `cells` is shorter than the column count, the remaining cells are empty. */
  addRow(cells: readonly unknown[], lineNumber: number): void {
    const { buffer, columnNames } = this;
    for (
      let column = 0, cellIndex = this.bufferedRowCount * columnNames.length;
      column < columnNames.length;
      column++, cellIndex++
    ) {
      const cell = cells[column];
      buffer.packed[cellIndex] = typeof cell === 'number' ? packNumber(cell) : NaN;
      if (Number.isNaN(buffer.packed[cellIndex])) packText(toCellText(cell), buffer, cellIndex);
    }
    this.endRow(lineNumber);
  }

  /** Like `addRow`, but returns false and adds nothing unless the line has one cell per column. */
  addDelimitedLine(cursor: LineCursor, lineNumber: number): boolean {
    const hasExpectedWidth = cursor.packCells(
      this.buffer,
      this.bufferedRowCount * this.columnNames.length,
      this.columnNames.length,
    );
    if (hasExpectedWidth) this.endRow(lineNumber);
    return hasExpectedWidth;
  }

  build({ locationUnit, decimalHint }: Pick<Table, 'locationUnit' | 'decimalHint'>): Table {
    this.flushBuffer(true);
    const { name, rowCount } = this;
    const columns = this.columnBuilders.map(({ blocks }, index) => ({
      name: this.columnNames[index],
      blocks,
    }));
    return {
      name,
      locationUnit,
      decimalHint,
      columns,
      rowCount,
      lineNumbers: this.lineNumbers.slice(0, rowCount),
    };
  }

  private endRow(lineNumber: number): void {
    if (this.rowCount === this.lineNumbers.length) {
      const previous = this.lineNumbers;
      (this.lineNumbers = new Int32Array(2 * previous.length)).set(previous);
    }
    this.lineNumbers[this.rowCount++] = lineNumber;
    if (++this.bufferedRowCount === BUFFERED_ROW_COUNT) this.flushBuffer(false);
  }

  private flushBuffer(isLast: boolean): void {
    const { columnBuilders, buffer, bufferedRowCount, flushedRowCount } = this;
    checkTableSize(this.name, columnBuilders.length, this.rowCount);
    let pendingStringCount = 0;
    for (let column = 0; column < columnBuilders.length; column++) {
      columnBuilders[column].appendCells(
        flushedRowCount,
        bufferedRowCount,
        buffer,
        column,
        columnBuilders.length,
      );
      pendingStringCount += columnBuilders[column].strings.length;
    }
    this.flushedRowCount += bufferedRowCount;
    this.bufferedRowCount = 0;

    const isFull =
      this.flushedRowCount === this.blockRowCount ||
      pendingStringCount > MAX_PENDING_STRINGS + PENDING_STRINGS_PER_COLUMN * columnBuilders.length;
    if (this.flushedRowCount === 0 || !(isLast || isFull)) return;
    for (const builder of columnBuilders) builder.finishBlock(this.flushedRowCount);
    this.flushedRowCount = 0;
  }
}
