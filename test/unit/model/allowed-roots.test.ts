import assert from 'node:assert/strict';
import { join } from 'node:path';
import { createDiskAccessor } from '../../../src/model/disk-file-accessor';
import { createTempDirectory } from '../../support/core';

describe('file access with allowed roots', () => {
  it('rejects paths outside the roots', async () => {
    const rootDirectory = createTempDirectory({ 'secret.csv': 'a', 'work/t.csv': 'a' });
    const fileAccessor = createDiskAccessor(join(rootDirectory, 'work/net.mlp.json'), {
      allowedRoots: [join(rootDirectory, 'work')],
    });
    assert.equal((await fileAccessor.open('.\\t.csv')).size, 1);
    await assert.rejects(fileAccessor.open('../secret.csv'), { code: 'outside-workspace' });
  });
});
