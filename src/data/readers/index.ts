import type { ByteSource } from '../../fs/file-accessor';
import { InputError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';
import type { Table } from '../table/table';
import { readArff } from './arff';
import { readCsv } from './csv';
import { decompressSource, GZIP_EXTENSION_PATTERN } from './gzip';
import { readJson, readJsonLines } from './json';
import type { ReadOptions, TableReader } from './reader';

const WORKBOOK_EXTENSION_PATTERN = /\.xls[xm]$/i;

/** The libraries for binary formats are imported lazily. */
async function loadReader(name: string): Promise<TableReader> {
  if (/\.json$/i.test(name)) return readJson;
  if (/\.(?:jsonl|ndjson)$/i.test(name)) return readJsonLines;
  if (/\.arff$/i.test(name)) return readArff;
  if (WORKBOOK_EXTENSION_PATTERN.test(name)) return (await import('./xlsx')).readXlsx;
  if (/\.(?:parquet|pq)$/i.test(name)) return (await import('./parquet')).readParquet;
  if (/\.(?:xls|ods|numbers|zip|gz|bz2|xz|zst|7z|tar|tgz)$/i.test(name))
    throw new InputError(
      'unsupported-format',
      `${name} has an unsupported file format. Save it as CSV, xlsx, JSON or Parquet.`,
    );
  return readCsv;
}

export async function readTable(source: ByteSource, options: ReadOptions): Promise<Table> {
  checkLimit('dataBytes', source.size, `${source.name} is ${formatMegabytes(source.size)}`);
  if (source.parts) return (await import('./parquet')).readParquet(source, options);
  const read = await loadReader(source.name.replace(GZIP_EXTENSION_PATTERN, ''));
  return read(await decompressSource(source), options);
}

/** Returns the names of the non-empty sheets, or an empty array if `source` is not a workbook. */
export async function listSheets(source: ByteSource): Promise<string[]> {
  return WORKBOOK_EXTENSION_PATTERN.test(source.name) ? (await import('./xlsx')).readSheetNames(source) : [];
}
