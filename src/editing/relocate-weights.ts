// Copies a document's weight files when it is moved or copied.

import { dirname } from 'node:path';
import { createDiskAccessor } from '../model/disk-file-accessor';
import { matchesFileNameHash } from '../model/weight-storage';
import { InputError } from '../util/errors';
import type { AllowedRoots, FileMove } from './relocate';

/** Copies weight files to the document's new directory. A missing file is reported when it is loaded. */
export async function copyWeightFiles(
  names: readonly string[],
  { from, to }: FileMove,
  allowedRoots: AllowedRoots,
): Promise<void> {
  if (dirname(from) === dirname(to)) return;
  const [source, target] = [from, to].map((path) => createDiskAccessor(path, { allowedRoots }));
  for (const name of names) {
    const bytes = await source.readWeights(name);
    if (!bytes || !matchesFileNameHash(name, bytes)) continue;
    const existingBytes = await target.readWeights(name);
    if (!existingBytes || !matchesFileNameHash(name, existingBytes)) await target.writeWeights(name, bytes);
    else if (Buffer.compare(existingBytes, bytes) !== 0)
      throw new InputError(
        'file-exists',
        `The destination directory has a different file named ${name}. The network’s weights remain in ${dirname(from)}.`,
      );
  }
}
