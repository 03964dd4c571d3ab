import { createReadStream } from 'node:fs';
import { access, constants, open, stat } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import { getErrorMessage, InputError } from '../util/errors';
import type { ByteSource } from './file-accessor';

/** At twice this size, a decoded chunk would go to V8's large object space, where allocation is slow. */
const CHUNK_BYTES = 2 ** 16;

/** Returns a message such as "no such file or directory", without the error code and path that Node adds. */
export function describeSystemError(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? getErrorMessage(error);
}

/** @param onProgress Called with the fraction of the file streamed so far. May throw to abort the read. */
export async function openFile(
  path: string,
  name: string,
  onProgress?: (name: string, fraction: number) => void,
): Promise<ByteSource> {
  const stats = await access(path, constants.R_OK)
    .then(() => stat(path))
    .catch((error: unknown) => {
      throw new InputError('file-unreadable', `Cannot read ${name}: ${describeSystemError(error)}.`);
    });
  if (!stats.isFile()) throw new InputError('file-unreadable', `Cannot read ${name}: it is not a file.`);
  const { size } = stats;

  return {
    name,
    size,
    version: `${path} ${size} ${stats.mtimeMs} ${stats.ctimeMs}`,
    async *readChunks() {
      // Pseudo-files, as in /proc, report size 0, and reading one may block forever.
      if (size === 0) return;
      let bytesRead = 0;
      for await (const chunk of createReadStream(path, {
        highWaterMark: CHUNK_BYTES,
      }) as AsyncIterable<Buffer>) {
        yield chunk;
        onProgress?.(name, (bytesRead += chunk.length) / size);
      }
    },
    async read(start = 0, end = size) {
      const bytes = new Uint8Array(Math.max(0, Math.min(end, size) - start));
      const file = await open(path);
      await file.read(bytes, 0, bytes.length, start).finally(() => file.close());
      return bytes;
    },
  };
}

/** Opens a file that is held in memory. */
export function openBlob(file: File): ByteSource {
  const read = async (start?: number, end?: number) =>
    new Uint8Array(await file.slice(start, end).arrayBuffer());
  return {
    name: file.name,
    size: file.size,
    version: String(file.lastModified),
    read,
    async *readChunks() {
      for (let start = 0; start < file.size; start += CHUNK_BYTES) yield read(start, start + CHUNK_BYTES);
    },
  };
}
