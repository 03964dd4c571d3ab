import assert from 'node:assert/strict';
import { createArray, toCsvText } from '../../../support/core';
import { getMessagesByCode, readColumns } from '../../../support/table';

describe('type inference', () => {
  it('keeps a mostly numeric column numeric, and reports the invalid cells', async () => {
    const cells = ['broken', 'n.d.', ...createArray(18, (row) => row / 4)];
    const { columns, diagnostics } = await readColumns(
      toCsvText([['x', 'kind'], ...cells.map((cell, row) => [cell, 'ab'[row % 2]])]),
    );
    assert.deepEqual(columns[0], ['x', 'number', [null, null, ...cells.slice(2)]]);
    assert.match(getMessagesByCode(diagnostics, 'invalid-cell'), /"x".* 2 .*: "broken", "n.d."/);
  });

  it('keeps "None" as a category, and "NA" too if data.missing is set', async () => {
    const text = 'x,kind\n1,None\n2,NA\n3,EU\n';
    assert.deepEqual((await readColumns(text)).columns[1][2], ['None', null, 'EU']);
    assert.deepEqual((await readColumns(text, { missing: [] })).columns[1][2], ['None', 'NA', 'EU']);
  });

  it('reads N and F as two categories', async () => {
    const { columns } = await readColumns('x,kind\nN,a\nF,b\n');
    assert.deepEqual(columns[0][2], ['N', 'F']);
  });

  it('reads yes, no and a third value as categories', async () => {
    const { columns } = await readColumns('x,kind\nyes,a\nno,b\nunknown,a\n');
    assert.deepEqual(columns[0][2], ['yes', 'no', 'unknown']);
  });
});

describe('decimal mark and date order', () => {
  const cases = [
    [
      'x,kind\n"1,234",a\n"5,678",b\n',
      /t.csv, line 2: "1,234" in the column "x".*"data.decimal"/,
      { decimal: ',' },
      [1.234, 5.678],
    ],
    ['x;kind\n1.234;a\n987;b\n', /line 2: "1.234".*"data.decimal"/, { decimal: ',' }, [1234, 987]],
    [
      'x,kind\n01/01/1970,a\n02/01/1970,b\n',
      /line 3: "02\/01\/1970".*"data.dateOrder"/,
      { dateOrder: 'mdy' },
      [0, 31],
    ],
  ];
  for (const [contents, message, spec, values] of cases) {
    it(`rejects ${JSON.stringify(contents)} unless the document sets ${JSON.stringify(spec)}`, async () => {
      await assert.rejects(readColumns(contents), { code: 'ambiguous-format', message });
      assert.deepEqual((await readColumns(contents, spec)).columns[0][2], values);
    });
  }

  it('infers the decimal mark from other columns', async () => {
    assert.deepEqual((await readColumns('x;y;kind\n1.234;0,5;a\n987;2;b\n')).columns[0][2], [1234, 987]);
  });

  it('applies an explicit decimal mark despite one conflicting cell', async () => {
    const { columns } = await readColumns('x,kind\n"1,100",a\n"12,50",b\n', { decimal: '.' });
    assert.deepEqual(columns[0][2], [1100, null]);
  });

  it('reads dotted dates with the day first', async () => {
    const { columns } = await readColumns('x,kind\n02.01.1970,a\n');
    assert.deepEqual(columns[0][2], [1]);
  });

  it('applies an explicit dateOrder to dotted dates', async () => {
    const { columns } = await readColumns('x,kind\n02.01.1970,a\n', { dateOrder: 'mdy' });
    assert.deepEqual(columns[0][2], [31]);
  });
});
