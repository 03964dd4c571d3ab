import assert from 'node:assert/strict';
import { readRawColumns } from '../../../support/table';

describe('readArff', () => {
  const HEADER = "% A comment\n@RELATION r\n@attribute 'a b' REAL\n@attribute kind {'x, y', z}\n\n@DATA\n";

  it('reads quoted, missing and sparse values', async () => {
    const rows = ["1.5, 'x, y'", "?,'it\\'s' % comment", '2\tz', "{1 'z'}", '{0 7}', '{}'];
    assert.deepEqual((await readRawColumns({ 't.arff': HEADER + rows.join('\n') })).columns, {
      'a b': ['1.5', '', '2', '0', '7', '0'],
      kind: ['x, y', "it's", 'z', 'z', 'x, y', 'x, y'],
    });
  });

  it('rejects a row with the wrong number of values or an invalid index', async () => {
    for (const row of ['1', '1,z,2', '{2 1}'])
      await assert.rejects(readRawColumns({ 't.arff': HEADER + row }), {
        code: 'malformed-table',
        message: /line 7/,
      });
  });
});
