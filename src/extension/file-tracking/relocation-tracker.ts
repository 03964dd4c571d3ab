// Updates the workspace's networks when files are renamed, moved or copied. A moved network retains its run
// history, weight files and tables. A copy gets the weight files and tables only.

import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import {
  applyMoves,
  findIdenticalFiles,
  invertMoves,
  relocateTablePath,
  type FileMove,
  type RelocateTablePath,
} from '../../editing/relocate';
import { findWeightFileNames } from '../../model/file-names';
import { isLastVersion, moveHistory, resetHistory } from '../../run-history/history-index';
import type { DocumentController } from '../controllers/document-controller';
import type { DocumentRegistry } from '../controllers/document-registry';
import { isNetworkUri } from '../document-type';
import { reportFailure } from '../log';
import { showErrorDiagnostic } from '../notifications';
import { getAllowedRoots } from '../worker-factory';
import { findWorkspaceNetworks } from './find-networks';
import { findOpenDocument, listOpenUris } from './open-documents';
import { moveTableAliases } from './table-aliases';
import {
  findCurrentTablePath,
  tryReadSavedText,
  updateOpenTablePaths,
  updateSavedTablePaths,
} from './table-paths';
import { getUnsavedNetworkTexts } from './weight-files';

const getFilePaths = (uris: readonly vscode.Uri[]): string[] =>
  uris.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => fsPath);

/** False only if no path in `text` can lead through a moved file or directory. It avoids parsing most networks. */
const mayReferenceMoves = (text: string, moves: readonly FileMove[]): boolean =>
  text.includes('\\u') ||
  moves.some(({ from }) => text.includes(JSON.stringify(basename(from)).slice(1, -1)));

export class RelocationTracker {
  /** Serializes relocations, so that a second one starts after the first has completed. */
  taskQueue = Promise.resolve();
  private readonly pendingMoves: FileMove[] = [];

  constructor(private readonly registry: DocumentRegistry) {}

  handleRenames(renames: vscode.FileRenameEvent['files']): void {
    this.registry.handleRenames(renames);
    const moves = renames
      .filter(({ oldUri, newUri }) => oldUri.scheme === 'file' && newUri.scheme === 'file')
      .map(({ oldUri, newUri }) => ({ from: oldUri.fsPath, to: newUri.fsPath }));
    moveTableAliases(moves);
    this.pendingMoves.push(...moves);
    this.enqueueTask(() => this.relocateAfterMoves());
  }

  /** VS Code does not report the source of a copy, so it is found by comparing contents. */
  handleCreate(uri: vscode.Uri): void {
    if (uri.scheme !== 'file') return;
    this.enqueueTask(() =>
      this.runRelocation(uri, async (controller) => {
        const path = uri.fsPath;
        if ((await tryReadSavedText(path)) === '') return resetHistory(path);
        const otherPaths = getFilePaths(await findWorkspaceNetworks()).filter((other) => other !== path);
        const originals = await findIdenticalFiles(path, otherPaths, getAllowedRoots());
        if (originals.length === 0) return;
        // Undoing a deletion also creates the file.
        if (!(await isLastVersion(path))) await resetHistory(path);
        await relocateCopy(controller, originals);
      }),
    );
  }

  handleSaveAs(uri: vscode.Uri, sourceUris: readonly vscode.Uri[]): void {
    this.enqueueTask(() =>
      this.runRelocation(uri, (controller) => relocateCopy(controller, getFilePaths(sourceUris))),
    );
  }

  private enqueueTask(task: () => Promise<void>): void {
    this.taskQueue = this.taskQueue.then(task, task);
  }

