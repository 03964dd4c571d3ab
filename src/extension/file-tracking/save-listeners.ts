// Keeps a network's run history and table paths valid across Save and Save As.

import { existsSync, readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { createHistory, findHistory, recordVersion, type History } from '../../run-history/history-index';
import type { DocumentRegistry } from '../controllers/document-registry';
import { isNetworkUri } from '../document-type';
import { isInActiveTab } from './open-documents';
import type { RelocationTracker } from './relocation-tracker';
import { computeAliasEdits, isUpdatingTablePaths } from './table-paths';

const isNetworkFile = (uri: vscode.Uri): boolean => uri.scheme === 'file' && isNetworkUri(uri);

const findIdenticalDocuments = (target: vscode.TextDocument): vscode.Uri[] =>
  vscode.workspace.textDocuments
    .filter((document) => document !== target && ['file', 'untitled'].includes(document.uri.scheme))
    .filter((document) => document.lineCount === target.lineCount && document.getText() === target.getText())
    .map(({ uri }) => uri);

/** Reads synchronously, because VS Code may write the file without waiting for a listener. */
const isUnchangedOnDisk = (document: vscode.TextDocument): boolean =>
  existsSync(document.uri.fsPath) &&
  new TextDecoder().decode(readFileSync(document.uri.fsPath)) === document.getText();

interface PendingSave {
  /** Identified by the file's contents before the save, since an edit can change anything. */
  readonly history: Promise<History | undefined>;
  /** For Save As, the documents that may be its source. */
  readonly sourceUris: readonly vscode.Uri[];
}

export function registerSaveListeners(
  registry: DocumentRegistry,
  relocationTracker: RelocationTracker,
): vscode.Disposable {
  /** Documents whose last change was made in their own editor, or by this extension. */
  const editedDocuments = new WeakSet<vscode.TextDocument>();
  const pendingSaves = new WeakMap<vscode.TextDocument, PendingSave>();

  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const { uri } = document;
      if (contentChanges.length === 0 || !isNetworkFile(uri)) return;
      const isTraining = (registry.findController(uri)?.run.activity ?? 'idle') !== 'idle';
      if (isInActiveTab(uri) || isTraining || isUpdatingTablePaths(uri)) editedDocuments.add(document);
      else editedDocuments.delete(document);
    }),
    vscode.workspace.onWillSaveTextDocument((event) => {
      const { document } = event;
      if (!isNetworkFile(document.uri)) return;
      // Save As has no event of its own. It gives its target the text of another open document.
      const identicalUris = editedDocuments.has(document) ? [] : findIdenticalDocuments(document);
      const isSaveAs = identicalUris.length > 0 && !isUnchangedOnDisk(document);
      const history = isSaveAs ? Promise.resolve(createHistory()) : findHistory(document.uri.fsPath);
      pendingSaves.set(document, { history, sourceUris: isSaveAs ? identicalUris : [] });
      if (!isSaveAs) event.waitUntil(computeAliasEdits(document));
    }),
    vscode.workspace.onDidSaveTextDocument(async (document) => {
      const { history: pendingHistory, sourceUris = [] } = pendingSaves.get(document) ?? {};
      pendingSaves.delete(document);
      if (sourceUris.length > 0) relocationTracker.handleSaveAs(document.uri, sourceUris);
      const history = await pendingHistory;
      if (history) await recordVersion(document.uri.fsPath, history);
    }),
  );
}
