// Rewrites the table paths of a network, both in its editor and on disk.

import { readFile, stat, utimes } from 'node:fs/promises';
import * as vscode from 'vscode';
import { computeTablePathsEdit, resolveTableAlias, type RelocateTablePath } from '../../editing/relocate';
import { writeFilesAtomically } from '../../fs/atomic-write';
import { isPathAllowed, resolveFromDocument } from '../../fs/paths';
import { findHistory, recordVersion } from '../../run-history/history-index';
import type { DocumentController } from '../controllers/document-controller';
import { getAllowedRoots } from '../worker-factory';
import { addTableAlias, getTableAliases } from './table-aliases';

const pathsBeingUpdated = new Set<string>();

export const isUpdatingTablePaths = ({ fsPath }: vscode.Uri): boolean => pathsBeingUpdated.has(fsPath);

/** Resolves to undefined if the file cannot be read, may not be read, or is not valid UTF-8. */
export async function tryReadSavedText(path: string): Promise<string | undefined> {
  if (!(await isPathAllowed(path, getAllowedRoots()))) return undefined;
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  return readFile(path)
    .then((bytes) => decoder.decode(bytes))
    .catch(() => undefined);
}

export const findCurrentTablePath = (documentPath: string, path: string): Promise<string | undefined> =>
  resolveTableAlias(path, documentPath, getTableAliases(documentPath), getAllowedRoots());

/**
 * Does nothing if the file no longer contains `savedText`.
 * @param isOpen Retains the modification time, since VS Code refuses to save over a newer file.
 */
export async function updateSavedTablePaths(
  path: string,
  savedText: string,
  relocate: RelocateTablePath,
  isOpen: boolean,
): Promise<void> {
  const edit = await computeTablePathsEdit(savedText, relocate);
  const isUnchanged = async () => (await tryReadSavedText(path)) === savedText;
  if (!edit || !(await isUnchanged())) return;
  const contents =
    savedText.slice(0, edit.offset) + edit.content + savedText.slice(edit.offset + edit.length);
  const [history, { atime, mtime }] = await Promise.all([findHistory(path), stat(path)]);
  if (!(await writeFilesAtomically([{ path, contents }], isUnchanged))) return;
  if (isOpen) await utimes(path, atime, mtime);
  if (history) await recordVersion(path, history);
}

/** Edits the document in one undo step, and saves it unless it had unsaved changes. */
export async function updateOpenTablePaths(
  controller: DocumentController,
  relocate: RelocateTablePath,
): Promise<void> {
  const documentPath = controller.uri.fsPath;
  const relocateWithAlias: RelocateTablePath = async (path) => {
    const newPath = await relocate(path);
    if (newPath !== undefined)
      addTableAlias({
        documentPath,
        previousPath: path,
        tablePath: resolveFromDocument(documentPath, newPath),
      });
    return newPath;
  };
  const computeEdit = (document: vscode.TextDocument) =>
    computeTablePathsEdit(document.getText(), relocateWithAlias);
  pathsBeingUpdated.add(documentPath);
  await controller
    .applyTextEdit(computeEdit, { saveIfClean: true })
    .finally(() => pathsBeingUpdated.delete(documentPath));
}

/** Returns the edits that replace aliases with current paths. */
export async function computeAliasEdits(document: vscode.TextDocument): Promise<vscode.TextEdit[]> {
  const documentPath = document.uri.fsPath;
  if (getTableAliases(documentPath).size === 0) return [];
  const edit = await computeTablePathsEdit(document.getText(), (path) =>
    findCurrentTablePath(documentPath, path),
  );
  if (!edit) return [];
  const [start, end] = [edit.offset, edit.offset + edit.length].map((offset) => document.positionAt(offset));
  return [vscode.TextEdit.replace(new vscode.Range(start, end), edit.content)];
}
