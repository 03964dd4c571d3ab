// Loads a model for display before its table has been read.

import { PLACEHOLDER_TABLE_PATH, type LoadContext } from '../data/load-table';
import { GENERATOR_DEFAULTS } from '../data/synthetic-data';
import type { DataSpec, NetworkDocument } from '../document/schema';
import type { FileAccessor } from '../fs/file-accessor';
import { loadModel } from '../model/load-model';
import type { Model } from '../model/model';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';

/** A smaller table loads about as fast as a preview. */
const MIN_PREVIEW_SIZE = { cells: 30_000, bytes: 250_000 };
const ROWS_PER_CLASS = 3;

async function isLargeTable({ file, generate }: DataSpec, files: FileAccessor): Promise<boolean> {
  const { rows: rowCount, inputs: inputCount } = { ...GENERATOR_DEFAULTS, ...generate };
  if (generate) return rowCount * inputCount >= MIN_PREVIEW_SIZE.cells;
  return file !== undefined && (await files.open(file)).size >= MIN_PREVIEW_SIZE.bytes;
}

/** A trained model needs no rows. The first rows of a generated table contain all its columns and classes. */
function createPlaceholderDataSpec({ data, layers, fitted }: NetworkDocument): DataSpec | undefined {
  const { classes: classCount } = { ...GENERATOR_DEFAULTS, ...data.generate };
  if (fitted) return { file: PLACEHOLDER_TABLE_PATH, targets: data.targets };
  // Default layers depend on the row count.
  if (!data.generate || !layers) return undefined;
  return {
    ...data,
    generate: { ...data.generate, rows: ROWS_PER_CLASS * classCount },
    validation: 0,
    test: 0,
  };
}

/** Returns undefined if the table is small or the architecture depends on it. */
export async function loadPreviewModel(
  document: NetworkDocument,
  { fileAccessor }: LoadContext,
): Promise<Model | undefined> {
  const data = createPlaceholderDataSpec(document);
  if (!data || !(await isLargeTable(document.data, fileAccessor))) return undefined;
  const unreadable = {
    ...fileAccessor,
    open: () => Promise.reject(new InputError('no-table', 'A preview does not read the table.')),
  };
  const model = await loadModel(
    { ...document, data },
    { fileAccessor: unreadable, diagnostics: new DiagnosticCollector() },
    { table: 'skip' },
  );
  return { ...model, document, dataset: undefined };
}
