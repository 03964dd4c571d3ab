// The worker's file access, relative to the document's current location.

import { resolveTableAlias } from '../editing/relocate';
import type { FileAccessor } from '../fs/file-accessor';
import { createDiskAccessor, type DiskAccessorOptions } from '../model/disk-file-accessor';
import { InputError } from '../util/errors';
import type { DocumentLocation } from './protocol';

/** Calls `getLocation` on each access, so a run that started before a move writes to the new directory. */
export function createWorkerAccessor(
  getLocation: () => DocumentLocation,
  options: DiskAccessorOptions = {},
): FileAccessor {
  const createAccessor = () =>
    createDiskAccessor(getLocation().documentPath, { ...options, allowedRoots: getLocation().allowedRoots });
  function requireAccessor(name: string): Promise<FileAccessor> {
    if (!getLocation().isOnOtherFileSystem) return Promise.resolve(createAccessor());
    const message = `${name} cannot be accessed, because the network is not on the file system where MLP Studio runs. Copy the network to that file system.`;
    return Promise.reject(new InputError('file-unreadable', message));
  }
  return {
    get documentStem() {
      return createAccessor().documentStem;
    },
    async open(name) {
      const { documentPath, tableAliases, allowedRoots } = getLocation();
      const accessor = await requireAccessor(name);
      return accessor.open((await resolveTableAlias(name, documentPath, tableAliases, allowedRoots)) ?? name);
    },
    readWeights: async (name) => (await requireAccessor(name)).readWeights(name),
    writeWeights: async (name, bytes) => (await requireAccessor(name)).writeWeights(name, bytes),
  };
}
