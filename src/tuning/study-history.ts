// Saves a document's latest search and cross-validation among its runs, whose quotas and moves they share.

import { parseWithChecksum, serializeWithChecksum } from '../run-history/entry-format';
import { findHistory, openHistory } from '../run-history/history-index';
import { RunStore } from '../run-history/run-store';

export type StudyKind = 'search' | 'crossValidation';

/** Change the number when the format of a study changes. Older studies are then ignored. */
const getFileName = (kind: StudyKind): string => `${kind}-1`;

/** Returns the entries that hold a study of `kind`, newest first. */
async function readStudyEntries(store: RunStore, kind: StudyKind): Promise<{ id: string; bytes: Buffer }[]> {
  const entries = (await store.listEntries()).map(async ({ id }) => {
    const bytes = await store.readEntryFile(id, getFileName(kind));
    return bytes ? [{ id, bytes }] : [];
  });
  return (await Promise.all(entries)).flat();
}

/** Replaces the document's saved study of `kind`. */
export async function saveStudy(documentPath: string, kind: StudyKind, study: object): Promise<void> {
  const store = new RunStore(await openHistory(documentPath));
  const previousEntries = await readStudyEntries(store, kind);
  await store.addEntry(new Map([[getFileName(kind), serializeWithChecksum(study)]]));
  for (const { id } of previousEntries) await store.deleteEntry(id);
}

/** Returns undefined if the document has no readable study of `kind`. */
export async function loadStudy(documentPath: string, kind: StudyKind): Promise<unknown> {
  const history = await findHistory(documentPath);
  const entries = history ? await readStudyEntries(new RunStore(history), kind) : [];
  // After an interrupted write, the previous study is still there.
  return entries.map(({ bytes }) => parseWithChecksum(bytes)).find(Boolean);
}
