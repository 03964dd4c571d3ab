// Request handlers that write a run's weights to the document, or revert them.

import { matchesSectionHashes, type SectionHashes } from '../../document/section-hashes';
import { computeTextEdit } from '../../document/serialize';
import { replaceTrainedSections, type TrainedSections } from '../../training/apply-result';
import { keepRunWeights } from '../keep-run-weights';
import { parseDocument } from '../../document/parse';
import { getResetSections, isResettable } from '../run-result-store';
import type { WorkerSession } from '../worker-session';

interface ResultParams {
  readonly text: string;
  readonly resultId: string;
}

function computeSectionsEdit(text: string, sections: TrainedSections, expectedHashes?: SectionHashes) {
  const replacedText = replaceTrainedSections(text, sections, expectedHashes);
  return replacedText === undefined ? undefined : computeTextEdit(text, replacedText);
}

export const runResultHandlers = {
  /** Returns undefined if the document's data or layers changed during the run, unless `overwrite` is set. */
  async computeResultEdit(
    { runResults }: WorkerSession,
    { text, resultId, overwrite }: ResultParams & { overwrite: boolean },
  ) {
    const { after, expectedHashes } = await runResults.get(resultId);
    return after && computeSectionsEdit(text, after, overwrite ? undefined : expectedHashes);
  },

  /** Restores the weights that a run started from. Returns undefined if the layers have changed since. */
  async computeResetEdit({ runResults }: WorkerSession, { text, resultId }: ResultParams) {
    const result = await runResults.get(resultId);
    const document = parseDocument(text);
    return isResettable(result, document)
      ? computeSectionsEdit(text, getResetSections(result, document))
      : undefined;
  },

  /** Applies the latest run's weights at `epoch`, and ends that run if it is active. */
  async computeEpochEdit(session: WorkerSession, { text, epoch }: { text: string; epoch: number }) {
    const kept = await keepRunWeights(session, text, session.editor.getEpochWeights(epoch));
    return { edit: computeTextEdit(text, kept.text), keptWeights: kept.info };
  },

  /** Compares a result with the document of the latest view. */
  async getResultState({ editor: { document }, runResults }: WorkerSession, params: { resultId: string }) {
    const result = await runResults.get(params.resultId);
    return {
      canReset: document !== undefined && isResettable(result, document),
      hasConflict: !document || !matchesSectionHashes(document, result.expectedHashes),
    };
  },
};
