// Benchmarks the solvers and convolution against the standard library for each.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { TrainingReport } from '../src/training/train';
import { formatNumber } from '../src/util/format';
import { ensureDataset, type DatasetName } from './datasets';
import {
  BENCH_DIRECTORY,
  printTable,
  selectFastestRun,
  timeCli,
  timePython,
  writeBenchDocument,
} from './harness';

interface BenchmarkCase {
  readonly algorithm: 'lbfgs' | 'levenbergMarquardt' | 'leastSquares' | 'adam';
  readonly data: DatasetName;
  readonly inputs: number;
  /** The units of one tanh layer, or the filter count of each 3 × 3 convolution, followed by pooling. */
  readonly hidden: readonly number[];
  readonly epochs: number;
}

const spiralsDataset = { data: 'spirals', inputs: 2 } as const;
const tableDataset = { data: 'table', inputs: 30 } as const;
const BENCHMARK_CASES: Record<string, BenchmarkCase> = {
  'lbfgs-small': { ...spiralsDataset, algorithm: 'lbfgs', hidden: [16], epochs: 5000 },
  'lbfgs-table': { ...tableDataset, algorithm: 'lbfgs', hidden: [32], epochs: 400 },
  'marquardt-small': { ...spiralsDataset, algorithm: 'levenbergMarquardt', hidden: [16], epochs: 600 },
  'marquardt-table': { ...tableDataset, algorithm: 'levenbergMarquardt', hidden: [10], epochs: 12 },
  'squares-tall': { data: 'tall', inputs: 20, algorithm: 'leastSquares', hidden: [], epochs: 1 },
  'squares-wide': { data: 'fashionTest', inputs: 784, algorithm: 'leastSquares', hidden: [], epochs: 1 },
  convolution: { data: 'fashionTest', inputs: 784, algorithm: 'adam', hidden: [8, 16], epochs: 4 },
};
const PEER_LABELS = {
  lbfgs: 'scikit-learn `MLPRegressor`',
  levenbergMarquardt: 'SciPy `least_squares`',
  leastSquares: 'scikit-learn `LinearRegression`',
  adam: 'PyTorch',
};

interface Measurement {
  /** Per solver step or epoch. */
  readonly seconds: number;
  /** The RMSE or the misclassification rate on the training rows. */
  readonly error: number;
}

function writeCaseDocument({ algorithm, data, hidden }: BenchmarkCase, epochs: number): string {
  const isImage = algorithm === 'adam';
  const createHiddenLayers = (size: number) =>
    isImage
      ? [{ kind: 'convolution', filters: size, window: [3, 3], padding: 1 }, { kind: 'pooling' }]
      : [{ units: size, activation: 'tanh' }];
  return writeBenchDocument('algorithms', {
    data: {
      file: `${ensureDataset(data)}.csv`,
      targets: ['label'],
      task: isImage ? 'classification' : 'regression',
      validation: 0,
      test: 0,
      scale: isImage ? 'auto' : 'none',
    },
    layers: [...hidden.flatMap<object>(createHiddenLayers), {}],
    training: { algorithm, epochs, ...(isImage && { batchSize: 64, learningRate: 0.001 }) },
  });
}

/** Subtracts the overhead, measured as a one-epoch run, or as `mlp evaluate` for a direct solver. */
function measureMlpStudio(benchmarkCase: BenchmarkCase): Measurement {
  const timeTraining = (epochs: number) =>
    selectFastestRun(3, () => timeCli<TrainingReport>('train', writeCaseDocument(benchmarkCase, epochs)));
  const { seconds, result } = timeTraining(benchmarkCase.epochs);
  const overhead =
    benchmarkCase.epochs > 1
      ? timeTraining(1)
      : selectFastestRun(3, () => timeCli('evaluate', join(BENCH_DIRECTORY, 'algorithms.mlp.json')));
  const { train } = result.metrics;
  return {
    seconds: (seconds - overhead.seconds) / Math.max(1, result.epochs - 1),
    error: !train ? NaN : 'accuracy' in train ? 1 - train.accuracy : train.rmse,
  };
}

function measurePeer(benchmarkCase: BenchmarkCase): Measurement {
  return [...new Set([1, availableParallelism()])]
    .map((threads) =>
      JSON.stringify({ ...benchmarkCase, file: `${ensureDataset(benchmarkCase.data)}.f32`, threads }),
    )
    .map((job) => timePython<Measurement>('algorithms.py', job).result)
    .reduce((best, next) => (next.seconds < best.seconds ? next : best));
}

export function benchmarkAlgorithms(names: readonly string[]): void {
  printTable(
    ['Milliseconds a step', 'MLP Studio', 'Peer', 'Ratio', 'Error', 'Peer’s error', 'Peer'],
    (names.length > 0 ? names : Object.keys(BENCHMARK_CASES)).map((name) => {
      const benchmarkCase = BENCHMARK_CASES[name];
      const measurements = [measureMlpStudio(benchmarkCase), measurePeer(benchmarkCase)];
      return [
        name,
        ...measurements.map(({ seconds }) => formatNumber(1000 * seconds)),
        `${formatNumber(measurements[1].seconds / measurements[0].seconds, 2)}×`,
        ...measurements.map(({ error }) => formatNumber(error)),
        PEER_LABELS[benchmarkCase.algorithm],
      ];
    }),
  );
}
