// Test loss and CPU time with default settings, relative to CatBoost and LightGBM on the same split.

import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureCondaEnvironment } from '../scripts/tools';
import type { DataSpec } from '../src/document/schema';
import { formatNumber } from '../src/util/format';
import { BENCH_DIRECTORY, printTable, timeCli, timePythonInEnvironment, writeBenchDocument } from './harness';
import { measureResourceUsage } from './resource-usage';
import {
  computeGeometricMean,
  computeLogLoss,
  computeMedian,
  computeSum,
  computeTestError,
  type Predictions,
} from './scores';
import { getTableName, listTables, writePackageTables } from './tables';

const BOOSTING_PACKAGES = ['catboost', 'lightgbm', 'scikit-learn', 'pandas'];

interface Split {
  readonly train: string;
  readonly test: string;
  readonly target: string;
  readonly task: 'classification' | 'regression';
  readonly labels: unknown[];
}

interface Scores {
  /** Log loss or RMSE. */
  readonly loss: number;
  /** The fraction of wrong labels, or RMSE. */
  readonly error: number;
  readonly cpuSeconds: number;
}

type PeerScores = Record<'catboost' | 'lightgbm', Scores>;

interface TableResult extends PeerScores {
  readonly name: string;
  readonly task: Split['task'];
  readonly studio: Scores;
}

function runBoostingScript<T>(...args: string[]): T {
  const prefix = ensureCondaEnvironment('boosting', BOOSTING_PACKAGES);
  return timePythonInEnvironment<T>(prefix, 'boosting.py', ...args).result;
}

function computeScores(split: Split, output: Predictions, cpuSeconds: number): Scores {
  const error = computeTestError(split, split.labels, output.predictions);
  return {
    loss: split.task === 'classification' ? computeLogLoss(split.labels, output) : error,
    error,
    cpuSeconds,
  };
}

function evaluatePeer(library: keyof PeerScores, split: Split): Scores {
  const { labels: _labels, ...job } = split;
  const output = runBoostingScript<Predictions & { cpuSeconds: number }>('fit', library, JSON.stringify(job));
  return computeScores(split, output, output.cpuSeconds);
}

/** The file at `cachePath` is keyed by the split's contents, so an edited table is evaluated again. */
function evaluatePeers(split: Split, cachePath: string | undefined): PeerScores {
  const cache = (
    cachePath && existsSync(cachePath) ? JSON.parse(readFileSync(cachePath, 'utf8')) : {}
  ) as Partial<Record<string, PeerScores>>;
  const contents = [split.train, split.test].map((path) => readFileSync(path, 'utf8'));
  const key = hash('sha256', [split.task, split.target, ...contents].join('\n'));
  const scores = (cache[key] ??= {
    catboost: evaluatePeer('catboost', split),
    lightgbm: evaluatePeer('lightgbm', split),
  });
  if (cachePath) writeFileSync(cachePath, JSON.stringify(cache, null, 2));
  return scores;
}

function evaluateStudio(name: string, split: Split): Scores {
  const data = { file: split.train, targets: [split.target], task: split.task, test: 0 };
  const path = writeBenchDocument(`quality-${name}`, { data });
  const { cpuSeconds } = measureResourceUsage('train', path);
  return computeScores(split, timeCli<Predictions>('predict', path, split.test).result, cpuSeconds);
}

function evaluateTable(table: Partial<DataSpec>, cachePath: string | undefined): TableResult {
  const name = getTableName(table);
  console.error(`Evaluating ${name}`);
  const split = runBoostingScript<Split>(
    'split',
    JSON.stringify(table),
    join(BENCH_DIRECTORY, `quality-${name}`),
  );
  return { name, task: split.task, ...evaluatePeers(split, cachePath), studio: evaluateStudio(name, split) };
}

function printResults(results: readonly TableResult[]): void {
  type Model = 'lightgbm' | 'studio';
  const formatRatios = (computeRatio: (model: Model) => number) =>
    (['lightgbm', 'studio'] as const)
      .map(computeRatio)
      .map((ratio) => (Number.isNaN(ratio) ? 'n/a' : ratio.toFixed(3)));
  const listLossRatios = (model: Model) => results.map((result) => result[model].loss / result.catboost.loss);
  const sumCpuSeconds = (model: Model | 'catboost') =>
    computeSum(results.map((result) => result[model].cpuSeconds));
  // Tables on which either model has no wrong label are excluded, because the ratio has no finite logarithm.
  const listErrorRatios = (model: Model) =>
    results
      .filter(
        (result) => result.task === 'classification' && result[model].error > 0 && result.catboost.error > 0,
      )
      .map((result) => result[model].error / result.catboost.error);
  printTable(
    ['Table', 'Task', 'CatBoost’s loss', 'LightGBM', 'MLP Studio'],
    results.map((result) => [
      result.name,
      result.task,
      formatNumber(result.catboost.loss),
      ...formatRatios((model) => result[model].loss / result.catboost.loss),
    ]),
  );
  printTable(
    ['Over CatBoost', 'LightGBM', 'MLP Studio'],
    [
      ['Loss, geometric mean', ...formatRatios((model) => computeGeometricMean(listLossRatios(model)))],
      ['Loss, median', ...formatRatios((model) => computeMedian(listLossRatios(model)))],
      ['Loss, worst', ...formatRatios((model) => Math.max(...listLossRatios(model)))],
      [
        'Wrong labels, geometric mean',
        ...formatRatios((model) => computeGeometricMean(listErrorRatios(model))),
      ],
      [
        `CPU time, summed (CatBoost: ${formatNumber(sumCpuSeconds('catboost'))} s)`,
        ...formatRatios((model) => sumCpuSeconds(model) / sumCpuSeconds('catboost')),
      ],
    ],
  );
}

export function benchmarkQuality(args: string[]): void {
  const { values, positionals } = parseArgs({
    args,
    options: { peers: { type: 'string' } },
    allowPositionals: true,
  });
  const paths = positionals.length > 0 ? positionals : [writePackageTables()];
  printResults(paths.flatMap(listTables).map((table) => evaluateTable(table, values.peers)));
}
