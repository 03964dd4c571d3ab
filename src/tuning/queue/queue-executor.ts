// Executes a study's jobs on remote workers through a BullMQ queue.

import { randomUUID } from 'node:crypto';
import { Queue, QueueEvents } from 'bullmq';
import { getErrorMessage, RunError } from '../../util/errors';
import type { JobResult, Study, TrialExecutor, TrialJob } from '../study';
import type { QueueConnection } from './connection';
import {
  ANY_WORKER_KEY,
  BUILD_ID,
  BUILD_WORKER_KEY,
  getQueueKey,
  getStudyKey,
  QUEUE,
  QUEUE_KEYS,
  renewKeys,
} from './keys';
import { parseJobResult } from './messages';
import { storeStudy } from './study-store';

/** Further jobs stay in `backlog`, so that a long search neither fills Redis nor starves another search. */
const MAX_QUEUED_JOBS = 1024;

interface PendingJob {
  readonly job: TrialJob;
  readonly resolve: (result: JobResult) => void;
  /** Whether the job's key was missing at the previous heartbeat. */
  wasMissing?: boolean;
}

/** Any error fails the connection, after which the promises of pending jobs never settle. */
export class QueueExecutor implements TrialExecutor {
  private readonly searchId = randomUUID();
  private readonly queue: Queue;
  private readonly events: QueueEvents;
  private readonly backlog: PendingJob[] = [];
  /** Keyed by job id. */
  private readonly queuedJobs = new Map<string, PendingJob>();
  private sentJobCount = 0;
  private isClosed = false;
  private lastLogMessage?: string;

  private constructor(
    private readonly connection: QueueConnection,
    private readonly log: (text: string) => void,
  ) {
    const options = { prefix: QUEUE.prefix, connection: connection.redis };
    this.queue = new Queue(QUEUE.name, options).on('error', (error) => connection.handleError(error));
    // Read from the first event, since a job may complete before the listener starts.
    this.events = new QueueEvents(QUEUE.name, { ...options, lastEventId: '0' })
      .on('error', (error) => connection.handleError(error))
      .on('completed', ({ jobId, returnvalue }) => this.handleJobCompleted(jobId, returnvalue))
      .on('failed', ({ jobId, failedReason }) => {
        if (this.queuedJobs.has(jobId))
          connection.reportFailure(new RunError('queue-failed', `A job failed on a worker. ${failedReason}`));
      });
  }

  static async open(
    connection: QueueConnection,
    study: Study,
    signal: AbortSignal,
    log: (text: string) => void,
  ): Promise<TrialExecutor> {
    const executor = new QueueExecutor(connection, log);
    try {
      await connection.awaitUnlessFailed(
        storeStudy(connection.redis, executor.searchId, study, signal).then(() => executor.renewLeases()),
      );
    } catch (error) {
      await executor.close();
      throw error;
    }
    connection.runOnHeartbeat(() => executor.renewLeases());
    return executor;
  }

  executeJob(job: TrialJob): Promise<JobResult> {
    return new Promise((resolve) => {
      this.backlog.push({ job, resolve });
      this.enqueueNextJob();
    });
  }

  /** A running job cannot be removed. Its worker cancels it on detecting that the study key is deleted. */
  async close(): Promise<void> {
    this.isClosed = true;
    const ids = [...this.queuedJobs.keys()];
    this.queuedJobs.clear();
    const { connection, queue, events } = this;
    const deleteKeys = async () => {
      await connection.redis.unlink(getStudyKey(this.searchId));
      await Promise.all([...ids.map((id) => queue.remove(id)), renewKeys(connection.redis, QUEUE_KEYS)]);
    };
    await connection.awaitUnlessTimedOut(deleteKeys());
    await connection.awaitUnlessTimedOut(Promise.all([queue.close(), events.close()]));
  }

  private enqueueNextJob(): void {
    const pendingJob =
      this.queuedJobs.size < MAX_QUEUED_JOBS && !this.isClosed ? this.backlog.shift() : undefined;
    if (!pendingJob) return;
    const id = `${this.searchId}-${++this.sentJobCount}`;
    this.queuedJobs.set(id, pendingJob);
    this.enqueueJob(id, pendingJob.job).catch((error: unknown) => this.connection.reportFailure(error));
  }

  private async enqueueJob(jobId: string, job: TrialJob): Promise<void> {
    await this.queue.add(this.searchId, job, { jobId });
    await renewKeys(this.connection.redis, [getQueueKey(jobId), getQueueKey('wait')]);
  }

  private handleJobCompleted(id: string, value: unknown): void {
    const pendingJob = this.queuedJobs.get(id);
    // A worker returns null if the study is missing, which `renewLeases` reports at the next heartbeat.
    if (!pendingJob || value === null) return;
    try {
      pendingJob.resolve(parseJobResult(value));
    } catch (error) {
      this.connection.reportFailure(
        new RunError(
          'invalid-queue-message',
          `A worker returned an invalid result. ${getErrorMessage(error)}`,
        ),
      );
    }
    this.queuedJobs.delete(id);
    this.enqueueNextJob();
  }

  private async renewLeases(): Promise<void> {
    const { redis, name } = this.connection;
    const [hasStudy] = await renewKeys(redis, [getStudyKey(this.searchId), ...QUEUE_KEYS]);
    if (this.isClosed) return;
    if (!hasStudy)
      throw new RunError(
        'queue-failed',
        `The queue at ${name} no longer has this search’s table: the server was restarted or cleared, or the search was suspended for too long.`,
      );
    await Promise.all([this.renewJobs(), this.logIfNoWorker()]);
  }

  /** BullMQ trims old events, so a job that disappears without a completion event is enqueued again. */
  private async renewJobs(): Promise<void> {
    const jobs = [...this.queuedJobs];
    const keyExists = await renewKeys(
      this.connection.redis,
      jobs.map(([id]) => getQueueKey(id)),
    );
    for (const [index, [id, pendingJob]] of jobs.entries()) {
      const isLost = pendingJob.wasMissing && !keyExists[index] && this.queuedJobs.has(id);
      pendingJob.wasMissing = !keyExists[index] && !isLost;
      if (isLost) await this.enqueueJob(id, pendingJob.job);
    }
  }

  private async logIfNoWorker(): Promise<void> {
    const [matchingBuildId, anyBuildId] = await this.connection.redis.mget(BUILD_WORKER_KEY, ANY_WORKER_KEY);
    const hint =
      anyBuildId && anyBuildId !== BUILD_ID
        ? `A connected worker runs mlp ${anyBuildId}, but this search needs mlp ${BUILD_ID}.`
        : 'Start one with "mlp worker --queue URL".';
    const text = matchingBuildId ? undefined : `Waiting for a worker at ${this.connection.name}. ${hint}`;
    if (text && text !== this.lastLogMessage) this.log(text);
    this.lastLogMessage = text;
  }
}
