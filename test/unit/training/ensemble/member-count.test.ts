import assert from 'node:assert/strict';
import { trainInProcess } from '../../../support/core';
import { createEnsembleDocument, createNoisyDirectory, createNoisyRows } from '../../../support/noisy-table';

describe('the member count', () => {
  const directory = createNoisyDirectory();
  const train = (document, options = {}) => trainInProcess(document, { directory, ...options });
  const listCodes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
  const setCount = (document, ensemble) => ({ ...document, training: { ...document.training, ensemble } });
  let trained;
  before(async () => (trained = await train(createEnsembleDocument())));

  it('is 1 for a drawn network', async () => {
    const { document, report } = await train({ ...createEnsembleDocument(), training: { epochs: 1 } });
    assert.deepEqual([report.members, document.fitted.training.ensemble], [1, 1]);
    assert.equal(report.metrics.outOfFold, undefined);
  });

  it('is the stored default when training from scratch, at most the number of groups', async () => {
    const { data, fitted } = trained.document;
    const document = {
      ...trained.document,
      training: { epochs: 1 },
      fitted: { ...fitted, defaultEnsemble: 5 },
    };
    const retrained = await train(document, { fresh: true });
    assert.equal(retrained.report.members, 5);
    assert.equal((await train(retrained.document)).document.fitted.defaultEnsemble, 5);
    const grouped = await train({ ...document, data: { ...data, group: 'site' } }, { fresh: true });
    assert.equal(grouped.report.members, 3);
  });

  it('is an error if it is explicit and above the number of groups', async () => {
    await assert.rejects(train(createEnsembleDocument({ ensemble: 4 }, { group: 'site' })), {
      code: 'too-few-rows',
      path: ['training', 'ensemble'],
    });
  });

  it('must be 1 for gmdh', async () => {
    const data = { targets: ['day'], validation: 0.2 };
    const { layers: _layers, ...document } = createEnsembleDocument({ algorithm: 'gmdh' }, data);
    await assert.rejects(train(document), { code: 'unsupported-algorithm', path: ['training', 'ensemble'] });
  });

  it('is the stored count when continuing, and each member starts from its weights', async () => {
    const { report, run } = await train(setCount(trained.document, undefined));
    assert.deepEqual(listCodes(report), ['continued']);
    assert.equal(report.metrics.outOfFold.rows, report.rows.train);
    const [{ bias, members }] = trained.document.layers;
    assert.deepEqual(
      run.network.members.map(([hidden]) => [...hidden.bias.values].map(Math.fround)),
      [{ bias }, ...members].map((member) => member.bias.map(Math.fround)),
    );
  });

  it('may grow or shrink when continuing, without an out-of-fold score', async () => {
    for (const [memberCount, expectedCodes] of [
      [4, ['continued', 'continued', 'folds-not-held-out']],
      [2, ['continued', 'weights-discarded', 'folds-not-held-out']],
      [1, ['continued', 'weights-discarded']],
    ]) {
      const { report } = await train(setCount(trained.document, memberCount));
      assert.deepEqual([report.members, report.metrics.outOfFold], [memberCount, undefined]);
      assert.deepEqual(listCodes(report), expectedCodes);
    }
  });

  it('has no out-of-fold score after continuing on changed rows, until training from scratch', async () => {
    const options = { directory: createNoisyDirectory(createNoisyRows(150)) };
    const first = await train(trained.document, options);
    const second = await train(first.document, options);
    for (const { report } of [first, second]) {
      assert.ok(listCodes(report).includes('folds-not-held-out'));
      assert.deepEqual([report.metrics.outOfFold, report.bestEpoch], [undefined, 6]);
    }
    const { report } = await train(second.document, { ...options, fresh: true });
    assert.equal(report.metrics.outOfFold.rows, report.rows.train);
  });
});
