// Formats folds and trials as table cells, for both the CLI and the editor.

import { formatCount, formatMetric, formatNumber, METRIC_LABELS, type MetricName } from '../util/format';
import { formatSettingText, type SettingTexts } from '../util/setting-text';
import { pluralize } from '../util/text';
import type { CrossValidationResult } from './cross-validate';
import { selectBestTrials, type Trial } from './leaderboard';
import type { SearchResult } from './search';
import { SCORE_BY_RANKING_ERROR, type RankingErrorName } from './study';

/** Above this fold count, the per-fold columns are omitted because they would not fit. */
const MAX_DISPLAYED_FOLDS = 10;

/** Returns a header row followed by one row per score. */
export function buildCrossValidationCells({
  folds,
  mean,
  deviation,
  baseline,
}: Omit<CrossValidationResult, 'diagnostics'>): string[][] {
  const displayedFolds = folds.length <= MAX_DISPLAYED_FOLDS ? folds : [];
  const scoreNames = (Object.keys(METRIC_LABELS) as MetricName[]).filter((name) => mean[name] !== undefined);
  const baselineLabel = mean.accuracy === undefined ? 'baseline (mean)' : 'baseline (majority class)';
  return [
    ['', 'all rows', 'deviation', baselineLabel, ...displayedFolds.map((_, index) => `fold ${index + 1}`)],
    ...scoreNames.map((name) => [
      METRIC_LABELS[name],
      ...[mean, deviation, baseline, ...displayedFolds].map((scores) =>
        scores[name] === undefined ? '' : formatMetric(name, scores[name]),
      ),
    ]),
  ];
}

export function describeSearch({ trials, foldCount, rowCount, heldOut }: SearchResult): string {
  const statusLabels = {
    pruned: 'stopped early',
    stopped: 'unfinished',
    diverged: 'diverged',
    failed: 'failed',
  };
  const statusCounts = Object.entries(statusLabels).flatMap(([status, label]) => {
    const { length } = trials.filter((trial) => trial.status === status);
    return length > 0 ? ` ${length} ${label}.` : [];
  });
  const dataDescription = heldOut
    ? `${pluralize(rowCount, 'row')}${foldCount > 1 ? ` in ${foldCount} folds` : ''}, excluding the test rows`
    : `their ${pluralize(rowCount, 'training row')}, which are too few for a held-out split`;
  const isDocumentBest = selectBestTrials(trials)?.best.origin === 'document';
  const conclusion = isDocumentBest ? ' None was clearly better than the document’s network.' : '';
  return `Tried ${pluralize(trials.length, 'network')} on ${dataDescription}.${statusCounts.join('')}${conclusion}`;
}

/** Skips the layers that transform the inputs, which state no `units`. The webview cannot load the layer types. */
const findFirstStackLayer = (layers: Trial['layers']) => layers?.find(({ units }) => units !== undefined);

const listFeatureLayers = (layers: Trial['layers']): string[] =>
  layers?.slice(0, -1).flatMap(({ name, kind, units }) => (units ? [] : (name ?? kind ?? []))) ?? [];

/** Returns a short description such as "scale, 64-64 silu, 5 members". */
export function describeTrialLayers({
  hidden,
  layers,
  training: { algorithm, ensemble = 1 } = {},
}: Trial): string {
  if (algorithm === 'gmdh') return 'grown by gmdh';
  const stackLabel =
    hidden.length === 0
      ? 'no hidden layer'
      : `${hidden.join('-')} ${findFirstStackLayer(layers)?.activation ?? 'hidden'}`;
  return [...listFeatureLayers(layers), stackLabel, algorithm, ensemble > 1 && `${ensemble} members`]
    .filter(Boolean)
    .join(', ');
}

const formatSetting = (value: number | string = 'auto'): string =>
  typeof value === 'number' ? formatNumber(value) : value;

/** Returns the layers and training settings of `trial` as text, with one entry per setting. */
export function getTrialSettings({ hidden, layers, training = {} }: Trial): SettingTexts {
  const stackLayer = hidden.length > 0 ? findFirstStackLayer(layers) : undefined;
  return {
    featureLayers: formatSettingText(listFeatureLayers(layers)),
    hiddenLayers: hidden.join('-') || 'none',
    activation: stackLayer && formatSetting(stackLayer.activation),
    dropout: stackLayer && formatSetting(stackLayer.dropout ?? 0),
    learningRate: formatSetting(training.learningRate),
    batchSize: formatSetting(training.batchSize),
    weightDecay: formatSetting(training.weightDecay),
    epochs: formatSetting(training.epochs),
  };
}

/** Returns the cells of one leaderboard row, keyed by column header. */
export function buildTrialCells(trial: Trial, errorName: RankingErrorName): Record<string, string> {
  const { number, origin, error, scores = {}, parameters, layers, training = {} } = trial;
  const scoreName = SCORE_BY_RANKING_ERROR[errorName];
  const score = scores[scoreName];
  return {
    trial: origin === 'drawn' ? String(number) : `${number} (${origin})`,
    [errorName]: error === undefined ? '' : formatNumber(error, 4),
    [METRIC_LABELS[scoreName]]: score === undefined ? '' : formatMetric(scoreName, score),
    parameters: formatCount(parameters),
    layers: describeTrialLayers(trial),
    dropout: layers ? formatSetting(findFirstStackLayer(layers)?.dropout ?? 0) : '',
    rate: formatSetting(training.learningRate),
    batch: formatSetting(training.batchSize),
    decay: formatSetting(training.weightDecay),
    epochs: formatSetting(training.epochs),
  };
}
