import { createThreadConfig, TRIAL_THREAD_COUNT } from '../../engine/thread-config';
import { InputError } from '../../util/errors';
import { createInterruptSignal, logMessage } from '../io';

export const QUEUE_ENV_VARIABLE = 'MLP_QUEUE';

export interface QueueOptions {
  /** `true` if `--queue` has no URL. */
  readonly queue?: string | true;
}

export function getQueueUrl({ queue }: QueueOptions): string {
  const url = typeof queue === 'string' ? queue : process.env[QUEUE_ENV_VARIABLE];
  if (url === undefined)
    throw new InputError('invalid-argument', `Name the queue with --queue URL, or in ${QUEUE_ENV_VARIABLE}.`);
  return url;
}

export async function handleWorkerCommand(
  options: QueueOptions & { readonly threads?: number },
): Promise<void> {
  const url = getQueueUrl(options);
  // Imported lazily, so that no other command loads the queue's libraries.
  const { runQueueWorker } = await import('../../tuning/queue');
  const sigtermController = new AbortController();
  process.on('SIGTERM', () => sigtermController.abort());
  await runQueueWorker(url, {
    threads: createThreadConfig(options.threads ?? TRIAL_THREAD_COUNT),
    signal: AbortSignal.any([createInterruptSignal(), sigtermController.signal]),
    log: logMessage,
  });
}
