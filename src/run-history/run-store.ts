// Stores the runs of all documents in the user's cache. Each run is an immutable directory whose name holds
// its time and size, so concurrent processes enforce the quotas without a lock.

import { randomBytes } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getCacheRoot } from '../fs/cache-root';

const BYTES_PER_MB = 2 ** 20;

interface Quota {
  readonly maxRunCount: number;
  readonly maxBytes: number;
}

const DEFAULT_QUOTAS: Record<'perDocument' | 'total', Quota> = {
  perDocument: { maxRunCount: 50, maxBytes: 256 * BYTES_PER_MB },
  total: { maxRunCount: 2000, maxBytes: 1024 * BYTES_PER_MB },
};

const ENTRY_NAME_PATTERN = /^([0-9a-f]{16})-((\d+)-(\d+)-[0-9a-f]{8})$/;

export interface RunStoreEntry {
  readonly key: string;
  readonly id: string;
  readonly time: number;
  readonly bytes: number;
}

export const getStoreDirectory = (): string => join(getCacheRoot(), 'runs');
const getEntryDirectory = ({ key, id }: Pick<RunStoreEntry, 'key' | 'id'>): string =>
  join(getStoreDirectory(), `${key}-${id}`);
const removeEntry = (entry: RunStoreEntry): Promise<void> =>
  rm(getEntryDirectory(entry), { recursive: true, force: true });

/** Returns the entries of all documents, newest first. */
export async function listAllEntries(): Promise<RunStoreEntry[]> {
  const names = await readdir(getStoreDirectory()).catch(() => []);
  return names
    .flatMap((name) => {
      const [, key, id, time, bytes] = ENTRY_NAME_PATTERN.exec(name) ?? [];
      return id ? { key, id, time: Number(time), bytes: Number(bytes) } : [];
    })
    .sort((a, b) => b.time - a.time || b.id.localeCompare(a.id));
}

function findEntriesOverQuota(entries: readonly RunStoreEntry[], quota: Quota): RunStoreEntry[] {
  let totalBytes = 0;
  return entries.filter(
    (entry, index) => (totalBytes += entry.bytes) > quota.maxBytes || index >= quota.maxRunCount,
  );
}

/** The entries of one network. */
export class RunStore {
  private readonly key: string;

  constructor(
    history: { readonly key: string },
    private readonly quotas = DEFAULT_QUOTAS,
  ) {
    this.key = history.key;
  }

  /** Returns the entries newest first, including incomplete ones. */
  async listEntries(): Promise<RunStoreEntry[]> {
    return (await listAllEntries()).filter(({ key }) => key === this.key);
  }

  /** Writes `files` in insertion order, then evicts the oldest entries over the quotas. */
  async addEntry(files: ReadonlyMap<string, Uint8Array>): Promise<void> {
    const { key, quotas } = this;
    const bytes = [...files.values()].reduce((sum, { length }) => sum + length, 0);
    const existingEntries = await listAllEntries();
    // Keep `time` strictly increasing, even if the clock is set back or two runs end in one millisecond.
    const time = Math.max(Date.now(), (existingEntries.at(0)?.time ?? 0) + 1);
    const entry = { key, id: `${time}-${bytes}-${randomBytes(4).toString('hex')}`, time, bytes };
    try {
      // Owner-only permissions, because an entry can contain an inline table.
      await mkdir(getEntryDirectory(entry), { recursive: true, mode: 0o700 });
      for (const [name, contents] of files) await writeFile(join(getEntryDirectory(entry), name), contents);
    } catch (error) {
      await removeEntry(entry).catch(() => undefined);
      throw error;
    }
    // Ignore failures: another process may be evicting the same entries, and the next write retries.
    await Promise.allSettled(
      findEntriesOverQuota(await this.listEntries(), quotas.perDocument).map(removeEntry),
    );
    await Promise.allSettled(findEntriesOverQuota(await listAllEntries(), quotas.total).map(removeEntry));
  }

  /** Resolves to undefined if the file cannot be read. */
  readEntryFile(id: string, name: string): Promise<Buffer | undefined> {
    return readFile(join(getEntryDirectory({ key: this.key, id }), name)).catch(() => undefined);
  }

  async deleteEntry(id: string): Promise<void> {
    await Promise.all((await this.listEntries()).filter((entry) => entry.id === id).map(removeEntry));
  }
}
