// Benchmarks complete CLI commands against equivalent Python scripts.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../scripts/tools';
import { formatNumber } from '../src/util/format';
import { ensureDataset } from './datasets';
import { printTable, selectFastestRun, timeCli, timePython, writeBenchDocument } from './harness';
import { measureResourceUsage } from './resource-usage';

const REPEAT_COUNT = 3;

const formatRatioRow = (label: string, studioValue: number, peerValue: number, unit: string): string[] => [
  label,
  `${formatNumber(studioValue)} ${unit}`,
  `${formatNumber(peerValue)} ${unit}`,
  formatNumber(studioValue / peerValue, 2),
];

export function benchmarkReading(): void {
  const penguins = join(ROOT, 'examples/penguins.csv');
  const penguinsTiming = selectFastestRun(REPEAT_COUNT, () =>
    timeCli('train', writeBenchDocument('penguins', { data: { file: penguins, targets: ['species'] } })),
  );
  const rows = [
    formatRatioRow(
      '`mlp train` on penguins, and a scikit-learn script',
      penguinsTiming.seconds,
      selectFastestRun(REPEAT_COUNT, () => timePython('pipeline.py', 'fit', penguins, 'species')).seconds,
      's',
    ),
  ];

  for (const name of ['fashion', 'tall'] as const) {
    const file = `${ensureDataset(name)}.csv`;
    const path = writeBenchDocument('reading', {
      data: { file, targets: ['label'] },
      training: { epochs: 1 },
    });
    const pandasSeconds = Math.min(
      ...Array.from({ length: REPEAT_COUNT }, () => timePython<number>('read.py', file).result),
    );
    rows.push(
      formatRatioRow(
        `${name}: \`mlp check\`, whole process, and \`read_csv\` alone`,
        selectFastestRun(REPEAT_COUNT, () => timeCli('check', path)).seconds,
        pandasSeconds,
        's',
      ),
      formatRatioRow(
        `${name}: peak memory of \`mlp train\`, and the encoded matrix`,
        measureResourceUsage('train', path).peakBytes / 1e6,
        statSync(`${ensureDataset(name)}.f32`).size / 1e6,
        'MB',
      ),
    );
  }
  printTable(['', 'MLP Studio', 'Beside', 'Ratio'], rows);
}
