// Test error with default settings, relative to scikit-learn's default MLP on the same random splits.

import type { DataSpec } from '../src/document/schema';
import { formatNumber } from '../src/util/format';
import { computeMean } from '../src/util/statistics';
import { BENCH_DIRECTORY, printTable, timeCli, timePython, writeBenchDocument } from './harness';
import { computeGeometricMean, computeTestError } from './scores';
import { getTableName, readDataSpec } from './tables';

const SPLIT_COUNT = 10;

interface Split {
  readonly train: string;
  readonly test: string;
  readonly labels: unknown[];
  readonly predictions: unknown[];
}

/** Trains a document on a split's `data`, and returns its path. */
export type TrainingProcedure = (data: DataSpec) => string;

function compareWithPeer(table: DataSpec, splitCount: number, procedures: readonly TrainingProcedure[]) {
  const job = JSON.stringify({ ...table, splits: splitCount });
  const splits = timePython<Split[]>('pipeline.py', 'split', job, BENCH_DIRECTORY).result;
  const computeMeanError = (procedure: TrainingProcedure) =>
    computeMean(
      splits.map(({ train, test, labels }) => {
        const path = procedure({ file: train, targets: table.targets, task: table.task });
        return computeTestError(table, labels, timeCli<Split>('predict', path, test).result.predictions);
      }),
    );
  return {
    peerError: computeMean(
      splits.map(({ labels, predictions }) => computeTestError(table, labels, predictions)),
    ),
    studioErrors: procedures.map(computeMeanError),
  };
}

/**
 * @param documents Paths of documents whose `data` has a CSV file, one target and the task. If empty,
 * scikit-learn's bundled datasets are used.
 */
export function loadBenchmarkTables(documents: readonly string[]): DataSpec[] {
  return documents.length > 0
    ? documents.map(readDataSpec)
    : timePython<DataSpec[]>('pipeline.py', 'tables', BENCH_DIRECTORY).result;
}

export function printTestErrors(
  documents: readonly string[],
  splitCount: number,
  procedures: Record<string, TrainingProcedure>,
): void {
  const results = loadBenchmarkTables(documents).map((table) => ({
    name: getTableName(table),
    ...compareWithPeer(table, splitCount, Object.values(procedures)),
  }));
  const geometricMeans = Object.keys(procedures).map((_, column) =>
    computeGeometricMean(results.map(({ peerError, studioErrors }) => studioErrors[column] / peerError)),
  );
  printTable(
    ['Test error', 'scikit-learn', ...Object.keys(procedures)],
    [
      ...results.map(({ name, peerError, studioErrors }) => [
        name,
        ...[peerError, ...studioErrors].map((error) => formatNumber(error)),
      ]),
      ['Geometric mean of the ratios', '1', ...geometricMeans.map((ratio) => formatNumber(ratio))],
    ],
  );
}

export const trainWithDefaults: TrainingProcedure = (data) => {
  const path = writeBenchDocument('small-table', { data });
  timeCli('train', path);
  return path;
};

export function benchmarkSmallTables(documents: readonly string[]): void {
  // Like the peer, it trains on all rows that it is given.
  printTestErrors(documents, SPLIT_COUNT, { Defaults: (data) => trainWithDefaults({ ...data, test: 0 }) });
}
