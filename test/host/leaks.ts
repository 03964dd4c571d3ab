import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { PREWARM_DELAY_MS } from '../../src/worker/prewarm';
import { waitUntil } from '../support/wait-until';
import { closeAllEditors, MOONS, openGraph, executeCommand, writeWorkspaceFile } from './support';

const MB = 2 ** 20;
/** The minimum address space that one WebAssembly memory reserves. */
const WASM_MEMORY_RESERVATION = 4096 * MB;
const ONE_EPOCH_DOCUMENT = {
  data: MOONS,
  layers: [{ units: 4 }, {}],
  training: { algorithm: 'adam', epochs: 1 },
  search: { epochs: 2 },
};

setFlagsFromString('--expose-gc');
const gc = runInNewContext('gc');

function readProcessStatus(name) {
  return Number(new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}

/** A snapshot is the only way to have another thread collect its garbage. */
async function measureHeap(thread) {
  (await thread.getHeapSnapshot()).destroy();
  const { used_heap_size, external_memory } = await thread.getHeapStatistics();
  return used_heap_size + external_memory;
}

/** Timers fire in order, so this resolves after the latest worker's prewarmed replacement has been started. */
const waitForPrewarm = () => sleep(PREWARM_DELAY_MS);

async function measureResources(thread?) {
  const worker = thread ? await measureHeap(thread) : 0;
  gc();
  return { worker, host: process.memoryUsage().heapUsed, addressSpace: 1024 * readProcessStatus('VmSize') };
}

async function assertNoGrowth(before, threadCount, thread?) {
  const waitForThreadsToExit = () =>
    waitUntil(() => readProcessStatus('Threads') <= threadCount, `no more than ${threadCount} threads`);
  await waitForThreadsToExit();
  const after = await measureResources(thread);
  await waitForThreadsToExit();
  const message = JSON.stringify({ before, after });
  assert.ok(after.addressSpace - before.addressSpace < WASM_MEMORY_RESERVATION, message);
  assert.ok(after.worker - before.worker < 4 * MB && after.host - before.host < 4 * MB, message);
}

describe('resource usage', () => {
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });
  afterEach(closeAllEditors);

  it('does not grow over 100 runs or repeated searches', async () => {
    const controller = await openGraph(writeWorkspaceFile('hundred.mlp.json', ONE_EPOCH_DOCUMENT));
    async function runWorkload(runCount) {
      await controller.studies.crossValidate(2);
      await controller.studies.runSearch({ trials: 2 });
      assert.equal(controller.views.studies.search.result.trials.length, 2);
      for (let index = 0; index < runCount; index++)
        await executeCommand('mlp.trainFromScratch', controller.uri);
      await controller.refresh();
      assert.equal(controller.views.controls.outcome.code, 'trained');
    }
    await Promise.all([runWorkload(10), waitForPrewarm()]);
    const [before, threadCount] = [
      await measureResources(controller.worker.thread),
      readProcessStatus('Threads'),
    ];
    await runWorkload(90);
    await assertNoGrowth(before, threadCount, controller.worker.thread);
  }).timeout(150_000);

  it('returns to its initial level when the editors are closed', async () => {
    // The previous test has started the prewarmed thread.
    const [before, threadCount] = [await measureResources(), readProcessStatus('Threads')];
    const controllerRefs = [];
    let prewarm;
    for (let index = 0; index < 3; index++) {
      const uri = writeWorkspaceFile(`closed${index}.mlp.json`, ONE_EPOCH_DOCUMENT);
      controllerRefs.push(new WeakRef(await openGraph(uri)));
      prewarm = waitForPrewarm();
      await executeCommand('mlp.train');
      await closeAllEditors();
    }
    await prewarm;
    await assertNoGrowth(before, threadCount);
    await waitUntil(() => {
      gc();
      return controllerRefs.every((ref) => !ref.deref());
    }, 'the controllers to be collected');
  });
});
