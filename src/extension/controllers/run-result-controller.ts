import * as vscode from 'vscode';
import type { TextEdit } from '../../document/serialize';
import type { ControlsState, EditorContent } from '../../protocol/messages';
import type { Diagnostic } from '../../util/diagnostics';
import { formatCount } from '../../util/format';
import type { RunOutcome } from '../../worker/handlers/training';
import type { KeptWeightsInfo } from '../../worker/keep-run-weights';
import { reportFailure } from '../log';
import { showError, showErrorDiagnostic } from '../notifications';
import { escapeUiText, getUriFileName } from '../ui-text';
import { EDIT_REJECTED, type DocumentContext } from './document-context';
import type { RunHistoryController } from './run-history-controller';

interface EditResult {
  readonly edit: TextEdit;
  /** Set if `edit` also writes weights of the latest run. */
  readonly keptWeights?: KeptWeightsInfo;
  readonly warning?: Diagnostic;
}

interface PendingResult extends Pick<RunOutcome, 'resultId' | 'weightsFingerprint'> {
  /** Drops the result's reference to the document controller. */
  readonly release: () => void;
  hasConflict: boolean;
}

function describeKeptWeights({ epoch, hasEndedRun }: KeptWeightsInfo): string {
  return `${hasEndedRun ? 'Ended the run, and kept' : 'Kept'} the weights of epoch ${formatCount(epoch)}`;
}

/** Returns undefined for an edit that neither discarded weights nor kept those of a run. */
export function describeEdit({ keptWeights, warning }: EditResult): Diagnostic | undefined {
  if (!keptWeights && !warning) return undefined;
  const keptMessage = keptWeights && `${describeKeptWeights(keptWeights)} with this edit.`;
  const message = [keptMessage, warning?.message, 'Undo reverts this.'].filter(Boolean).join(' ');
  return { code: 'weights-restored', severity: 'info', ...warning, message };
}

/**
 * Writes the results of a document's runs to its text, and tracks which of them the text has. The worker holds
 * the results.
 */
