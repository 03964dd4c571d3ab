import assert from 'node:assert/strict';
import { startRun, trainInProcess } from '../../../support/core';
import { createEnsembleDocument, createNoisyDirectory } from '../../../support/noisy-table';

describe('the setup of a run', () => {
  const directory = createNoisyDirectory();

  it('rejects an ensemble above the parameter limit before it trains', async () => {
    const document = {
      ...createEnsembleDocument({ ensemble: 32 }),
      layers: [{ units: 1000 }, { units: 1000 }, {}],
    };
    await assert.rejects(startRun(document, { directory }), { code: 'limit-exceeded' });
  });

  it('rejects a scale layer that is tied to a dense layer', async () => {
    const layers = [{ name: 'hidden', units: 3 }, { kind: 'scale', tiedTo: 'hidden' }, {}];
    const document = { ...createEnsembleDocument({}, { inputs: ['x'] }), layers };
    await assert.rejects(startRun(document, { directory }), { code: 'invalid-layer' });
  });

  it('gives a default single network the same split in its first run and from scratch', async () => {
    const data = { file: 'rows.csv', inputs: ['x', 'y'], targets: ['label'], scale: 'none' };
    const first = await trainInProcess({ version: 1, data, training: { epochs: 2 } }, { directory });
    const second = await trainInProcess(first.document, { directory, fresh: true });
    assert.equal(first.report.members, 1);
    assert.deepEqual(second.report.rows, first.report.rows);
    assert.deepEqual(second.document.layers, first.document.layers);
  });
});
