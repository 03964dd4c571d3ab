// Hashes of document sections, for optimistic concurrency control. The extension host also loads this module.

import { hash } from 'node:crypto';
import { memoizeByIdentity } from '../util/memoize';
import type { NetworkDocument } from './schema';

/** Hashes by top-level document key. */
export type SectionHashes = Partial<Record<keyof NetworkDocument, string>>;

const hashInlineRows = memoizeByIdentity((rows: object) => hash('sha256', JSON.stringify(rows)));

/** Hashes the JSON form of `value`. The hash of inline `rows`, which can be large, is memoized. */
export const hashJson = (value: unknown): string =>
  hash(
    'sha256',
    JSON.stringify([value], (key, member: unknown) =>
      key === 'rows' && Array.isArray(member) ? hashInlineRows(member) : member,
    ),
  );

export const hashSections = (document: Partial<NetworkDocument>): SectionHashes =>
  Object.fromEntries(Object.entries(document).map(([key, section]) => [key, hashJson(section)]));

export function matchesSectionHashes(document: NetworkDocument, expectedHashes: SectionHashes): boolean {
  const keys = Object.keys(expectedHashes) as (keyof NetworkDocument)[];
  return keys.every((key) => hashJson(document[key]) === expectedHashes[key]);
}
