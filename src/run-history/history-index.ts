// Determines which runs belong to the file at a path. Each network that has had that path has a `History`, and
// the path's index file lists them, most recently used first. The extension host loads this module.

import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { DataSpec } from '../document/schema';
import { writeFilesAtomically } from '../fs/atomic-write';
import { computeShortHash } from '../util/hash';
import { parseWithChecksum, serializeWithChecksum, SUMMARY_FILE } from './entry-format';
import { captureFileSignature, type FileSignature } from './file-signature';
import { getStoreDirectory, listAllEntries, RunStore } from './run-store';
import type { RunSummary } from './run-summary';

const INDEX_SUFFIX = '.index';
const MAX_HISTORIES_PER_PATH = 20;
const MAX_VERSION_HASHES = 400;
/** Above this count, the index files of paths without runs are deleted. */
const MAX_INDEX_FILES = 3000;

/** The index files store these keys, so they must not be renamed. */
export interface History {
  /** Identifies the network's entries in the `RunStore`. */
  readonly key: string;
  /** The content and weights hashes of its saved versions. The first is the content hash of the latest. */
  readonly versionHashes: readonly string[];
  /** Of the latest saved version. */
  readonly fileId?: string;
  readonly targets?: string;
  /** Identifies the other document that the network is saved from. Empty if none, undefined if unknown. */
  readonly origin?: string;
  /** The time of the latest run, only for runs that an earlier release stored without an index. */
  readonly unindexedTime?: number;
}

/** Normalizes the drive letter, whose case differs between VS Code and a shell. */
const hashDocumentPath = (documentPath: string): string =>
  computeShortHash(resolve(documentPath).replace(/^[a-z]:/, (drive) => drive.toUpperCase()));

const getIndexPath = (pathHash: string): string => join(getStoreDirectory(), pathHash + INDEX_SUFFIX);

let taskQueue: Promise<unknown> = Promise.resolve();

/** Serializes this thread's access to the index files, so that each access sees the updates requested before it. */
function enqueueTask<T>(task: () => Promise<T>): Promise<T> {
  const result = taskQueue.then(task);
  taskQueue = result.catch(() => undefined);
  return result;
}

/** Earlier releases use the hash of the document's path as the key. */
async function readUnindexedHistories(key: string): Promise<History[]> {
  const store = new RunStore({ key });
  const entries = await store.listEntries();
  if (entries.length === 0) return [];
  const files = await Promise.all(entries.map(({ id }) => store.readEntryFile(id, SUMMARY_FILE)));
  const summaries = files.flatMap((bytes) => (parseWithChecksum(bytes) as RunSummary | undefined) ?? []);
  const versionHashes = summaries.map(({ fingerprint }) => fingerprint.weights);
  const targets = summaries.at(0)?.settings['data.targets'];
  return [{ key, versionHashes, targets, unindexedTime: entries[0].time }];
}

async function readIndex(pathHash: string): Promise<History[]> {
  const bytes = await readFile(getIndexPath(pathHash)).catch(() => undefined);
  return (parseWithChecksum(bytes) as History[] | undefined) ?? readUnindexedHistories(pathHash);
}

async function pruneIndexFiles(): Promise<void> {
  const names = (await readdir(getStoreDirectory())).filter((name) => name.endsWith(INDEX_SUFFIX));
  if (names.length <= MAX_INDEX_FILES) return;
  const usedKeys = new Set((await listAllEntries()).map(({ key }) => key));
  for (const pathHash of names.map((name) => name.slice(0, -INDEX_SUFFIX.length))) {
    const keys = [pathHash, ...(await readIndex(pathHash)).map(({ key }) => key)];
    if (!keys.some((key) => usedKeys.has(key))) await rm(getIndexPath(pathHash), { force: true });
  }
}

async function updateIndex(documentPath: string, update: (histories: History[]) => History[]): Promise<void> {
  const pathHash = hashDocumentPath(documentPath);
  const histories = await readIndex(pathHash);
  const contents = serializeWithChecksum(update(histories).slice(0, MAX_HISTORIES_PER_PATH));
  if (contents.equals(serializeWithChecksum(histories))) return;
  try {
    await mkdir(getStoreDirectory(), { recursive: true, mode: 0o700 });
    if (histories.length === 0) await pruneIndexFiles();
    await writeFilesAtomically([{ path: getIndexPath(pathHash), contents }]);
  } catch {
    // If the store is not writable, saving a run reports that.
  }
}

