import type { Worker } from 'node:worker_threads';
import * as vscode from 'vscode';
import { checkPathAllowed } from '../../fs/paths';
import { InputError } from '../../util/errors';
import { DependencyWatcher } from '../file-tracking/dependency-watcher';
import { isGitUri, readCommittedWeights, watchRepository } from '../git';
import { reportFailure } from '../log';
import { tryReadFile } from '../read-file';
import { getUriFileName } from '../ui-text';
import { getAllowedRoots } from '../worker-factory';
import type { DocumentContext } from './document-context';

export interface DocumentVersion {
  readonly uri: vscode.Uri;
  readonly name: string;
}

export const toDocumentVersion = (uri: vscode.Uri): DocumentVersion => ({
  uri,
  name: isGitUri(uri) ? 'the version in Git' : getUriFileName(uri),
});

const isSameUri = (a: vscode.Uri, b: vscode.Uri): boolean => a.toString() === b.toString();

/** Includes unsaved changes. A clean text document can lag behind its file, so the file is read instead. */
async function readVersionText({ uri }: DocumentVersion): Promise<string> {
  await checkPathAllowed(uri.fsPath, getUriFileName(uri), getAllowedRoots());
  const openDocument = vscode.workspace.textDocuments.find((document) => isSameUri(document.uri, uri));
  if (openDocument?.isDirty) return openDocument.getText();
  const bytes = await tryReadFile(uri);
  if (!bytes) throw new InputError('file-unreadable', 'The file is missing or cannot be read.');
  return new TextDecoder().decode(bytes);
}

/** Keeps the worker's baseline equal to the version with which the document is being compared. */
export class ComparisonController {
  private version?: DocumentVersion;
  private subscription?: vscode.Disposable;
  /** The baseline's text in the worker. Undefined if it failed to load. */
  private loadedText?: string;
  /** The thread that has the baseline. A thread that replaces it must load the baseline again. */
  private loadedThread?: Worker;
  private isCheckQueued = false;

  constructor(private readonly context: DocumentContext) {}

  /** Rejects if `version` cannot be loaded, in which case the current comparison continues. */
  async start(version: DocumentVersion): Promise<void> {
    await this.context.enqueueTask(async () => {
      await this.loadBaseline(version, await readVersionText(version));
      this.watchVersion(version);
    });
    await this.context.refresh();
  }

  /** With `uri`, stops only a comparison with that version. */
  async stop(uri?: vscode.Uri): Promise<void> {
    await this.context.enqueueTask(async () => {
      if (uri && this.version && !isSameUri(uri, this.version.uri)) return;
      this.dispose();
      await this.context.worker.request('clearBaseline');
    });
    await this.context.refresh();
  }

  /** Call from an enqueued task, before the view is loaded. */
  async restoreBaseline(): Promise<void> {
    if (!this.version || this.loadedThread === this.context.worker.thread) return;
    this.loadedText = undefined;
    await this.updateBaseline();
  }

  dispose(): void {
    this.subscription?.dispose();
    [this.version, this.subscription] = [undefined, undefined];
  }

  private watchVersion(version: DocumentVersion): void {
    const { uri } = version;
    const onChange = () => this.enqueueCheck();
    this.dispose();
    this.version = version;
    if (isGitUri(uri)) {
      this.subscription = watchRepository(uri, onChange);
      return;
    }
    const watcher = new DependencyWatcher(onChange);
    watcher.watchPath(uri.fsPath);
    this.subscription = vscode.Disposable.from(
      { dispose: () => watcher.clear() },
      vscode.workspace.onDidChangeTextDocument(({ document }) => isSameUri(document.uri, uri) && onChange()),
      vscode.workspace.onDidCloseTextDocument((document) => isSameUri(document.uri, uri) && onChange()),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        const rename = files.find(({ oldUri }) => `${uri.toString()}/`.startsWith(`${oldUri.toString()}/`));
        if (!rename) return;
        const { oldUri, newUri } = rename;
        this.watchVersion(
          toDocumentVersion(newUri.with({ path: newUri.path + uri.path.slice(oldUri.path.length) })),
        );
        this.loadedText = undefined;
        onChange();
      }),
    );
  }

  private enqueueCheck(): void {
    if (this.isCheckQueued) return;
    this.isCheckQueued = true;
    void this.context.enqueueTask(async () => {
      this.isCheckQueued = false;
      if (await this.updateBaseline()) void this.context.refresh();
    });
  }

  /** Returns whether the baseline has changed. */
  private async updateBaseline(): Promise<boolean> {
    const { version, context } = this;
    if (!version) return false;
    try {
      const text = await readVersionText(version);
      if (text === this.loadedText) return false;
      await this.loadBaseline(version, text);
    } catch (cause) {
      const error = reportFailure(version.uri, cause, 'Comparison');
      context.worker.send('setBaselineError', { name: version.name, error });
      [this.loadedText, this.loadedThread] = [undefined, context.worker.thread];
    }
    return true;
  }

  private async loadBaseline({ uri, name }: DocumentVersion, text: string): Promise<void> {
    const { worker } = this.context;
    const committedWeights = await readCommittedWeights({ uri, getText: () => text });
    await worker.request('setBaseline', { name, path: uri.fsPath, baselineText: text, committedWeights });
    [this.loadedText, this.loadedThread] = [text, worker.thread];
  }
}
