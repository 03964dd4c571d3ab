// Measures how the CPU time and memory of CLI commands grow when one dimension is scaled tenfold.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatNumber } from '../src/util/format';
import { Random } from '../src/util/random';
import { BENCH_DIRECTORY, printTable, writeBenchDocument } from './harness';
import { measureResourceUsage, type ResourceUsage } from './resource-usage';

const SCALE_FACTOR = 10;

interface JobSize {
  readonly rows: number;
  /** The number of numeric columns. */
  readonly columns: number;
  /** The cardinality of each of ten categorical columns. 0 omits those columns. */
  readonly categories: number;
  /** The width of the second hidden layer, which holds nearly all parameters if it is wide. */
  readonly units: number;
}

const BASE_JOB_SIZE: JobSize = { rows: 2000, columns: 10, categories: 0, units: 16 };
const JOBS: Record<string, readonly [dimension: keyof JobSize, job: JobSize]> = {
  '50,000 rows': ['rows', { ...BASE_JOB_SIZE, rows: 50_000 }],
  '500 columns': ['columns', { ...BASE_JOB_SIZE, columns: 500 }],
  '10 × 10 categories': ['categories', { ...BASE_JOB_SIZE, rows: 30_000, categories: 10 }],
  '10 × 1,000 categories': ['categories', { ...BASE_JOB_SIZE, rows: 30_000, categories: 1000 }],
  '1 million parameters': ['units', { ...BASE_JOB_SIZE, rows: 500, units: 16_000 }],
};

function writeTable({ rows, columns, categories }: JobSize): string {
  const random = new Random(1, 'scaling');
  const createCells = (length: number, createCell: (column: number) => string) =>
    Array.from({ length }, (_, column) => createCell(column));
  const categoryColumnCount = categories > 0 ? 10 : 0;
  const createRow = () => {
    const numbers = createCells(columns, () => random.nextNormal().toFixed(4));
    const categoryCells = createCells(
      categoryColumnCount,
      () => `k${Math.floor(categories * random.nextUniform())}`,
    );
    return [...numbers, ...categoryCells, Number(numbers[0]) + random.nextNormal() > 0 ? 'yes' : 'no'].join();
  };
  const file = join(BENCH_DIRECTORY, 'scaling.csv');
  writeFileSync(
    file,
    [
      [...createCells(columns + categoryColumnCount, (column) => `x${column}`), 'label'].join(),
      ...createCells(rows, createRow),
    ].join('\n'),
  );
  return file;
}

function measureCommands(job: JobSize): ResourceUsage[] {
  const path = writeBenchDocument('scaling', {
    data: { file: writeTable(job), targets: ['label'] },
    layers: [{ units: 64 }, { units: job.units }, {}],
    training: { algorithm: 'adam', epochs: 2, batchSize: 128 },
  });
  const trainedPath = join(BENCH_DIRECTORY, 'scaling-trained.mlp.json');
  return [
    measureResourceUsage('check', path),
    measureResourceUsage('train', path, '--out', trainedPath, '--threads', '1'),
    measureResourceUsage('predict', trainedPath),
  ];
}

/** @param selectedDimensions Keys of `JobSize` to scale, such as `rows`. If empty, all are scaled. */
export function benchmarkScaling(selectedDimensions: string[]): void {
  const formatGrowth = (before: number, after: number, unit: string) =>
    `${formatNumber(before, 3)} → ${formatNumber(after, 3)} ${unit} (${formatNumber(after / before, 2)}×)`;
  const rows = Object.entries(JOBS)
    .filter(([, [dimension]]) => selectedDimensions.length === 0 || selectedDimensions.includes(dimension))
    .flatMap(([name, [dimension, job]]) => {
      const [baseUsage, scaledUsage] = [job, { ...job, [dimension]: SCALE_FACTOR * job[dimension] }].map(
        measureCommands,
      );
      return ['check', 'train', 'predict'].map((command, index) => [
        index === 0 ? name : '',
        `\`${command}\``,
        formatGrowth(baseUsage[index].cpuSeconds, scaledUsage[index].cpuSeconds, 's'),
        formatGrowth(baseUsage[index].peakBytes / 1e6, scaledUsage[index].peakBytes / 1e6, 'MB'),
      ]);
    });
  printTable(['Ten times', 'Command', 'CPU time', 'Peak memory'], rows);
}
