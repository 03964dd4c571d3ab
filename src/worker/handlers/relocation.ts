// Request handlers that keep a document's weight files and active run consistent with its text and path.

import { parseDocument } from '../../document/parse';
import { relocateDataSpec, relocateTablePath, type FileMove } from '../../editing/relocate';
import { copyWeightFiles } from '../../editing/relocate-weights';
import { checkPathAllowed } from '../../fs/paths';
import { evictUnusedWeights } from '../../model/weight-file-cache';
import { listWeightsFiles } from '../../model/weight-storage';
import type { WorkerSession } from '../worker-session';

interface WeightFileParams {
  /** The path of the document that the weight files are beside. */
  readonly from: string;
  readonly names: string[];
}

export const relocationHandlers = {
  copyWeightFiles: ({ location }: WorkerSession, { from, names }: WeightFileParams) =>
    copyWeightFiles(names, { from, to: location.documentPath }, location.allowedRoots),

  /** Leaves a copy of each file that a document beside `from`, or one of `unsavedTexts`, references. */
  async moveWeightFiles(
    { location: { documentPath: to, allowedRoots } }: WorkerSession,
    { from, names, unsavedTexts }: WeightFileParams & { unsavedTexts: string[] },
  ) {
    await checkPathAllowed(to, to, allowedRoots);
    await copyWeightFiles(names, { from, to }, allowedRoots);
    await evictUnusedWeights(from, unsavedTexts, { previousNames: names, allowedRoots });
  },

  /** Updates the table paths of the latest run, so that its result still matches the document. */
  async relocateLatestRun(
    { latestRun, location: { documentPath: to, allowedRoots } }: WorkerSession,
    { from, moves }: { from: string; moves: readonly FileMove[] },
  ) {
    const relocate = (path: string) => relocateTablePath(path, { from, to }, moves, allowedRoots);
    if (latestRun) Object.assign(latestRun.dataSpec, await relocateDataSpec(latestRun.dataSpec, relocate));
  },

  /** Restores the referenced weight files and returns their names. With `eviction`, evicts the others. */
  async syncWeightFiles(
    { location: { documentPath, allowedRoots }, fileAccessor }: WorkerSession,
    { text, eviction }: { text: string; eviction?: { unsavedTexts: string[]; previousNames: string[] } },
  ) {
    const names = listWeightsFiles(parseDocument(text));
    for (const name of names) await fileAccessor.readWeights(name);
    if (eviction) {
      const { unsavedTexts, previousNames } = eviction;
      await evictUnusedWeights(documentPath, unsavedTexts, { previousNames, allowedRoots });
    }
    return names;
  },
};
