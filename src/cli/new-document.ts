import { existsSync, lstatSync } from 'node:fs';
import { createDeferredAccessor } from '../api/save-document';
import type { LoadContext } from '../data/load-table';
import { checkWritable, writeFilesAtomically, type FileToWrite } from '../fs/atomic-write';
import { resetHistory } from '../run-history/history-index';
import { InputError } from '../util/errors';
import { createCliContext } from './io';

interface NewDocument {
  /** Weights files that are written through this context stay in memory until `saveText`. */
  readonly context: LoadContext;
  readonly saveText: (text: string) => Promise<void>;
}

/** Checks that a new document can be written to `path`. It never overwrites a file. */
export async function prepareNewDocument(path: string): Promise<NewDocument> {
  const existsError = new InputError(
    'file-exists',
    `${path} exists already. Choose another name with --out.`,
  );
  const isAvailable = () => !lstatSync(path, { throwIfNoEntry: false });
  if (!existsSync(path)) await checkWritable(path);
  if (!isAvailable()) throw existsError;
  const weightFiles: FileToWrite[] = [];
  const context = createCliContext(path);
  return {
    context: { ...context, fileAccessor: createDeferredAccessor(path, weightFiles, context.fileAccessor) },
    async saveText(contents) {
      const files = [...weightFiles, { path, contents }];
      if (!(await writeFilesAtomically(files, () => Promise.resolve(isAvailable())))) throw existsError;
      await resetHistory(path);
    },
  };
}
