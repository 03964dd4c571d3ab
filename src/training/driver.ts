import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises';
import type { TrainingLoop } from './loop';

/** The time between two returns to the event loop, which bounds the latency of a stop signal or a query. */
const TIME_SLICE_MS = 6;

export interface DriveOptions {
  /** Ends the loop early. Its best weights so far stay available. */
  readonly stopSignal?: AbortSignal;
  /** Throttles or pauses the loop: returns how many epochs may be complete after the next time slice. */
  readonly getEpochLimit?: (loop: TrainingLoop) => number;
  /** Called after each time slice. `isThrottled` is true if the slice ended at the epoch limit. */
  readonly onProgress?: (loop: TrainingLoop, isThrottled: boolean) => void;
}

/** Advances a loop to its end or until `stopSignal`. The library, the command, the editor and the search all use it. */
export async function driveTraining(
  loop: TrainingLoop,
  { stopSignal, getEpochLimit, onProgress }: DriveOptions = {},
): Promise<void> {
  const interrupt = () => loop.interrupt();
  stopSignal?.addEventListener('abort', interrupt);
  try {
    while (!loop.stopReason && !stopSignal?.aborted) {
      const epochLimit = getEpochLimit?.(loop) ?? Infinity;
      loop.advanceFor(TIME_SLICE_MS, epochLimit);
      const isThrottled = loop.epoch >= epochLimit;
      onProgress?.(loop, isThrottled);
      await (isThrottled ? sleep(TIME_SLICE_MS) : yieldToEventLoop());
    }
  } finally {
    stopSignal?.removeEventListener('abort', interrupt);
  }
}
