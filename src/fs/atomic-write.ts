// Atomic file replacement: writes a temporary file in the same directory, then renames it.

import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import { access, constants, lstat, open, readdir, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError, RunError } from '../util/errors';
import { computeShortHash } from '../util/hash';
import { describeSystemError } from './open-file';
import { resolveRealPath } from './paths';

/** The name contains the writer's hostname hash and process id. */
const TEMP_FILE_PATTERN = /^\.mlp-(\w{16})-(\d+)-\w{8}\.tmp$/;
const MAX_TEMP_FILE_AGE_MS = 60 * 60 * 1000;
const PERMISSION_BITS = 0o777;

export interface FileToWrite {
  readonly path: string;
  readonly contents: string | Uint8Array;
  /** Replace a symlink at `path` instead of following it. Set for paths that the user did not choose. */
  readonly replacesLink?: boolean;
  /** Path of the file to copy the owner and mode from. Defaults to the file being replaced. */
  readonly permissionsFrom?: string;
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Removes temporary files left by killed processes. */
async function removeStaleTempFiles(directory: string): Promise<void> {
  for (const name of await readdir(directory)) {
    const match = TEMP_FILE_PATTERN.exec(name);
    if (!match) continue;
    const path = join(directory, name);
    const hasWriterExited = match[1] === computeShortHash(hostname()) && !isProcessRunning(Number(match[2]));
    if (hasWriterExited || Date.now() - (await lstat(path)).mtimeMs > MAX_TEMP_FILE_AGE_MS) await rm(path);
  }
}

const createTempPath = (path: string): string =>
  join(
    dirname(path),
    `.mlp-${computeShortHash(hostname())}-${process.pid}-${randomBytes(4).toString('hex')}.tmp`,
  );

async function writeTempFile(
  tempPath: string,
  contents: string | Uint8Array,
  permissionsFrom: string,
): Promise<void> {
  await removeStaleTempFiles(dirname(tempPath)).catch(() => undefined);
  const referenceStats = await stat(permissionsFrom).catch(() => undefined);
  const file = await open(tempPath, 'wx', referenceStats && referenceStats.mode & PERMISSION_BITS);
  try {
    // A single `write` call can succeed partially when the disk is full.
    await file.writeFile(contents);
    // Only root may change the owner, and some file systems support neither owners nor modes.
    if (referenceStats) await file.chown(referenceStats.uid, referenceStats.gid).catch(() => undefined);
    if (referenceStats) await file.chmod(referenceStats.mode & PERMISSION_BITS).catch(() => undefined);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Returns the real path. Throws if `path` exists and is not a writable regular file. */
async function resolveDestination(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  if (stats && !stats.isFile()) throw new Error('it is not a file');
  if (stats) await access(path, constants.W_OK);
  return resolveRealPath(path);
}

const removeTempFile = (tempPath: string) => rm(tempPath).catch(() => undefined);

/**
 * Replaces each file atomically. No file is replaced until all temporary files are synced to disk.
 * @param shouldCommit Called immediately before the renames. Returning false cancels the write.
 * @returns Whether the files were written.
 */
export async function writeFilesAtomically(
  files: readonly FileToWrite[],
  shouldCommit?: () => Promise<boolean>,
): Promise<boolean> {
  const tempFiles: { path: string; tempPath: string; destination: string }[] = [];
  let currentPath = '';
  try {
    for (const { path, contents, replacesLink, permissionsFrom } of files) {
      currentPath = path;
      const destination = replacesLink ? path : await resolveDestination(path);
      const tempPath = createTempPath(destination);
      tempFiles.push({ path, tempPath, destination });
      await writeTempFile(tempPath, contents, permissionsFrom ?? destination);
    }
    if (shouldCommit && !(await shouldCommit())) return false;
    for (const { path, tempPath, destination } of tempFiles) {
      currentPath = path;
      renameSync(tempPath, destination);
    }
    return true;
  } catch (error) {
    throw new RunError('file-unwritable', `Cannot write ${currentPath}: ${describeSystemError(error)}.`);
  } finally {
    await Promise.all(tempFiles.map(({ tempPath }) => removeTempFile(tempPath)));
  }
}

/** Writes a small temporary file, since permissions do not reveal a full disk or a network share's ACLs. */
export async function checkWritable(path: string): Promise<void> {
  try {
    const tempPath = createTempPath(await resolveDestination(path));
    await writeTempFile(tempPath, '\n', path).finally(() => removeTempFile(tempPath));
  } catch (error) {
    throw new InputError('file-unwritable', `Cannot write ${path}: ${describeSystemError(error)}.`);
  }
}
