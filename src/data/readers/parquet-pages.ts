// Validates Parquet page headers before decoding, because hyparquet allocates whatever size they declare.

import type { ColumnMetaData, Compressors, SchemaTree } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { pluralize } from '../../util/text';

/** Some writers misreport a column's uncompressed size, so a page may exceed it up to this ratio. */
const MAX_COMPRESSION_RATIO = 100;
/** Writers pad the last bit-packed run. */
const MAX_RUN_PADDING = 4096;

type PageHeader = ReturnType<typeof parquetHeader>;
type DataReader = Parameters<typeof parquetHeader>[0];

/** One column of one row group. */
export interface ColumnChunk {
  readonly bytes: Uint8Array;
  readonly metadata: ColumnMetaData;
  readonly schemaPath: SchemaTree[];
  readonly rowCount: number;
}

const createDataReader = ({ buffer, byteOffset, length }: Uint8Array): DataReader => ({
  view: new DataView(buffer, byteOffset, length),
  offset: 0,
});

const isInRange = (value: number, max: number): boolean => value >= 0 && value <= max;

/** Validates RLE and bit-packed run lengths, up to `valueCount` values or the end of the page. */
function checkRuns(reader: DataReader, bitWidth: number, valueCount: number): void {
  for (let decodedCount = 0; decodedCount < valueCount && reader.offset < reader.view.byteLength;) {
    const header = readVarInt(reader);
    const isBitPacked = header & 1;
    const runLength = (header >>> 1) * (isBitPacked ? 8 : 1);
    if (runLength > valueCount + MAX_RUN_PADDING)
      throw new Error(
        `a page of ${pluralize(valueCount, 'value')} declares a run of ${pluralize(runLength, 'value')}`,
      );
    reader.offset += Math.ceil(((isBitPacked ? runLength : 1) * bitWidth) / 8);
    decodedCount += runLength;
  }
}

/** A data page has runs for repetition levels, then definition levels, then optionally the values. */
function checkDataPage(
  compressed: Uint8Array,
  header: PageHeader,
  chunk: ColumnChunk,
  compressors: Compressors,
): void {
  const {
    data_page_header: headerV1,
    data_page_header_v2: headerV2,
    uncompressed_page_size: uncompressedSize,
  } = header;
  const { num_values: valueCount = 0, encoding = '' } = headerV2 ?? headerV1 ?? {};
  const decompress = (start: number) =>
    headerV2?.is_compressed === false || start === uncompressedSize
      ? compressed.subarray(start)
      : decompressPage(
          compressed.subarray(start),
          uncompressedSize - start,
          chunk.metadata.codec,
          compressors,
        );

  // A v2 page has the level lengths in its header, and compresses only the data after the levels.
  const levelByteLengths = headerV2 && [
    headerV2.repetition_levels_byte_length,
    headerV2.definition_levels_byte_length,
  ];
  let reader = createDataReader(headerV2 ? compressed : decompress(0));
  [getMaxRepetitionLevel, getMaxDefinitionLevel].forEach((getMaxLevel, index) => {
    const maxLevel = getMaxLevel(chunk.schemaPath);
    if (maxLevel === 0 && !levelByteLengths) return;
    const length = levelByteLengths?.[index] ?? reader.view.getUint32((reader.offset += 4) - 4, true);
    if (!isInRange(length, uncompressedSize - reader.offset))
      throw new Error('the level data of a page is longer than the page');
    if (maxLevel > 0) checkRuns({ ...reader }, 32 - Math.clz32(maxLevel), valueCount);
    reader.offset += length;
  });

  if (!/RLE|DICTIONARY/.test(encoding)) return;
  if (headerV2) reader = createDataReader(decompress(reader.offset));
  if (chunk.metadata.type === 'BOOLEAN') checkRuns({ ...reader, offset: reader.offset + 4 }, 1, valueCount);
  else if (reader.offset < reader.view.byteLength)
    checkRuns(reader, reader.view.getUint8(reader.offset++), valueCount);
}

/** Throws if a page declares more bytes or values than its column chunk can contain. */
export function checkParquetPages(chunk: ColumnChunk, compressors: Compressors): void {
  const { bytes, metadata, schemaPath, rowCount } = chunk;
  const reader = createDataReader(bytes);
  const isList = getMaxRepetitionLevel(schemaPath) > 0;
  let remainingValueCount = isList ? Number(metadata.num_values) : rowCount;
  while (remainingValueCount > 0 || (isList && reader.offset < bytes.length - 1)) {
    if (reader.offset >= bytes.length)
      throw new Error(`the column chunk lacks ${pluralize(remainingValueCount, 'value')}`);
    const header = parquetHeader(reader);
    const {
      compressed_page_size: compressedSize,
      uncompressed_page_size: uncompressedSize,
      data_page_header_v2: headerV2,
    } = header;
    if (
      !isInRange(
        uncompressedSize,
        Math.max(Number(metadata.total_uncompressed_size), MAX_COMPRESSION_RATIO * compressedSize),
      )
    )
      throw new Error(`a page declares an uncompressed size of ${pluralize(uncompressedSize, 'byte')}`);

    const isDictionary = header.type === 'DICTIONARY_PAGE';
    const valueCount =
      (header.dictionary_page_header ?? headerV2 ?? header.data_page_header)?.num_values ?? 0;
    const maxValueCount = isDictionary ? 8 * uncompressedSize : remainingValueCount;
    if (!isInRange(valueCount, maxValueCount))
      throw new Error(
        `a page declares ${pluralize(valueCount, 'value')} where at most ${pluralize(maxValueCount, 'fits', 'fit')}`,
      );
    if (!isInRange(headerV2?.num_nulls ?? 0, valueCount))
      throw new Error('a page declares an invalid null count');
    if (!isInRange(compressedSize, bytes.length - reader.offset))
      throw new Error('a page is longer than its column chunk');
    const page = bytes.subarray(reader.offset, (reader.offset += compressedSize));
    if (isDictionary) continue;
    checkDataPage(page, header, chunk, compressors);
    remainingValueCount -= valueCount;
  }
}
