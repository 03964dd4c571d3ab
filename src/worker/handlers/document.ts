// Request handlers that display and edit the document.

import { setTimeout as sleep } from 'node:timers/promises';
import { toEditError } from '../../document/edit-error';
import { toDiagnostic } from '../../document/locate-error';
import { parseDocument } from '../../document/parse';
import { computeTextEdit, type TextEdit } from '../../document/serialize';
import { applyEditCommand } from '../../editing/apply-edit';
import type { EditCommand } from '../../editing/commands';
import { EDITOR_THREAD_COUNT } from '../../engine/thread-config';
import type { NetworkView } from '../../protocol/view-types';
import type { Diagnostic } from '../../util/diagnostics';
import type { CommittedWeights } from '../committed-weights';
import { keepDisplayedWeights, type KeptWeightsInfo } from '../keep-run-weights';
import type { Query } from '../queries';
import type { WorkerSession } from '../worker-session';

/** Without an idle core, reading the table would delay the webview's rendering of the preview. */
const PREVIEW_DELAY_MS = EDITOR_THREAD_COUNT > 1 ? 0 : 200;

interface DocumentVersion {
  readonly text: string;
  readonly committedWeights?: CommittedWeights;
}

export const documentHandlers = {
  /** An empty document has no view. `warning` is an error that does not prevent displaying the network. */
  async loadView(
    session: WorkerSession,
    { text, committedWeights }: DocumentVersion,
  ): Promise<{ view?: NetworkView; warning?: Diagnostic }> {
    session.committedWeights = committedWeights;
    if (text.trim() === '') return {};
    const document = parseDocument(text);
    // Errors are ignored here, because the full load below reports them.
    const preview = await session.editor
      .loadPreview(document, session.createLoadContext())
      .catch(() => undefined);
    if (preview) {
      session.notifyHost('onPreview', preview);
      await sleep(PREVIEW_DELAY_MS);
    }
    const { view, error } = await session.editor.loadView(document, session.createLoadContext());
    return { view, warning: error && { ...toDiagnostic(error, text), severity: 'warning' } };
  },

  executeQueries: (session: WorkerSession, { queries }: { queries: readonly Query[] }) =>
    session.queryExecutor.executeBatch(queries),

  /** `epoch` is the epoch of the latest run that the sender displays. */
  async computeCommandEdit(
    session: WorkerSession,
    params: { text: string; command: EditCommand; epoch?: number },
  ): Promise<{ edit: TextEdit; keptWeights?: KeptWeightsInfo; warning?: Diagnostic }> {
    const { text, command } = params;
    const kept = await keepDisplayedWeights(session, params);
    const { text: editedText, warning } = await applyEditCommand(
      kept?.text ?? text,
      command,
      session.createLoadContext(),
    ).catch((error: unknown) => {
      throw toEditError(error, 'path' in command ? command.path : []);
    });
    return {
      edit: computeTextEdit(text, editedText),
      keptWeights: kept?.info,
      warning: warning ? { code: 'weights-discarded', severity: 'warning', message: warning } : undefined,
    };
  },
};
