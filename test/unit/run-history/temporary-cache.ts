import { join } from 'node:path';
import { createTempDirectory } from '../../support/core';

export const getStoreDirectory = () => join(process.env.XDG_CACHE_HOME, 'mlp-studio/runs');

/** Gives each test of the enclosing suite an empty cache. Skips the suite where XDG_CACHE_HOME is ignored. */
export function useTemporaryCache() {
  const originalCacheHome = process.env.XDG_CACHE_HOME;
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });
  beforeEach(() => (process.env.XDG_CACHE_HOME = createTempDirectory()));
  after(() => (process.env.XDG_CACHE_HOME = originalCacheHome));
}
