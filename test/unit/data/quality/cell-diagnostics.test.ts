import assert from 'node:assert/strict';
import {
  createArray,
  createTempDirectory,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { getMessagesByCode, readCells, readColumns } from '../../../support/table';

describe('cell diagnostics', () => {
  it('rejects a prediction column with a different unit, but imputes a single such cell', async () => {
    const directory = createTempDirectory({ 'all.csv': 'x\n39.1 mm\n', 'one.csv': 'x\n39.1 mm\n2\n' });
    const data = {
      columns: ['x', 'y'],
      rows: [
        [1, 0.5],
        [2, 1.5],
      ],
      targets: ['y'],
    };
    const { document } = await trainInProcess({ version: 1, data, training: { epochs: 1 } });
    await assert.rejects(predictInProcess(document, directory, 'all.csv'), {
      code: 'unit-mismatch',
      message: /all.csv: "x" .*"39.1 mm".* without a unit/,
    });
    assert.deepEqual((await predictInProcess(document, directory, 'one.csv')).flags, [['x: imputed'], []]);
  });

  it('parses numbers with a common unit, and reports a cell with a different unit in version 1', async () => {
    const { columns, diagnostics } = await readColumns(
      toCsvText([
        ['x', 'kind'],
        ['2 cm', 'a'],
        ...createArray(12, (row) => [`${row / 2} mm`, 'ab'[row % 2]]),
      ]),
      { inference: 1 },
    );
    assert.deepEqual(columns[0], ['x', 'number', [null, ...createArray(12, (row) => row / 2)]]);
    assert.match(getMessagesByCode(diagnostics, 'invalid-cell'), /: "2 cm"/);
  });

  it('warns about mixed currencies and percentages in version 1', async () => {
    for (const cells of [
      ['$11', '¥10'],
      ['51%', '52'],
    ]) {
      const { diagnostics } = await readCells(cells, { inference: 1 });
      assert.ok(
        getMessagesByCode(diagnostics, 'mixed-units').includes(`"${cells[0]}", "${cells[1]}"`),
        cells.join(),
      );
    }
  });

  it('warns about values that differ only in spelling', async () => {
    const { diagnostics } = await readColumns('x,kind\n1,Male\n2,male.\n3,female\n');
    assert.match(getMessagesByCode(diagnostics, 'spelling-variants'), /"Male" and "male."/);
  });
});
