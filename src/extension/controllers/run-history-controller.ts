import * as vscode from 'vscode';
import type { RunList, RunRef } from '../../protocol/messages';
import { getErrorDiagnostic } from '../../protocol/rpc';
import type { CheckpointKind } from '../../run-history/checkpoints';
import type { Diagnostic } from '../../util/diagnostics';
import { reportFailure } from '../log';
import { showError } from '../notifications';
import { EDIT_REJECTED, type DocumentContext } from './document-context';

/** Controls a document's run history. The worker performs the file I/O. */
export class RunHistoryController {
  private saveError?: Diagnostic;

  constructor(private readonly context: DocumentContext) {}

  async listRuns(): Promise<RunList> {
    try {
      return { runs: await this.context.worker.request('listRuns'), error: this.saveError };
    } catch (error) {
      return { runs: [], error: getErrorDiagnostic(error) };
    }
  }

  /** Saves the latest run after its result has been applied. A failure to save does not fail the run. */
  saveLatestRun(): void {
    void this.context.enqueueTask(async () => {
      this.saveError = await this.context.worker
        .request('saveLatestRun')
        .then(() => undefined, getErrorDiagnostic);
      this.notifyRunsChanged();
    });
  }

  async restoreRun({ id, number }: RunRef, checkpointKind: CheckpointKind): Promise<Diagnostic> {
    const { context } = this;
    let diagnostics: readonly Diagnostic[] = [];
    try {
      const isRestored = await context.applyTextEdit(async (document) => {
        const result = await context.worker.request('computeRestoreEdit', { document, id, checkpointKind });
        ({ diagnostics } = result);
        return result.edit;
      });
      if (!isRestored) return EDIT_REJECTED;
    } catch (error) {
      this.notifyRunsChanged();
      const { code, severity, message } = reportFailure(context.uri, error);
      return { code, severity, message: `Run ${number} cannot be restored. ${message}` };
    }
    return {
      code: 'weights-restored',
      severity: diagnostics.some(({ severity }) => severity === 'warning') ? 'warning' : 'info',
      message: [
        `Restored run ${number} with its ${checkpointKind} weights.`,
        ...diagnostics.map(({ message }) => message),
        'Undo reverts this.',
      ].join(' '),
    };
  }

  async deleteRun({ id, number }: RunRef): Promise<void> {
    const { context } = this;
    const detail = 'Its curves and weights are permanently deleted. The document is not changed.';
    if (!(await vscode.window.showWarningMessage(`Delete run ${number}?`, { modal: true, detail }, 'Delete')))
      return;
    await context
      .runWithReference(() => context.worker.request('deleteRun', { id }))
      .catch((error: unknown) => showError(context.uri, error));
    this.notifyRunsChanged();
  }

  /** Notifies the webviews, which request the new list if they display it. */
  notifyRunsChanged(): void {
    this.context.views.notifyAll('invalidateRuns');
  }
}
