import { getLineAndColumn, parseJson } from '../../document/json';
import type { ByteSource } from '../../fs/file-accessor';
import { getErrorMessage, InputError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';
import type { Table } from '../table/table';
import { checkTableSize, TableBuilder, toCellText } from '../table/table-builder';
import { deduplicateColumnNames, GridReader } from './grid';
import type { ReadOptions, TableReader } from './reader';
import { decodeSource, readLineChunks, splitLines } from './text';

const SIGNATURE_BYTES = 64;

type JsonObject = Record<string, unknown>;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isArray = (value: unknown): value is unknown[] => Array.isArray(value);

/** Flattens nested objects: `{"a": {"b": 1}}` gives the column `a.b`. */
function flattenRecord(
  record: JsonObject,
  prefix = '',
  cells = new Map<string, string>(),
): Map<string, string> {
  for (const [key, value] of Object.entries(record)) {
    if (isObject(value)) flattenRecord(value, `${prefix}${key}.`, cells);
    else cells.set(prefix + key, toCellText(value));
  }
  return cells;
}

type RowVisitor = (row: unknown, lineNumber: number) => void;

/** Makes two passes over the rows, because any record may add a column. */
async function buildTableFromRows(
  metadata: Pick<Table, 'name' | 'locationUnit'>,
  options: ReadOptions,
  forEachRow: (visit: RowVisitor) => Promise<void> | void,
): Promise<Table> {
  const grid = new GridReader({ ...metadata, decimalHint: 'point' }, options);
  const keys = new Set<string>();
  let hasArrayRows: boolean | undefined;
  let rowCount = 0;
  await forEachRow((row, lineNumber) => {
    hasArrayRows ??= isArray(row);
    if (hasArrayRows && isArray(row)) grid.addRow(row.map(toCellText), lineNumber);
    else if (!hasArrayRows && isObject(row)) for (const key of flattenRecord(row).keys()) keys.add(key);
    else
      throw new InputError(
        'malformed-table',
        `${metadata.name}, ${metadata.locationUnit} ${lineNumber}: the rows must be all objects or all arrays.`,
      );
    checkTableSize(metadata.name, keys.size, ++rowCount);
  });
  if (keys.size === 0) return grid.buildTable();

  const names = [...keys];
  const builder = new TableBuilder(metadata.name, deduplicateColumnNames(names));
  await forEachRow((row, lineNumber) => {
    const cells = flattenRecord(row as JsonObject);
    builder.addRow(
      names.map((name) => cells.get(name) ?? ''),
      lineNumber,
    );
  });
  return builder.build({ locationUnit: metadata.locationUnit, decimalHint: 'point' });
}

/**
 * Accepts an array of rows, an object that wraps one, an object of columns, or a single record that has one
 * of `expectedColumns`.
 */
function extractRows(value: unknown, name: string, expectedColumns: readonly string[]): unknown[] {
  if (isArray(value)) return value;
  const entries = isObject(value) ? Object.entries(value) : [];
  if (isObject(value) && isArray(value.columns) && isArray(value.data ?? value.rows))
    return [value.columns, ...((value.data ?? value.rows) as unknown[])];
  const recordArrays = entries
    .map(([, nestedValue]) => nestedValue)
    .filter((nestedValue) => isArray(nestedValue) && nestedValue.some(isObject));
  if (recordArrays.length === 1) return recordArrays[0] as unknown[];
  if (
    entries.length > 0 &&
    entries.every(([, nestedValue]) => isArray(nestedValue) || isObject(nestedValue))
  ) {
    const columns = entries.map(([key, cells]) => [key, cells as JsonObject] as const);
    const rows = new Set(columns.flatMap(([, cells]) => Object.keys(cells)));
    checkTableSize(name, columns.length, rows.size);
    return [...rows].map((row) =>
      Object.fromEntries(columns.map(([key, cells]) => [key, Object.hasOwn(cells, row) ? cells[row] : null])),
    );
  }
  const cells = isObject(value) ? flattenRecord(value) : undefined;
  if (expectedColumns.some((column) => cells?.has(column))) return [value];
  throw new InputError(
    'malformed-table',
    `${name} contains no table. Expected an array of rows, or an object with an array for each column.`,
  );
}

/** Escapes, quotes, and the literals NaN and Infinity that Python writes, which are invalid in JSON. */
const TOKEN_PATTERN = /\\.|"|NaN|-?Infinity/g;
/** Also matches the integers that may exceed 2⁵³, which a number would round. */
const TOKEN_OR_INTEGER_PATTERN = /\\.|"|NaN|-?Infinity|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

/** Quotes the literals that JSON.parse would reject or, since inference version 2, round. */
function quoteLiterals(text: string, { inference }: ReadOptions): string {
  if (!/NaN|Infinity|[^.\d]\d{16}/.test(text)) return text;
  let isQuoted = false;
  return text.replace(inference === 1 ? TOKEN_PATTERN : TOKEN_OR_INTEGER_PATTERN, (token) => {
    if (token === '"') isQuoted = !isQuoted;
    return isQuoted || token === '"' || token.startsWith('\\') ? token : `"${token}"`;
  });
}

function parseJsonText(text: string, name: string, firstLine: number): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    const offset = error instanceof InputError ? (error.offset ?? 0) : 0;
    throw new InputError(
      'invalid-json',
      `${name}, line ${firstLine + getLineAndColumn(text, offset).line - 1}: ${getErrorMessage(error)}`,
    );
  }
}

async function forEachLine(source: ByteSource, options: ReadOptions, visit: RowVisitor): Promise<void> {
  let lineNumber = 0;
  for await (const chunk of readLineChunks(source, options)) {
    for (const text of splitLines(chunk)) {
      lineNumber++;
      if (text.trim())
        visit(parseJsonText(quoteLiterals(text, options), source.name, lineNumber), lineNumber);
    }
  }
}

const readRecordLines: TableReader = (source, options) =>
  buildTableFromRows({ name: source.name, locationUnit: 'line' }, options, (visit) =>
    forEachLine(source, options, visit),
  );

/** Also accepts one array of records, which tools often save under the extension of JSON Lines. */
export const readJsonLines: TableReader = async (source, options) => {
  const head = new TextDecoder().decode(await source.read(0, SIGNATURE_BYTES));
  return (/^\s*\[\s*\{/.test(head) ? readJson : readRecordLines)(source, options);
};

export const readJson: TableReader = async (source, options) => {
  // A JSON value must be parsed from one string, and V8 limits the string length.
  checkLimit('jsonBytes', source.size, `${source.name} is ${formatMegabytes(source.size)}`);
  let text = '';
  for await (const chunk of decodeSource(source, options)) text += chunk;
  if (/^\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(text)) return readRecordLines(source, options);
  const rows = extractRows(
    parseJsonText(quoteLiterals(text, options), source.name, 1),
    source.name,
    options.expectedColumns,
  );
  return buildTableFromRows({ name: source.name, locationUnit: 'row' }, options, (visit) =>
    rows.forEach((row, index) => visit(row, index + 1)),
  );
};
