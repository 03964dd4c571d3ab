// Benchmarks the batch forward pass against onnxruntime on the exported network.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ensureInteropPython, ROOT } from '../scripts/tools';
import { formatNumber } from '../src/util/format';
import { ensureDataset, type DatasetName } from './datasets';
import {
  BENCH_DIRECTORY,
  PEERS_DIRECTORY,
  printTable,
  timeCli,
  timeNode,
  timeProcess,
  writeBenchDocument,
} from './harness';

const CASES: [data: DatasetName, shape: string, activation: string][] = [
  ['tall', '20-8-8-2', 'tanh'],
  ['tall', '20-64-32-2', 'relu'],
  ['fashionTest', '784-128-10', 'relu'],
  ['fashionTest', '784-512-512-10', 'relu'],
];

export function benchmarkPrediction(): void {
  const rows = CASES.map(([name, shape, activation]) => {
    const [datasetPath, modelPath] = [ensureDataset(name), join(BENCH_DIRECTORY, 'prediction.onnx')];
    const widths = shape.split('-').slice(1).map(Number);
    const path = writeBenchDocument('prediction', {
      // Unscaled, so that neither side's time includes an encoding.
      data: { file: `${datasetPath}.csv`, targets: ['label'], validation: 0, test: 0, scale: 'none' },
      layers: [...widths.slice(0, -1).map((units) => ({ units, activation })), { units: widths.at(-1) }],
      training: { algorithm: 'adam', learningRate: 0.0001, batchSize: 256, epochs: 1 },
    });
    timeCli('train', path);
    timeCli('export', path, '--to', 'onnx', '--out', modelPath);
    const getMinSeconds = (measureSeconds: (threads: string) => number) =>
      Math.min(measureSeconds('1'), measureSeconds(String(availableParallelism())));
    const studioSeconds = getMinSeconds(
      (threads) => timeNode<number>('--import', 'tsx', join(ROOT, 'bench/forward.ts'), path, threads).result,
    );
    const peerSeconds = getMinSeconds(
      (threads) =>
        timeProcess<number>(ensureInteropPython(), [
          join(PEERS_DIRECTORY, 'predict.py'),
          modelPath,
          `${datasetPath}.f32`,
          threads,
        ]).result,
    );
    return [
      `${shape} \`${activation}\``,
      ...[1000 * studioSeconds, 1000 * peerSeconds].map((milliseconds) => formatNumber(milliseconds)),
      formatNumber(studioSeconds / peerSeconds, 2),
    ];
  });
  printTable(['Milliseconds', 'MLP Studio', 'onnxruntime', 'Ratio'], rows);
}
