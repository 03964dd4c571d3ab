import * as z from 'zod';
import type { LoadContext } from '../data/load-table';
import { documentSchema, type NetworkDocument } from '../document/schema';
import { evaluateModel } from '../evaluation/evaluate';
import { resolveRealPath } from '../fs/paths';
import { loadModel } from '../model/load-model';
import { hasStoredWeights } from '../model/model';
import { getModelStatus } from '../model/status';
import type { ScoreReport, TrainingReport } from '../training/train';
import { applyTrialConfig } from '../tuning/apply-trial';
import { selectBestTrials, SELECTION_CRITERIA, type Trial } from '../tuning/leaderboard';
import { describeSearchFailure, runSearch, type SearchResult } from '../tuning/search';
import { getErrorMessage, RunError, throwIfAborted } from '../util/errors';
import { serializeReport, toJsonValue, type WithNotices } from './notices';
import { validateOptions } from './options';
import { prepareSave } from './save-document';
import { runWithExecutor } from './study-executor';
import { openDocument, trainAndSave, type TrainOptions } from './train-model';
import { ModelHandle, type TrainedModel } from './trained-model';

type SelectionCriterion = (typeof SELECTION_CRITERIA)[number];

export interface TuneOptions extends Omit<TrainOptions, 'fresh' | 'stopSignal'> {
  /** How many networks to try. Default: `search.trials`, else 30. */
  readonly trials?: number;
  /** A time limit for the search. */
  readonly seconds?: number;
  /** How many folds score a trial. Default: 5, and fewer for a large table. */
  readonly folds?: number;
  /** Determines which networks are tried. */
  readonly seed?: number;
  /** Which trial to train and return. Default: `best`. */
  readonly pick?: SelectionCriterion;
  /** The URL of a Redis or Valkey server, whose `mlp worker` processes then run the trials. */
  readonly queue?: string;
  /** Ends the search early. The best trial so far is then trained. */
  readonly stopSignal?: AbortSignal;
  /** Called several times a second. `trials` is sorted by ascending error, and `progress` runs from 0 to 1. */
  readonly onProgress?: (event: {
    readonly progress: number;
    readonly errorName: string;
    readonly trials: readonly Trial[];
  }) => void;
  /** @internal Called with the final leaderboard, before the selected trial is trained. */
  readonly onSearchEnd?: (result: SearchResult) => void;
}

/** Has no `epochs`, `bestEpoch` or `ending` if the document's own weights won and were kept. */
export type TuneResult = WithNotices<ScoreReport & Partial<TrainingReport>> &
  Record<SelectionCriterion, Trial> & {
    /** The name of the metric in each trial's `error`. */
    readonly errorName: string;
    readonly folds: number;
    readonly trials: readonly Trial[];
  };

/** If the queue fails, the search ends with the trials scored so far. */
function searchDocument(
  document: NetworkDocument,
  context: LoadContext,
  options: TuneOptions,
): Promise<[SearchResult, queueError?: Error]> {
  const signals = [options.signal ?? [], options.stopSignal ?? []].flat();
  return runWithExecutor({ ...options, signal: AbortSignal.any(signals) }, (createExecutor, signal) =>
    runSearch(document, context, {
      overrides: options,
      createExecutor,
      signal,
      onProgress: options.onProgress,
    }),
  );
}

const hasCurrentWeights = async (document: NetworkDocument, context: LoadContext): Promise<boolean> =>
  hasStoredWeights(document) &&
  ['trained', 'typed'].includes(getModelStatus(await loadModel(document, context)).status);

/**
 * Searches for better layers and settings and trains the selected trial, as `mlp tune` does. Nothing is written
 * unless `options.out` is set.
 * @param input A document, the path of one, or a model.
 */
export async function tuneModel(
  input: string | NetworkDocument | TrainedModel<unknown>,
  options: TuneOptions = {},
): Promise<TrainedModel<TuneResult>> {
  const { trials, seconds, folds, seed } = documentSchema.shape.search.unwrap().shape;
  validateOptions(options, { trials, seconds, folds, seed, pick: z.enum(SELECTION_CRITERIA) });
  const { out, pick = 'best' } = options;
  const [source, getDocument] = await openDocument(input, options);
  return source.run(options, async (context) => {
    const document = getDocument();
    const saveModel = out === undefined ? undefined : await prepareSave(source, out);
    const [searchResult, queueError] = await searchDocument(document, context, options);
    throwIfAborted(options.signal);
    const bestTrials = selectBestTrials(searchResult.trials);
    if (!bestTrials) throw queueError ?? new RunError('search-failed', describeSearchFailure(searchResult));
    if (queueError)
      context.diagnostics.warn('queue-failed', `${getErrorMessage(queueError)} Using the best trial so far.`);
    options.onSearchEnd?.(searchResult);

    const { errorName, foldCount } = searchResult;
    const summary = toJsonValue({ errorName, folds: foldCount, trials: searchResult.trials, ...bestTrials });
    const isInPlace =
      out === undefined ||
      (typeof input === 'string' && (await resolveRealPath(out)) === (await resolveRealPath(input)));
    if (bestTrials[pick].origin === 'document' && isInPlace && (await hasCurrentWeights(document, context))) {
      const model = await loadModel(document, context, { table: 'skip' });
      return new ModelHandle(source, model, {
        ...serializeReport(await evaluateModel(model, context)),
        ...summary,
      });
    }
    const trialDocument = applyTrialConfig(document, bestTrials[pick]);
    const { model, report } = await trainAndSave(
      source,
      trialDocument,
      context,
      { ...options, fresh: true, stopSignal: undefined },
      saveModel,
    );
    return new ModelHandle(source, model, { ...report, ...summary });
  });
}
