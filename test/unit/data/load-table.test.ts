import assert from 'node:assert/strict';
import { loadTableFile } from '../../../src/data/load-table';
import { createArray, createTempDirectory, createTestContext } from '../../support/core';

describe('the table cache', () => {
  const rows = createArray(12, (row) => `${row % 2 ? 'Good' : 'Poor'},${row},${2 * row}\n`);
  const directory = createTempDirectory({ 't.csv': `grade,x,y\n${rows.join('')}Average,5.5,11\n` });
  async function loadTableTwice(target) {
    const context = { ...createTestContext(directory), tableCache: new Map() };
    return [
      await loadTableFile('t.csv', {}, [], context),
      await loadTableFile('t.csv', {}, [target], context),
    ];
  }

  it('reuses a table that was read without expected columns', async () => {
    const [first, second] = await loadTableTwice('y');
    assert.equal(second, first);
  });

  it('reads the table again if the expected column is the first, which may hold summary labels', async () => {
    const [first, second] = await loadTableTwice('grade');
    assert.deepEqual([first.rowCount, second.rowCount], [12, 13]);
  });
});
