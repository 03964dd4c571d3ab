// Runs a search or a cross-validation on local threads or on a queue.

import { createThreadConfig, TRIAL_THREAD_COUNT } from '../engine/thread-config';
import type { TrialExecutorFactory } from '../tuning/study';
import { createThreadPoolFactory } from '../tuning/thread-pool';
import type { DocumentOptions } from './options';

/** Calls `runStudy` with a signal that aborts with `options.signal`, or when the queue fails. */
export async function runWithExecutor<Result>(
  { queue, signal, onNotice, threads = TRIAL_THREAD_COUNT }: DocumentOptions & { readonly queue?: string },
  runStudy: (createExecutor: TrialExecutorFactory, signal?: AbortSignal) => Promise<Result>,
): Promise<[Result, queueError?: Error]> {
  if (queue === undefined)
    return [await runStudy(createThreadPoolFactory(createThreadConfig(threads)), signal)];

  const { QueueExecutor, QueueConnection } = await import('../tuning/queue');
  const connection = await QueueConnection.connect(queue);
  const { failureSignal } = connection;
  try {
    const studySignal = AbortSignal.any([signal ?? [], failureSignal].flat());
    const log = (text: string) => onNotice?.({ code: 'queue-status', level: 'info', text });
    const result = await runStudy(
      (study) => QueueExecutor.open(connection, study, studySignal, log),
      studySignal,
    );
    return [result, failureSignal.reason as Error | undefined];
  } catch (error) {
    throw failureSignal.reason ?? error;
  } finally {
    connection.close();
  }
}
