import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { ThreadConfig } from './runtime';

/** With more threads, synchronization dominates for networks of typical size. */
const MAX_DEFAULT_THREAD_COUNT = 8;

const getDefaultThreadCount = (coreCount: number): number =>
  Math.max(1, Math.min(coreCount, MAX_DEFAULT_THREAD_COUNT));

/** Leaves one core to VS Code: waiting for a preempted thread costs more than using one thread fewer. */
export const EDITOR_THREAD_COUNT = getDefaultThreadCount(availableParallelism() - 1);

/** Folds and trials run independently, so they use every core. */
export const TRIAL_THREAD_COUNT = availableParallelism();

/** The `imports` of package.json map `#thread` to its bundle, wherever the calling code is bundled. */
export const createThreadConfig = (count = getDefaultThreadCount(availableParallelism())): ThreadConfig => ({
  count,
  // Resolved on first use, so that a program that bundles the library still works on one thread.
  get scriptPath() {
    return createRequire(import.meta.url).resolve('#thread');
  },
});
