import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { NetworkDocument } from '../document/schema';
import { hashJson, hashSections, type SectionHashes } from '../document/section-hashes';
import type { TrainedSections } from '../training/apply-result';
import { RunError } from '../util/errors';

export interface StoredRunResult {
  /** Section hashes that the document must match for the result to be applied without confirmation. */
  readonly expectedHashes: SectionHashes;
  readonly before: TrainedSections;
  /** Undefined if the run failed. */
  readonly after?: TrainedSections;
  /** The hashes of `after.layers`, and of the layers of each epoch that has been kept. */
  readonly layerHashes: readonly string[];
}

/**
 * @param document The document that the run started from.
 * @param settings The other sections that the result replaces.
 */
export function createRunResult(
  document: NetworkDocument,
  after?: TrainedSections,
  settings: Partial<NetworkDocument> = {},
): StoredRunResult {
  const { data, layers, fitted } = document;
  const keys = Object.keys(settings) as (keyof NetworkDocument)[];
  const before = { ...Object.fromEntries(keys.map((key) => [key, document[key]])), layers, fitted };
  return {
    expectedHashes: hashSections({ data, ...before }),
    before,
    after: after && { ...settings, ...after },
    layerHashes: after ? [hashJson(after.layers)] : [],
  };
}

/** Whether `document` has layers that the run wrote, so that a reset discards no later edit. */
export const isResettable = ({ layerHashes }: StoredRunResult, { layers }: NetworkDocument): boolean =>
  layerHashes.includes(hashJson(layers));

/** Returns what a reset writes. A section that the result replaced, and that was edited since, is omitted. */
export function getResetSections(
  { before, after }: StoredRunResult,
  document: NetworkDocument,
): TrainedSections {
  const { layers, fitted, ...settings } = before;
  const written: Partial<NetworkDocument> = after ?? {};
  const uneditedSettings = Object.entries(settings).filter(
    ([key]) =>
      hashJson(document[key as keyof NetworkDocument]) === hashJson(written[key as keyof NetworkDocument]),
  );
  return { ...Object.fromEntries(uneditedSettings), layers, fitted };
}

/**
 * Holds the run results that the host refers to by id. Each has a backup file, so that it can still be
 * applied or reset after the worker thread has been replaced.
 */
export class RunResultStore {
  private readonly results = new Map<string, StoredRunResult>();

  constructor(private readonly getBackupDirectory: () => string) {}

  async get(id: string): Promise<StoredRunResult> {
    try {
      return (
        this.results.get(id) ??
        (deserialize(await readFile(join(this.getBackupDirectory(), id))) as StoredRunResult)
      );
    } catch (cause) {
      throw new RunError('no-result', 'The result of the run is no longer available. Train again.', {
        cause,
      });
    }
  }

  async set(id: string, result: StoredRunResult): Promise<void> {
    const directory = this.getBackupDirectory();
    this.results.set(id, result);
    try {
      await mkdir(directory, { recursive: true, mode: 0o700 });
      await writeFile(join(directory, id), serialize(result));
    } catch {
      // A failed backup does not fail the run: the result is still in memory.
    }
  }

  async deleteAllExcept(retainedId?: string): Promise<void> {
    const directory = this.getBackupDirectory();
    for (const id of this.results.keys()) if (id !== retainedId) this.results.delete(id);
    for (const id of await readdir(directory).catch(() => []))
      if (id !== retainedId) await rm(join(directory, id)).catch(() => undefined);
  }
}
