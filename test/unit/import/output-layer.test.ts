import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../../src/document/parse';
import { importModel } from '../../../src/import';
import { validateDocument } from '../../../src/training/validate';
import { createTempDirectory, createTestContext, ROOT } from '../../support/core';

const CLASSES = ['column', 'diagonal', 'row'];
const readFixture = (name) => readFileSync(join(ROOT, 'test/frozen', name));

describe('importing a classifier without class labels', () => {
  const textTable = readFixture('grid.csv').toString();
  const directory = createTempDirectory({
    'm.onnx': readFixture('m.onnx'),
    'text.csv': textTable,
    'numbered.csv': textTable.replace(/column|diagonal|row/g, (label) => CLASSES.indexOf(label)),
  });
  async function importClasses(options) {
    const { text, classes } = await importModel('m.onnx', createTestContext(directory), options);
    await validateDocument(parseDocument(text), createTestContext(directory));
    return classes;
  }

  it('rejects a table with text labels, and names --classes', async () => {
    for (const targets of [['line'], undefined])
      await assert.rejects(importClasses({ table: 'text.csv', targets }), {
        code: 'class-mismatch',
        message: /"line" of text\.csv.*"diagonal".*--classes/,
      });
  });

  it('accepts text labels that `classes` lists', async () => {
    assert.deepEqual(await importClasses({ table: 'text.csv', classes: CLASSES }), CLASSES);
  });

  it('accepts labels that are the output indices', async () => {
    assert.deepEqual(await importClasses({ table: 'numbered.csv' }), ['0', '1', '2']);
  });
});
