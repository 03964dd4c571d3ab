// Entry point of a document's worker thread, which does all data loading, training and evaluation.

import { parentPort } from 'node:worker_threads';
import { createThreadConfig, EDITOR_THREAD_COUNT, TRIAL_THREAD_COUNT } from '../engine/thread-config';
import { createRpcChannel } from '../protocol/rpc';
import { createThreadPoolFactory } from '../tuning/thread-pool';
import { createWorkerMethods } from './handlers';
import type { WorkerEvents } from './protocol';
import { WorkerSession } from './worker-session';

const session: WorkerSession = new WorkerSession(
  (method, ...args) => host.notify(method, ...args),
  createThreadConfig(EDITOR_THREAD_COUNT),
  createThreadPoolFactory(createThreadConfig(TRIAL_THREAD_COUNT)),
);

const host = createRpcChannel<WorkerEvents>(createWorkerMethods(session), {
  // Transfer an ArrayBuffer, since copying a large one would block the extension host.
  post: (message) => parentPort?.postMessage(message, message.r instanceof ArrayBuffer ? [message.r] : []),
  subscribe: (listener) => parentPort?.on('message', listener),
});
