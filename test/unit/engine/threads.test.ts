import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { createControlBlock, KernelExecutor } from '../../../src/engine/scheduler';
import { Assembler } from '../../../src/engine/wasm/assembler';
import { encodeModule } from '../../../src/engine/wasm/binary';
import { createArray, createTestThreadOptions, startRun, trainInProcess } from '../../support/core';
import { createMoonsSpec, createTestDocument } from '../../support/networks';

describe('compute threads', () => {
  const createWideDocument = (training = {}) =>
    createTestDocument(
      createMoonsSpec(700),
      [{ units: 131, dropout: 0.2 }, { units: 150, activation: 'tanh' }, { from: ['hidden1', 'hidden2'] }],
      { algorithm: 'adam', batchSize: 90, epochs: 3, ...training },
    );

  for (const training of [{}, { precision: 'f64', clipNorm: 1, batchSize: 300 }]) {
    it(`give bit-identical weights with ${JSON.stringify(training)}`, async () => {
      const results = [];
      for (const threadCount of [1, 2, 5]) {
        const { run } = await trainInProcess(createWideDocument(training), { threadCount });
        assert.equal(run.session.runtime.workerThreads.length, threadCount - 1);
        results.push(run.session.readWeights());
      }
      assert.deepEqual(results[1], results[0]);
      assert.deepEqual(results[2], results[0]);
    });
  }

  it('complete a run after one is terminated between jobs', async () => {
    const run = await startRun(createWideDocument(), { threadCount: 3 });
    run.loop.advanceFor(Infinity, 1);
    await run.session.runtime.workerThreads[0].terminate();
    run.loop.advanceFor(Infinity);
    await run.finish();
    await run.dispose();
    assert.deepEqual(
      run.session.readWeights(),
      (await trainInProcess(createWideDocument())).run.session.readWeights(),
    );
  });

  it('throw instead of hanging when one fails during a job', async () => {
    const UNREACHABLE = 0x00;
    const assembler = new Assembler();
    assembler.emit(UNREACHABLE);
    const module = new WebAssembly.Module(encodeModule([assembler.buildFunction('kernel0')], true));
    const plans = [{ taskCount: 2, chunkCount: 2, needsAutotuning: false }];
    const controlBlock = createControlBlock(plans);
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
    const worker = new Worker(createTestThreadOptions(2).scriptPath, {
      workerData: { module, memory, controlBlock, plans, scratchAddress: 0, startOffset: 0.5 },
    });
    const workerError = once(worker, 'error');
    await once(worker, 'message');

    // The main thread's task sleeps for 20 ms, so that the worker claims the other task.
    const kernel0 = () => Atomics.wait(new Int32Array(memory.buffer), 0, 0, 20);
    const executor = new KernelExecutor(controlBlock, plans, { kernel0 }, 0, 0);
    assert.throws(() => createArray(500, () => executor.dispatchKernel(0, 0, 0)), { code: 'thread-failed' });
    assert.match((await workerError)[0].message, /unreachable/);
  });
});
