// Undo can put a table's previous path back in a document. Correcting it at once would clear the redo stack and
// make earlier edits unreachable, so the path is read through an alias until the document is saved.

import type * as vscode from 'vscode';
import { applyMoves, type FileMove } from '../../editing/relocate';
import { listOpenUris } from './open-documents';

interface TableAlias {
  readonly documentPath: string;
  /** As written in the document. */
  readonly previousPath: string;
  readonly tablePath: string;
}

const STATE_KEY = 'tableAliases';
let aliases: readonly TableAlias[] = [];
let workspaceState: vscode.Memento | undefined;

function setAliases(newAliases: readonly TableAlias[]): void {
  aliases = newAliases;
  void workspaceState?.update(STATE_KEY, aliases);
}

/** Unsaved changes outlast a window reload, so the aliases of open documents do too. */
export function restoreTableAliases(state: vscode.Memento): void {
  workspaceState = state;
  aliases = state
    .get<TableAlias[]>(STATE_KEY, [])
    .filter(({ documentPath }) => listOpenUris().some(({ fsPath }) => fsPath === documentPath));
}

/** Returns the absolute path of each of a document's moved tables, by its previous path. */
export const getTableAliases = (documentPath: string): Map<string, string> =>
  new Map(
    aliases
      .filter((alias) => alias.documentPath === documentPath)
      .map(({ previousPath, tablePath }) => [previousPath, tablePath]),
  );

export const addTableAlias = (alias: TableAlias): void => setAliases([...aliases, alias]);

export function moveTableAliases(moves: readonly FileMove[]): void {
  setAliases(
    aliases.map(({ documentPath, previousPath, tablePath }) => ({
      documentPath: applyMoves(documentPath, moves),
      previousPath,
      tablePath: applyMoves(tablePath, moves),
    })),
  );
}
