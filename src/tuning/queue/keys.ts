// Redis keys. Every key expires unless a running process renews it.

import type { Redis } from 'ioredis';
import { version } from '../../../package.json';

/** Defined by esbuild.js, since two builds with the same version number may compute different results. */
declare const SOURCE_HASH: string;

export const BUILD_ID = `${version}+${SOURCE_HASH}`;
const LEASE_MS = 60_000;

/** The queue is per build, so a worker never receives jobs from a different build. */
export const QUEUE = { prefix: 'mlp', name: BUILD_ID };

export const getQueueKey = (suffix: string): string => `${QUEUE.prefix}:${QUEUE.name}:${suffix}`;
export const getStudyKey = (searchId: string): string => getQueueKey(`study:${searchId}`);

/** Exists while this build has a worker. */
export const BUILD_WORKER_KEY = getQueueKey('worker');
/** Holds the build id of one running worker of any build. */
export const ANY_WORKER_KEY = `${QUEUE.prefix}:worker`;

/** BullMQ's internal keys, shared by all searches. */
export const QUEUE_KEYS = ['wait', 'active', 'stalled', 'events', 'meta', 'id', 'marker'].map(getQueueKey);

/** Resets the TTL of `keys` to `LEASE_MS`. Returns whether each key existed. */
export function renewKeys(redis: Redis, keys: readonly string[]): Promise<boolean[]> {
  return Promise.all(keys.map(async (key) => (await redis.pexpire(key, LEASE_MS)) === 1));
}
