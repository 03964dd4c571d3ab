import assert from 'node:assert/strict';
import { WeightTimeline } from '../../../src/training/timeline';
import { createArray, roundTripDocument, startRun, trainInProcess } from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';
import { createConnectionRef, createEndpoint } from '../../support/view-fixtures';

describe('the weight timeline', () => {
  const document = createTestDocument(createMoonsSpec(100, { validation: 0.2 }), [{ units: 3 }, {}], {
    algorithm: 'sgd',
    epochs: 1000,
  });
  const connection = createConnectionRef(createEndpoint('input', 0), createEndpoint('hidden1', 1));

  it('displays and applies the weights of an earlier epoch', async () => {
    const editor = createTestEditor();
    await editor.train(document);
    const { snapshotEpochs } = await editor.sendQuery('progress');
    assert.deepEqual([snapshotEpochs[0], snapshotEpochs[1], snapshotEpochs.at(-1)], [0, 4, 1000]);
    const expected = (
      await trainInProcess({
        ...document,
        data: { ...document.data },
        training: { ...document.training, epochs: 8 },
      })
    ).document;
    assert.equal(expected.fitted.bestEpoch, 8);
    const { weight } = await editor.sendQuery('elementDetails', connection, { epoch: 8 });
    assert.equal(weight.value, Math.fround(expected.layers[0].weights[1][0]));
    assert.deepEqual([weight.history[2], weight.change], [weight.value, weight.value - weight.history[0]]);
    const { epochs, values } = await editor.sendQuery('metricCurve');
    assert.equal(values[epochs.indexOf(8)], expected.fitted.scores.validation.accuracy);
    const { trackedRun, snapshot } = editor.session.getEpochWeights(8);
    const { changes } = await trackedRun.run.finish(snapshot);
    assert.deepEqual(roundTripDocument({ ...document, ...changes }).layers, expected.layers);
    assert.deepEqual(changes.fitted.scores.validation, expected.fitted.scores.validation);
  });

  it('has no snapshots for a network of another shape', async () => {
    const editor = createTestEditor();
    await editor.train(document);
    await editor.showDocument({ ...document, layers: [{ units: 4 }, {}] });
    assert.equal((await editor.sendQuery('progress')).snapshotEpochs.length, 0);
    assert.equal((await editor.sendQuery('elementDetails', connection)).weight.history, undefined);
  });

  it('drops snapshots evenly to stay within its budget, and does not share their buffers', async () => {
    const { session, loop } = await startRun(document);
    const bytes = session.takeSnapshot().reduce((sum, { byteLength }) => sum + byteLength, 0);
    const timeline = new WeightTimeline(loop, 0, 12 * bytes);
    const [first] = session.trainableValues[0];
    for (let epoch = 1; epoch <= 1e6; epoch++) {
      session.trainableValues[0][0] = epoch;
      timeline.record(epoch);
    }
    assert.deepEqual(
      timeline.snapshots.map(({ epoch, memberValues: [values] }) => [epoch, values[0][0]]),
      createArray(8, (index) => [index * 2 ** 17, index * 2 ** 17 || first]),
    );
  });
});

describe('an active run', () => {
  const document = createTestDocument(XOR, [{ units: 3, activation: 'tanh' }, {}], {
    algorithm: 'sgd',
    learningRate: 0.5,
    epochs: 20,
  });

  it('applies a changed learning rate from the next epoch', async () => {
    const editor = createTestEditor();
    const updatedDocument = { ...document, training: { ...document.training, learningRate: 0.01 } };
    const trained = await editor.train(document, async ({ loop }) => {
      loop.advanceFor(Infinity, 10);
      await editor.showDocument(updatedDocument);
      loop.advanceFor(Infinity);
    });
    const firstHalf = (await trainInProcess({ ...document, training: { ...document.training, epochs: 10 } }))
      .document;
    assert.deepEqual(
      trained.layers,
      (await trainInProcess({ ...firstHalf, training: { ...updatedDocument.training, epochs: 10 } })).document
        .layers,
    );
    assert.equal(
      (await editor.showDocument({ ...trained, training: updatedDocument.training })).status,
      'trained',
    );
  });

  it('provides the displayed weights until the layers are edited', async () => {
    const editor = createTestEditor();
    await editor.train(document, async ({ loop, session }) => {
      await editor.showDocument(document);
      loop.advanceFor(Infinity, 10);
      assert.equal(
        (
          await editor.sendQuery(
            'elementDetails',
            createConnectionRef(createEndpoint('input', 0), createEndpoint('hidden1', 0)),
          )
        ).weight.value,
        session.readWeights()[0].weight.values[0],
      );
      assert.equal(
        (await editor.showDocument({ ...document, layers: [{ units: 5 }, {}] })).layers[1].units,
        5,
      );
    });
  });
});
