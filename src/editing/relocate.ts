// Updates a document's table paths when it or its tables are moved, or it is copied. The extension host loads
// this module.

import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { isAbsolute, join, relative } from 'node:path';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import type { TextEdit } from '../document/serialize';
import { isPathAllowed, isPathWithin, resolveFromDocument, toDocumentRelativePath } from '../fs/paths';

/** The old and new path of a file or directory. */
export interface FileMove {
  readonly from: string;
  readonly to: string;
}

export type AllowedRoots = readonly string[] | undefined;

/** Returns the replacement for a table path as written in a document, or undefined to retain it. */
export type RelocateTablePath = (path: string) => Promise<string | undefined>;

const TABLE_KEYS = ['file', 'validation', 'test'] as const;

/** Returns the path of the file at `path` after `moves`, which apply in order. */
export const applyMoves = (path: string, moves: readonly FileMove[]): string =>
  moves.reduce(
    (current, { from, to }) => (isPathWithin(current, [from]) ? join(to, relative(from, current)) : current),
    path,
  );

export const invertMoves = (moves: readonly FileMove[]): FileMove[] =>
  moves.map(({ from, to }) => ({ from: to, to: from })).reverse();

/** A path outside `allowedRoots` cannot be checked, so it is assumed to exist. */
const mayExist = async (path: string, allowedRoots: AllowedRoots): Promise<boolean> =>
  !(await isPathAllowed(path, allowedRoots)) || existsSync(path);

/**
 * Returns the path by which a document that is now at `to` references the table that `path` did at `from`.
 * Returns undefined if `path` needs no change, or if the table does not exist.
 * @param moves All paths moved in the same operation. Empty for a copy, which retains any path that resolves
 * from the new location.
 */
export async function relocateTablePath(
  path: string,
  { from, to }: FileMove,
  moves: readonly FileMove[],
  allowedRoots: AllowedRoots,
): Promise<string | undefined> {
  const tablePath = applyMoves(resolveFromDocument(from, path), moves);
  const unadjustedPath = resolveFromDocument(to, path);
  if (tablePath === unadjustedPath || !(await mayExist(tablePath, allowedRoots))) return undefined;
  if (moves.length === 0 && (await mayExist(unadjustedPath, allowedRoots))) return undefined;
  return isAbsolute(path) ? tablePath : toDocumentRelativePath(to, tablePath);
}

/**
 * Returns the current path of the table that has moved from `path`, unless another file has taken that path.
 * @param aliases The absolute path of each moved table, by its previous path as written in the document.
 */
export async function resolveTableAlias(
  path: string,
  documentPath: string,
  aliases: ReadonlyMap<string, string> | undefined,
  allowedRoots: AllowedRoots,
): Promise<string | undefined> {
  const tablePath = aliases?.get(path);
  if (tablePath === undefined || (await mayExist(resolveFromDocument(documentPath, path), allowedRoots)))
    return undefined;
  return isAbsolute(path) ? tablePath : toDocumentRelativePath(documentPath, tablePath);
}

/** Returns the properties of `data` whose table paths `relocate` replaces. */
export async function relocateDataSpec(
  data: Partial<Record<(typeof TABLE_KEYS)[number], unknown>>,
  relocate: RelocateTablePath,
): Promise<Record<string, string>> {
  const changedPaths: Record<string, string> = {};
  for (const key of TABLE_KEYS) {
    const path = data[key];
    const newPath = typeof path === 'string' ? await relocate(path) : undefined;
    if (newPath !== undefined) changedPaths[key] = newPath;
  }
  return changedPaths;
}

/** Returns undefined if no path changes. `text` need not be a valid document. */
export async function computeTablePathsEdit(
  text: string,
  relocate: RelocateTablePath,
): Promise<TextEdit | undefined> {
  const root = parseTree(text);
  const nodes = TABLE_KEYS.flatMap((key) => (root && findNodeAtLocation(root, ['data', key])) ?? []);
  let edit: TextEdit | undefined;
  for (const { type, value, offset, length } of nodes.sort((a, b) => a.offset - b.offset)) {
    const newPath = type === 'string' ? await relocate(value as string) : undefined;
    if (newPath === undefined) continue;
    const start = edit?.offset ?? offset;
    const prefix = edit ? edit.content + text.slice(start + edit.length, offset) : '';
    edit = { offset: start, length: offset + length - start, content: prefix + JSON.stringify(newPath) };
  }
  return edit;
}

/** Returns the `candidatePaths` whose contents equal those of `documentPath`. */
export async function findIdenticalFiles(
  documentPath: string,
  candidatePaths: readonly string[],
  allowedRoots: AllowedRoots,
): Promise<string[]> {
  const getFileSize = async (path: string) =>
    (await isPathAllowed(path, allowedRoots)) ? (await stat(path).catch(() => undefined))?.size : undefined;
  const size = await getFileSize(documentPath);
  if (!size) return [];
  const bytes = await readFile(documentPath);
  const identicalPaths = [];
  for (const path of candidatePaths)
    if ((await getFileSize(path)) === size && bytes.equals(await readFile(path))) identicalPaths.push(path);
  return identicalPaths;
}
