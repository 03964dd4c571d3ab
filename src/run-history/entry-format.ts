// The file format of the run history.

import { computeShortHash } from '../util/hash';

export const [SUMMARY_FILE, CHECKPOINTS_FILE] = ['summary', 'states'];
/** Change this when the format of any file changes. Older files then fail their checksum. */
const FORMAT_TAG = 'runs 1';

/** Returns a checksum line followed by JSON. */
export function serializeWithChecksum(value: object): Buffer {
  const json = JSON.stringify(value);
  return Buffer.from(`${computeShortHash(FORMAT_TAG, json)}\n${json}`);
}

/** Returns undefined if the file is missing, truncated or corrupt. */
export function parseWithChecksum(bytes?: Buffer): unknown {
  const [checksum, json = ''] = (bytes ?? '').toString().split('\n');
  return checksum === computeShortHash(FORMAT_TAG, json) ? JSON.parse(json) : undefined;
}
