// Executes a study's jobs on local worker threads.

import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { ThreadConfig } from '../engine/runtime';
import { getErrorMessage, RunError } from '../util/errors';
import { estimateEncodedBytes, type JobResult, type Study, type TrialExecutor, type TrialJob } from './study';

/**
 * Each job encodes its own copy of the rows. Above this total, fewer jobs run concurrently, with more threads
 * each.
 */
const MAX_ENCODED_BYTES = 256 * 2 ** 20;

/** Returns a deep copy whose typed arrays use shared memory, so that threads do not duplicate them. */
function copyToSharedMemory(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyToSharedMemory);
  if (typeof value !== 'object' || value === null) return value;
  if (!ArrayBuffer.isView(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, copyToSharedMemory(child)]));
  if (value.buffer instanceof SharedArrayBuffer) return value;
  const buffer = new SharedArrayBuffer(value.byteLength);
  new Uint8Array(buffer).set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  return new (value.constructor as new (buffer: SharedArrayBuffer) => unknown)(buffer);
}

interface PendingJob {
  readonly job: TrialJob;
  readonly resolve: (result: Promise<JobResult>) => void;
}

/** Starts worker threads on demand. */
export class ThreadPoolExecutor implements TrialExecutor {
  /** Maximum number of concurrent jobs. */
  readonly concurrency: number;
  private readonly script: string;
  private readonly workerData: object;
  private readonly workers = new Set<Worker>();
  private readonly idleWorkers: Worker[] = [];
  private pendingJobs: PendingJob[] = [];

  constructor(study: Study, { count, scriptPath }: ThreadConfig) {
    this.concurrency = Math.max(
      1,
      Math.min(count, Math.floor(MAX_ENCODED_BYTES / estimateEncodedBytes(study))),
    );
    this.script = join(dirname(scriptPath), 'trainer.js');
    this.workerData = {
      study: copyToSharedMemory(study),
      threads: { count: Math.floor(count / this.concurrency), scriptPath },
    };
  }

  executeJob(job: TrialJob): Promise<JobResult> {
    return new Promise((resolve) => {
      this.pendingJobs.push({ job, resolve });
      this.dispatchNextJob();
    });
  }

  async close(): Promise<void> {
    this.pendingJobs = [];
    await Promise.all([...this.workers].map((worker) => worker.removeAllListeners('message').terminate()));
  }

  private dispatchNextJob(): void {
    const next =
      this.idleWorkers.length > 0 || this.workers.size < this.concurrency
        ? this.pendingJobs.shift()
        : undefined;
    next?.resolve(this.runOnWorker(next.job));
  }

  private async runOnWorker(job: TrialJob): Promise<JobResult> {
    const worker =
      this.idleWorkers.pop() ?? new Worker(this.script, { workerData: this.workerData, execArgv: [] });
    this.workers.add(worker);
    worker.postMessage(job);
    try {
      const [result] = (await once(worker, 'message')) as [JobResult];
      this.idleWorkers.push(worker);
      return result;
    } catch (error) {
      this.workers.delete(worker);
      throw new RunError('thread-failed', `A training thread failed: ${getErrorMessage(error)}`);
    } finally {
      this.dispatchNextJob();
    }
  }
}

export const createThreadPoolFactory = (threads: ThreadConfig) => (study: Study) =>
  Promise.resolve(new ThreadPoolExecutor(study, threads));
