import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  assertClose,
  createTempDirectory,
  evaluateInProcess,
  predictInProcess,
  ROOT,
} from '../../../support/core';

const readFixture = (name) => readFileSync(join(ROOT, 'test/fixtures', name));

describe('a document trained with inference version 1', () => {
  it('keeps its results on a Windows-1251 table with a row of units and the category Total', async () => {
    const { document, predictions } = JSON.parse(readFixture('version-1-reading.json').toString());
    const directory = createTempDirectory({ 't.csv': readFixture('version-1-reading.csv') });
    assertClose((await predictInProcess(document, directory, 't.csv')).predictions, predictions, 1e-6);
    const { rows, metrics } = await evaluateInProcess(document, directory);
    assert.equal(rows.train, 11);
    assertClose(metrics.train.loss, document.fitted.scores.train.loss, 1e-6);
  });
});
