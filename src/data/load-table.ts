import { LATEST_INFERENCE_VERSION } from '../document/latest-inference';
import type { DataSpec } from '../document/schema';
import type { FileAccessor } from '../fs/file-accessor';
import { DiagnosticCollector, type DocumentPath } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { pluralize, quoteString } from '../util/text';
import { readTable } from './readers';
import { generateSyntheticData } from './synthetic-data';
import type { Table } from './table/table';
import { TableBuilder } from './table/table-builder';
import type { LRUCache } from 'lru-cache';

/** Caches tables by path, so that editing the document does not read them again. */
export type TableCache = Map<string, { key: string; table: Table; diagnostics: DiagnosticCollector }>;

export interface LoadContext {
  readonly fileAccessor: FileAccessor;
  readonly diagnostics: DiagnosticCollector;
  /** Stands in for `data.file`. */
  readonly mainTable?: Table;
  readonly tableCache?: TableCache;
  /** Recent results of `loadEncodedDataset`, so that an edit which does not affect them does not recompute them. */
  readonly datasetCache?: LRUCache<string, object>;
}

/** Returns the index of the first name that duplicates an earlier one, or −1. */
export function findDuplicateIndex(names: readonly string[]): number {
  const seen = new Set<string>();
  return names.findIndex((name, index) => seen.add(name).size === index);
}

/** The `data.file` of an imported model, which has no table although the schema requires one. */
export const PLACEHOLDER_TABLE_PATH = 'your-table.csv';

export function createInlineTable(
  name: string,
  columns: readonly string[],
  rows: Iterable<readonly unknown[]>,
): Table {
  const duplicateIndex = findDuplicateIndex(columns);
  if (duplicateIndex >= 0)
    throw new InputError(
      'duplicate-column',
      `Duplicate column name ${quoteString(columns[duplicateIndex])}.`,
      ['data', 'columns', duplicateIndex],
    );
  const builder = new TableBuilder(name, columns);
  let index = 0;
  for (const row of rows) {
    if (row.length !== columns.length) {
      throw new InputError(
        'malformed-table',
        `This row has ${pluralize(row.length, 'cell')}, but there are ${pluralize(columns.length, 'column')}.`,
        ['data', 'rows', index],
      );
    }
    builder.addRow(row, ++index);
  }
  return builder.build({ locationUnit: 'row', decimalHint: 'point' });
}

/**
 * Returns whether a table that was read without expected columns can be reused for `expectedColumns`.
 * The first column does not qualify, because expecting it preserves rows labeled "Average".
 */
const hasExpectedColumns = ({ columns }: Table, expectedColumns: readonly string[]): boolean =>
  expectedColumns.every((expectedName) => columns.findIndex(({ name }) => name === expectedName) > 0);

/** @param documentPath The JSON path of the document key that names the file, if any. */
export async function loadTableFile(
  path: string,
  spec: Partial<DataSpec>,
  expectedColumns: readonly string[],
  context: LoadContext,
  documentPath?: DocumentPath,
): Promise<Table> {
  const source = await context.fileAccessor.open(path).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    const placeholderMessage =
      'This imported network has no table yet. It predicts without one; to train it, set "data.file".';
    throw path === PLACEHOLDER_TABLE_PATH
      ? new InputError('no-table', placeholderMessage, documentPath)
      : new InputError(error.code, error.message, documentPath);
  });
  const { sheet, header, delimiter, encoding, inference = LATEST_INFERENCE_VERSION } = spec;
  const options = { sheet, header, delimiter, encoding, inference, expectedColumns };
  const createCacheKey = (names: readonly string[]) =>
    JSON.stringify([source.version, { ...options, expectedColumns: names }]);
  let cached = context.tableCache?.get(path);
  if (
    cached?.key !== createCacheKey(expectedColumns) &&
    !(cached?.key === createCacheKey([]) && hasExpectedColumns(cached.table, expectedColumns))
  ) {
    const diagnostics = new DiagnosticCollector();
    cached = {
      key: createCacheKey(expectedColumns),
      diagnostics,
      table: await readTable(source, { ...options, diagnostics }),
    };
    context.tableCache?.set(path, cached);
  }
  context.diagnostics.addAll(cached.diagnostics.all);
  return cached.table;
}

/** Loads the document's main table from a file, inline rows or a generator. */
export async function loadMainTable(spec: DataSpec, context: LoadContext): Promise<Table> {
  if (context.mainTable) {
    const conflictingKey = spec.rows ? 'rows' : spec.generate && 'generate';
    if (!conflictingKey) return context.mainTable;
    throw new InputError('conflicting-keys', 'The option "rows" cannot be combined with this key.', [
      'data',
      conflictingKey,
    ]);
  }
  if (!spec.file && !spec.rows && !spec.generate && !spec.columns)
    throw new InputError(
      'no-table',
      'The document names no table. Set "file", "rows" (with "columns") or "generate".',
      ['data', 'file'],
    );
  const providedKeys = (['file', 'rows', 'generate'] as const).filter((key) => spec[key] !== undefined);
  if (providedKeys.length !== 1) {
    const message = 'Set exactly one of "file", "rows" (with "columns") and "generate".';
    throw providedKeys.length === 0
      ? new InputError('missing-key', message, ['data'])
      : new InputError('conflicting-keys', message, ['data', providedKeys[1]]);
  }
  if (spec.rows && !spec.columns)
    throw new InputError('missing-key', 'Inline "rows" require "columns", the list of column names.', [
      'data',
      'rows',
    ]);
  if (spec.columns && !spec.rows)
    throw new InputError(
      'conflicting-keys',
      '"columns" names the columns of inline "rows". To choose columns, use "inputs".',
      ['data', 'columns'],
    );
  if (spec.file !== undefined) return loadTableFile(spec.file, spec, spec.targets, context, ['data', 'file']);
  if (!spec.generate) return createInlineTable('data.rows', spec.columns ?? [], spec.rows ?? []);
  const { columns, rows } = generateSyntheticData(spec.generate);
  return createInlineTable('The generated table', columns, rows);
}
