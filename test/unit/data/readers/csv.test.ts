import assert from 'node:assert/strict';
import { createArray, toCsvText } from '../../../support/core';
import { readColumns } from '../../../support/table';

describe('readCsv', () => {
  it('reads quotes, line breaks and accents across the chunks of a long file', async () => {
    const labels = ['é "x"\ny', 'plain', ', "z"'];
    const rows = createArray(70_000, (row) => [row / 8, `"${labels[row % 3].replaceAll('"', '""')}"`]);
    const { columns } = await readColumns(toCsvText([['x', 'kind'], ...rows]).replaceAll('\n', '\r\n'));
    assert.deepEqual(columns, [
      ['x', 'number', rows.map(([x]) => x)],
      ['kind', 'category', createArray(70_000, (row) => labels[row % 3])],
    ]);
  });

  it('parses a large unquoted file, and rejects a row with an extra cell', async () => {
    const cells = ['0', '007', '255', '-1.5', '', ' 12 ', '1000'];
    const rows = createArray(70_000, (row) => [row % 1000, cells[row % 7], 'ab'[row % 2]]);
    const { columns } = await readColumns(toCsvText([['n', 'x', 'kind'], ...rows]));
    assert.deepEqual(columns[1], ['x', 'number', rows.map(([, cell]) => (cell ? Number(cell) : null))]);
    await assert.rejects(readColumns(toCsvText([['n', 'x', 'kind'], ...rows, [1, 2, 'a', 'b']])), {
      code: 'malformed-table',
      message: /line 70002: 4 cells/,
    });
  });

  it('detects the delimiter below a title when the header is very long', async () => {
    const names = createArray(300, (column) => `${'long '.repeat(200)}${column}`);
    const rows = createArray(4, (row) => [
      ...names.map((_, column) => row * column + row ** 2),
      'ab'[row % 2],
    ]);
    const { columns } = await readColumns(`Results\n${toCsvText([[...names, 'kind'], ...rows], ';')}`);
    assert.equal(columns.length, 301);
    assert.deepEqual(columns[1], [names[1], 'number', [0, 2, 6, 12]]);
  });

  it('reads a single row without a header', async () => {
    const { columns } = await readColumns('1.5,2\n', { targets: ['column2'] });
    assert.deepEqual(columns[0][2], [1.5]);
  });
});
