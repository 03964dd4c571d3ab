import { createHash } from 'node:crypto';

export function computeShortHash(...parts: (string | NodeJS.ArrayBufferView)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 16);
}
