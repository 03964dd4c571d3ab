import type { DatasetName } from './datasets';

export interface Workload {
  readonly data: DatasetName;
  readonly shape: readonly number[];
  readonly activation: 'sigmoid' | 'tanh' | 'relu';
  readonly algorithm: 'sgd' | 'adam';
  readonly learningRate: number;
  readonly batchSize: number;
  /** Every library's error is compared after this many epochs. */
  readonly epochs: number;
  /** Enough epochs to time MLP Studio as a whole process. */
  readonly timedEpochs: number;
  /** The required speedup over the fastest peer. */
  readonly targetSpeedup: number;
}

const sgd = { algorithm: 'sgd' } as const;
const adam = { activation: 'relu', algorithm: 'adam', learningRate: 0.001 } as const;

const xor: Workload = {
  ...sgd,
  data: 'xor',
  shape: [2, 4, 1],
  activation: 'sigmoid',
  learningRate: 1,
  batchSize: 4,
  epochs: 5000,
  timedEpochs: 1e7,
  targetSpeedup: 3,
};
const spiral: Workload = {
  ...sgd,
  data: 'spirals',
  shape: [2, 8, 8, 1],
  activation: 'tanh',
  learningRate: 0.05,
  batchSize: 10,
  epochs: 600,
  timedEpochs: 40_000,
  targetSpeedup: 7,
};
const table: Workload = {
  ...adam,
  data: 'table',
  shape: [30, 64, 32, 2],
  batchSize: 32,
  epochs: 10,
  timedEpochs: 300,
  targetSpeedup: 20,
};
const image: Workload = {
  ...adam,
  data: 'fashion',
  shape: [784, 128, 10],
  batchSize: 64,
  epochs: 4,
  timedEpochs: 16,
  targetSpeedup: 3,
};
const wide: Workload = {
  ...adam,
  data: 'fashion',
  shape: [784, 512, 512, 10],
  batchSize: 256,
  epochs: 3,
  timedEpochs: 5,
  targetSpeedup: 1.3,
};

export const WORKLOADS: Record<string, Workload> = { xor, spiral, table, image, wide };

/** Other widths, batch sizes and activations, with the `targetSpeedup` of their base workload. */
export const VARIANT_WORKLOADS: Record<string, Workload> = {
  'xor-5': { ...xor, shape: [2, 5, 1] },
  'spiral-10-7': { ...spiral, shape: [2, 10, 7, 1], batchSize: 12 },
  'table-45-70-25': { ...table, data: 'table45', shape: [45, 70, 25, 2], batchSize: 24 },
  'table-tanh': { ...table, activation: 'tanh' },
  'image-100': { ...image, shape: [784, 100, 10], batchSize: 50 },
  'wide-600-300': { ...wide, shape: [784, 600, 300, 10], batchSize: 200 },
  'wide-tanh': { ...wide, activation: 'tanh' },
  'wide-batch-2048': { ...wide, batchSize: 2048 },
};
