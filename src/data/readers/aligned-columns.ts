// Reads text whose columns are separated by whitespace or have fixed widths.

import type { ByteSource } from '../../fs/file-accessor';
import { InputError } from '../../util/errors';
import { pluralize } from '../../util/text';
import type { Table } from '../table/table';
import { GridReader } from './grid';
import { isNumberOrDate } from './header-rows';
import type { ReadOptions } from './reader';
import { readLineChunks, splitLines } from './text';

const MAX_SAMPLE_LINES = 1000;
const WORD_PATTERN = /"(?:[^"]|"")*"(?![^ \t])|[^ \t]+/g;
/** A comment, or a horizontal rule such as the one below a header. */
const IGNORED_LINE_PATTERN = /^\s*(?:#\s|[-=]{3}[-=+\s]*$|$)/;
const PADDED_NUMBERS_PATTERN = /^ *-?\d+(?:[.,]\d+)? {2,}-?\d/;

export interface AlignedLayout {
  readonly columnCount: number;
  /** The offset of each column, if a cell may be blank or contain a space. Otherwise each word is a cell. */
  readonly offsets?: readonly number[];
}

const splitWords = (line: string): string[] =>
  (line.match(WORD_PATTERN) ?? []).map((word) =>
    /^".*"$/.test(word) ? word.slice(1, -1).replaceAll('""', '"') : word,
  );

/** A column starts after an offset that is blank in every line, and has text in the first line. */
function findColumnOffsets(lines: readonly string[]): number[] {
  const isOccupied = new Uint8Array(Math.max(...lines.map(({ length }) => length)));
  for (const line of lines)
    for (let offset = 0; offset < line.length; offset++) if (line[offset] !== ' ') isOccupied[offset] = 1;
  const starts = [...isOccupied.keys()].filter((offset) => isOccupied[offset] && !isOccupied[offset - 1]);
  return starts.filter(
    (start, index) => index === 0 || lines[0].slice(start, starts[index + 1]).trim() !== '',
  );
}

/** @param delimitedFraction The fraction of lines that the best delimiter splits into equally many cells. */
export function detectAlignedLayout(
  head: string,
  delimitedFraction: number,
  { expectedColumns, inference }: ReadOptions,
): AlignedLayout | undefined {
  const lines = head.split('\n', MAX_SAMPLE_LINES).filter((line) => !IGNORED_LINE_PATTERN.test(line));
  // Between padded numbers, a comma is a decimal mark and a tab is padding.
  const hasPaddedNumbers =
    inference !== 1 && lines.length > 1 && lines.slice(1).every((line) => PADDED_NUMBERS_PATTERN.test(line));
  if (lines.length === 0 || (delimitedFraction >= 0.5 && !hasPaddedNumbers)) return undefined;
  const isSingleColumn =
    expectedColumns.length === 1 &&
    lines[0].replaceAll('"', '').trim().toLowerCase() === expectedColumns[0].toLowerCase();
  if (isSingleColumn || !lines.some((line) => /\d/.test(line))) return undefined;

  const wordCounts = lines.map((line) => splitWords(line).length);
  const columnCount = wordCounts.toSorted((a, b) => a - b)[lines.length >> 1];
  if (columnCount < 2) return undefined;
  const isUniform = wordCounts.every((count) => count === columnCount);
  const offsets = isUniform ? [] : findColumnOffsets(lines);
  if (offsets.length > 1 && lines.some((line) => line.includes('  ')))
    return { columnCount: offsets.length, offsets };
  const otherLineCount = wordCounts.slice(1).filter((count) => count !== columnCount).length;
  return otherLineCount <= 0.2 * lines.length ? { columnCount } : undefined;
}

export async function readAlignedColumns(
  source: ByteSource,
  { columnCount, offsets }: AlignedLayout,
  options: ReadOptions,
): Promise<Table> {
  const { name } = source;
  const grid = new GridReader({ name, locationUnit: 'line', decimalHint: 'unknown' }, options);
  // A value that is wider than those of the sample may extend into the padding on either side.
  const findCellStart = (line: string, offset = line.length): number =>
    /\S/.test(line.charAt(offset)) ? line.lastIndexOf(' ', offset) + 1 : offset;
  let lineNumber = 0;
  let hasCompleteRow = false;
  for await (const chunk of readLineChunks(source, options)) {
    for (const line of splitLines(chunk)) {
      lineNumber++;
      if (IGNORED_LINE_PATTERN.test(line)) continue;
      const cells =
        offsets?.map((offset, index) =>
          line
            .slice(index === 0 ? 0 : findCellStart(line, offset), findCellStart(line, offsets[index + 1]))
            .trim(),
        ) ?? splitWords(line);
      if (hasCompleteRow && cells.length < columnCount && cells.some(isNumberOrDate))
        throw new InputError(
          'malformed-table',
          `${name}, line ${lineNumber}: ${pluralize(cells.length, 'cell')}, but the table has ${pluralize(columnCount, 'column')}. Between columns that are separated by spaces, write a missing value as NA.`,
        );
      hasCompleteRow ||= cells.length === columnCount;
      grid.addRow(cells, lineNumber);
    }
  }
  return grid.buildTable();
}
