// read-excel-file decompresses a whole workbook and allocates each sheet's full cell range, so both sizes are
// checked first.

import { unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import type { InferenceVersion } from '../../document/schema';
import type { ByteSource } from '../../fs/file-accessor';
import { describeParseError, InputError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';
import { pluralize } from '../../util/text';
import { normalizeWorkbook, type CellRange, type SheetProperties, type WorkbookParts } from './workbook-xml';

/** Matches the start tag of a row or cell and captures its address. An empty element ends in `/>`. */
const ROW_OR_CELL_TAG_PATTERN = /<(?:\w+:)?(?:row|c)\s(?:[^<>]*\s)?r=["']([^"'<>\d]*)([^"'<>]*)["'][^<>]*>/g;

const toBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer =>
  Buffer.from(buffer, byteOffset, length);

/** Returns the size of the range from A1 to the last non-empty row and column. */
function estimateCellCount(xml: Uint8Array): number {
  let [row, lastRow, usedRowCount, usedColumnCount] = [0, 0, 0, 0];
  for (const [tag, columnLetters, rowDigits] of toBuffer(xml)
    .toString('latin1')
    .matchAll(ROW_OR_CELL_TAG_PATTERN)) {
    if (columnLetters === '') row = Number(rowDigits) || 0;
    lastRow = Math.max(lastRow, row, Number(rowDigits) || 0);
    if (columnLetters === '' || tag.endsWith('/>')) continue;
    let column = 0;
    for (const letter of columnLetters) column = 26 * column + letter.charCodeAt(0) - 64;
    [usedRowCount, usedColumnCount] = [lastRow, Math.max(usedColumnCount, column)];
  }
  // An empty row uses about as much memory as four cells.
  return Math.max(usedRowCount * usedColumnCount, 4 * lastRow);
}

function unzipXmlParts(bytes: Uint8Array, name: string): WorkbookParts {
  let uncompressedBytes = 0;
  return unzipSync(bytes, {
    filter: (part) => {
      if (!/\.xml(?:\.rels)?$/.test(part.name)) return false;
      uncompressedBytes += part.originalSize;
      checkLimit(
        'workbookBytes',
        uncompressedBytes,
        `${name} decompresses to at least ${formatMegabytes(uncompressedBytes)}`,
      );
      return true;
    },
  });
}

/** Checks the cell limit and repacks the XML uncompressed, so the library reads exactly what was checked. */
function validateAndRepack(parts: WorkbookParts, name: string): Buffer {
  const cellCount = Object.values(parts).reduce((sum, xml) => sum + estimateCellCount(xml), 0);
  checkLimit(
    'workbookCells',
    cellCount,
    `${name} spans ${pluralize(cellCount, 'cell')} from A1 to its last value`,
  );
  return toBuffer(zipSync(parts, { level: 0 }));
}

/** Keeps the digits of an integer that a number would round. */
function parseExactNumber(text: string): number | bigint {
  const value = Number(text);
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(text) ? BigInt(text) : value;
}

/** A merged range stores its value in the first cell. Text is not copied across columns, where it is a title. */
function fillMergedRanges(data: unknown[][], ranges: readonly CellRange[]): void {
  for (const [first, last] of ranges) {
    const value = data.at(first.row)?.[first.column];
    const endColumn = (typeof value === 'string' ? first : last).column + 1;
    for (const cells of data.slice(first.row, last.row + 1)) cells.fill(value, first.column, endColumn);
  }
}

export interface Sheet extends SheetProperties {
  readonly sheet: string;
  readonly data: unknown[][];
}

export async function readNonEmptySheets(source: ByteSource, inference?: InferenceVersion): Promise<Sheet[]> {
  const bytes = await source.read();
  try {
    const parts = unzipXmlParts(bytes, source.name);
    const sheetProperties = normalizeWorkbook(parts, inference);
    const sheets = await readWorkbook(validateAndRepack(parts, source.name), {
      parseNumber: inference === 1 ? Number : parseExactNumber,
    });
    // The library returns the sheets in the order of the workbook.
    return sheets
      .map(({ sheet, data }, index) => {
        fillMergedRanges(data, sheetProperties[index].mergedRanges);
        return { ...sheetProperties[index], sheet, data };
      })
      .filter(({ data }) => data.length > 0);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      'corrupt-file',
      `${source.name} is not a readable xlsx file: ${describeParseError(error)}.`,
    );
  }
}
