import assert from 'node:assert/strict';
import {
  assertClose,
  createArray,
  createTempDirectory,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { createTableDocument, ROWS } from '../../../support/table';

describe('input and target encoding', () => {
  for (const marker of ['x', 'yes', 1]) {
    it(`encodes a column of "${marker}" and blanks as an indicator, and does not flag the blanks`, async () => {
      const rows = ROWS.map(([x], row) => [x, row % 2 ? marker : '', 'ab'[row % 2]]);
      const directory = createTempDirectory({ 't.csv': toCsvText([['x', 'indicator', 'kind'], ...rows]) });
      const { document, report } = await trainInProcess(createTableDocument(), { directory });
      assert.equal(report.metrics.test.accuracy, 1);
      assert.doesNotMatch((await predictInProcess(document, directory)).flags.join(), /indicator/);
    });
  }

  it('preserves values with a large offset in f32, and ignores a column that was constant in training', async () => {
    const rows = createArray(300, (row) => [1.7e12 + row / 2, 5, 1e9 + row, -row / 1000]);
    const directory = createTempDirectory({
      't.csv': toCsvText([['t', 'constant', 'u', 'v'], ...rows]),
      'new.csv': 't,constant\n1700000000075,5\n1700000000075,-9999\n',
    });
    const { document, report } = await trainInProcess(
      { version: 1, data: { file: 't.csv', targets: ['u', 'v'] } },
      { directory },
    );
    assert.ok(report.metrics.test.targets.u.rmse < 6 && report.metrics.test.targets.v.rmse < 0.006);
    const [original, changed] = (await predictInProcess(document, directory, 'new.csv')).predictions;
    assertClose(original, [1e9 + 150, -0.15], 0.01);
    assert.deepEqual(changed, original);
  });
});
