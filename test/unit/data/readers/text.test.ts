import assert from 'node:assert/strict';
import { join } from 'node:path';
import { readDocumentText } from '../../../../src/api/document-source';
import { loadModel } from '../../../../src/model/load-model';
import { createArray, createTempDirectory, createTestContext } from '../../../support/core';
import { readRawColumns } from '../../../support/table';

describe('text decoding', () => {
  const createTable = (hex) =>
    Buffer.concat([Buffer.from('town,y\n'), ...createArray(3, () => Buffer.from(`${hex}2c310a`, 'hex'))]);
  for (const [encoding, hex, expected] of [
    ['windows-1250', 'a3f3649f', 'Łódź'],
    ['windows-1251', 'cceef1eae2e0', 'Москва'],
    ['windows-1252', '5afc72696368', 'Zürich'],
    ['shift_jis', '96bc8cc389ae', '名古屋'],
  ]) {
    it(`detects ${encoding}`, async () =>
      assert.deepEqual(await readRawColumns({ 't.csv': createTable(hex) }), {
        columns: { town: createArray(3, () => expected), y: ['1', '1', '1'] },
        codes: ['encoding-detected'],
      }));
  }

  it('reads prices in pounds as numbers, although £ alone does not determine the code page', async () => {
    const lines = createArray(40, (row) => `£${row}.50,${row % 7}.5\n`);
    const directory = createTempDirectory({ 't.csv': Buffer.from(`price,y\n${lines.join('')}`, 'latin1') });
    const document = { version: 1, data: { file: 't.csv', targets: ['y'], test: 0 } };
    const [{ type, min, max }] = (await loadModel(document, createTestContext(directory))).encoding.inputs;
    assert.deepEqual([type, min, max], ['number', 0.5, 39.5]);
  });

  it('prefers data.encoding to the detector', async () => {
    const { columns, codes } = await readRawColumns(
      { 't.csv': createTable('e4e0') },
      { encoding: 'windows-1251' },
    );
    assert.deepEqual([columns.town[0], codes], ['да', []]);
  });

  it('reads UTF-16BE with and without a BOM', async () => {
    for (const bom of ['', '\ufeff']) {
      const { columns } = await readRawColumns({
        't.csv': Buffer.from(`${bom}town,y\nKöln,1\n`, 'utf16le').swap16(),
      });
      assert.deepEqual(columns, { town: ['Köln'], y: ['1'] });
    }
  });

  it('rejects a document that is not UTF-8 with its location', async () => {
    const directory = createTempDirectory({ 'm.mlp.json': Buffer.from('{\n"a": "é"}', 'latin1') });
    await assert.rejects(readDocumentText(join(directory, 'm.mlp.json')), {
      code: 'invalid-encoding',
      message: /:2:7:/,
    });
  });
});
