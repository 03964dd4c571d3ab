import * as vscode from 'vscode';
import type { EditCommand } from '../../editing/commands';
import type { EditorContent, PageName } from '../../protocol/messages';
import type { NetworkView } from '../../protocol/view-types';
import type { Diagnostic } from '../../util/diagnostics';
import type { WorkerClient } from '../../worker/client';
import type { WorkerEvents } from '../../worker/protocol';
import { DependencyWatcher } from '../file-tracking/dependency-watcher';
import { readCommittedWeights } from '../git';
import { logFailure, reportFailure } from '../log';
import { tryReadFile } from '../read-file';
import { toVscodeDiagnostic } from '../text-diagnostics';
import { createWorkerClient } from '../worker-factory';
import { ComparisonController } from './comparison-controller';
import { EDIT_REJECTED, type ComputeEdit, type DocumentContext } from './document-context';
import { RunController } from './run-controller';
import { RunHistoryController } from './run-history-controller';
import { describeEdit } from './run-result-controller';
import { TuningController } from './tuning-controller';
import { WebviewGroup } from './webview-group';

/** An edit is recomputed if the document changes while it is being computed. */
const MAX_EDIT_ATTEMPTS = 5;
/** Limits automatic restarts, since the webviews' own queries may be what crashes the worker. */
const MAX_WORKER_RESTARTS = 3;

/** Owns the worker, webviews and run of one `.mlp.json` document. Disposed when none of them is in use. */
export class DocumentController implements DocumentContext {
  readonly views = new WebviewGroup();
  readonly worker: WorkerClient;
  readonly history = new RunHistoryController(this);
  readonly comparison = new ComparisonController(this);
  readonly run: RunController;
  readonly studies: TuningController;
  private readonly watcher = new DependencyWatcher(() => void this.refresh());
  private taskQueue: Promise<unknown> = Promise.resolve();
  private referenceCount = 0;
  private queuedRefresh?: Promise<void>;
  private isTextEditorVisible = false;
  private workerCrashCount = 0;

  constructor(
    public uri: vscode.Uri,
    extensionUri: vscode.Uri,
    private readonly diagnostics: vscode.DiagnosticCollection,
    private readonly onUnused: () => void,
  ) {
    const events: WorkerEvents = {
      onFileRead: (path) => this.watcher.watchPath(path),
      onPreview: (view) => this.views.showContent({ view }),
      onProgress: (text) => this.run.showProgress(text),
      onRunStart: () => this.run.handleRunStart(),
      onRunStop: () => this.run.handleRunStop(),
      onSearchProgress: (result) => this.studies.updateStudy('search', { result }),
      onFoldComplete: (completedFoldCount) =>
        this.studies.updateStudy('crossValidation', { completedFoldCount }),
      onQueryError: (queryType, error) => logFailure(this.uri, `Query ${queryType}`, error),
    };
    this.worker = createWorkerClient(
      extensionUri,
      () => this.uri,
      events,
      () => this.handleWorkerCrash(),
    );
    this.run = new RunController(this, this.history);
    this.studies = new TuningController(this, this.run);
  }

  async getDocument(): Promise<vscode.TextDocument> {
    return vscode.workspace.openTextDocument(this.uri);
  }

  handleTextChange({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0) return;
    this.worker.forwardEdits(
      document,
      contentChanges.map(({ rangeOffset, rangeLength, text }) => ({
        offset: rangeOffset,
        length: rangeLength,
        content: text,
      })),
    );
    void this.refresh();
  }

  moveTo(uri: vscode.Uri): void {
    this.diagnostics.delete(this.uri);
    this.uri = uri;
  }

  async isDeleted(): Promise<boolean> {
    return (
      !this.hasEditor &&
      vscode.workspace.fs.stat(this.uri).then(
        () => false,
        () => true,
      )
    );
  }

  /** Resolves when all edits and refreshes enqueued so far have completed. */
  waitForPendingTasks(): Promise<void> {
    return this.enqueueTask(() => Promise.resolve());
  }

  async getCurrentView(): Promise<NetworkView | undefined> {
    await this.waitForPendingTasks();
    const { view, problem } = this.views.content ?? {};
    return problem ? undefined : view;
  }

  async runWithReference<T>(task: () => Promise<T>): Promise<T> {
    this.referenceCount++;
    try {
      return await task();
    } finally {
      this.referenceCount--;
      this.releaseIfUnused();
    }
  }

