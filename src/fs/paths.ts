import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../util/errors';

const MAX_SYMLINK_DEPTH = 40;

/** A document that was written on Windows may have backslashes in its paths. */
export const resolveFromDocument = (documentPath: string, path: string): string =>
  resolve(dirname(documentPath), path.replaceAll('\\', '/'));

/** Returns `path` relative to the directory of `documentPath`, with forward slashes. */
export const toDocumentRelativePath = (documentPath: string, path: string): string =>
  relative(dirname(documentPath), path).replaceAll(sep, '/');

/** Resolves all symlinks in `path`, even if the final target does not exist. */
export async function resolveRealPath(path: string, symlinkDepth = 0): Promise<string> {
  const realPath = await realpath(path).catch(() => undefined);
  if (realPath !== undefined || dirname(path) === path) return realPath ?? path;
  const directory = await resolveRealPath(dirname(path), symlinkDepth);
  const target = symlinkDepth < MAX_SYMLINK_DEPTH && (await readlink(path).catch(() => undefined));
  return target
    ? resolveRealPath(resolve(directory, target), symlinkDepth + 1)
    : join(directory, basename(path));
}

export function isPathWithin(path: string, roots: readonly string[]): boolean {
  return roots
    .map((root) => relative(root, path))
    .some((relativePath) => relativePath.split(sep)[0] !== '..' && !isAbsolute(relativePath));
}

/** Whether `path` is within `roots`, before and after resolving symlinks. True if `roots` is undefined. */
export async function isPathAllowed(path: string, roots?: readonly string[]): Promise<boolean> {
  if (!roots) return true;
  const realRoots = await Promise.all(roots.map((root) => resolveRealPath(root)));
  // Check lexically first, because resolving a UNC path sends the username to the remote host.
  return isPathWithin(path, [...roots, ...realRoots]) && isPathWithin(await resolveRealPath(path), realRoots);
}

export async function checkPathAllowed(path: string, name: string, roots?: readonly string[]): Promise<void> {
  if (await isPathAllowed(path, roots)) return;
  throw new InputError(
    'outside-workspace',
    `${name} is outside the workspace, which Restricted Mode does not read. Trust the workspace, or move the file into it.`,
  );
}
