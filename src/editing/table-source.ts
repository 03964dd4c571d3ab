// Opens the table that replaces a document's, with those of the document's file settings that apply to it.

import { posix } from 'node:path';
import { loadMainTable, loadTableFile, type LoadContext } from '../data/load-table';
import { TableParser } from '../data/parsing/table-parser';
import type { DataSpec, NetworkDocument } from '../document/schema';
import { resolveInferenceVersion } from '../model/inference-version';
import { hasStoredWeights } from '../model/model';
import { InputError } from '../util/errors';
import { listReferencedColumns } from './column-references';

/** The keys of `data` that name a table and say how to read it. */
const SOURCE_KEYS = [
  'file',
  'columns',
  'rows',
  'generate',
  'sheet',
  'header',
  'delimiter',
  'encoding',
  'decimal',
  'dateOrder',
] as const;

export type TableSource = Pick<DataSpec, (typeof SOURCE_KEYS)[number]>;

/** Returns every source key, including those that are undefined, so that the result replaces another source. */
export const getTableSource = (data: TableSource): TableSource =>
  Object.fromEntries(SOURCE_KEYS.map((key) => [key, data[key]]));

export interface OpenedTable {
  readonly source: TableSource;
  readonly parser: TableParser;
}

function ignoreInputError(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}

export async function openTable(
  document: NetworkDocument,
  source: TableSource,
  loadContext: LoadContext,
): Promise<OpenedTable> {
  const inference = resolveInferenceVersion(document, hasStoredWeights(document));
  const spec = { ...document.data, ...getTableSource(source), inference };
  return {
    source: getTableSource(source),
    parser: new TableParser(await loadMainTable(spec, loadContext), spec),
  };
}

/** Keeps the document's settings for reading a file, unless detection finds more of its columns in `source`. */
export async function openReplacementTable(
  document: NetworkDocument,
  source: TableSource,
  loadContext: LoadContext,
): Promise<OpenedTable> {
  if (source.file === undefined) return openTable(document, source, loadContext);
  const { sheet, header, delimiter, encoding, decimal, dateOrder } = document.data;
  const isWorkbook = /\.xls[xm]$/i.test(source.file);
  const inheritedSource = {
    ...{ sheet: isWorkbook ? sheet : undefined, header, delimiter, encoding, decimal, dateOrder },
    ...source,
  };
  const inherited = await openTable(document, inheritedSource, loadContext).catch(ignoreInputError);
  if (!inherited) return openTable(document, source, loadContext);

  const names = listReferencedColumns(document);
  const countColumns = ({ parser }: OpenedTable) => names.filter((name) => parser.hasColumn(name)).length;
  if (countColumns(inherited) === names.length) return inherited;
  const detected = await openTable(document, source, loadContext).catch(ignoreInputError);
  return detected && countColumns(inherited) < Math.max(1, countColumns(detected)) ? detected : inherited;
}

/**
 * Returns `path` or, if the files have moved together, the file of that name beside `data.file`.
 * Returns undefined if neither has `columns`.
 */
export async function findHeldOutFile(
  path: string,
  data: DataSpec,
  columns: readonly string[],
  loadContext: LoadContext,
): Promise<string | undefined> {
  for (const candidate of [path, posix.join(posix.dirname(data.file ?? ''), posix.basename(path))]) {
    const table = await loadTableFile(candidate, data, data.targets, loadContext).catch(ignoreInputError);
    const names = new Set(table?.columns.map(({ name }) => name));
    if (columns.every((name) => names.has(name))) return candidate;
  }
  return undefined;
}
