import { crossValidateModel } from '../../api/cross-validate-model';
import type { Notice } from '../../api/notices';
import { loadTrainedModel } from '../../api/trained-model';
import { formatScores } from '../../evaluation/format-report';
import { formatCrossValidation } from '../../tuning/report';
import type { FoldScores } from '../../tuning/study';
import { InputError, RunError } from '../../util/errors';
import { formatNumber } from '../../util/format';
import { quoteString } from '../../util/text';
import { printResult, showProgress, TERMINAL_LISTENERS, type OutputOptions } from '../io';
import { resolveTableArgument, type TableArgumentOptions } from '../table-argument';
import { getQueueUrl, type QueueOptions } from './worker';

/** The metrics that accept a threshold option, and whether the threshold is a minimum or a maximum. */
export const METRIC_BOUNDS = {
  accuracy: 'min',
  f1: 'min',
  auc: 'min',
  r2: 'min',
  rmse: 'max',
  mae: 'max',
} as const;

type BoundedMetricName = keyof typeof METRIC_BOUNDS;
type ThresholdOptions = Partial<Record<`${'min' | 'max'}${Capitalize<BoundedMetricName>}`, number>>;
export type EvaluateCommandOptions = OutputOptions &
  TableArgumentOptions &
  QueueOptions &
  ThresholdOptions & { readonly folds?: number };

/** @param scoreLabel "test" or "cross-validated", for error messages. */
function checkThresholds(
  scores: FoldScores | undefined,
  scoreLabel: string,
  { heldOut, notices }: { heldOut: boolean; notices: readonly Notice[] },
  thresholds: ThresholdOptions,
): void {
  for (const [name, bound] of Object.entries(METRIC_BOUNDS)) {
    const threshold =
      thresholds[`${bound}${name[0].toUpperCase()}${name.slice(1)}` as keyof ThresholdOptions];
    if (threshold === undefined) continue;
    const score = scores?.[name as BoundedMetricName];
    if (score === undefined)
      throw new InputError(
        'invalid-argument',
        `--${bound}-${name} needs a ${scoreLabel} ${name}, and this network and data give none.`,
      );
    if (bound === 'min' ? score < threshold : score > threshold) {
      throw new RunError(
        'gate-failed',
        `The ${scoreLabel} ${name} is ${formatNumber(score, 5)}, ${bound === 'min' ? 'below' : 'above'} ${threshold}.`,
      );
    }
    if (name === 'f1' && notices.some(({ code }) => code === 'class-never-predicted'))
      throw new RunError(
        'gate-failed',
        'The network never predicts one of its classes, so it cannot pass --min-f1.',
      );
    if (!heldOut)
      throw new RunError(
        'gate-failed',
        `The ${scoreLabel} ${name} is not known to be held out, so it cannot pass --${bound}-${name}.`,
      );
  }
}

export async function handleEvaluateCommand(
  file: string,
  dataPath: string | undefined,
  options: EvaluateCommandOptions,
): Promise<void> {
  const { folds } = options;
  if (folds === undefined) {
    if (options.queue !== undefined) throw new InputError('invalid-argument', '--queue requires --folds.');
    const table = await resolveTableArgument(dataPath, options);
    const model = await loadTrainedModel(file, TERMINAL_LISTENERS);
    const report = await model.evaluate(table, { ...options, ...TERMINAL_LISTENERS });
    await printResult(options, report, () => formatScores(report));
    checkThresholds(report.metrics.test, 'test', report, options);
    return;
  }
  if (dataPath !== undefined)
    throw new InputError(
      'invalid-argument',
      `--folds splits the network's own table, so it cannot be given with ${dataPath}.`,
    );
  const result = await crossValidateModel(file, {
    ...TERMINAL_LISTENERS,
    folds,
    queue: options.queue === undefined ? undefined : getQueueUrl(options),
    onProgress: (completedFoldCount) => showProgress(`Fold ${completedFoldCount} of ${folds}`),
  });
  await printResult(options, result, () => {
    const { positiveClass } = result;
    const note =
      positiveClass === undefined ? '' : `\nThe positive class is ${quoteString(positiveClass)}.\n`;
    return formatCrossValidation(result) + note;
  });
  checkThresholds(result.mean, 'cross-validated', { heldOut: true, notices: result.notices }, options);
}
