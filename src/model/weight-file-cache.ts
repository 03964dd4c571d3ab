// A cache of weight files that no document references, so that undo can restore them.

import { lstat, mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { writeFilesAtomically, type FileToWrite } from '../fs/atomic-write';
import { getCacheRoot } from '../fs/cache-root';
import { isPathAllowed, resolveRealPath } from '../fs/paths';
import { createSidecarFile, getWeightFileStem } from './weight-file-paths';
import { matchesFileNameHash, WEIGHTS_FILE_HASH_PATTERN } from './weight-storage';

const MAX_CACHE_BYTES = 2 ** 30;
/**
 * Deliberately broad: copies have names such as `net.mlp copy.json` and `net.mlp.json.bak`, and --out accepts
 * any name.
 */
const DOCUMENT_NAME_PATTERN = /\.(?:mlp|json)\b|^[^.]+$/i;
const MAX_DOCUMENT_BYTES = 2 ** 25;
const getCacheDirectory = (): string => join(getCacheRoot(), 'weights');

/** Copies an evicted file back to the document's directory, and returns its bytes. */
export async function restoreCachedWeights(
  documentPath: string,
  name: string,
): Promise<Uint8Array | undefined> {
  const bytes = await readFile(join(getCacheDirectory(), name)).catch(() => undefined);
  if (!bytes || !matchesFileNameHash(name, bytes)) return undefined;
  // If the directory is read-only, the cached bytes are still usable.
  await writeFilesAtomically([await createSidecarFile(documentPath, name, bytes)]).catch(() => undefined);
  return bytes;
}

/**
 * Writes `files` to the cache under their base names, and returns the new paths. Deletes the oldest entries
 * above `MAX_CACHE_BYTES`.
 */
export async function writeToWeightCache(files: readonly FileToWrite[]): Promise<string[]> {
  await mkdir(getCacheDirectory(), { recursive: true });
  const cacheFiles = files.map((file) => ({ ...file, path: join(getCacheDirectory(), basename(file.path)) }));
  await writeFilesAtomically(cacheFiles);

  const paths = (await readdir(getCacheDirectory())).map((name) => join(getCacheDirectory(), name));
  // Another process may delete entries concurrently.
  const statFile = (path: string) =>
    stat(path).then(
      (stats) => [{ path, stats }],
      () => [],
    );
  const entries = (await Promise.all(paths.map(statFile))).flat();
  let totalBytes = 0;
  for (const { path, stats } of entries.sort((a, b) => b.stats.ctimeMs - a.stats.ctimeMs)) {
    if ((totalBytes += stats.size) > MAX_CACHE_BYTES) await rm(path, { force: true });
  }
  return cacheFiles.map(({ path }) => path);
}

interface EvictionOptions {
  /** Weight files that the document referenced before it was saved. After a rename, their stem differs. */
  readonly previousNames?: readonly string[];
  /** Symlinks that resolve outside these directories are not followed. */
  readonly allowedRoots?: readonly string[];
}

/**
 * Moves a saved document's weight files to the cache, except those referenced by a document in its directory.
 * @param unsavedTexts Texts of open documents with unsaved changes, whose references also count.
 */
export async function evictUnusedWeights(
  documentPath: string,
  unsavedTexts: readonly string[] = [],
  { previousNames = [], allowedRoots }: EvictionOptions = {},
): Promise<void> {
  const realPath = await resolveRealPath(documentPath);
  const directory = dirname(realPath);
  const names = await readdir(directory);
  const belongsToDocument = (name: string) =>
    previousNames.includes(name) ||
    name.replace(WEIGHTS_FILE_HASH_PATTERN, '') === getWeightFileStem(documentPath);
  let unreferencedNames = names.filter(
    (name) => WEIGHTS_FILE_HASH_PATTERN.test(name) && belongsToDocument(name),
  );
  const excludeReferencedNames = (text: string | Buffer) =>
    (unreferencedNames = unreferencedNames.filter(
      (name) => !text.includes(WEIGHTS_FILE_HASH_PATTERN.exec(name)?.[0] ?? name),
    ));

  unsavedTexts.forEach(excludeReferencedNames);
  const siblingPaths = names
    .filter((name) => DOCUMENT_NAME_PATTERN.test(name))
    .map((name) => join(directory, name));
  for (const path of new Set([realPath, ...siblingPaths])) {
    if (unreferencedNames.length === 0) return;
    const stats = (await isPathAllowed(path, allowedRoots))
      ? await stat(path).catch(() => undefined)
      : undefined;
    if (stats?.isFile() && stats.size > 0 && stats.size <= MAX_DOCUMENT_BYTES)
      excludeReferencedNames(await readFile(path));
  }

  for (const path of unreferencedNames.map((name) => join(directory, name))) {
    if (!(await lstat(path)).isFile()) continue;
    await writeToWeightCache([{ path, contents: await readFile(path), permissionsFrom: path }]);
    await rm(path, { force: true });
  }
}
