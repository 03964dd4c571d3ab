import assert from 'node:assert/strict';
import { driveTraining } from '../../../../src/training/driver';
import { WeightTimeline } from '../../../../src/training/timeline';
import { assertClose, startRun, trainInProcess } from '../../../support/core';
import { createEnsembleDocument, createNoisyDirectory } from '../../../support/noisy-table';

describe('EnsembleLoop', () => {
  const directory = createNoisyDirectory();
  const copyValues = ({ memberValues }) => memberValues.map((member) => member.map((values) => [...values]));

  it('gives the same result on any thread count, with patience and restarts', async () => {
    const document = createEnsembleDocument({ epochs: 40, patience: 2, restarts: 1 });
    const serial = await trainInProcess(document, { directory });
    const parallel = await trainInProcess(document, { directory, threadCount: 3 });
    assert.equal(parallel.run.loop.pool.workerThreads.length, 2);
    assert.deepEqual(parallel.document, serial.document);
    assert.deepEqual(parallel.run.loop.history.getCurve(), serial.run.loop.history.getCurve());
    assert.equal(serial.report.ending, 'patience');
    assert.deepEqual(serial.report.diagnostics, []);
  });

  it('keeps the epoch of each member that has the lowest loss on its fold', async () => {
    const document = createEnsembleDocument({ loss: 'mse', learningRate: 0.5, epochs: 20 });
    const { report, run } = await trainInProcess(document, { directory });
    const { validation } = run.loop.history.getCurve();
    assert.equal(validation.length, 20);
    assert.ok(report.metrics.outOfFold.loss < Math.min(...validation));
  });

  it('reports the out-of-fold loss and accuracy from the first epoch', async () => {
    const { report, run } = await trainInProcess(createEnsembleDocument({ loss: 'mse' }), {
      directory,
      stopAfter: 1,
    });
    assert.deepEqual([report.epochs, report.ending], [1, 'stopped']);
    assertClose(run.loop.validationLoss, report.metrics.outOfFold.loss, 1e-6);
    assert.deepEqual(run.computeValidationMetric(), { accuracy: report.metrics.outOfFold.accuracy });
  });

  it('stops at the epoch limit, and applies a new learning rate to the members on every thread', async () => {
    const run = await startRun(createEnsembleDocument(), { directory, threadCount: 2 });
    try {
      const initial = copyValues(run.loop);
      run.loop.advanceFor(Infinity, 2);
      const trained = copyValues(run.loop);
      trained.forEach((member, index) => assert.notDeepEqual(member, initial[index]));
      run.loop.settings = { ...run.settings, learningRate: 0 };
      run.loop.advanceFor(Infinity, 3);
      assert.equal(run.loop.epoch, 3);
      assert.deepEqual(copyValues(run.loop), trained);
    } finally {
      await run.dispose();
    }
  });

  it('finishes with all members of a timeline snapshot, and again with the best ones', async () => {
    const document = createEnsembleDocument();
    const run = await startRun(document, { directory });
    const timeline = new WeightTimeline(run.loop, 0);
    run.loop.onEpoch = (epoch) => timeline.record(epoch);
    run.loop.advanceFor(Infinity);
    const best = await run.finish();
    const first = await run.finish(timeline.selectNearest(1));
    const stopped = await trainInProcess(document, { directory, stopAfter: 1 });
    assert.equal(first.changes.fitted.fingerprint.weights, stopped.document.fitted.fingerprint.weights);
    assert.notDeepEqual(first.members, best.members);
    assert.deepEqual((await run.finish()).members, best.members);
  });

  it('throws the divergence of a member', async () => {
    const document = createEnsembleDocument({ algorithm: 'sgd', loss: 'mse', learningRate: 1e6 });
    const layers = [{ units: 4, activation: 'linear' }, { activation: 'linear' }];
    await assert.rejects(trainInProcess({ ...document, layers }, { directory }), { code: 'diverged' });
  });

  it('throws if a member thread exits', async () => {
    const run = await startRun(createEnsembleDocument(), { directory, threadCount: 2 });
    await run.loop.pool.workerThreads[0].terminate();
    await assert.rejects(driveTraining(run.loop), { code: 'thread-failed' });
    await run.dispose();
  });
});
