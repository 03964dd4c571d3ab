// Provides the weight files of a document version in Git.

import type { FileAccessor } from '../fs/file-accessor';
import { matchesFileNameHash } from '../model/weight-storage';

/** Contents of the weight files in a commit, keyed by file name. */
export type CommittedWeights = ReadonlyMap<string, Uint8Array>;

/** Falls back to `accessor` if a file does not match the hash in its name, as with a Git LFS pointer. */
export function overlayCommittedWeights(
  accessor: FileAccessor,
  committedWeights?: CommittedWeights,
): FileAccessor {
  return {
    ...accessor,
    readWeights(name) {
      const bytes = committedWeights?.get(name);
      return bytes && matchesFileNameHash(name, bytes) ? Promise.resolve(bytes) : accessor.readWeights(name);
    },
  };
}
