import assert from 'node:assert/strict';
import { computeBinEdges } from '../../../src/model/layers/bin-edges';
import { createArray, createTempDirectory, toCsvText, trainInProcess } from '../../support/core';
import { createNoisyRows } from '../../support/noisy-table';

describe('narrow quantile bins', () => {
  it('are merged where values differ by a rounding error or a subnormal amount', () => {
    const values = Float64Array.of(0, 1e-44, 1e-40, 1, 1 + 2 ** -23, 2, 2 + 2 ** -22);
    assert.deepEqual(computeBinEdges(values, 6), [0, 1, 2, 2, 2, 2, 2]);
  });

  it('do not make the default model diverge on a column of p-values', async () => {
    const pValues = createArray(120, (row) => (row % 10 < 7 ? 10 ** (-36 - row / 10) : row / 120));
    const rows = createNoisyRows(120).map(([x, y, , , label], row) => [x, y, x * y, pValues[row], label]);
    const directory = createTempDirectory({
      'rows.csv': toCsvText([['x', 'y', 'xy', 'p', 'label'], ...rows]),
    });
    const { report } = await trainInProcess(
      { version: 1, data: { file: 'rows.csv', targets: ['label'] }, training: { epochs: 2, ensemble: 2 } },
      { directory },
    );
    assert.ok(Number.isFinite(report.metrics.train.loss));
  });
});
