import { once } from 'node:events';

/** Resolves to the value of `promise`, or to undefined as soon as one of `signals` aborts. */
export function awaitUnlessAborted<T>(
  promise: Promise<T>,
  ...signals: (AbortSignal | undefined)[]
): Promise<T | undefined> {
  const listenerController = new AbortController();
  const abortPromises = signals
    .filter((signal) => signal !== undefined)
    .map(async (signal) => {
      if (!signal.aborted) await once(signal, 'abort', { signal: listenerController.signal });
      return undefined;
    });
  return Promise.race([promise, ...abortPromises]).finally(() => listenerController.abort());
}
