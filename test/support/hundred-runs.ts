// A process that trains 100 times, and prints its thread count and memory use after runs 10 and 100.
// Its argument is the number of threads. It needs --expose-gc.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { trainInProcess } from './core';
import { createTestDocument } from './networks';

const threadCount = Number(process.argv[2]);
const data = { generate: { name: 'curve', rows: 64 }, targets: ['y'] };
const createSgdDocument = (learningRate, epochs) =>
  createTestDocument(data, [{ units: 96 }, { units: 96 }, {}], {
    algorithm: 'sgd',
    batchSize: 64,
    learningRate,
    epochs,
  });

async function trainAndAssertStopReason(expectedStopReason, document, maxEpochs?) {
  const { report, run } = await trainInProcess(document, { threadCount, stopAfter: maxEpochs });
  assert.deepEqual(
    [report.ending, run.session.runtime.workerThreads.length],
    [expectedStopReason, threadCount - 1],
  );
}
const SCENARIOS = [
  () => trainAndAssertStopReason('epochs', createSgdDocument(0.001, 2)),
  () => trainAndAssertStopReason('stopped', createSgdDocument(0.001, 1000), 1),
  () => assert.rejects(trainInProcess(createSgdDocument(1e6, 1000), { threadCount }), { code: 'diverged' }),
];

async function measureResources() {
  // One garbage collection can make further objects unreachable.
  for (let round = 0; round < 3; round++) {
    gc();
    await sleep(50);
  }
  const status = readFileSync('/proc/self/status', 'utf8');
  const readStatusField = (name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)[1]);
  const { heapUsed, external } = process.memoryUsage();
  return {
    threads: readStatusField('Threads'),
    addressSpace: 1024 * readStatusField('VmSize'),
    bytes: heapUsed + external,
  };
}

const measurements = [];
for (let run = 1; run <= 100; run++) {
  await SCENARIOS[run % SCENARIOS.length]();
  if (run === 10 || run === 100) measurements.push(await measureResources());
}
console.log(JSON.stringify(measurements));
