// Restores weight files after undo or redo, and evicts unreferenced ones after a save.

import * as vscode from 'vscode';
import { findWeightFileNames, findWeightFileNamesInBytes } from '../../model/file-names';
import type { DocumentRegistry } from '../controllers/document-registry';
import { isNetworkUri } from '../document-type';
import { tryReadFile } from '../read-file';

/** Returns the texts of all networks with unsaved changes, except `excludedUri`. */
export const getUnsavedNetworkTexts = (excludedUri: vscode.Uri): string[] =>
  vscode.workspace.textDocuments
    .filter(({ uri, isDirty }) => isDirty && isNetworkUri(uri) && uri.toString() !== excludedUri.toString())
    .map((document) => document.getText());

export function registerWeightFileListeners(registry: DocumentRegistry): vscode.Disposable {
  /**
   * Weight files that each document has referenced. After a rename or copy, the stem does not identify them.
   */
  const namesByDocument = new WeakMap<vscode.TextDocument, string[]>();
  function recordNames(document: vscode.TextDocument, names: readonly string[]): void {
    namesByDocument.set(document, [...new Set([...(namesByDocument.get(document) ?? []), ...names])]);
  }

  const createEvictionRequest = (document: vscode.TextDocument) => ({
    unsavedTexts: [
      ...getUnsavedNetworkTexts(document.uri),
      ...(document.isDirty ? [document.getText()] : []),
    ],
    previousNames: namesByDocument.get(document) ?? [],
  });

  async function syncWeightFiles(document: vscode.TextDocument, isSaved: boolean): Promise<void> {
    const controller = registry.getOrCreateController(document.uri);
    await controller.enqueueTask(async () => {
      // Skip eviction during a run, which writes its weight file before the document references it.
      const eviction =
        isSaved && controller.run.activity === 'idle' ? createEvictionRequest(document) : undefined;
      // Ignore errors: a missing file is reported when it is loaded, and a stale one is harmless.
      recordNames(
        document,
        await controller.worker.request('syncWeightFiles', { document, eviction }).catch(() => []),
      );
    });
  }

  /** Reads from disk, because after a window reload the editor's text may have unsaved changes. */
  function recordSavedNames(document: vscode.TextDocument): void {
    if (!isNetworkUri(document.uri)) return;
    void tryReadFile(document.uri).then(
      (bytes) => bytes && recordNames(document, findWeightFileNamesInBytes(bytes)),
    );
  }

  vscode.workspace.textDocuments.forEach(recordSavedNames);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(recordSavedNames),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      if (!isNetworkUri(document.uri)) return;
      const isUndoOrRedo = reason !== undefined;
      if (isUndoOrRedo) void syncWeightFiles(document, false);
      // An external change is reported as whole lines, so file names are never split.
      else if (!document.isDirty)
        for (const { text } of contentChanges) recordNames(document, findWeightFileNames(text));
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      if (isNetworkUri(document.uri)) void syncWeightFiles(document, true);
    }),
  );
}
