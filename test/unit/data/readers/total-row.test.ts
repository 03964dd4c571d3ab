import assert from 'node:assert/strict';
import { readRawColumns } from '../../../support/table';

describe('a last row labeled Total', () => {
  async function isKept(lastRow, options?) {
    const text = `brand,x,z,y\nShell,1,7,10\nEsso,2,7,25\nAral,6,7,40\n${lastRow}\n`;
    return (await readRawColumns({ 't.csv': text }, options)).columns.brand.length === 4;
  }

  it('is data if its numbers are not aggregates', async () => {
    assert.equal(await isKept('Total,4,7,12'), true);
    assert.equal(await isKept('Total,4,7,', { expectedColumns: ['brand'] }), true);
  });

  it('is excluded if it has sums, means or blank cells', async () => {
    for (const row of ['Total,9,21,75', 'Total,9,7,25', 'Total,,,80', 'Grand total,4,7,12'])
      assert.equal(await isKept(row), false, row);
    assert.equal(await isKept('Total,9,21,75', { expectedColumns: ['brand'] }), false);
  });
});
