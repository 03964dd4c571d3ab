import assert from 'node:assert/strict';
import { readRawColumns } from '../../../support/table';

describe('aligned columns', () => {
  const readText = async (text, options?) => (await readRawColumns({ 't.data': text }, options)).columns;

  it('splits at runs of whitespace outside quotes', async () => {
    assert.deepEqual(await readText('# note\n  x name\n--- ----\n1.5 "a b"\n 22   c\n'), {
      x: ['1.5', '22'],
      name: ['a b', 'c'],
    });
    assert.deepEqual(await readText('1.0   8\t"a b"\n2.0   6\t"c"\n'), {
      column1: ['1.0', '2.0'],
      column2: ['8', '6'],
      column3: ['a b', 'c'],
    });
  });

  it('keeps blank cells and spaces in columns of fixed width', async () =>
    assert.deepEqual(
      await readText('town        x    y\nNew York  1.5    2\nRome             3\nBern       10    4\n'),
      {
        town: ['New York', 'Rome', 'Bern'],
        x: ['1.5', '', '10'],
        y: ['2', '3', '4'],
      },
    ));

  it('rejects a short row whose missing cell is ambiguous', () =>
    assert.rejects(readText('a b c\n10 2 3\n1 20 3\n1 2 3\n100 3\n'), {
      code: 'malformed-table',
      message: /line 5/,
    }));

  it('does not split a single expected column or a delimited table', async () => {
    assert.deepEqual(await readText('my text\na 1\nc 2\n', { expectedColumns: ['my text'] }), {
      'my text': ['a 1', 'c 2'],
    });
    assert.deepEqual(await readText('full name,y\nA B,1\nC D,2\n'), {
      'full name': ['A B', 'C D'],
      y: ['1', '2'],
    });
  });
});
