import { unescape } from 'node:querystring';
import {
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type AsyncBuffer,
  type Compressors,
  type FileMetaData,
} from 'hyparquet';
import { getTreePath } from 'hyparquet/src/schema.js';
import type { ByteSource } from '../../fs/file-accessor';
import { describeParseError, InputError, MlpError, RunError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';
import { quoteString } from '../../util/text';
import { checkTableSize, TableBuilder } from '../table/table-builder';
import { deduplicateColumnNames } from './grid';
import { planColumns, type ColumnPlan } from './parquet-columns';
import { createCachingDecompressors } from './parquet-page-cache';
import { checkParquetPages } from './parquet-pages';
import type { ReadOptions, TableReader } from './reader';

/** hyparquet keeps all requested rows on the heap, so they are read in batches. */
const BATCH_CELL_COUNT = 2 ** 24;
const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

/** A Parquet file, alone or in a directory. */
interface Part extends ColumnPlan {
  readonly source: ByteSource;
  readonly metadata: FileMetaData;
}

const toAsyncBuffer = (source: ByteSource): AsyncBuffer => ({
  byteLength: source.size,
  slice: async (start, end) => (await source.read(start, end)).buffer,
});

const toReadError = (error: unknown, name: string, location = ''): MlpError =>
  error instanceof MlpError
    ? error
    : new InputError(
        'corrupt-file',
        `${name} is not a readable Parquet file${location}: ${describeParseError(error)}.`,
      );

/** @param directoryName Directories below it that are named `key=value` add a column. */
async function openPart(source: ByteSource, directoryName: string, options: ReadOptions): Promise<Part> {
  try {
    const metadata = await parquetMetadataAsync(toAsyncBuffer(source));
    const { fields, columns } = planColumns(metadata, directoryName, options);
    const partitionColumns = [...source.name.slice(directoryName.length).matchAll(/([^/=]+)=([^/]*)\//g)]
      .map(([, key, value]) => {
        const cell = value === NULL_PARTITION ? '' : unescape(value);
        return { name: unescape(key), getCell: () => cell };
      })
      .filter(({ name }) => !columns.some((column) => column.name === name));
    const allColumns = [...columns, ...partitionColumns];
    const names = deduplicateColumnNames(allColumns.map(({ name }) => name));
    return {
      source,
      metadata,
      fields,
      columns: allColumns.map((column, index) => ({ ...column, name: names[index] })),
    };
  } catch (error) {
    throw toReadError(error, source.name);
  }
}

async function readPart(
  { source, metadata, fields }: Part,
  compressors: Compressors,
  onComplete: (rows: unknown[][]) => void,
): Promise<void> {
  const file = toAsyncBuffer(source);
  const schema = parquetSchema(metadata);
  const columns = fields.length < schema.children.length ? [...fields] : undefined;
  let location = '';
  let rowStart = 0;
  try {
    for (const group of metadata.row_groups) {
      const { validationCodecs, readCodecs } = createCachingDecompressors(compressors);
      for (const column of group.columns.flatMap(({ meta_data }) => meta_data ?? [])) {
        if (columns?.includes(column.path_in_schema[0]) === false) continue;
        location = ` in the column ${quoteString(column.path_in_schema.join('.'))} from row ${rowStart + 1} on`;
        const start = Number(column.dictionary_page_offset) || Number(column.data_page_offset);
        const chunk = {
          bytes: await source.read(start, start + Number(column.total_compressed_size)),
          metadata: column,
          schemaPath: getTreePath(schema, column.path_in_schema),
          rowCount: Number(group.num_rows),
        };
        checkParquetPages(chunk, validationCodecs);
      }
      for (const end = rowStart + Number(group.num_rows); rowStart < end;) {
        const rowEnd = Math.min(end, rowStart + Math.ceil(BATCH_CELL_COUNT / fields.length));
        location = ` from row ${rowStart + 1} on`;
        await parquetRead({ file, metadata, columns, compressors: readCodecs, rowStart, rowEnd, onComplete });
        rowStart = rowEnd;
      }
    }
  } catch (error) {
    throw toReadError(error, source.name, location);
  }
}

/** Reads a file, or the files of a directory as one table. Their columns are matched by name. */
export const readParquet: TableReader = async (source, options) => {
  const { name } = source;
  // The Snappy decompressor allocates WebAssembly memory on import.
  const { compressors } = await import('hyparquet-compressors').catch((error: unknown) => {
    if (!(error instanceof RangeError)) throw error;
    throw new RunError(
      'out-of-memory',
      `Could not reserve WebAssembly memory to decompress ${name}. Check for a virtual memory limit ("ulimit -v").`,
    );
  });
  const parts: Part[] = [];
  for (const part of source.parts ?? [source]) parts.push(await openPart(part, name, options));
  const names = [...new Set(parts.flatMap(({ columns }) => columns.map((column) => column.name)))];
  if (names.length === 0) throw new InputError('empty-table', `${name} has no readable column.`);
  const rowGroups = parts.flatMap(({ metadata }) => metadata.row_groups);
  const uncompressedBytes = rowGroups.reduce((sum, group) => sum + Number(group.total_byte_size), 0);
  checkLimit('dataBytes', uncompressedBytes, `${name} decompresses to ${formatMegabytes(uncompressedBytes)}`);
  checkTableSize(
    name,
    names.length,
    rowGroups.reduce((sum, group) => sum + Math.abs(Number(group.num_rows)), 0),
  );

  const builder = new TableBuilder(name, names);
  const cells = new Array<unknown>(names.length);
  let rowNumber = 0;
  for (const part of parts) {
    const getterByName = new Map(part.columns.map((column) => [column.name, column.getCell]));
    const getters = names.map((columnName) => getterByName.get(columnName));
    await readPart(part, compressors, (rows) => {
      for (const row of rows) {
        for (let index = 0; index < getters.length; index++) cells[index] = getters[index]?.(row);
        builder.addRow(cells, ++rowNumber);
      }
    });
  }
  return builder.build({ locationUnit: 'row', decimalHint: 'point' });
};
