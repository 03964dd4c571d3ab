import assert from 'node:assert/strict';
import { readRawColumns } from '../../../support/table';

describe('large integers in JSON', () => {
  const RECORD =
    '{"id":-1234567890123456789,"x":0.12345678901234566,"note":"a 1234567890123456789","y":Infinity}';

  it('keep their digits', async () => {
    for (const files of [
      { 't.json': `[${RECORD}]` },
      { 't.jsonl': RECORD },
      { 't.jsonl': `[\n${RECORD}\n]` },
    ])
      assert.deepEqual((await readRawColumns(files)).columns, {
        id: ['-1234567890123456789'],
        x: ['0.12345678901234566'],
        note: ['a 1234567890123456789'],
        y: ['Infinity'],
      });
  });

  it('are rounded under inference version 1', async () =>
    assert.deepEqual((await readRawColumns({ 't.jsonl': RECORD }, { inference: 1 })).columns.id, [
      '-1234567890123456800',
    ]));
});
