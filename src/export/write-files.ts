import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { NetworkDocument } from '../document/schema';
import { checkWritable, writeFilesAtomically } from '../fs/atomic-write';
import { resolveFromDocument, resolveRealPath } from '../fs/paths';
import { listWeightsFiles } from '../model/weight-storage';
import { InputError } from '../util/errors';
import type { ExportResult } from '.';
import { GENERATED_CODE_SIGNATURE } from './formats';

/** Throws if one of `paths` is the document, one of its tables or one of its weights files. */
async function checkNotDependencies(
  paths: readonly string[],
  documentPath: string,
  document: NetworkDocument,
): Promise<void> {
  const { file, validation, test } = document.data;
  const names = [file, validation, test, ...listWeightsFiles(document)].filter(
    (name) => typeof name === 'string',
  );
  const dependencies = [documentPath, ...names.map((name) => resolveFromDocument(documentPath, name))];
  const realDependencies = await Promise.all(dependencies.map((path) => resolveRealPath(path)));
  for (const path of paths)
    if (realDependencies.includes(await resolveRealPath(path)))
      throw new InputError('file-exists', `The network needs ${path}. Choose another name.`);
}

/**
 * The user chose the path of the first file. Other existing files are overwritten only if the first is from
 * an earlier export.
 */
export async function writeExportFiles(
  files: ExportResult['files'],
  documentPath: string,
  document: NetworkDocument,
): Promise<string[]> {
  const paths = files.map(({ path }) => path);
  const [primaryPath, ...secondaryPaths] = paths;
  if (/\.mlp\.json$/i.test(primaryPath))
    throw new InputError(
      'invalid-argument',
      `${primaryPath} has the extension of a network document. Choose another name.`,
    );
  await checkNotDependencies(paths, documentPath, document);
  await checkWritable(primaryPath);
  const conflictingPath = secondaryPaths.find(existsSync);
  if (
    conflictingPath &&
    !(existsSync(primaryPath) && (await readFile(primaryPath)).includes(GENERATED_CODE_SIGNATURE))
  )
    throw new InputError(
      'file-exists',
      `The export would replace ${conflictingPath}. Remove it, or choose another name.`,
    );
  await writeFilesAtomically(files.map((file, index) => ({ ...file, replacesLink: index > 0 })));
  return paths;
}
