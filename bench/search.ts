// Compares search quality with scikit-learn's default MLP, and search time with RandomizedSearchCV.

import type { Trial } from '../src/tuning/leaderboard';
import { formatNumber } from '../src/util/format';
import { printTable, timeCli, timePython, writeBenchDocument } from './harness';
import { loadBenchmarkTables, printTestErrors, trainWithDefaults } from './small-tables';
import { getTableName } from './tables';

const SPLIT_COUNT = 5;
const UNDERFIT_CONFIG = {
  layers: [{ units: 1, activation: 'sigmoid' }, {}],
  training: { learningRate: 1e-4, epochs: 5 },
};

/** The space that both support. scikit-learn has no dropout, uses `alpha` for decay, and runs 200 epochs. */
const SHARED_SPACE = {
  depth: [1, 2, 3],
  width: [16, 32, 64, 128],
  activation: ['relu', 'tanh'],
  dropout: 0,
  learningRate: { min: 0.001, max: 0.03 },
  batchSize: [32, 64, 128],
  weightDecay: { min: 1e-4, max: 1 },
  epochs: 200,
  trials: 30,
  folds: 5,
};

export function benchmarkSearchQuality(documents: readonly string[]): void {
  printTestErrors(documents, SPLIT_COUNT, {
    Defaults: trainWithDefaults,
    '30 trials from a poor start'(data) {
      const path = writeBenchDocument('search', { data, ...UNDERFIT_CONFIG });
      timeCli('tune', path, '--trials', '30');
      return path;
    },
  });
}

export function benchmarkSearchSpeed(documents: readonly string[]): void {
  const rows = loadBenchmarkTables(documents).map((data) => {
    const studioResult = timeCli<{ best: Trial }>(
      'tune',
      writeBenchDocument('search', { data, search: SHARED_SPACE }),
    );
    const job = JSON.stringify({ ...data, search: SHARED_SPACE });
    const peerResult = timePython<{ seconds: number; score: number }>('pipeline.py', 'search', job).result;
    const { accuracy, r2 } = studioResult.result.best.scores ?? {};
    return [
      getTableName(data),
      ...[studioResult.seconds, peerResult.seconds].map((seconds) => formatNumber(seconds)),
      `${formatNumber(peerResult.seconds / studioResult.seconds)}×`,
      ...[accuracy ?? r2 ?? NaN, peerResult.score].map((score) => formatNumber(score)),
    ];
  });
  printTable(
    ['Seconds', '`mlp tune`', '`RandomizedSearchCV`', 'Ratio', 'Best accuracy or R²', 'Peer’s'],
    rows,
  );
}
