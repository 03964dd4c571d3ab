import assert from 'node:assert/strict';
import { createInlineTable } from '../../../src/data/load-table';
import { TableParser } from '../../../src/data/parsing/table-parser';
import { listTargetCandidates } from '../../../src/worker/target-candidates';
import { createArray } from '../../support/core';

const CELLS = {
  sample: (row) => `S-${row}`,
  label: (row) => row % 3,
  colour: (row) => ['red', 'blue'][row % 2],
  yield: (row) => row / 7,
  day: (row) => `2025-01-${10 + (row % 20)}`,
  order_id: (row) => 1000 + row,
  site: () => 'Leeds',
  notes: () => '',
};

function listCandidates(...names) {
  const rows = createArray(60, (row) => names.map((name) => CELLS[name](row)));
  return listTargetCandidates(new TableParser(createInlineTable('table', names, rows), {}));
}

describe('listTargetCandidates', () => {
  it('puts first the last column that is not a date, identifier, constant or empty', () => {
    const candidates = listCandidates('sample', 'colour', 'yield', 'day', 'order_id', 'site', 'notes');
    assert.deepEqual(
      candidates.map(({ name, isNumber, rejectionReason }) => [name, isNumber, rejectionReason]),
      [
        ['yield', true, undefined],
        ['sample', false, '60 distinct values, too many for classes'],
        ['colour', false, undefined],
        ['day', false, undefined],
        ['order_id', true, undefined],
        ['site', false, 'constant'],
        ['notes', false, 'empty'],
      ],
    );
  });

  it('puts first a column with a conventional target name', () => {
    assert.equal(listCandidates('colour', 'label', 'yield')[0].name, 'label');
  });
});
