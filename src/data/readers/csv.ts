import { Readable } from 'node:stream';
import Papa from 'papaparse';
import { InputError } from '../../util/errors';
import { getLimit } from '../../util/limits';
import { detectAlignedLayout, readAlignedColumns } from './aligned-columns';
import { GridReader } from './grid';
import type { TableReader } from './reader';
import { isUtf8WithoutBom, readLineChunks } from './text';

/** In order of preference. The comma ranks low because it may also be a decimal mark. */
const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LINE_COUNT = 50;
const SAMPLE_LENGTH = 2 ** 18;
/** Excel's `sep=` line, which declares the delimiter before the table. */
const SEP_LINE_PATTERN = /^"?sep=(.)"?\n/;

/** Returns the delimiter that splits the most lines of `head` into the same number of cells, and that line count. */
function detectDelimiter(head: string): { delimiter: string; lineCount: number } {
  const scoreDelimiter = (delimiter: string): number => {
    const { data } = Papa.parse<string[]>(head, {
      delimiter,
      newline: '\n',
      preview: SAMPLE_LINE_COUNT,
      skipEmptyLines: true,
    });
    const widths = data.map((cells) => cells.length).filter((width) => width > 1);
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  };
  const scores = DELIMITERS.map(scoreDelimiter);
  const bestScore = Math.max(...scores);
  const delimiter = bestScore === 0 ? ',' : DELIMITERS[scores.findIndex((score) => score >= 0.8 * bestScore)];
  return { delimiter, lineCount: bestScore };
}

/** Parses the rest of a file with Papa Parse. `head` must start with the row at line `firstLine`. */
async function readQuotedRows(
  grid: GridReader,
  name: string,
  delimiter: string,
  firstLine: number,
  head: string,
  remainingChunks: AsyncIterable<string>,
): Promise<void> {
  let lineNumber = firstLine;
  let pendingLength = 0;
  const createUnclosedQuoteError = () =>
    new InputError(
      'malformed-table',
      `${name}, line ${lineNumber}: a quoted cell is not closed. A quote inside a cell is written twice ("").`,
    );

  // Strip the padding before quoted cells: the parser recognizes a quote only at the start of a cell.
  const paddedCellPattern = new RegExp(`(^|${delimiter.replace(/\W/g, '\\$&')}) +("[^"\\n]+")(?!")`, 'gm');
  async function* generateChunks(): AsyncGenerator<string> {
    yield head.replace(paddedCellPattern, '$1$2');
    for await (const text of remainingChunks) {
      // Without this limit, an unclosed quote would buffer the rest of the file.
      if ((pendingLength += text.length) > getLimit('lineLength')) throw createUnclosedQuoteError();
      yield text.replace(paddedCellPattern, '$1$2');
    }
  }

  const stream = Readable.from(generateChunks(), { highWaterMark: 1 });
  await new Promise((resolve, reject) => {
    Papa.parse<string[]>(stream, {
      delimiter,
      newline: '\n',
      chunk: ({ data, errors }: Papa.ParseResult<string[]>) => {
        const errorRows = new Set(errors.map(({ row }) => row));
        data.forEach((cells, row) => {
          if (errorRows.has(row)) throw createUnclosedQuoteError();
          grid.addRow(cells, lineNumber++);
          for (const cell of cells) if (cell.includes('\n')) lineNumber += cell.split('\n').length - 1;
          pendingLength = 0;
        });
      },
      complete: resolve,
      error: reject,
    });
  }).finally(() => stream.destroy());
}

/** Reads complete lines until it has `SAMPLE_LENGTH` characters, for delimiter detection. */
async function readSampleLines(chunks: AsyncIterator<string>): Promise<string> {
  let text = '';
  for (let result; text.length < SAMPLE_LENGTH && !(result = await chunks.next()).done;) text += result.value;
  return text;
}

export const readCsv: TableReader = async (source, options) => {
  const { name } = source;
  const chunks = readLineChunks(source, options);
  const sampleText = await readSampleLines(chunks);
  const head = sampleText.replace(SEP_LINE_PATTERN, '\n');
  let delimiter = options.delimiter ?? SEP_LINE_PATTERN.exec(sampleText)?.[1];
  if (delimiter === undefined) {
    const detected = detectDelimiter(head);
    const layout = detectAlignedLayout(
      head,
      detected.lineCount / Math.min(SAMPLE_LINE_COUNT, head.match(/.+/g)?.length ?? 1),
      options,
    );
    if (layout) {
      await chunks.return(undefined);
      return readAlignedColumns(source, layout, options);
    }
    ({ delimiter } = detected);
  }
  const grid = new GridReader(
    { name, locationUnit: 'line', decimalHint: delimiter === ';' ? 'probablyComma' : 'unknown' },
    options,
  );

  // Fast path: until the first quote, each line is exactly one row.
  let lineNumber = 1;
  let text: string | undefined = head;
  for (
    ;
    text !== undefined && !text.includes('"');
    text = (await chunks.next()).value as string | undefined
  ) {
    lineNumber = grid.addLines(text, delimiter, lineNumber);
  }
  if (text !== undefined) await readQuotedRows(grid, name, delimiter, lineNumber, text, chunks);
  const isExcelStyle = delimiter === ';' || !(await isUtf8WithoutBom(source));
  return { ...grid.buildTable(), dialect: { delimiter, hasSepLine: head !== sampleText, isExcelStyle } };
};
