// Request handlers for the run history.

import { computeTextEdit } from '../../document/serialize';
import type { CheckpointKind } from '../../run-history/checkpoints';
import { deleteRun, listRuns, restoreRun } from '../../run-history/runs';
import type { WorkerSession } from '../worker-session';

export const runHistoryHandlers = {
  /** Waits for the latest run to end, and adds it to the run history. Idempotent. */
  async saveLatestRun({ latestRun }: WorkerSession) {
    await latestRun?.completion;
    await latestRun?.save?.();
  },

  listRuns: ({ location }: WorkerSession) => listRuns(location.documentPath),

  async computeRestoreEdit(
    session: WorkerSession,
    params: { text: string; id: string; checkpointKind: CheckpointKind },
  ) {
    const { documentPath } = session.location;
    const { text, diagnostics } = await restoreRun(documentPath, params, session.createLoadContext());
    return { edit: computeTextEdit(params.text, text), diagnostics };
  },

  deleteRun: ({ location }: WorkerSession, { id }: { id: string }) => deleteRun(location.documentPath, id),
};
