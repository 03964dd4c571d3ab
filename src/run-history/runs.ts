// Saves, lists and restores a document's runs.

import type { LoadContext } from '../data/load-table';
import type { FileAccessor } from '../fs/file-accessor';
import { describeSystemError } from '../fs/open-file';
import type { Model } from '../model/model';
import type { TrainingResult, TrainingRun } from '../training/train';
import { InputError, RunError } from '../util/errors';
import { computeShortHash } from '../util/hash';
import {
  createCheckpoints,
  restoreCheckpoint,
  type CheckpointKind,
  type Checkpoints,
  type RestoreResult,
} from './checkpoints';
import { CHECKPOINTS_FILE, parseWithChecksum, serializeWithChecksum, SUMMARY_FILE } from './entry-format';
import { findHistory, type History } from './history-index';
import { RunStore } from './run-store';
import { summarizeRun, type RunListEntry } from './run-summary';

/** For both checkpoints together. A larger run is saved without them, which bounds evictions and write time. */
const MAX_CHECKPOINT_BYTES = 32 * 2 ** 20;
const BYTES_PER_WEIGHT = { f32: 4, f64: 8 };

type StoredSummary = Omit<RunListEntry, 'id' | 'time'>;

/** Creates a `FileAccessor` for the weights files of a saved run. */
const createRunAccessor = (overrides: Partial<FileAccessor>): FileAccessor => ({
  documentStem: 'run',
  open: (path) => Promise.reject(new InputError('file-unreadable', `A saved run has no file ${path}.`)),
  readWeights: () => Promise.resolve(undefined),
  writeWeights: () => Promise.resolve(),
  ...overrides,
});

/** Returns the runs newest first. Corrupt entries are skipped, and are eventually evicted by the quotas. */
async function readSummaries(store: RunStore): Promise<RunListEntry[]> {
  const runs = (await store.listEntries()).map(async ({ id, time }) => {
    const summary = parseWithChecksum(await store.readEntryFile(id, SUMMARY_FILE)) as
      StoredSummary | undefined;
    return summary ? [{ ...summary, id, time }] : [];
  });
  return (await Promise.all(runs)).flat();
}

/** Returns the runs of the network at `documentPath`, newest first. */
export async function listRuns(documentPath: string): Promise<RunListEntry[]> {
  const history = await findHistory(documentPath);
  return history ? readSummaries(new RunStore(history)) : [];
}

export async function deleteRun(documentPath: string, id: string): Promise<void> {
  const history = await findHistory(documentPath);
  if (history) await new RunStore(history).deleteEntry(id);
}

/** Call this before the first training step. Call the returned function after the result is saved. */
export function createRunRecorder(
  run: TrainingRun,
  fromScratch: boolean,
): (result: TrainingResult, history: History) => Promise<void> {
  const initialModel = run.network;
  const isResumed =
    !fromScratch && (initialModel.document.layers ?? []).some(({ weights }) => weights !== undefined);
  const getWeightBytes = ({ architecture, members }: Model) =>
    architecture.parameterCount * members.length * BYTES_PER_WEIGHT[run.settings.precision];

  return async (result, history) => {
    const store = new RunStore(history);
    const files = new Map<string, Uint8Array>();
    const summary = summarizeRun(run, result, isResumed);
    const canRestore = getWeightBytes(initialModel) + getWeightBytes(run.network) <= MAX_CHECKPOINT_BYTES;
    if (canRestore) {
      const accessor = createRunAccessor({
        writeWeights: (name, bytes) => Promise.resolve(void files.set(name, bytes)),
      });
      files.set(
        CHECKPOINTS_FILE,
        serializeWithChecksum(await createCheckpoints(initialModel, run, result, accessor)),
      );
    }
    const runNumber = 1 + Math.max(0, ...(await readSummaries(store)).map((listedRun) => listedRun.number));
    // The summary is written last, so a run is listed only once it is complete.
    files.set(
      SUMMARY_FILE,
      serializeWithChecksum({ ...summary, number: runNumber, canRestore } satisfies StoredSummary),
    );
    await store.addEntry(files).catch((error: unknown) => {
      throw new RunError(
        'file-unwritable',
        `The run could not be added to the list of runs: ${describeSystemError(error)}.`,
      );
    });
  };
}

/** Returns `text` with a checkpoint of run `id` restored. */
export async function restoreRun(
  documentPath: string,
  { text, id, checkpointKind }: { text: string; id: string; checkpointKind: CheckpointKind },
  context: LoadContext,
): Promise<RestoreResult> {
  const corruptRunError = new InputError('corrupt-file', 'The run’s checkpoint is missing or corrupt.');
  const history = await findHistory(documentPath);
  if (!history) throw corruptRunError;
  const store = new RunStore(history);
  const checkpoints = parseWithChecksum(await store.readEntryFile(id, CHECKPOINTS_FILE)) as
    Checkpoints | undefined;
  if (!checkpoints) throw corruptRunError;
  async function readWeights(name: string): Promise<Buffer> {
    const bytes = await store.readEntryFile(id, name);
    if (!bytes || !name.includes(computeShortHash(bytes))) throw corruptRunError;
    return bytes;
  }
  return restoreCheckpoint(text, checkpoints, checkpointKind, createRunAccessor({ readWeights }), context);
}
