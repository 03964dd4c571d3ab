// Names and locations of the weight files beside a document.

import { dirname, join } from 'node:path';
import type { FileToWrite } from '../fs/atomic-write';
import { resolveRealPath } from '../fs/paths';
import { getFileStem } from './file-names';

/** This many code points, plus the hash and extension, always fit the 255-byte file name limit. */
const MAX_STEM_LENGTH = 56;

/** Replaces backslashes, which a document's paths treat as directory separators. */
export const getWeightFileStem = (documentPath: string): string =>
  Array.from(getFileStem(documentPath).replaceAll('\\', '_')).slice(0, MAX_STEM_LENGTH).join('');

/** Weight files are stored next to the document's real path, not next to a symlink to it. */
export const getWeightFileDirectory = async (documentPath: string): Promise<string> =>
  dirname(await resolveRealPath(documentPath));

/** Describes a file to write next to the document, with the document's owner and permissions. */
export async function createSidecarFile(
  documentPath: string,
  name: string,
  contents: string | Uint8Array,
): Promise<FileToWrite> {
  const path = join(await getWeightFileDirectory(documentPath), name);
  return { path, contents, replacesLink: true, permissionsFrom: documentPath };
}
