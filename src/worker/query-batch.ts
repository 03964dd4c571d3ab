import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { serializeError, type SerializedError } from '../protocol/rpc';
import type { EditorSession } from './editor-session';
import type { Query, QueryResponse, QueryType } from './queries';
import type { TrainingThrottle } from './training-throttle';

/** Executes batches of queries. A query that throws does not affect the others. */
export class QueryExecutor {
  private readonly reportedErrors = new LRUCache<string, true>({ max: 100 });

  /** @param onError Called once for each distinct error, however often the query is polled. */
  constructor(
    private readonly session: Pick<EditorSession, 'handleQuery' | 'isObsoleteQuery'>,
    private readonly throttle: Pick<TrainingThrottle, 'isUnthrottled'>,
    private readonly onError: (queryType: QueryType, error: SerializedError) => void,
  ) {}

  /** The last frame of a `frameBatch` is taken together with the other results. */
  async executeBatch(queries: readonly Query[]): Promise<QueryResponse[]> {
    const frameBatches = await Promise.all(queries.map((query) => this.collectFrames(query)));
    const responses: QueryResponse[] = [];
    for (const [index, query] of queries.entries()) {
      const lastResponse = await this.executeQuery(query);
      responses.push({
        ...lastResponse,
        earlierResults: frameBatches[index].map((response) => response.result),
        // Use the minimum: longer timings include interruptions, and would needlessly delay the next batch.
        durationMs: Math.min(...[...frameBatches[index], lastResponse].map(({ durationMs }) => durationMs)),
        isRunUnthrottled: this.throttle.isUnthrottled,
      });
    }
    return responses;
  }

  private async collectFrames(query: Query): Promise<QueryResponse[]> {
    const { count = 1, intervalMs = 0 } = query.frameBatch ?? {};
    const startTime = performance.now();
    const frames: QueryResponse[] = [];
    while (frames.length < count - 1 && this.throttle.isUnthrottled) {
      frames.push(await this.executeQuery(query));
      await sleep(Math.max(0, startTime + frames.length * intervalMs - performance.now()));
    }
    return frames;
  }

  private async executeQuery(query: Query): Promise<QueryResponse> {
    try {
      return await this.session.handleQuery(query);
    } catch (error) {
      if (this.session.isObsoleteQuery(query)) return { durationMs: 0 };
      const serializedError = serializeError(error);
      const key = `${query.type} ${serializedError.diagnostic.message}`;
      if (!this.reportedErrors.get(key)) this.onError(query.type, serializedError);
      this.reportedErrors.set(key, true);
      return { error: serializedError.diagnostic, durationMs: 0 };
    }
  }
}
