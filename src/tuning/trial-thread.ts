// Entry point of a `ThreadPoolExecutor` worker thread, which runs jobs sequentially.

import { parentPort, workerData } from 'node:worker_threads';
import type { ThreadConfig } from '../engine/runtime';
import { runJob } from './run-job';
import type { Study, TrialJob } from './study';

const { study, threads } = workerData as { study: Study; threads: ThreadConfig };

// A rejection is deliberately unhandled: it terminates the thread with an error event that the pool handles.
parentPort?.on('message', (job: TrialJob) => {
  void runJob(study, job, threads).then((result) => parentPort?.postMessage(result));
});
