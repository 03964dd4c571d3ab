// Request handlers for search and cross-validation. Jobs run on separate threads, so the worker stays
// responsive.

import { parseDocument } from '../../document/parse';
import type { SearchBudget, StudiesState } from '../../protocol/messages';
import { crossValidate } from '../../tuning/cross-validate';
import { selectBestTrials } from '../../tuning/leaderboard';
import { finishSearchResult, runSearch } from '../../tuning/search';
import { loadStudy, saveStudy, type StudyKind } from '../../tuning/study-history';
import { describeTrialLayers } from '../../tuning/table-cells';
import type { WorkerSession } from '../worker-session';

/** Progress events are sent several times per second, so they include only the top trials. */
const MAX_PROGRESS_TRIALS = 300;

function startStudy(session: WorkerSession) {
  session.studyAbortController = new AbortController();
  return { createExecutor: session.createTrialExecutor, signal: session.studyAbortController.signal };
}

export const tuningHandlers = {
  /** `budget` defaults to the document's. `bestLayersLabel` describes the best trial, if there is one. */
  async runSearch(session: WorkerSession, { text, budget }: { text: string; budget?: SearchBudget }) {
    const result = await runSearch(parseDocument(text), session.createLoadContext(), {
      ...startStudy(session),
      overrides: budget,
      onProgress: ({ trials, ...rest }) =>
        session.notifyHost('onSearchProgress', { ...rest, trials: trials.slice(0, MAX_PROGRESS_TRIALS) }),
    });
    const best = selectBestTrials(result.trials)?.best;
    return { result, bestLayersLabel: best && describeTrialLayers(best) };
  },

  crossValidate: (session: WorkerSession, { text, foldCount }: { text: string; foldCount: number }) =>
    crossValidate(parseDocument(text), session.createLoadContext(), {
      ...startStudy(session),
      foldCount,
      onProgress: (completedFoldCount) => session.notifyHost('onFoldComplete', completedFoldCount),
    }),

  stopStudy: (session: WorkerSession) => session.studyAbortController?.abort(),

  saveStudy: ({ location }: WorkerSession, { kind, study }: { kind: StudyKind; study: object }) =>
    saveStudy(location.documentPath, kind, study),

  async loadStudies({ location: { documentPath } }: WorkerSession): Promise<StudiesState> {
    const search = (await loadStudy(documentPath, 'search')) as StudiesState['search'];
    return {
      // A search that was interrupted was last saved with running trials.
      search: search?.result && { ...search, result: finishSearchResult(search.result) },
      crossValidation: (await loadStudy(documentPath, 'crossValidation')) as StudiesState['crossValidation'],
    };
  },
};