export class RunResultController {
  /** The result that Reset reverts. */
  appliedResultId?: string;
  private canReset = false;
  /** A result awaiting the user's confirmation. */
  private pendingResult?: PendingResult;
  /** Messages about the latest run, by the fingerprint of the weights that each describes. */
  private readonly summaries = new Map<string | undefined, Diagnostic>();
  /** The latest run's error, and the `sourceKey` of the first content after it. */
  private failure?: { readonly error: Diagnostic; sourceKey?: string };
  private editCompletion: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: DocumentContext,
    private readonly history: RunHistoryController,
    private readonly onChange: () => void,
  ) {}

  get controls(): Pick<ControlsState, 'outcome' | 'canReset' | 'hasPendingResult' | 'hasResultConflict'> {
    const { pendingResult, canReset } = this;
    const { view, problem } = this.context.views.content ?? {};
    const { weightsFingerprint } = pendingResult ?? (problem ? undefined : view) ?? {};
    return {
      outcome: this.failure?.error ?? this.summaries.get(weightsFingerprint),
      canReset,
      hasPendingResult: pendingResult !== undefined,
      hasResultConflict: pendingResult?.hasConflict,
    };
  }

  /** Call when a run starts. A pending result remains in the run history. */
  clear(): void {
    this.summaries.clear();
    this.failure = undefined;
    this.clearPendingResult();
  }

  handleFailure(cause: unknown): void {
    const { uri } = this.context;
    this.failure = { error: reportFailure(uri, cause, 'Training') };
    showErrorDiagnostic(uri, this.failure.error);
  }

  /** Edits made during the run take precedence, unless the user chooses to apply the result. */
  async handleOutcome(outcome: RunOutcome): Promise<void> {
    const { context } = this;
    const { resultId, weightsFingerprint, summary, warnings } = outcome;
    // The run may have been ended by an edit that writes other weights of it.
    await this.editCompletion;
    if (!this.summaries.has(weightsFingerprint))
      this.summaries.set(weightsFingerprint, { code: 'trained', severity: 'info', message: summary });
    const isDeleted = await context.isDeleted();
    const isApplied =
      this.appliedResultId === resultId ||
      (!isDeleted && (await this.applyResult(resultId).catch(() => false)));
    this.history.saveLatestRun();
    if (isDeleted) {
      const message = `${getUriFileName(context.uri)} was deleted during training. If you restore the file, its Runs page has the result.`;
      void vscode.window.showWarningMessage(escapeUiText(message));
    } else if (!isApplied) this.deferResult(outcome);
    else if (!context.views.hasVisiblePanel) {
      const text = [summary, ...warnings.map(({ message }) => message)].join(' ');
      void vscode.window.showInformationMessage(escapeUiText(text));
    }
  }

  /** Updates `controls` for `content`, which the worker has just loaded. */
  async handleRefresh({ view, problem, sourceKey }: EditorContent): Promise<void> {
    const { failure, pendingResult, appliedResultId } = this;
    if (failure && sourceKey && (failure.sourceKey ??= sourceKey) !== sourceKey) this.failure = undefined;
    if (!problem) {
      const getState = (resultId: string) =>
        this.context.worker.request('getResultState', { resultId }).catch(() => undefined);
      this.canReset = appliedResultId !== undefined && (await getState(appliedResultId))?.canReset === true;
      if (pendingResult && pendingResult.weightsFingerprint === view?.weightsFingerprint)
        this.clearPendingResult();
      else if (pendingResult)
        pendingResult.hasConflict = (await getState(pendingResult.resultId))?.hasConflict ?? true;
    }
    this.onChange();
  }

  /** Applies the edit of `computeEdit` as one undo step. Returns undefined if the document rejects it. */
  applyEdit<Result extends EditResult>(
    computeEdit: (document: vscode.TextDocument) => Promise<Result>,
  ): Promise<Result | undefined> {
    let result: Result | undefined;
    const completion = this.context
      .applyTextEdit(async (document) => (result = await computeEdit(document)).edit)
      .then((isApplied) => {
        if (!isApplied) return undefined;
        this.appliedResultId = result?.keptWeights?.resultId ?? this.appliedResultId;
        return result;
      });
    this.editCompletion = completion.catch(() => undefined);
    return completion;
  }

  /** Writes the latest run's weights at `epoch` to the document, and ends that run if it is active. */
  async applyEpochWeights(epoch: number): Promise<Diagnostic> {
    const { context } = this;
    try {
      const result = await this.applyEdit((document) =>
        context.worker.request('computeEpochEdit', { document, epoch }),
      );
      if (!result) return EDIT_REJECTED;
      const message = `${describeKeptWeights(result.keptWeights)}.`;
      const summary: Diagnostic = { code: 'weights-restored', severity: 'info', message };
      this.summaries.set(result.keptWeights.weightsFingerprint, summary);
      this.clearPendingResult();
      return summary;
    } catch (error) {
      const { code, severity, message } = reportFailure(context.uri, error);
      return { code, severity, message };
    }
  }

  /** Restores the weights that the last run started from. */
  async resetWeights(): Promise<void> {
    const { appliedResultId: resultId, context } = this;
    if (resultId)
      await context.applyTextEdit((document) =>
        context.worker.request('computeResetEdit', { document, resultId }),
      );
  }

  async resolvePendingResult(shouldApply: boolean): Promise<void> {
    const resultId = this.pendingResult?.resultId;
    try {
      if (shouldApply && resultId) await this.applyResult(resultId, { overwrite: true });
      this.clearPendingResult();
    } catch (error) {
      showError(this.context.uri, error);
    }
  }

  private async applyResult(resultId: string, { overwrite = false } = {}): Promise<boolean> {
    const { context } = this;
    const isApplied = await context.applyTextEdit((document) =>
      context.worker.request('computeResultEdit', { document, resultId, overwrite }),
    );
    if (isApplied) this.appliedResultId = resultId;
    return isApplied;
  }

  /** Prompts with a notification only if no webview is visible, since a webview shows its own prompt. */
  private deferResult({ resultId, weightsFingerprint }: RunOutcome): void {
    const { context } = this;
    const { promise, resolve } = Promise.withResolvers<undefined>();
    this.pendingResult = {
      resultId,
      weightsFingerprint,
      release: () => resolve(undefined),
      hasConflict: true,
    };
    void context.runWithReference(() => promise);
    if (context.views.hasVisiblePanel) return;
    const message = `${getUriFileName(context.uri)} was edited during training, so the result was not applied. Replace its layers with the trained ones?`;
    void vscode.window.showWarningMessage(escapeUiText(message), 'Apply Result', 'Discard').then((choice) => {
      if (this.pendingResult?.resultId === resultId && (choice ?? context.views.panelCount === 0))
        void this.resolvePendingResult(choice === 'Apply Result');
    });
  }

  private clearPendingResult(): void {
    this.pendingResult?.release();
    this.pendingResult = undefined;
    this.onChange();
  }
}
