// Runs a kernel on several threads. The main thread publishes a job, and every thread claims chunks of it
// until none remain. Only claimed chunks are awaited, so a preempted idle thread blocks no other.

import { RunError } from '../util/errors';
import { ParallelismAutotuner } from './autotuner';
import { getKernelExportName, type KernelPlan } from './compiler';

type KernelFunction = (
  taskIndex: number,
  batchRowCount: number,
  batchStart: number,
  scratchAddress: number,
) => void;

// Int32 indices into the control block. The words that the main thread waits on have their own cache line.
const PENDING_CHUNK_COUNT = 0;
const FAILURE_FLAG = 1;
const WAITER_COUNT = 32;
const JOB_ID = 64;
const KERNEL_INDEX = 65;
const BATCH_ROW_COUNT = 66;
const BATCH_START = 67;
const FIRST_CHUNK_FLAG = 68;

/** A thread spins for about 0.1 ms before it sleeps: waking takes longer than most gaps between kernels. */
const SPIN_COUNT = 20_000;
const WAIT_TIMEOUT_MS = 50;
/** A chunk takes milliseconds. After this many wait timeouts, its thread is presumed dead. */
const MAX_TIMEOUT_COUNT = 200;

export function createControlBlock(plans: readonly KernelPlan[]): Int32Array {
  const wordCount = FIRST_CHUNK_FLAG + Math.max(0, ...plans.map(({ chunkCount }) => chunkCount));
  return new Int32Array(new SharedArrayBuffer(wordCount * Int32Array.BYTES_PER_ELEMENT));
}

export function reportThreadFailure(controlBlock: Int32Array): void {
  Atomics.store(controlBlock, FAILURE_FLAG, 1);
}

export class KernelExecutor {
  private readonly kernels: KernelFunction[];
  private readonly autotuner = new ParallelismAutotuner();

  /**
   * @param startOffset Where this thread starts claiming chunks, in [0, 1). A fixed offset keeps the same
   * weights in its cache on every step.
   */
  constructor(
    private readonly controlBlock: Int32Array,
    private readonly plans: readonly KernelPlan[],
    exports: WebAssembly.Exports,
    private readonly scratchAddress: number,
    private readonly startOffset: number,
  ) {
    this.kernels = plans.map((_, index) => exports[getKernelExportName(index)] as KernelFunction);
  }

  /** Runs all tasks of a kernel, together with any available worker threads. */
  dispatchKernel(kernelIndex: number, batchRowCount: number, batchStart: number): void {
    const { controlBlock } = this;
    const { taskCount, chunkCount, needsAutotuning } = this.plans[kernelIndex];
    if (needsAutotuning && !this.autotuner.shouldRunInParallel()) {
      this.runTasks(kernelIndex, 0, taskCount, batchRowCount, batchStart);
      return;
    }

    controlBlock[KERNEL_INDEX] = kernelIndex;
    controlBlock[BATCH_ROW_COUNT] = batchRowCount;
    controlBlock[BATCH_START] = batchStart;
    controlBlock[PENDING_CHUNK_COUNT] = chunkCount;
    for (let chunkIndex = 0; chunkIndex < chunkCount; chunkIndex++)
      Atomics.store(controlBlock, FIRST_CHUNK_FLAG + chunkIndex, 1);
    Atomics.add(controlBlock, JOB_ID, 1);
    this.notifyWaiters(JOB_ID);

    this.runAvailableChunks();
    let timeoutCount = 0;
    for (let pendingCount; (pendingCount = Atomics.load(controlBlock, PENDING_CHUNK_COUNT)) > 0;) {
      if (this.waitForChange(PENDING_CHUNK_COUNT, pendingCount, WAIT_TIMEOUT_MS)) continue;
      if (Atomics.load(controlBlock, FAILURE_FLAG) || ++timeoutCount > MAX_TIMEOUT_COUNT) {
        throw new RunError('thread-failed', 'A compute thread failed or timed out while running a kernel.');
      }
    }
  }

  /** Runs chunks of each published job until the thread is terminated. */
  runWorkerLoop(): never {
    for (;;) {
      const jobId = Atomics.load(this.controlBlock, JOB_ID);
      this.runAvailableChunks();
      this.waitForChange(JOB_ID, jobId, Infinity);
    }
  }

  private runAvailableChunks(): void {
    const { controlBlock, plans } = this;
    const offeredChunkCount = plans[Atomics.load(controlBlock, KERNEL_INDEX)].chunkCount;
    const firstChunk = Math.floor(this.startOffset * offeredChunkCount);
    for (let step = 0; step < offeredChunkCount; step++) {
      const chunkIndex = (firstChunk + step) % offeredChunkCount;
      if (!this.tryClaimChunk(chunkIndex)) continue;
      // Read after the claim: the chunk may belong to a newer job than the one that this thread saw above.
      const kernelIndex = controlBlock[KERNEL_INDEX];
      const { taskCount, chunkCount } = plans[kernelIndex];
      const [firstTask, endTask] = [
        Math.floor((chunkIndex * taskCount) / chunkCount),
        Math.floor(((chunkIndex + 1) * taskCount) / chunkCount),
      ];
      this.runTasks(
        kernelIndex,
        firstTask,
        endTask,
        controlBlock[BATCH_ROW_COUNT],
        controlBlock[BATCH_START],
      );
      if (Atomics.sub(controlBlock, PENDING_CHUNK_COUNT, 1) === 1) this.notifyWaiters(PENDING_CHUNK_COUNT);
    }
  }

  private tryClaimChunk(chunkIndex: number): boolean {
    const wordIndex = FIRST_CHUNK_FLAG + chunkIndex;
    return (
      Atomics.load(this.controlBlock, wordIndex) === 1 &&
      Atomics.compareExchange(this.controlBlock, wordIndex, 1, 0) === 1
    );
  }

  private runTasks(
    kernelIndex: number,
    firstTask: number,
    endTask: number,
    batchRowCount: number,
    batchStart: number,
  ): void {
    for (let taskIndex = firstTask; taskIndex < endTask; taskIndex++)
      this.kernels[kernelIndex](taskIndex, batchRowCount, batchStart, this.scratchAddress);
  }

  private notifyWaiters(wordIndex: number): void {
    if (Atomics.load(this.controlBlock, WAITER_COUNT) > 0) Atomics.notify(this.controlBlock, wordIndex);
  }

  private waitForChange(wordIndex: number, value: number, timeoutMs: number): boolean {
    const { controlBlock } = this;
    for (let spin = 0; spin < SPIN_COUNT; spin++)
      if (Atomics.load(controlBlock, wordIndex) !== value) return true;
    Atomics.add(controlBlock, WAITER_COUNT, 1);
    const waitResult = Atomics.wait(controlBlock, wordIndex, value, timeoutMs);
    Atomics.sub(controlBlock, WAITER_COUNT, 1);
    return waitResult !== 'timed-out';
  }
}
