import { existsSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { DOCUMENT_SUFFIX } from '../document/parse';
import { writeFilesAtomically } from '../fs/atomic-write';
import type { FileAccessor } from '../fs/file-accessor';
import { isDirectory, openParquetDirectory } from '../fs/open-directory';
import { openFile } from '../fs/open-file';
import { checkPathAllowed, resolveFromDocument } from '../fs/paths';
import { checkLimit, formatMegabytes } from '../util/limits';
import { restoreCachedWeights } from './weight-file-cache';
import { createSidecarFile, getWeightFileDirectory, getWeightFileStem } from './weight-file-paths';

export interface DiskAccessorOptions {
  /** If set, access outside these directories is rejected. */
  readonly allowedRoots?: readonly string[];
  readonly onProgress?: (name: string, fraction: number) => void;
  /** Called with each allowed path before it is accessed, whether or not the file exists. */
  readonly onRead?: (path: string) => void;
}

export function createDiskAccessor(
  documentPath: string,
  { allowedRoots, onProgress, onRead }: DiskAccessorOptions = {},
): FileAccessor {
  return {
    documentStem: getWeightFileStem(documentPath),
    async open(name) {
      const path = resolveFromDocument(documentPath, name);
      await checkPathAllowed(path, name, allowedRoots);
      onRead?.(path);
      if (!(await isDirectory(path))) return openFile(path, name, onProgress);
      return openParquetDirectory(path, name, async (partPath, partName) => {
        await checkPathAllowed(partPath, partName, allowedRoots);
        onRead?.(partPath);
        return openFile(partPath, partName, onProgress);
      });
    },
    async readWeights(name) {
      // Some tools create a directory of symlinks, so search next to the symlink, then next to its target.
      for (const directory of [dirname(documentPath), await getWeightFileDirectory(documentPath)]) {
        const path = join(directory, name);
        await checkPathAllowed(path, name, allowedRoots);
        onRead?.(path);
        if (!existsSync(path)) continue;
        const source = await openFile(path, name);
        checkLimit('weightsBytes', source.size, `${name} is ${formatMegabytes(source.size)}`);
        return source.read();
      }
      return restoreCachedWeights(documentPath, name);
    },
    async writeWeights(name, bytes) {
      await checkPathAllowed(await getWeightFileDirectory(documentPath), name, allowedRoots);
      await writeFilesAtomically([await createSidecarFile(documentPath, name, bytes)]);
    },
  };
}

/** Returns the default path of a new document: the directory and stem of `dataPath`. */
export const getDefaultDocumentPath = (dataPath: string): string =>
  join(dirname(dataPath), parse(dataPath.replace(/\.gz$/i, '')).name + DOCUMENT_SUFFIX);
