import assert from 'node:assert/strict';
import { readRawColumns } from '../../../support/table';

describe('header rows', () => {
  const BODY = 'p1,1,2\np2,3,4\n';

  it('excludes a row of units', async () => {
    for (const units of [',-,$', '(id),[mm],[mm]', 'name,m,kg', '-,-,-']) {
      const { columns, codes } = await readRawColumns({ 't.csv': `id,x,y\n${units}\n${BODY}` });
      assert.deepEqual([columns.x, codes], [['1', '3'], ['rows-dropped']], units);
    }
  });

  it('keeps a first row of missing, censored or invalid values', async () => {
    for (const row of ['p0,NA,NA', 'p0,<LOD,<LOQ', 'p0,failed,failed', 'p0,inf,-inf'])
      assert.equal((await readRawColumns({ 't.csv': `id,x,y\n${row}\n${BODY}` })).columns.id[0], 'p0', row);
  });

  it('reads row names below a header that is one cell short', async () =>
    assert.deepEqual((await readRawColumns({ 't.csv': `x,y\n${BODY}` })).columns, {
      __index_level_0__: ['p1', 'p2'],
      x: ['1', '3'],
      y: ['2', '4'],
    }));

  it('rejects an unquoted delimiter in every row', () =>
    assert.rejects(readRawColumns({ 't.csv': 'name,y\nDoe, Jane,1\nRoe, Jim,2\n' }), {
      code: 'malformed-table',
    }));
});
