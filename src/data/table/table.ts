// A columnar table of text cells. Each block of a column is dictionary-encoded outside the JavaScript heap. A
// plain decimal is stored as its value and its number of decimal places, and formatted on demand.

import { parsePlainNumber } from '../parsing/numbers';
import { getDecimalPlaces, unpackDecimal } from './packed-decimal';

export const MAX_BLOCK_ROWS = 2 ** 15;
/** The value in `decimalPlaces` that marks an entry stored as a string. */
const STRING_ENTRY = 255;

export interface ColumnBlock {
  /** For each row, the index of its dictionary entry. */
  readonly codes: Uint8Array | Uint16Array;
  /** For each entry, its value as a plain number, or NaN. */
  readonly numbers: Float64Array;
  /** For each entry, its number of decimal places, or `STRING_ENTRY`. Entries are not necessarily unique. */
  readonly decimalPlaces: Uint8Array;
  /** The text of every `STRING_ENTRY`, as a JSON array. */
  readonly stringEntries: Buffer;
}

export interface Column {
  readonly name: string;
  readonly blocks: readonly ColumnBlock[];
}

/** The format of the source file, so that derived output opens in the same program. */
interface Dialect {
  readonly delimiter?: string;
  /** Whether the file starts with a `sep=` line. */
  readonly hasSepLine?: boolean;
  /** Whether Excel probably saved it: a workbook, semicolon-delimited, or not UTF-8 without a BOM. */
  readonly isExcelStyle?: boolean;
}

export interface Table {
  /** The source name used in messages. */
  readonly name: string;
  readonly columns: readonly Column[];
  readonly rowCount: number;
  /** For each row, its line number in the file, or its row number in a format without lines. */
  readonly lineNumbers: Int32Array;
  readonly locationUnit: 'line' | 'row';
  /** The decimal mark that the file format implies: certainly a point, probably a comma, or either. */
  readonly decimalHint: 'point' | 'unknown' | 'probablyComma';
  readonly dialect?: Dialect;
  /** For a workbook, the names of the other non-empty sheets. */
  readonly otherSheets?: readonly string[];
}

/** @param packed For each entry, its packed decimal, or NaN to use the next element of `strings`. */
export function createBlock(
  codes: ColumnBlock['codes'],
  strings: readonly string[],
  packed = new Float64Array(strings.length).fill(NaN),
): ColumnBlock {
  const numbers = new Float64Array(packed.length);
  const decimalPlaces = new Uint8Array(packed.length);
  for (let code = 0, stringIndex = 0; code < packed.length; code++) {
    const isString = Number.isNaN(packed[code]);
    numbers[code] = isString ? parsePlainNumber(strings[stringIndex++]) : unpackDecimal(packed[code]);
    decimalPlaces[code] = isString ? STRING_ENTRY : getDecimalPlaces(packed[code]);
  }
  return { codes, numbers, decimalPlaces, stringEntries: Buffer.from(JSON.stringify(strings)) };
}

/** Returns a function from a code to its cell text. `transform` applies only to string entries. */
export function createCellDecoder(
  { codes, numbers, decimalPlaces, stringEntries }: ColumnBlock,
  transform = (text: string) => text,
): (code: number) => string {
  const strings = JSON.parse(stringEntries.toString()) as string[];
  const hasManyRepeats = decimalPlaces.length < codes.length / 2;
  const textByCode = new Array<string | undefined>(
    hasManyRepeats || strings.length > 0 ? decimalPlaces.length : 0,
  );
  for (let code = 0, stringIndex = 0; stringIndex < strings.length; code++)
    if (decimalPlaces[code] === STRING_ENTRY) textByCode[code] = transform(strings[stringIndex++]);
  const formatEntry = (code: number) => numbers[code].toFixed(decimalPlaces[code]);
  return hasManyRepeats
    ? (code) => (textByCode[code] ??= formatEntry(code))
    : (code) => textByCode[code] ?? formatEntry(code);
}

export const decodeDictionary = (block: ColumnBlock): string[] =>
  Array.from(block.decimalPlaces.keys(), createCellDecoder(block));

export const formatRowLocation = (table: Table, row: number): string =>
  `${table.name}, ${table.locationUnit} ${table.lineNumbers[row]}`;

/** Returns the cell text of the rows in [`start`, `end`). */
export function getCells({ blocks }: Column, start = 0, end = Infinity): string[] {
  const cells: string[] = [];
  let blockStart = 0;
  for (const block of blocks) {
    const codes = block.codes.subarray(Math.max(0, start - blockStart), Math.max(0, end - blockStart));
    blockStart += block.codes.length;
    if (codes.length === 0) continue;
    const decodeCell = createCellDecoder(block);
    for (const code of codes) cells.push(decodeCell(code));
  }
  return cells;
}
