import { isAscii } from 'node:buffer';
import Papa from 'papaparse';
import { SPREADSHEET_FORMULA_PATTERN } from '../../util/escape';
import type { DecimalMark } from '../parsing/numbers';
import { createCellDecoder, type ColumnBlock, type Table } from './table';

const CHUNK_LENGTH = 2 ** 20;
/** Rows decoded per column at once. Decoding row by row would miss the CPU cache on wide tables. */
const DECODE_BATCH_ROW_COUNT = 64;
const UNQUOTED_CELL_PATTERN = /^(?:-\d[\d.,]*|[\w.,]*)$/;
const BYTE_ORDER_MARK = '\uFEFF';

/** Columns to append to those of the table. */
export interface AddedColumns {
  /** The names of all output columns, including the table's. */
  readonly names: readonly string[];
  /** Any strings that the added cells may contain and `names` does not, for the ASCII check. */
  readonly stringValues: readonly string[];
  readonly getCells: (row: number) => (string | number)[];
}

const isAllAscii = ({ columns }: Table, { names, stringValues }: AddedColumns): boolean =>
  isAscii(Buffer.from([...names, ...stringValues].join())) &&
  columns.every(({ blocks }) => blocks.every((block) => isAscii(block.stringEntries)));

/** Yields the rows of `blocks`. The yielded arrays are reused. */
function* iterateRows(
  blocks: readonly ColumnBlock[],
  quoteCell: (text: string) => string,
): Generator<string[]> {
  const decoders = blocks.map((block) => createCellDecoder(block, quoteCell));
  const rows = Array.from({ length: DECODE_BATCH_ROW_COUNT }, () => blocks.map(() => ''));
  for (let firstRow = 0; firstRow < blocks[0].codes.length; firstRow += DECODE_BATCH_ROW_COUNT) {
    const rowCount = Math.min(DECODE_BATCH_ROW_COUNT, blocks[0].codes.length - firstRow);
    blocks.forEach(({ codes }, column) => {
      for (let row = 0; row < rowCount; row++) rows[row][column] = decoders[column](codes[firstRow + row]);
    });
    yield* rows.slice(0, rowCount);
  }
}

/** Yields `table` and the `added` columns as CSV chunks, in the dialect of the source file. */
export function* writeCsv(table: Table, added: AddedColumns, decimal: DecimalMark): Generator<string> {
  const { columns, dialect: { delimiter = ',', hasSepLine, isExcelStyle } = {} } = table;
  // Escape cells that a spreadsheet would evaluate as formulas.
  const quoteCell = (text: string) =>
    UNQUOTED_CELL_PATTERN.test(text) && !text.includes(delimiter)
      ? text
      : Papa.unparse([[text]], { delimiter, escapeFormulae: SPREADSHEET_FORMULA_PATTERN });
  const formatCell = (cell: string | number) =>
    quoteCell(typeof cell === 'number' ? String(cell).replace('.', decimal) : cell);

  // Without a BOM, Excel decodes UTF-8 with the system code page.
  let chunk = isExcelStyle && !isAllAscii(table, added) ? BYTE_ORDER_MARK : '';
  if (hasSepLine) chunk += `sep=${delimiter}\n`;
  chunk += `${added.names.map(quoteCell).join(delimiter)}\n`;
  let row = 0;
  for (const index of columns[0].blocks.keys()) {
    const blocks = columns.map((column) => column.blocks[index]);
    for (const cells of iterateRows(blocks, quoteCell)) {
      chunk += `${cells.join(delimiter)}${delimiter}${added.getCells(row++).map(formatCell).join(delimiter)}\n`;
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = '';
    }
  }
  yield chunk;
}
