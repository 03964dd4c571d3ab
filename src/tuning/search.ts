// Hyperparameter search for one document, within a trial or time budget.

import type { LoadContext } from '../data/load-table';
import { reportLeakage } from '../data/quality/leakage';
import { MAX_TRIALS, type NetworkDocument, type SearchSpec } from '../document/schema';
import { loadModel } from '../model/load-model';
import type { Diagnostic } from '../util/diagnostics';
import { awaitUnlessAborted } from './abort';
import { createStudy } from './create-study';
import { isScoredTrial, rankTrials, type Trial } from './leaderboard';
import { resolveStudyMemberCount } from './member-count';
import { getRankingErrorName } from './ranking-error';
import { SearchSpace } from './search-space';
import type { RankingErrorName, TrialExecutorFactory } from './study';
import { createSearchFolds } from './study-folds';
import { SuccessiveHalving } from './successive-halving';

const DEFAULT_TRIAL_COUNT = 30;
/** Limits the trials sampled per round, so that some are fully trained if the search ends early. */
const MAX_ROUND_SIZE = { default: 32, timeLimited: 16 };
const PROGRESS_INTERVAL_MS = 200;

export interface SearchResult {
  /** Name of the metric in each trial's `error`. */
  readonly errorName: RankingErrorName;
  readonly foldCount: number;
  /** Number of rows that each trial is scored on. The document's test rows are excluded. */
  readonly rowCount: number;
  /** False for a table too small to split, such as a truth table, whose trials are scored on their training rows. */
  readonly heldOut: boolean;
  /** Lowest error first. */
  readonly trials: readonly Trial[];
  /** From 0 to 1. */
  readonly progress: number;
  readonly diagnostics: readonly Diagnostic[];
}

export interface SearchOptions {
  /** Takes precedence over the document's `search`. */
  readonly overrides?: Pick<SearchSpec, 'trials' | 'seconds' | 'folds' | 'seed'>;
  readonly createExecutor: TrialExecutorFactory;
  readonly signal?: AbortSignal;
  readonly onProgress?: (result: SearchResult) => void;
}

export const resolveSearchBudget = ({ seconds, trials }: SearchSpec = {}): Pick<
  SearchSpec,
  'trials' | 'seconds'
> => ({
  seconds,
  trials: trials ?? (seconds ? undefined : DEFAULT_TRIAL_COUNT),
});

/** Divides `trialCount` as evenly as possible into rounds of at most `maxRoundSize`. */
function computeRoundSizes(trialCount: number, maxRoundSize: number): number[] {
  const roundCount = Math.ceil(trialCount / maxRoundSize);
  return Array.from({ length: roundCount }, (_, roundIndex) =>
    Math.ceil((trialCount - roundIndex) / roundCount),
  );
}

/** Without a time limit, the result is deterministic and independent of the executor. */
export async function runSearch(
  document: NetworkDocument,
  context: LoadContext,
  { overrides, createExecutor, signal, onProgress }: SearchOptions,
): Promise<SearchResult> {
  const { diagnostics } = context;
  // Overriding either `trials` or `seconds` replaces both of the document's values.
  const { seconds, trials } = resolveSearchBudget(
    (overrides?.trials ?? overrides?.seconds) ? overrides : document.search,
  );
  const spec = { ...document.search, seed: overrides?.seed ?? document.search?.seed };
  const model = await loadModel(document, context, { weights: 'reset' });
  reportLeakage(model.dataset, diagnostics);
  const memberCount = resolveStudyMemberCount(model);
  const space = new SearchSpace(model, spec, memberCount, diagnostics);
  const study = createStudy(
    model,
    createSearchFolds(model, memberCount, overrides?.folds ?? spec.folds),
    diagnostics,
  );

  const executor = await createExecutor(study);
  const startTime = performance.now();
  const search = new SuccessiveHalving(model, study.folds.length, space, executor);
  const roundSizes = computeRoundSizes(
    trials ?? MAX_TRIALS,
    seconds ? MAX_ROUND_SIZE.timeLimited : MAX_ROUND_SIZE.default,
  );
  const getResult = (): SearchResult => ({
    errorName: getRankingErrorName(model.encoding, document.training),
    foldCount: study.folds.length,
    rowCount: study.folds.reduce((sum, { test }) => sum + test.rows.length, 0),
    heldOut: study.folds[0].train.rows !== study.folds[0].test.rows,
    trials: rankTrials(search.trials),
    progress: Math.min(
      1,
      Math.max(
        search.completedWork / search.estimateWork(roundSizes),
        seconds ? (performance.now() - startTime) / 1000 / seconds : 0,
      ),
    ),
    diagnostics: diagnostics.all,
  });
  async function runRounds(): Promise<void> {
    for (const size of roundSizes) {
      await search.runRound(size);
      if (trials === undefined && !search.trials.some(isScoredTrial)) return;
    }
  }
  const timeoutSignal = seconds ? AbortSignal.timeout(Math.ceil(1000 * seconds)) : undefined;
  const progressTimer = setInterval(() => onProgress?.(getResult()), PROGRESS_INTERVAL_MS);
  try {
    await awaitUnlessAborted(runRounds(), signal, timeoutSignal);
  } finally {
    clearInterval(progressTimer);
    await executor.close();
  }

  return finishSearchResult(getResult());
}

/** Marks the trials that are still running as stopped, or drops them if they have no score. */
export const finishSearchResult = (result: SearchResult): SearchResult => ({
  ...result,
  progress: 1,
  trials: result.trials.flatMap((trial) =>
    trial.status !== 'running' ? trial : isScoredTrial(trial) ? { ...trial, status: 'stopped' as const } : [],
  ),
});

export function describeSearchFailure({ trials }: SearchResult): string {
  const failure = trials.find((trial) => trial.failure)?.failure;
  return failure
    ? `No trial could be scored, so the document is unchanged. The first failure: ${failure}`
    : 'The search ended before any trial was scored, so the document is unchanged. Allow the search more time.';
}
