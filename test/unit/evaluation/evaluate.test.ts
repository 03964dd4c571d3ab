import assert from 'node:assert/strict';
import { createTempDirectory, evaluateInProcess, toCsvText, trainInProcess } from '../../support/core';
import { createTableDocument, HEADER, ROWS } from '../../support/table';

describe('held-out rows', () => {
  const formatTable = (rows) => toCsvText([HEADER, ...rows]);
  const directory = createTempDirectory({
    't.csv': formatTable(ROWS.slice(0, 300)),
    'new.csv': formatTable(ROWS.slice(300)),
    'outliers.csv': formatTable(ROWS.slice(300).map(([x, , , kind]) => [1e6 * x, '', 'violet', kind])),
    'mixed.csv': formatTable(ROWS.slice(260)),
  });

  it('are marked as not held out if training rows cannot be distinguished from new rows', async () => {
    const { document } = await trainInProcess(createTableDocument({ inputs: ['colour'] }), {
      directory,
    });
    assert.equal((await evaluateInProcess(document, directory)).heldOut, true);
    assert.equal((await evaluateInProcess(document, directory, 'mixed.csv')).heldOut, false);
  });

  it('are the same in evaluate when the group column has an explicit type', async () => {
    const { document, report } = await trainInProcess(
      createTableDocument({ group: 'z', types: { z: 'category' } }),
      {
        directory,
      },
    );
    assert.deepEqual((await evaluateInProcess(document, directory)).metrics.test, report.metrics.test);
  });

  it('do not affect the encoding or the weights', async () => {
    const [normalResult, outlierResult] = [
      await trainInProcess(createTableDocument({ test: 'new.csv' }), { directory }),
      await trainInProcess(createTableDocument({ test: 'outliers.csv' }), { directory }),
    ];
    assert.deepEqual(outlierResult.document.fitted.inputs, normalResult.document.fitted.inputs);
    assert.deepEqual(outlierResult.document.layers, normalResult.document.layers);
  });

  it('never include a training row, from a test file or in evaluate', async () => {
    const { document, report } = await trainInProcess(
      createTableDocument({ test: 'mixed.csv', validation: 0 }),
      { directory },
    );
    assert.equal(report.rows.test, 100);
    const { sharedRows, metrics } = await evaluateInProcess(document, directory, 'mixed.csv');
    assert.equal(sharedRows, 40);
    assert.deepEqual(metrics.test, (await evaluateInProcess(document, directory, 'new.csv')).metrics.test);
    assert.equal((await evaluateInProcess(document, directory, 't.csv')).metrics.test, undefined);
  });
});
