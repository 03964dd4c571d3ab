import assert from 'node:assert/strict';
import { getMessagesByCode, ROWS, validateTable } from '../../support/table';

describe('automatic column exclusion', () => {
  it('excludes identifiers and empty columns, unless data.inputs or data.types lists them', async () => {
    const header = ['', 'x', 'patient_id', 'note', 'blank', 'kind'];
    const rows = ROWS.map(([x, , , kind], row) => [
      row,
      x,
      row % 50,
      `seen on day ${row} by staff`,
      '',
      kind,
    ]);
    const { inputs, diagnostics } = await validateTable(header, rows);
    assert.deepEqual(
      inputs.map(({ column }) => column),
      ['x', 'note'],
    );
    assert.match(
      getMessagesByCode(diagnostics, 'column-excluded'),
      /"column1" \(an identifier\), "patient_id" \(an identifier\), "blank" \(empty\)/,
    );
    assert.deepEqual(diagnostics.find(({ code }) => code === 'split-chosen').fix, {
      key: 'group',
      column: 'patient_id',
    });
    assert.equal((await validateTable(header, rows, { inputs: ['column1', 'patient_id'] })).inputs.length, 2);
    assert.equal(
      (await validateTable(header, rows, { types: { patient_id: 'category' }, group: false })).inputs[1]
        .values.length,
      50,
    );
  });

  it('excludes sparse columns, except indicators and numbers with enough values', async () => {
    const getSparseCell = (step, row, cell) => (row % step === 0 ? cell : '');
    const rows = ROWS.map(([x, , , kind], row) => [
      x,
      getSparseCell(20, row, ['late', 'checked'][(row / 20) % 2]),
      getSparseCell(100, row, row),
      getSparseCell(20, row, 'x'),
      getSparseCell(20, row, row / 7),
      kind,
    ]);
    const { inputs, diagnostics } = await validateTable(
      ['x', 'remarks', 'fine', 'flag', 'refund', 'kind'],
      rows,
    );
    assert.deepEqual(
      inputs.map(({ column }) => column),
      ['x', 'flag', 'refund'],
    );
    assert.match(
      getMessagesByCode(diagnostics, 'column-excluded'),
      /"remarks" \(nearly always blank\), "fine" \(nearly always blank\)/,
    );
  });

  it('includes a measurement whose name ends in "number"', async () => {
    const { inputs } = await validateTable(
      ['x', 'Reynolds number', 'kind'],
      ROWS.map(([x, , , kind], row) => [x, row * 37, kind]),
    );
    assert.equal(inputs.length, 2);
  });
});
