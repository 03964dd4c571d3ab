import assert from 'node:assert/strict';
import { join } from 'node:path';
import { getModelStatus } from '../../../src/model/status';
import { validateDocument } from '../../../src/training/validate';
import {
  DOCUMENT_NAME,
  EXTERNAL_WEIGHTS_DOCUMENT,
  readDocumentJson,
  runCliSuccessfully,
} from '../../support/cli';
import {
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  toCsvText,
} from '../../support/core';

const TABLE = toCsvText([['x', 'y'], ...createArray(30, (row) => [row / 3, row / 7])]);

describe('document paths', () => {
  it('support spaces, accents and backslashes, including when --out rebases them', async () => {
    const data = { file: 'my dätä\\é t.csv', test: '.\\my dätä\\held out.csv', targets: ['y'] };
    const directory = createTempDirectory({
      [DOCUMENT_NAME]: { ...EXTERNAL_WEIGHTS_DOCUMENT, data },
      'my dätä/é t.csv': TABLE,
      'my dätä/held out.csv': 'x,y\n0.5,0.2\n0.6,0.3\n',
      'möd els/.keep': '',
    });
    runCliSuccessfully(directory, 'train', DOCUMENT_NAME, '--out', 'möd els/né t.mlp.json');
    const saved = readDocumentJson(directory, 'möd els/né t.mlp.json');
    assert.deepEqual([saved.data.file, saved.data.test], ['../my dätä/é t.csv', '../my dätä/held out.csv']);
    assert.match(saved.layers[0].weights, /^né t\.\w{16}\.safetensors$/);
    const context = createTestContext(join(directory, 'möd els'));
    assert.equal(
      getModelStatus(await validateDocument(saved, context)).status,
      'trained',
      JSON.stringify(context.diagnostics.all),
    );
  });

  it('produce a readable weights file name for any document name', async () => {
    for (const name of ['a\\b.mlp.json', `${'é'.repeat(120)}.mlp.json`]) {
      const directory = createTempDirectory({ [name]: EXTERNAL_WEIGHTS_DOCUMENT });
      runCliSuccessfully(directory, 'train', name);
      assert.equal(
        (await predictInProcess(readDocumentJson(directory, name), directory)).predictions.length,
        40,
      );
    }
  });
});
