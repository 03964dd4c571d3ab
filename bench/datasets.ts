import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { generateSyntheticData } from '../src/data/synthetic-data';
import { Random } from '../src/util/random';
import { BENCH_DIRECTORY } from './harness';

const FASHION_MNIST_DIRECTORY = process.env.FASHION_MNIST ?? '/usr/share/datasets/fashion-mnist';
const PIXEL_COUNT = 784;
const IMAGE_HEADER_BYTES = 16;
const LABEL_HEADER_BYTES = 8;

/** Each row holds the inputs, then the class label. */
type Rows = ArrayLike<number>[];

function loadFashionMnist(splitName: 'train' | 't10k'): Rows {
  if (!existsSync(FASHION_MNIST_DIRECTORY))
    throw new Error(
      "Install Debian's dataset-fashion-mnist, or set FASHION_MNIST to a directory with its four files.",
    );
  const readIdxFile = (name: string) =>
    gunzipSync(readFileSync(join(FASHION_MNIST_DIRECTORY, `${splitName}-${name}-ubyte.gz`)));
  const images = readIdxFile('images-idx3').subarray(IMAGE_HEADER_BYTES);
  const labels = readIdxFile('labels-idx1').subarray(LABEL_HEADER_BYTES);
  return Array.from(labels, (label, row) =>
    Uint8Array.of(...images.subarray(row * PIXEL_COUNT, (row + 1) * PIXEL_COUNT), label),
  );
}

/** Normally distributed inputs, with classes that are not linearly separable. */
function generateNormalRows(rowCount: number, inputCount: number): Rows {
  const random = new Random(1, 'table');
  return Array.from({ length: rowCount }, () => {
    const x = Array.from({ length: inputCount }, () => Number(random.nextNormal().toFixed(4)));
    return [...x, Number(x[0] * x[1] + Math.sin(2 * x[2]) + x[3] - x[4] + 0.3 * random.nextNormal() > 0)];
  });
}

const DATASETS = {
  xor: (): Rows => [0, 1, 2, 3].map((row) => [row >> 1, row & 1, (row >> 1) ^ (row & 1)]),
  spirals: (): Rows =>
    Array.from(generateSyntheticData({ name: 'spirals', rows: 500, noise: 0.02 }).rows, ([x1, x2, label]) => [
      4 * x1,
      4 * x2,
      label,
    ]),
  table: () => generateNormalRows(10_000, 30),
  table45: () => generateNormalRows(10_000, 45),
  tall: () => generateNormalRows(500_000, 20),
  fashion: () => loadFashionMnist('train'),
  fashionTest: () => loadFashionMnist('t10k'),
};

export type DatasetName = keyof typeof DATASETS;

/**
 * Writes NAME.csv for MLP Studio, and the same rows as raw floats to NAME.f32 for the peers.
 * Returns the path without an extension.
 */
export function ensureDataset(name: DatasetName): string {
  const path = join(BENCH_DIRECTORY, name);
  if (existsSync(`${path}.f32`)) return path;
  const rows = DATASETS[name]();
  const columnCount = rows[0].length;
  const header = [...Array.from({ length: columnCount - 1 }, (_, column) => `x${column + 1}`), 'label'];
  writeFileSync(
    `${path}.csv`,
    [header, ...rows].map((row) => `${Array.from<unknown>(row).join()}\n`).join(''),
  );
  const floats = new Float32Array(rows.length * columnCount);
  rows.forEach((row, index) => floats.set(row, index * columnCount));
  writeFileSync(`${path}.f32`, floats);
  return path;
}
