import assert from 'node:assert/strict';
import { join } from 'node:path';
import { listRuns } from '../../../src/run-history/runs';
import { loadStudy, saveStudy } from '../../../src/tuning/study-history';
import { createTempDirectory } from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';

describe('saved studies', () => {
  it('keeps the latest of each kind for each document, and lists none as a run', async () => {
    const document = createTestDocument(XOR);
    const directory = createTempDirectory({ 'a.mlp.json': document, 'b.mlp.json': document });
    const path = join(directory, 'a.mlp.json');
    await saveStudy(path, 'search', { result: 1 });
    await saveStudy(path, 'crossValidation', { result: 2 });
    await saveStudy(path, 'search', { result: 3 });
    assert.deepEqual(await loadStudy(path, 'search'), { result: 3 });
    assert.deepEqual(await loadStudy(path, 'crossValidation'), { result: 2 });
    assert.equal(await loadStudy(join(directory, 'b.mlp.json'), 'search'), undefined);
    assert.deepEqual(await listRuns(path), []);
  });
});
