import assert from 'node:assert/strict';
import { validateDocument } from '../../../src/training/validate';
import {
  assertClose,
  createArray,
  createTestContext,
  evaluateInProcess,
  trainInProcess,
} from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

describe('early stopping', () => {
  const findIgnoredSettings = (diagnostics) =>
    diagnostics.filter(({ code }) => code === 'ignored-setting').map(({ path }) => path);
  const createOverfittingDocument = (training) =>
    createTestDocument(
      createMoonsSpec(80, { validation: 0.5, test: 0 }),
      [{ units: 40 }, { units: 40 }, {}],
      {
        algorithm: 'adam',
        learningRate: 0.02,
        epochs: 300,
        ...training,
      },
    );

  for (const [stopReason, training, stopAfter] of [
    ['epochs', {}],
    ['patience', { patience: 25 }],
    ['stopped', {}, 200],
  ]) {
    it(`restores the bestLoss validation epoch when the stop reason is "${stopReason}"`, async () => {
      const { document, report, run } = await trainInProcess(createOverfittingDocument(training), {
        stopAfter,
      });
      const validationLosses = [...run.loop.history.getCurve().validation];
      const bestLoss = Math.min(...validationLosses);
      assert.equal(report.ending, stopReason);
      assert.equal(report.epochs, { epochs: 300, patience: report.bestEpoch + 25, stopped: 200 }[stopReason]);
      assert.equal(report.bestEpoch, validationLosses.indexOf(bestLoss) + 1);
      assert.ok(validationLosses.at(-1) > 1.05 * bestLoss, 'the run should overfit');
      assertClose((await evaluateInProcess(document)).metrics.validation.loss, bestLoss, 1e-6);
    });
  }

  it('runs every epoch without validation rows', async () => {
    const { report } = await trainInProcess(
      createTestDocument(XOR, [{ units: 3 }, {}], { algorithm: 'sgd', epochs: 57, patience: 1 }),
    );
    assert.deepEqual([report.epochs, report.bestEpoch], [57, 57]);
    assert.deepEqual(findIgnoredSettings(report.diagnostics), [['training', 'patience']]);
  });

  it('is reported as ignored by validateDocument if there are no validation rows', async () => {
    for (const validation of [0, 0.2]) {
      const context = createTestContext();
      await validateDocument(
        createTestDocument(createMoonsSpec(80, { validation }), [{}], { patience: 5 }),
        context,
      );
      assert.deepEqual(
        findIgnoredSettings(context.diagnostics.all),
        validation === 0 ? [['training', 'patience']] : [],
      );
    }
  });
});

describe('divergence', () => {
  const data = { generate: { name: 'curve' }, targets: ['y'], validation: 0 };
  const expectedError = { name: 'RunError', code: 'diverged', message: /epoch 1:.*learningRate/ };

  for (const precision of ['f32', 'f64']) {
    it(`stops a run in its first epoch in ${precision}`, async () => {
      await assert.rejects(
        trainInProcess(
          createTestDocument(data, [{ units: 8 }, {}], {
            algorithm: 'sgd',
            learningRate: 50,
            epochs: 1e9,
            precision,
          }),
        ),
        expectedError,
      );
    });
  }

  it('is detected in the last step of a run', async () => {
    await assert.rejects(
      trainInProcess(
        createTestDocument(data, [{}], {
          algorithm: 'sgd',
          learningRate: 1e30,
          batchSize: 'full',
          epochs: 1,
        }),
      ),
      expectedError,
    );
  });
});

describe('restarts', () => {
  it('reinitialize the weights, and the attempt with the lowest loss is restored', async () => {
    const { run, report } = await trainInProcess(
      createTestDocument(XOR, [{ units: 2, activation: 'tanh' }, {}], {
        algorithm: 'adam',
        learningRate: 0.1,
        schedule: 'cosine',
        epochs: 100,
        restarts: 5,
      }),
    );
    const { train: losses } = run.loop.history.getCurve();
    const finalLosses = createArray(6, (attempt) => losses[100 * attempt + 99]);
    assert.ok(createArray(6, (attempt) => losses[100 * attempt]).every((loss) => loss > 0.6));
    assert.equal(new Set(finalLosses).size, 6);
    assert.deepEqual(
      [report.epochs, report.bestEpoch],
      [600, 100 * (finalLosses.indexOf(Math.min(...finalLosses)) + 1)],
    );
  });
});
