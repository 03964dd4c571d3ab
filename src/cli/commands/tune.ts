import type { TrainResult } from '../../api/train-model';
import { tuneModel, type TuneOptions } from '../../api/tune-model';
import { formatScores } from '../../evaluation/format-report';
import { isScoredTrial } from '../../tuning/leaderboard';
import { formatSearchResult } from '../../tuning/report';
import { describeTrialLayers } from '../../tuning/table-cells';
import { RunError } from '../../util/errors';
import { formatNumber, formatPrimaryMetric } from '../../util/format';
import {
  createInterruptSignal,
  logMessage,
  printResult,
  runWithDocument,
  showProgress,
  TERMINAL_LISTENERS,
  type OutputOptions,
} from '../io';
import { formatSavedReport, showEpoch } from './train';
import { getQueueUrl, type QueueOptions } from './worker';

/** npm and npx forward a duplicate SIGINT, which must not stop the training that follows the search. */
const DUPLICATE_SIGINT_DELAY_MS = 200;

export type TuneCommandOptions = OutputOptions &
  QueueOptions &
  Pick<TuneOptions, 'out' | 'threads' | 'trials' | 'seconds' | 'folds' | 'seed'> &
  Required<Pick<TuneOptions, 'pick'>>;

const showSearchProgress: TuneOptions['onProgress'] = ({ progress, trials, errorName }) => {
  const best = trials.find(isScoredTrial);
  const bestErrorText = best ? `, lowest ${errorName} ${formatNumber(best.error)}` : '';
  showProgress(`Searching: ${Math.floor(100 * progress)} %${bestErrorText}`);
};

export async function handleTuneCommand(file: string, options: TuneCommandOptions): Promise<void> {
  const { out = file, pick } = options;
  const previousScore = await runWithDocument(file, ({ fitted }) => Promise.resolve(fitted?.scores.test));
  const stopSignal = createInterruptSignal();
  let leaderboardText = '';
  const { report } = await tuneModel(file, {
    ...options,
    ...TERMINAL_LISTENERS,
    out,
    queue: options.queue === undefined ? undefined : getQueueUrl(options),
    stopSignal,
    onProgress: showSearchProgress,
    onSearchEnd: (result) => (leaderboardText = formatSearchResult(result)),
    onTimeSlice: showEpoch,
    createStopSignal() {
      if (!stopSignal.aborted) return stopSignal;
      logMessage('Training the network that was found so far. Ctrl+C again ends that early.');
      return createInterruptSignal(DUPLICATE_SIGINT_DELAY_MS);
    },
  });
  await printResult(options, report, () => {
    if (report.ending === undefined)
      return `${leaderboardText}${file} keeps its weights.\n\n${formatScores(report)}`;
    const previousScoreText = previousScore
      ? `The previous weights had a test ${formatPrimaryMetric(previousScore)}.\n`
      : '';
    return `${leaderboardText}Selected trial ${report[pick].number}: ${describeTrialLayers(report[pick])}.\n${formatSavedReport(report as TrainResult, out)}${previousScoreText}`;
  });
  if (report.notices.some(({ code }) => code === 'queue-failed'))
    throw new RunError('queue-failed', 'The queue failed before the search was complete.');
}
