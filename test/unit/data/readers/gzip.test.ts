import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { readRawColumns } from '../../../support/table';

describe('gzip', () => {
  it('selects the reader by the inner extension', async () => {
    for (const [name, text] of [
      ['t.csv.gz', 'x,y\n1,é\n'],
      ['t.jsonl.gz', '{"x":1,"y":"é"}\n'],
    ])
      assert.deepEqual((await readRawColumns({ [name]: gzipSync(text) })).columns, { x: ['1'], y: ['é'] });
  });

  it('rejects a truncated file', () =>
    assert.rejects(readRawColumns({ 't.csv.gz': gzipSync('x,y\n1,2\n').subarray(0, 15) }), {
      code: 'corrupt-file',
    }));
});
