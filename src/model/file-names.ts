// File name helpers. The extension host loads this module, so it has no project imports.

import { basename } from 'node:path';

/** Matches the suffix first, then looks behind. Matching from each quote would scan a large inline table. */
const WEIGHT_FILE_PATTERN = /\.safetensors"(?<="([^"/\\]+\.safetensors)")/g;
const QUOTED_SUFFIX = '.safetensors"';

/** Returns the base name of `path` without its extension. `.mlp.json` counts as one extension. */
export const getFileStem = (path: string): string => basename(path).replace(/(?<=.)(?:\.mlp)?\.[^.]*$/i, '');

/** Returns the weight file names referenced in `text`, which need not be a valid document. */
export const findWeightFileNames = (text: string): string[] => [
  ...new Set(text.matchAll(WEIGHT_FILE_PATTERN).map((match) => match[1])),
];

/** Like `findWeightFileNames`, but decodes only the byte range that contains names, to skip large tables. */
export function findWeightFileNamesInBytes({ buffer, byteOffset, byteLength }: Uint8Array): string[] {
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  const firstOffset = bytes.indexOf(QUOTED_SUFFIX);
  if (firstOffset < 0) return [];
  const [start, end] = [
    bytes.lastIndexOf('"', firstOffset),
    bytes.lastIndexOf(QUOTED_SUFFIX) + QUOTED_SUFFIX.length,
  ];
  return findWeightFileNames(bytes.toString('utf8', start, end));
}
