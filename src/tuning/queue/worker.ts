// The queue worker. Jobs run on other threads, so that the main thread can renew their locks.

import { once } from 'node:events';
import { WaitingError, Worker, type Job as QueuedJob } from 'bullmq';
import type { ThreadConfig } from '../../engine/runtime';
import { getErrorMessage } from '../../util/errors';
import { pluralize } from '../../util/text';
import { QueueConnection } from './connection';
import { ANY_WORKER_KEY, BUILD_ID, BUILD_WORKER_KEY, QUEUE, QUEUE_KEYS, renewKeys } from './keys';
import { parseJob, parseSearchId, serializeJobResult } from './messages';
import { StudyCache } from './study-cache';

const PRESENCE_TTL_MS = 5000;

/** A dead worker's job is requeued after `lockDuration` plus one or two `stalledInterval`s. */
const STALL_OPTIONS = { lockDuration: 5000, lockRenewTime: 2000, stalledInterval: 1000, maxStalledCount: 20 };

export interface QueueWorkerOptions {
  readonly threads: ThreadConfig;
  readonly signal: AbortSignal;
  readonly log: (text: string) => void;
}

/** Processes jobs until `signal` aborts, then returns its active jobs to the queue. */
export async function runQueueWorker(
  url: string,
  { threads, signal, log }: QueueWorkerOptions,
): Promise<void> {
  const connection = await QueueConnection.connect(url);
  const { redis } = connection;
  const studyCache = new StudyCache(redis, threads, log);

  async function processJob(job: QueuedJob<unknown>, token?: string): Promise<unknown> {
    // An expired job has only its id.
    if (!job.name) return null;
    const result = signal.aborted
      ? undefined
      : await studyCache.executeJob(parseSearchId(job.name), parseJob(job.data));
    if (result) return serializeJobResult(result);
    if (!signal.aborted) return null;
    await job.moveToWait(token);
    throw new WaitingError();
  }

  const worker = new Worker(QUEUE.name, processJob, {
    ...STALL_OPTIONS,
    prefix: QUEUE.prefix,
    connection: redis,
    concurrency: threads.count,
    removeOnComplete: { count: 0 },
    removeOnFail: { count: 0 },
    autorun: false,
  });
  worker.on('failed', (_, error) => log(`warning: A job failed. ${getErrorMessage(error)}`));
  worker.on('error', (error) => connection.handleError(error));

  async function renewLeases(): Promise<void> {
    await Promise.all([
      ...[BUILD_WORKER_KEY, ANY_WORKER_KEY].map((key) => redis.set(key, BUILD_ID, 'PX', PRESENCE_TTL_MS)),
      renewKeys(redis, QUEUE_KEYS),
      studyCache.evictFinishedStudies(),
    ]);
    worker.concurrency = studyCache.concurrency;
  }

  async function serveUntilAborted(): Promise<void> {
    await Promise.all([worker.waitUntilReady(), renewLeases()]);
    connection.runOnHeartbeat(renewLeases);
    worker.run().catch((error: unknown) => connection.reportFailure(error));
    log(
      `Working for the queue at ${connection.name} on ${pluralize(threads.count, 'thread')}, as mlp ${BUILD_ID}.`,
    );
    if (!signal.aborted) await once(signal, 'abort');
    await Promise.all([worker.close(), studyCache.evictAllStudies()]);
  }

  try {
    await connection.awaitUnlessFailed(serveUntilAborted());
  } finally {
    void worker.close(true);
    connection.close();
    await studyCache.evictAllStudies();
  }
}
