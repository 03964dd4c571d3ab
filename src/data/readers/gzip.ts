import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { ByteSource } from '../../fs/file-accessor';
import { openBlob } from '../../fs/open-file';
import { describeParseError, InputError, MlpError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';

export const GZIP_EXTENSION_PATTERN = /\.gz$/i;

/** Decompresses a `.gz` file into memory, because readers seek and make several passes. Returns others as is. */
export async function decompressSource(source: ByteSource): Promise<ByteSource> {
  const { name } = source;
  if (!GZIP_EXTENSION_PATTERN.test(name)) return source;
  const blobs: Blob[] = [];
  let size = 0;
  try {
    await pipeline(source.readChunks(), createGunzip({ chunkSize: 2 ** 20 }), async (chunks) => {
      for await (const chunk of chunks as AsyncIterable<Buffer<ArrayBuffer>>) {
        size += chunk.length;
        checkLimit('dataBytes', size, `${name} decompresses to at least ${formatMegabytes(size)}`);
        blobs.push(new Blob([chunk]));
      }
    });
  } catch (error) {
    if (error instanceof MlpError) throw error;
    throw new InputError(
      'corrupt-file',
      `${name} is not a readable gzip file: ${describeParseError(error)}.`,
    );
  }
  return openBlob(new File(blobs, name));
}
