// Formats metrics and the summary of a run as text.

import type { ScoreReport, TrainingReport } from '../training/train';
import {
  formatCount,
  formatMetric,
  formatNumber,
  METRIC_LABELS,
  POSITIVE_CLASS_METRICS,
  type MetricName,
} from '../util/format';
import { formatTextTable, pluralize, quoteString } from '../util/text';
import type { ClassificationMetrics, Metrics, RegressionMetrics } from './metrics';

const MAX_CONFUSION_MATRIX_CLASSES = 20;

/** The test split comes first, so that it is visible in a narrow window. */
const SCORE_COLUMNS = ['test', 'validation', 'outOfFold', 'train'] as const;

type MetricValues = Partial<Record<MetricName, number>>;

/** Returns text such as "97.1 % (90.2 % to 99.2 %)", or '' if `metrics` lacks `name`. */
function formatMetricWithInterval(
  metrics: ClassificationMetrics | RegressionMetrics,
  name: MetricName,
): string {
  const format = (value: number) => formatMetric(name, value);
  const value = (metrics as MetricValues)[name];
  const interval = (metrics.intervals as Partial<Record<MetricName, number[]>>)[name];
  return value === undefined || !interval
    ? ''
    : `${format(value)} (${interval.map((bound) => format(bound)).join(' to ')})`;
}

function getMetricLabel(metrics: ClassificationMetrics | RegressionMetrics, name: MetricName): string {
  const positiveClass =
    'classes' in metrics && POSITIVE_CLASS_METRICS.includes(name) ? metrics.positiveClass : undefined;
  return METRIC_LABELS[name] + (positiveClass === undefined ? '' : ` of ${quoteString(positiveClass)}`);
}

function buildMetricRows(
  splitMetrics: readonly (ClassificationMetrics | RegressionMetrics)[],
  prefix = '',
): string[][] {
  const rows = (Object.keys(METRIC_LABELS) as MetricName[]).flatMap((name) => {
    const format = (value: number) => formatMetric(name, value);
    const baselines = splitMetrics.map(({ baseline }) => (baseline as MetricValues)[name]);
    const baselineName = name === 'accuracy' ? 'majority class' : 'mean';
    return [
      [
        prefix + getMetricLabel(splitMetrics[0], name),
        ...splitMetrics.map((metrics) => formatMetricWithInterval(metrics, name)),
      ],
      [
        `  baseline (${baselineName})`,
        ...baselines.map((value) => (value === undefined ? '' : format(value))),
      ],
    ];
  });
  return rows.filter((row) => row.slice(1).some(Boolean));
}

/** Includes per-class recall and precision, because the overall metrics hide errors on a rare class. */
function formatConfusionMatrix(
  { classes, confusion, unseen }: ClassificationMetrics,
  splitName: string,
): string {
  const confusionRows = unseen ? [...confusion, unseen] : confusion;
  const formatClassFraction = (counts: number[], classIndex: number) =>
    formatNumber(counts[classIndex] / counts.reduce((sum, count) => sum + count, 0));
  const getPredictedCounts = (classIndex: number) => confusionRows.map((counts) => counts[classIndex]);
  return formatTextTable([
    [`${splitName}: actual \\ predicted`, ...classes, 'recall'],
    ...confusion.map((counts, classIndex) => [
      classes[classIndex],
      ...counts.map(String),
      formatClassFraction(counts, classIndex),
    ]),
    ...(unseen ? [['(not in training)', ...unseen.map(String), '0']] : []),
    [
      'precision',
      ...classes.map((_, classIndex) => formatClassFraction(getPredictedCounts(classIndex), classIndex)),
      '',
    ],
  ]);
}

export function formatScores({ metrics, heldOut }: Omit<ScoreReport, 'diagnostics'>): string {
  const availableSplits = SCORE_COLUMNS.flatMap((column) => {
    const splitName = column === 'outOfFold' ? 'out-of-fold' : column;
    const isBiased = !heldOut && (column === 'test' || column === 'validation');
    return metrics[column] ? { splitName, isBiased, metrics: metrics[column] } : [];
  });
  const splitMetrics = availableSplits.map((item) => item.metrics);
  const getTargetMetrics = (item: Metrics) => ('targets' in item && item.targets ? item.targets : {});
  const targets = Object.keys(getTargetMetrics(splitMetrics[0]));
  const scores = formatTextTable([
    [
      '',
      ...availableSplits.map(({ splitName, isBiased }) =>
        isBiased ? `${splitName} (not held out)` : splitName,
      ),
    ],
    ['rows', ...splitMetrics.map(({ rows }) => formatCount(rows))],
    ['loss', ...splitMetrics.map(({ loss }) => formatNumber(loss))],
    ...(targets.length === 0
      ? buildMetricRows(splitMetrics)
      : targets.flatMap((name) =>
          buildMetricRows(
            splitMetrics.map((item) => getTargetMetrics(item)[name]),
            `${name}: `,
          ),
        )),
  ]);
  const [firstSplit] = availableSplits;
  const confusion =
    'classes' in firstSplit.metrics && firstSplit.metrics.classes.length <= MAX_CONFUSION_MATRIX_CLASSES
      ? [formatConfusionMatrix(firstSplit.metrics, firstSplit.splitName)]
      : [];
  return `${[scores, ...confusion, 'In brackets: the 95 % interval.'].join('\n\n')}\n`;
}

export function describeRun({
  epochs,
  bestEpoch,
  ending,
  members,
  parameters,
  rows,
}: Omit<TrainingReport, 'diagnostics'>): string {
  const stopReasonText = {
    epochs: '',
    patience: `, until ${members > 1 ? 'the held-out loss' : 'validation'} stopped improving`,
    converged: ', until it converged',
    stopped: ', until stopped',
  }[ending];
  const duration = `${pluralize(epochs, 'epoch')}${stopReasonText}`;
  if (members > 1)
    return `Trained an ensemble of ${members} members, with ${pluralize(parameters / members, 'parameter')} each, for ${duration}.`;
  const bestEpochText =
    bestEpoch < epochs
      ? ` Kept epoch ${formatCount(bestEpoch)}, the best on the ${rows.validation > 0 ? 'validation' : 'training'} rows.`
      : '';
  return `Trained ${pluralize(parameters, 'parameter')} for ${duration}.${bestEpochText}`;
}