const excludeHistory = (histories: readonly History[], { key }: History): History[] =>
  histories.filter((history) => history.key !== key);

function matchHistory(histories: readonly History[], file: FileSignature): History | undefined {
  const hasVersion = ({ versionHashes }: History) =>
    [file.contentHash, ...file.weightsHashes].some((hash) => versionHashes.includes(hash));
  // Weights from elsewhere or other targets mean that another program has overwritten the file.
  const isEditOf = ({ targets }: History) =>
    file.weightsHashes.length === 0 && (file.targets ?? targets) === targets;
  return (
    histories.find(
      (history) => history.fileId === file.fileId && (hasVersion(history) || isEditOf(history)),
    ) ??
    histories.find(({ versionHashes }) => versionHashes[0] === file.contentHash) ??
    histories.find(hasVersion) ??
    histories.find(
      ({ unindexedTime, targets }) =>
        unindexedTime !== undefined && (file.birthTime <= unindexedTime || file.targets === targets),
    )
  );
}

/**
 * Returns the history of the network at `documentPath`, or the most recently used one if there is no such file.
 * @param currentPath The file's path, if it has moved from `documentPath`.
 */
export function findHistory(documentPath: string, currentPath = documentPath): Promise<History | undefined> {
  const getSignature = captureFileSignature(currentPath);
  return enqueueTask(async () => {
    const histories = await readIndex(hashDocumentPath(documentPath));
    return getSignature && histories.length > 0 ? matchHistory(histories, getSignature()) : histories.at(0);
  });
}

export const createHistory = (origin = ''): History => ({
  key: randomBytes(8).toString('hex'),
  versionHashes: [],
  origin,
});

function addVersion({ key, origin, versionHashes, targets }: History, file: FileSignature): History {
  const hashes = new Set([file.contentHash, ...file.weightsHashes, ...versionHashes]);
  return {
    key,
    versionHashes: [...hashes].slice(0, MAX_VERSION_HASHES),
    fileId: file.fileId,
    targets: file.targets ?? targets,
    origin,
  };
}

/** Records the file at `documentPath` as the latest version of the network that has `history`. */
export function recordVersion(documentPath: string, history: History): Promise<History> {
  const file = captureFileSignature(documentPath)?.();
  const updated = file ? addVersion(history, file) : history;
  return enqueueTask(async () => {
    await updateIndex(documentPath, (histories) => [updated, ...excludeHistory(histories, history)]);
    return updated;
  });
}

/** Returns the history of the network at `documentPath`, and creates it if there is none. */
export const openHistory = async (documentPath: string): Promise<History> =>
  recordVersion(documentPath, (await findHistory(documentPath)) ?? createHistory());

/** Returns the history for a network that is saved from `sourcePath` to another path. Repeating a save continues it. */
export async function chooseOutputHistory(
  outputPath: string,
  sourcePath: string,
  { targets }: DataSpec,
): Promise<History> {
  const origin = computeShortHash(hashDocumentPath(sourcePath), JSON.stringify([targets]));
  const history = existsSync(outputPath) ? await findHistory(outputPath) : undefined;
  return history && (history.origin ?? origin) === origin ? { ...history, origin } : createHistory(origin);
}

/** Call this after writing a new network, so that it has no runs even if it resembles an earlier one at that path. */
export async function resetHistory(documentPath: string): Promise<void> {
  const histories = await readIndex(hashDocumentPath(documentPath));
  if (histories.length > 0) await recordVersion(documentPath, createHistory());
}

/** Call this after the file has moved. */
export async function moveHistory(from: string, to: string): Promise<void> {
  const history = await findHistory(from, to);
  if (!history) {
    // The file may be returning to `to` after another program has moved it.
    const isSameFile = (await findHistory(to))?.fileId === captureFileSignature(to)?.().fileId;
    return isSameFile ? undefined : resetHistory(to);
  }
  await enqueueTask(() => updateIndex(from, (histories) => excludeHistory(histories, history)));
  await recordVersion(to, history);
}

/** Whether the file at `documentPath` equals the last saved version of a network at that path. */
export async function isLastVersion(documentPath: string): Promise<boolean> {
  const history = await findHistory(documentPath);
  return !!history && history.versionHashes[0] === captureFileSignature(documentPath)?.().contentHash;
}