  enqueueTask<T>(task: () => Promise<T>): Promise<T> {
    const result = this.runWithReference(() => this.taskQueue.then(task));
    this.taskQueue = result.catch(() => undefined);
    return result;
  }

  setTextEditorVisible(isVisible: boolean): void {
    const wasVisible = this.isTextEditorVisible;
    this.isTextEditorVisible = isVisible;
    if (isVisible && !wasVisible) void this.refresh();
    this.releaseIfUnused();
  }

  async showPage(name: PageName): Promise<void> {
    this.views.notifyOne('showPage', name);
    if (!this.views.hasVisiblePanel) await vscode.commands.executeCommand('mlp.openAsGraph', this.uri);
  }

  refresh(): Promise<void> {
    if (!this.hasEditor) return Promise.resolve();
    return (this.queuedRefresh ??= this.enqueueTask(async () => {
      this.queuedRefresh = undefined;
      await this.comparison.restoreBaseline();
      const content = await this.loadContent();
      this.views.showContent(content);
      this.studies.handleRefresh(content);
      await this.run.results.handleRefresh(content);
      if (this.run.activity === 'idle') this.run.showProgress(undefined);
    }));
  }

  /** With `saveIfClean`, also saves the document unless it had unsaved changes. */
  applyTextEdit(computeEdit: ComputeEdit, { saveIfClean = false } = {}): Promise<boolean> {
    return this.enqueueTask(async () => {
      for (let attempt = 0; attempt < MAX_EDIT_ATTEMPTS; attempt++) {
        const document = await this.getDocument();
        const { version } = document;
        const textEdit = await computeEdit(document);
        if (!textEdit) return false;
        // During Save As, `isDirty` lags behind the file.
        const shouldSave =
          saveIfClean && new TextDecoder().decode(await tryReadFile(this.uri)) === document.getText();
        if (document.version !== version) continue;
        const { offset, length, content } = textEdit;
        const edit = new vscode.WorkspaceEdit();
        edit.replace(
          this.uri,
          new vscode.Range(document.positionAt(offset), document.positionAt(offset + length)),
          content,
        );
        if (length + content.length > 0 && !(await vscode.workspace.applyEdit(edit))) continue;
        if (shouldSave) await document.save();
        return true;
      }
      return false;
    });
  }

  /**
   * Applies `command`, and returns the error or message to display, if any.
   * @param epoch The epoch of the latest run that the sender displays.
   */
  async applyEditCommand(command: EditCommand, epoch?: number): Promise<Diagnostic | undefined> {
    try {
      const result = await this.run.results.applyEdit((document) =>
        this.worker.request('computeCommandEdit', { document, command, epoch }),
      );
      if (!result) return EDIT_REJECTED;
      this.run.handleEdit(command);
      return describeEdit(result);
    } catch (error) {
      // The error concerns the command, so it has no location in the text.
      const { code, severity, message } = reportFailure(this.uri, error);
      return { code, severity, message };
    }
  }

  releaseIfUnused(): void {
    if (this.hasEditor || this.referenceCount > 0) return;
    this.dispose();
    this.onUnused();
  }

  dispose(): void {
    this.worker.dispose();
    this.comparison.dispose();
    this.diagnostics.delete(this.uri);
    this.watcher.clear();
  }

  private get hasEditor(): boolean {
    return this.views.panelCount > 0 || this.isTextEditorVisible;
  }

  /** Also updates the diagnostics of the text. */
  private async loadContent(): Promise<EditorContent> {
    let version: number | undefined;
    try {
      const document = await this.getDocument();
      ({ version } = document);
      const committedWeights = await readCommittedWeights(document);
      const { view, warning } = await this.worker.request('loadView', { document, committedWeights });
      this.diagnostics.set(this.uri, warning && [toVscodeDiagnostic(warning)]);
      return { view, sourceKey: `${version} ${view?.fingerprints?.data}` };
    } catch (error) {
      const problem = reportFailure(this.uri, error, 'Refresh');
      this.diagnostics.set(this.uri, [toVscodeDiagnostic(problem)]);
      const sourceKey = problem.code === 'thread-failed' ? undefined : `${version} ${problem.message}`;
      return { view: this.views.content?.view, problem, sourceKey };
    }
  }

  private handleWorkerCrash(): void {
    if (++this.workerCrashCount <= MAX_WORKER_RESTARTS) void this.refresh();
  }
}
