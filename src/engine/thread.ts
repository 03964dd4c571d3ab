// Entry point of a compute worker thread.

import { parentPort, workerData } from 'node:worker_threads';
import type { KernelPlan } from './compiler';
import { KernelExecutor, reportThreadFailure } from './scheduler';

export interface ThreadData {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly controlBlock: Int32Array;
  readonly plans: readonly KernelPlan[];
  readonly scratchAddress: number;
  readonly startOffset: number;
}

const { module, memory, controlBlock, plans, scratchAddress, startOffset } = workerData as ThreadData;
const { exports } = new WebAssembly.Instance(module, { engine: { memory, dispatch: () => undefined } });
parentPort?.postMessage('ready');
try {
  new KernelExecutor(controlBlock, plans, exports, scratchAddress, startOffset).runWorkerLoop();
} finally {
  reportThreadFailure(controlBlock);
}
