// Saves a model. The path is checked before the work starts, and a result that cannot be written there goes to a
// fallback path.

import { existsSync } from 'node:fs';
import { DOCUMENT_SUFFIX, parseDocument } from '../document/parse';
import { serializeDocument } from '../document/serialize';
import { relocateDataSpec, relocateTablePath } from '../editing/relocate';
import { checkWritable, writeFilesAtomically, type FileToWrite } from '../fs/atomic-write';
import type { FileAccessor } from '../fs/file-accessor';
import { describeSystemError } from '../fs/open-file';
import { resolveRealPath } from '../fs/paths';
import { createDiskAccessor } from '../model/disk-file-accessor';
import type { Model } from '../model/model';
import { getDocumentPrecision } from '../model/precision';
import { evictUnusedWeights, writeToWeightCache } from '../model/weight-file-cache';
import { createSidecarFile, getWeightFileStem } from '../model/weight-file-paths';
import { listWeightsFiles, storeWeights } from '../model/weight-storage';
import { chooseOutputHistory, openHistory, recordVersion, type History } from '../run-history/history-index';
import type { DiagnosticCollector } from '../util/diagnostics';
import { getErrorMessage, InputError, RunError } from '../util/errors';
import { readDocumentText, type DocumentSource } from './document-source';

/** Resolves to the run history of the saved file. */
export type SaveModel = (model: Model, diagnostics: DiagnosticCollector) => Promise<History>;

/** Returns an accessor for the document at `path` that appends weights files to `files` instead of writing them. */
export function createDeferredAccessor(
  path: string,
  files: FileToWrite[],
  base = createDiskAccessor(path),
): FileAccessor {
  return {
    ...base,
    writeWeights: async (name, bytes) => void files.push(await createSidecarFile(path, name, bytes)),
  };
}

/** Returns the weights files of the document to be overwritten. Throws if `path` is another kind of file. */
function listReplacedWeightFiles(path: string, text: string): string[] {
  try {
    return listWeightsFiles(parseDocument(text));
  } catch {
    if (text === '' || path.endsWith(DOCUMENT_SUFFIX)) return [];
    throw new InputError('file-exists', `${path} exists and is not a network, so it is not overwritten.`);
  }
}

/** Writes `files` to the cache, which may be on another disk. Returns a message with the outcome. */
async function saveToCache(files: readonly FileToWrite[], outputPath: string): Promise<string> {
  try {
    const paths = await writeToWeightCache(files);
    return `The result is in ${paths[paths.length - 1]}. Copy it to ${outputPath} when that can be written.`;
  } catch {
    return 'The result could not be saved in the cache either.';
  }
}

/**
 * Checks `outputPath`, and returns a function that saves a model there in the formatting of `source`. If the file
 * changes in the meantime or is not writable, that function throws an error that names the fallback path.
 */
export async function prepareSave(source: DocumentSource, outputPath: string): Promise<SaveModel> {
  await checkWritable(outputPath);
  const readOutputText = async () =>
    existsSync(outputPath) ? await readDocumentText(outputPath) : undefined;
  const isInPlace =
    source.fileName !== undefined &&
    (await resolveRealPath(outputPath)) === (await resolveRealPath(source.path));
  const expectedText = isInPlace ? source.savedText : await readOutputText();
  const previousNames = listReplacedWeightFiles(outputPath, expectedText ?? '');
  const isUnchanged = () =>
    readOutputText().then(
      (text) => text === undefined || text === expectedText,
      () => false,
    );

  return async ({ document, specs, architecture, members }, diagnostics) => {
    const weightFiles: FileToWrite[] = [];
    const accessor = createDeferredAccessor(outputPath, weightFiles);
    const layers = await storeWeights(specs, architecture, members, getDocumentPrecision(document), accessor);
    const move = { from: source.path, to: outputPath };
    const tablePaths = await relocateDataSpec(document.data, (path) =>
      relocateTablePath(path, move, [move], undefined),
    );
    const contents = serializeDocument(source.text, {
      ...document,
      data: { ...document.data, ...tablePaths },
      layers,
    });
    const fallbackName = `${getWeightFileStem(outputPath)}.trained-${Date.now()}${DOCUMENT_SUFFIX}`;
    const fallbackFile = await createSidecarFile(outputPath, fallbackName, contents);
    const history = isInPlace
      ? await openHistory(outputPath)
      : await chooseOutputHistory(outputPath, source.path, document.data);
    let isSaved;
    try {
      isSaved = await writeFilesAtomically([...weightFiles, { path: outputPath, contents }], isUnchanged);
      if (!isSaved) await writeFilesAtomically([...weightFiles, fallbackFile]);
    } catch (error) {
      const outcome = await saveToCache([...weightFiles, fallbackFile], outputPath);
      throw new RunError(
        'file-unwritable',
        `${getErrorMessage(error)} ${outputPath} is unchanged. ${outcome}`,
      );
    }
    if (!isSaved)
      throw new RunError(
        'file-changed',
        `${outputPath} has changed since it was read, and was not overwritten. The result is in ${fallbackFile.path}.`,
      );
    if (isInPlace) source.savedText = contents;
    await evictUnusedWeights(outputPath, [], { previousNames }).catch((error: unknown) =>
      diagnostics.warn(
        'file-unwritable',
        `Could not remove old weights files: ${describeSystemError(error).replace(/\.$/, '')}.`,
      ),
    );
    return recordVersion(outputPath, history);
  };
}
