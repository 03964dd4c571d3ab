// A queue worker's LRU cache of studies, so that each is fetched once for all of its jobs.

import type { Redis } from 'ioredis';
import { LRUCache } from 'lru-cache';
import type { ThreadConfig } from '../../engine/runtime';
import { InputError } from '../../util/errors';
import { pluralize } from '../../util/text';
import type { JobResult, TrialJob } from '../study';
import { ThreadPoolExecutor } from '../thread-pool';
import { getStudyKey } from './keys';
import { fetchStudy } from './study-store';

/** Exceeded only while every cached study has a running job. */
const MAX_CACHED_STUDIES = 3;

class CachedStudy {
  pool?: ThreadPoolExecutor;
  /** One callback per running job, which resolves it with undefined. */
  readonly cancelCallbacks = new Set<(result: undefined) => void>();
  private foldCount = 0;
  private isDisposed = false;
  private readonly loaded: Promise<void>;

  constructor(redis: Redis, searchId: string, threads: ThreadConfig, log: (text: string) => void) {
    this.loaded = fetchStudy(redis, searchId).then((study) => {
      if (!study || this.isDisposed) return;
      this.foldCount = study.folds.length;
      this.pool = new ThreadPoolExecutor(study, threads);
      log(`Joined a search on ${study.tables[0].table.name}.`);
    });
  }

  executeJob(job: TrialJob): Promise<JobResult | undefined> {
    return new Promise((resolve, reject) => {
      this.cancelCallbacks.add(resolve);
      this.executeOnPool(job)
        .finally(() => this.cancelCallbacks.delete(resolve))
        .then(resolve, reject);
    });
  }

  async dispose(): Promise<void> {
    if (this.isDisposed) return;
    this.isDisposed = true;
    for (const cancel of this.cancelCallbacks) cancel(undefined);
    await this.pool?.close();
  }

  private async executeOnPool(job: TrialJob): Promise<JobResult | undefined> {
    await this.loaded;
    if (!this.pool || this.isDisposed) return undefined;
    if (job.fold >= this.foldCount)
      throw new InputError(
        'invalid-queue-message',
        `The job is for fold ${job.fold + 1}, but the study has ${pluralize(this.foldCount, 'fold')}.`,
      );
    return this.pool.executeJob(job);
  }
}

export class StudyCache {
  /** Keyed by search id. */
  private readonly studies: LRUCache<string, CachedStudy>;

  constructor(
    private readonly redis: Redis,
    private readonly threads: ThreadConfig,
    log: (text: string) => void,
  ) {
    this.studies = new LRUCache({
      // One extra entry per concurrent job, so that only `executeJob` evicts, and only idle studies.
      max: MAX_CACHED_STUDIES + threads.count,
      memoMethod: (searchId) => new CachedStudy(redis, searchId, threads, log),
      dispose: (study) => void study.dispose(),
    });
  }

  /**
   * Number of jobs to accept concurrently. Lower for a large study, which leaves the rest to other workers.
   */
  get concurrency(): number {
    return Math.min(
      this.threads.count,
      ...[...this.studies.values()].map(({ pool }) => pool?.concurrency ?? Infinity),
    );
  }

  /** Resolves to undefined if the study no longer exists, or is evicted while the job runs. */
  executeJob(searchId: string, job: TrialJob): Promise<JobResult | undefined> {
    const result = this.studies.memo(searchId).executeJob(job);
    for (const id of [...this.studies.rkeys()])
      if (this.studies.size > MAX_CACHED_STUDIES && this.studies.peek(id)?.cancelCallbacks.size === 0)
        this.studies.delete(id);
    return result;
  }

  async evictFinishedStudies(): Promise<void> {
    for (const searchId of [...this.studies.keys()])
      if (!(await this.redis.exists(getStudyKey(searchId)))) this.studies.delete(searchId);
  }

  /** Resolves once the studies' threads have terminated. */
  async evictAllStudies(): Promise<void> {
    const disposals = [...this.studies.values()].map((study) => study.dispose());
    this.studies.clear();
    await Promise.all(disposals);
  }
}
