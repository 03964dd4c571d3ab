// Training throughput in rows per second. `mlp train` is timed as a process, and each peer in-process.

import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { formatNumber } from '../src/util/format';
import { ensureDataset } from './datasets';
import {
  BENCH_DIRECTORY,
  installJavaScriptPeers,
  PEERS_DIRECTORY,
  printTable,
  selectFastestRun,
  timeCli,
  timeNode,
  timePython,
  writeBenchDocument,
} from './harness';
import { VARIANT_WORKLOADS, WORKLOADS, type Workload } from './workloads';

const SCORED_ROW_COUNT = 2000;
/** A peer that times out is rated on the work it completed, and its error is not compared. */
const PEER_TIMEOUT_SECONDS = { python: 30, javascript: 4 };
const THREAD_COUNTS = [...new Set([1, availableParallelism()])];

interface Measurement {
  readonly rate: number;
  /** The mean squared error of the outputs against the labels, which every library can report. */
  readonly error: number | null;
}

function writeWorkloadDocument(
  { data, shape, activation, algorithm, learningRate, batchSize }: Workload,
  epochs: number,
): string {
  const layers = [...shape.slice(1, -1).map((units) => ({ units, activation })), { units: shape.at(-1) }];
  return writeBenchDocument('speed', {
    data: {
      file: `${ensureDataset(data)}.csv`,
      targets: ['label'],
      validation: 0,
      test: 0,
      scale: data === 'fashion' ? 'auto' : 'none',
    },
    layers,
    training: { algorithm, learningRate, batchSize, epochs },
  });
}

function measureStudioError(workload: Workload): number {
  const path = writeWorkloadDocument(workload, workload.epochs);
  timeCli('train', path);
  const lines = readFileSync(`${ensureDataset(workload.data)}.csv`, 'utf8')
    .split('\n', SCORED_ROW_COUNT + 1)
    .filter(Boolean);
  const scoredPath = join(BENCH_DIRECTORY, 'scored.csv');
  writeFileSync(scoredPath, lines.join('\n'));
  const { outputs } = timeCli<{ outputs: number[][] }>('predict', path, scoredPath).result;
  const squaredErrors = outputs.flatMap((values, row) => {
    const label = Number(lines[row + 1].split(',').at(-1));
    return values.map((value, unit) => (value - (values.length === 1 ? label : Number(unit === label))) ** 2);
  });
  return squaredErrors.reduce((sum, square) => sum + square) / squaredErrors.length;
}

/** Subtracting a one-epoch run from a long run cancels startup and reading time. */
function measureStudioRate(workload: Workload, rowCount: number, threads: number): number {
  const timeEpochs = (epochs: number) =>
    selectFastestRun(2, () =>
      timeCli('train', writeWorkloadDocument(workload, epochs), '--threads', String(threads)),
    ).seconds;
  return (rowCount * workload.timedEpochs) / (timeEpochs(workload.timedEpochs + 1) - timeEpochs(1));
}

function measurePeers(workload: Workload): Record<string, Measurement> {
  const serializeJob = (extra: object) =>
    JSON.stringify({
      ...workload,
      file: `${ensureDataset(workload.data)}.f32`,
      divisor: workload.data === 'fashion' ? 255 : 1,
      scoredRows: SCORED_ROW_COUNT,
      ...extra,
    });
  const selectFastest = (results: Measurement[]) => results.reduce((a, b) => (b.rate > a.rate ? b : a));
  const measurePythonPeer = (peer: string) =>
    selectFastest(
      THREAD_COUNTS.map(
        (threads) =>
          timePython<Measurement>(
            'train.py',
            serializeJob({ peer, threads, seconds: PEER_TIMEOUT_SECONDS.python }),
          ).result,
      ),
    );
  const measureNodePeer = (peer: string) =>
    timeNode<Measurement>(
      join(PEERS_DIRECTORY, 'train.js'),
      serializeJob({ peer, seconds: PEER_TIMEOUT_SECONDS.javascript }),
    ).result;
  return {
    PyTorch: measurePythonPeer('pytorch'),
    'scikit-learn': measurePythonPeer('sklearn'),
    'TF.js': selectFastest([measureNodePeer('tfjsWasm'), measureNodePeer('tfjsCpu')]),
    'brain.js': measureNodePeer('brain'),
    // synaptic compiles one statement per connection, and does not finish on a large network.
    synaptic: workload.shape[0] < 100 ? measureNodePeer('synaptic') : { rate: NaN, error: null },
  };
}

const isSimilarError = (a: number, b: number): boolean => Math.max(a, b) <= 1.5 * Math.min(a, b) + 0.005;
const formatRate = (rate: number): string =>
  rate >= 1e6 ? `${formatNumber(rate / 1e6)} M` : rate > 0 ? `${formatNumber(rate / 1e3)} k` : '–';

export function benchmarkSpeed(names: readonly string[]): void {
  installJavaScriptPeers();
  const selectedNames =
    names.length === 0
      ? Object.keys(WORKLOADS)
      : names.flatMap((name) => (name === 'nearby' ? Object.keys(VARIANT_WORKLOADS) : name));
  const results = selectedNames.map((name) => {
    console.error(`Timing ${name}`);
    const workload = { ...WORKLOADS, ...VARIANT_WORKLOADS }[name];
    const rowCount =
      statSync(`${ensureDataset(workload.data)}.f32`).size /
      Float32Array.BYTES_PER_ELEMENT /
      (workload.shape[0] + 1);
    const rates = THREAD_COUNTS.map((threads) => measureStudioRate(workload, rowCount, threads));
    return { name, workload, rates, error: measureStudioError(workload), peers: measurePeers(workload) };
  });

  const peerNames = Object.keys(results[0].peers);
  printTable(
    [
      'Rows a second',
      ...THREAD_COUNTS.map((threads) => `MLP Studio, ${threads} thread${threads > 1 ? 's' : ''}`),
      ...peerNames,
      'Ratio',
      'Target',
    ],
    results.map(({ name, workload, rates, peers }) => {
      const peerRates = Object.values(peers).map(({ rate }) => rate);
      const ratio = rates[rates.length - 1] / Math.max(...peerRates.filter(Number.isFinite));
      return [
        name,
        ...[...rates, ...peerRates].map(formatRate),
        `${formatNumber(ratio)}×`,
        `${workload.targetSpeedup}×${ratio < workload.targetSpeedup ? ', missed' : ''}`,
      ];
    }),
  );
  printTable(
    ['Error reached', 'MLP Studio', ...peerNames],
    results.map(({ name, error: studioError, peers }) => [
      name,
      formatNumber(studioError, 2),
      ...Object.values(peers).map(({ error }) =>
        error === null
          ? '–'
          : formatNumber(error, 2) +
            (isSimilarError(studioError, error) ? '' : error < studioError ? ', lower' : ', higher'),
      ),
    ]),
  );
  const worseResults = results.filter(
    ({ error: studioError, peers: { PyTorch } }) =>
      PyTorch.error !== null && studioError > PyTorch.error && !isSimilarError(studioError, PyTorch.error),
  );
  if (worseResults.length > 0)
    throw new Error(
      `The error is well above PyTorch's on ${worseResults.map(({ name }) => name).join(', ')}.`,
    );
}
