import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../support/core';
import { readRawColumns } from '../../../support/table';

const TYPES_FILE = readFileSync(join(ROOT, 'test/fixtures/types.parquet'));

describe('Parquet columns', () => {
  it('converts floats, durations, structs and large integers, and excludes a list of floats', async () => {
    assert.deepEqual(await readRawColumns({ 't.parquet': TYPES_FILE }), {
      columns: {
        single: ['39.1', '', '1e-20'],
        wait: ['1.5', '', '60'],
        clock: ['30600', '', '1'],
        'size.width': ['0.1', '', ''],
        'size.delay': ['2', '', '0'],
        id: ['1234567890123456789012', '-9007199254740993', ''],
        serial: ['9007199254740993', '1', '2'],
      },
      codes: ['duration-in-seconds', 'unreadable-column'],
    });
  });

  it('keeps the stored values under inference version 1', async () => {
    const { columns } = await readRawColumns({ 't.parquet': TYPES_FILE }, { inference: 1 });
    assert.deepEqual(
      [columns.single[0], columns.wait[0], columns.vector[0]],
      ['39.099998474121094', '1500', '[0.5]'],
    );
  });

  it('reads a directory as one table with its partition columns', async () => {
    const files = {
      'd/site=a%20b/0.parquet': TYPES_FILE,
      'd/site=c/0.parquet': TYPES_FILE,
      'd/_SUCCESS': '',
      'd/_temporary/1.parquet': '',
    };
    const { columns } = await readRawColumns(files, { name: 'd' });
    assert.deepEqual(columns.site, ['a b', 'a b', 'a b', 'c', 'c', 'c']);
    assert.deepEqual(columns.wait, ['1.5', '', '60', '1.5', '', '60']);
  });
});
