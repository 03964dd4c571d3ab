import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { InputError } from '../util/errors';
import type { ByteSource } from './file-accessor';
import { describeSystemError } from './open-file';

const PARQUET_EXTENSION_PATTERN = /\.(?:parquet|pq)$/i;
/** Writers keep metadata and temporary files under names such as `_SUCCESS` and `.part-0.crc`. */
const HIDDEN_PATH_PATTERN = /(?:^|\/)(?:\.|_[^/=]*(?:\/|$))/;

export const isDirectory = (path: string): Promise<boolean> =>
  stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  );

/** Opens the Parquet files below `path`, sorted by name, as the `parts` of one source. */
export async function openParquetDirectory(
  path: string,
  name: string,
  openPart: (path: string, name: string) => Promise<ByteSource>,
): Promise<ByteSource> {
  const entries = await readdir(path, { recursive: true }).catch((error: unknown) => {
    throw new InputError('file-unreadable', `Cannot read ${name}: ${describeSystemError(error)}.`);
  });
  const parts: ByteSource[] = [];
  for (const entry of entries.map((nativePath) => nativePath.replaceAll(sep, '/')).sort()) {
    const partPath = join(path, entry);
    if (
      PARQUET_EXTENSION_PATTERN.test(entry) &&
      !HIDDEN_PATH_PATTERN.test(entry) &&
      !(await isDirectory(partPath))
    )
      parts.push(await openPart(partPath, `${name}/${entry}`));
  }
  if (parts.length === 0)
    throw new InputError(
      'file-unreadable',
      `Cannot read ${name}: it is not a file, nor a directory of Parquet files.`,
    );
  const rejectRead = (): never => {
    throw new InputError('file-unreadable', `Cannot read ${name} as one file: it is a directory.`);
  };
  return {
    name,
    parts,
    size: parts.reduce((sum, { size }) => sum + size, 0),
    version: parts.map(({ version }) => version).join('\n'),
    read: rejectRead,
    readChunks: rejectRead,
  };
}
