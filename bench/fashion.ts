// Test accuracy and training time on Fashion-MNIST with default settings.

import type { TrainingReport } from '../src/training/train';
import { formatNumber, formatPercent } from '../src/util/format';
import { ensureDataset } from './datasets';
import { printTable, timeCli, writeBenchDocument } from './harness';

export function benchmarkFashionMnist(): void {
  const data = { file: `${ensureDataset('fashion')}.csv`, targets: ['label'] };
  const rows = [data, { ...data, test: `${ensureDataset('fashionTest')}.csv` }].map((dataSpec) => {
    const { seconds, result } = timeCli<TrainingReport>(
      'train',
      writeBenchDocument('fashion', { data: dataSpec }),
    );
    const { test } = result.metrics;
    return [
      'test' in dataSpec ? 'The published test set' : 'The default split',
      formatPercent(test && 'accuracy' in test ? test.accuracy : NaN),
      formatNumber(seconds),
    ];
  });
  printTable(['Fashion-MNIST from CSV, by default', 'Test accuracy', 'Seconds, whole process'], rows);
}
