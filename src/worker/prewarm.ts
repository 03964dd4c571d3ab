// Prewarms one worker thread, since loading its code takes longer than loading a webview.

import { Worker } from 'node:worker_threads';

/** Long enough for the document that acquired the previous thread to render. */
export const PREWARM_DELAY_MS = 1000;

let prewarmedThread: Worker | undefined;
let prewarmTimer: NodeJS.Timeout | undefined;

/** @param script Must be the same in every call. */
export function acquireWorkerThread(script: string): Worker {
  const thread = prewarmedThread?.removeAllListeners('exit') ?? new Worker(script);
  prewarmedThread = undefined;
  clearTimeout(prewarmTimer);
  prewarmTimer = setTimeout(() => {
    // Ignore errors: the replacement thread will fail in the same way, and its client reports that.
    prewarmedThread = new Worker(script)
      .on('error', () => undefined)
      .on('exit', () => (prewarmedThread = undefined));
  }, PREWARM_DELAY_MS);
  return thread;
}
