// Entry point of a bundle that is loaded only with --queue, and is excluded from the .vsix.

export { QueueConnection } from './connection';
export { QueueExecutor } from './queue-executor';
export { runQueueWorker } from './worker';