  /** Handles all pending moves as one, because the files are only at their final paths. */
  private async relocateAfterMoves(): Promise<void> {
    const moveCount = this.pendingMoves.length;
    if (moveCount === 0) return;
    const foundUris = await findWorkspaceNetworks();
    // The search may have missed a later move, whose own task handles all of them.
    if (this.pendingMoves.length > moveCount) return;
    const moves = this.pendingMoves.splice(0);
    const paths = new Set([
      ...getFilePaths([...listOpenUris().filter(isNetworkUri), ...foundUris]),
      ...moves.filter(({ from }) => isNetworkUri(vscode.Uri.file(from))).map(({ to }) => to),
    ]);
    for (const to of paths) {
      const savedText = await tryReadSavedText(to);
      if (savedText === undefined) continue;
      const [uri, from] = [vscode.Uri.file(to), applyMoves(to, invertMoves(moves))];
      const texts = [savedText, findOpenDocument(uri)?.getText() ?? ''];
      if (from !== to || texts.some((text) => mayReferenceMoves(text, moves)))
        await this.runRelocation(uri, (controller) => relocateNetwork(controller, from, moves, savedText));
    }
  }

  private runRelocation(
    uri: vscode.Uri,
    relocate: (controller: DocumentController) => Promise<void>,
  ): Promise<void> {
    const controller = this.registry.getOrCreateController(uri);
    return controller.runWithReference(async () => {
      try {
        await relocate(controller);
      } catch (error) {
        const { code, message: cause } = reportFailure(uri, error, 'Relocation');
        const message = `Its weight files or table paths could not be relocated. ${cause}`;
        showErrorDiagnostic(uri, { code, severity: 'error', message });
      }
      controller.history.notifyRunsChanged();
      void controller.refresh();
      // An editor for `uri` can open before the history has moved.
      if (controller.views.panelCount > 0) void controller.studies.restoreStudies();
    });
  }
}

/** @param from The document's path before `moves`, which is its current path if only its tables have moved. */
async function relocateNetwork(
  controller: DocumentController,
  from: string,
  moves: readonly FileMove[],
  savedText: string,
): Promise<void> {
  const { uri, worker } = controller;
  const to = uri.fsPath;
  if (from !== to) await moveHistory(from, to);
  // The document at the new path may still be loading.
  const isOpen = getFilePaths(listOpenUris()).some((path) => path === from || path === to);
  const text = isOpen ? (await controller.getDocument()).getText() : '';

  if (worker.thread) await worker.request('relocateLatestRun', { from, moves });
  const relocate: RelocateTablePath = (path) =>
    relocateTablePath(path, { from, to }, moves, getAllowedRoots());
  if (isOpen) await updateOpenTablePaths(controller, relocate);
  // "Don't Save" reverts to the saved text, so that needs valid paths and its weight files too.
  await updateSavedTablePaths(to, savedText, relocate, isOpen);

  const names = [text, savedText].flatMap(findWeightFileNames);
  // Weight files move with their directory.
  const sourcePath = join(applyMoves(dirname(from), moves), basename(from));
  if (names.length === 0 || sourcePath === to) return;
  const unsavedTexts = [
    ...getUnsavedNetworkTexts(uri),
    ...(dirname(sourcePath) === dirname(to) ? [text] : []),
  ];
  await worker.request('moveWeightFiles', { from: sourcePath, names, unsavedTexts });
}

/** @param originals The paths of documents with the same text, any of which may be the source of the copy. */
async function relocateCopy(controller: DocumentController, originals: readonly string[]): Promise<void> {
  const to = controller.uri.fsPath;
  const names = findWeightFileNames((await controller.getDocument()).getText());
  if (names.length > 0)
    for (const from of originals) await controller.worker.request('copyWeightFiles', { from, names });
  await updateOpenTablePaths(controller, async (path) => {
    const candidates = new Set<string | undefined>();
    for (const from of originals) {
      const currentPath = await findCurrentTablePath(from, path);
      const newPath = await relocateTablePath(currentPath ?? path, { from, to }, [], getAllowedRoots());
      candidates.add(newPath ?? currentPath);
    }
    candidates.delete(undefined);
    // If the originals reference different tables, change nothing and let the user choose.
    return candidates.size === 1 ? [...candidates][0] : undefined;
  });
}
