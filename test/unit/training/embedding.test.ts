import assert from 'node:assert/strict';
import { fuseOperations } from '../../../src/engine/fusion';
import { algorithms } from '../../../src/training/optimizers';
import { createTownData } from '../../support/categories';
import { assertClose, loadInProcess, startRun, trainInProcess } from '../../support/core';
import { createTestDocument } from '../../support/networks';

const trainDefaults = (data, training?) => trainInProcess(createTestDocument(data, undefined, training));

describe('training an embedding', () => {
  it('learns every value by default, and predicts the mean effect for an unseen one', async () => {
    const { document, report } = await trainDefaults(createTownData(151, 1800, { test: 0.2 }));
    assert.ok(report.metrics.test.rmse < 0.7, String(report.metrics.test.rmse));
    const { predictions } = await (await loadInProcess(document)).predict([{ x: 0.5, town: 'unseen' }]);
    assertClose(predictions[0], 1, 0.4);
  });

  describe('of an uninformative category', () => {
    const data = createTownData(301, 1500, { effectScale: 0, test: 0.2 });

    it('does not overfit by default', async () => {
      const { rmse } = (await trainDefaults(data)).report.metrics.test;
      assert.ok(rmse < 0.66, String(rmse));
    });

    it('overfits in a single network unless embeddingPrior is set', async () => {
      async function getTestRmse(embeddingPrior) {
        const document = createTestDocument(data, [{ kind: 'embedding' }, { units: 32 }, {}], {
          embeddingPrior,
        });
        return (await trainInProcess(document)).report.metrics.test.rmse;
      }
      const [regularized, unregularized] = [await getTestRmse(true), await getTestRmse(false)];
      assert.ok(regularized < 0.66 && unregularized > 1.15 * regularized, `${regularized}, ${unregularized}`);
    });
  });

  for (const training of [{}, { clipNorm: 1, l2: 0.1, batchSize: 300 }, { algorithm: 'rprop' }])
    it(`has no kernel that traverses the table with ${JSON.stringify(training)}`, async () => {
      const run = await startRun(createTestDocument(createTownData(500, 2000), undefined, training));
      const { settings, session } = run;
      const { graphs } = algorithms[settings.algorithm].createPlan(session.objective, settings, 2000, 0);
      await run.dispose();
      const { columns } = session.objective.parameters[0].table;
      const tableKernels = graphs.flatMap(fuseOperations).filter(({ shape }) => shape.columns === columns);
      assert.deepEqual(
        [...new Set(tableKernels.map(({ mainOperation }) => mainOperation?.kind))],
        ['scatter'],
      );
    });

  it('does not perturb an index in adversarial training', async () => {
    // Only the index predicts the target. Any perturbation of it would select the row of another value.
    const data = createTownData(41, 820);
    const rows = data.rows.map(([x, town], row) => [x, town, (row % 41) % 2 ? 'odd' : 'even']);
    const { report } = await trainDefaults({ ...data, rows }, { adversarial: 1, epochs: 20, ensemble: 1 });
    assert.equal(report.metrics.train.accuracy, 1);
  });

  it('gives bit-identical weights on any number of threads', async () => {
    const layers = [{ kind: 'embedding', width: 70 }, { units: 64 }, {}];
    const document = createTestDocument(createTownData(101, 1000), layers, { batchSize: 200, epochs: 3 });
    const results = [];
    for (const threadCount of [1, 3]) {
      const { run } = await trainInProcess(document, { threadCount });
      assert.equal(run.session.runtime.workerThreads.length, threadCount - 1);
      results.push(run.session.readWeights());
    }
    assert.deepEqual(results[1], results[0]);
  });
});
