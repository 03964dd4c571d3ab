// Stores a study as one Redis hash, with a `size` field and the bytes in numbered chunks.

import type { Redis } from 'ioredis';
import { InputError } from '../../util/errors';
import type { Study } from '../study';
import { checkPackedSize, packMessage, unpackMessage } from './binary-codec';
import { getStudyKey, renewKeys } from './keys';
import { parseStudy } from './messages';
import { redactUnusedRows } from './redact-rows';

/** Far below Redis's value size limit, so that an upload does not starve other commands on a slow link. */
const CHUNK_BYTES = 2 ** 19;

export async function storeStudy(
  redis: Redis,
  searchId: string,
  study: Study,
  signal: AbortSignal,
): Promise<void> {
  const key = getStudyKey(searchId);
  const bytes = packMessage(redactUnusedRows(study));
  const setField = (field: string, value: Buffer | number) =>
    Promise.all([redis.hset(key, field, value), renewKeys(redis, [key])]);
  await setField('size', bytes.length);
  for (let offset = 0; offset < bytes.length && !signal.aborted; offset += CHUNK_BYTES)
    await setField(String(offset / CHUNK_BYTES), bytes.subarray(offset, offset + CHUNK_BYTES));
}

/** Reads the study into shared memory. Returns undefined if the search has ended. */
export async function fetchStudy(redis: Redis, searchId: string): Promise<Study | undefined> {
  const key = getStudyKey(searchId);
  const throwIfKeyExists = async () => {
    if (await redis.exists(key)) throw new InputError('invalid-queue-message', 'The study is incomplete.');
    return undefined;
  };
  const size = Number((await redis.hget(key, 'size')) ?? NaN);
  if (!Number.isInteger(size) || size < 0) return throwIfKeyExists();
  checkPackedSize(size);
  const bytes = new Uint8Array(new SharedArrayBuffer(size));
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
    const chunk = await redis.hgetBuffer(key, String(offset / CHUNK_BYTES));
    if (chunk?.length !== Math.min(CHUNK_BYTES, size - offset)) return throwIfKeyExists();
    bytes.set(chunk, offset);
  }
  return parseStudy(unpackMessage(bytes.buffer));
}
