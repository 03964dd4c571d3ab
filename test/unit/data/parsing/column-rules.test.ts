import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assignColumnRoles } from '../../../../src/data/column-roles';
import { loadMainTable } from '../../../../src/data/load-table';
import { TableParser } from '../../../../src/data/parsing/table-parser';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  predictInProcess,
  ROOT,
  toCsvText,
} from '../../../support/core';

const ROW_COUNT = 300;
const WORDS = 'late parcel arrived broken quick refund thanks never again great value'.split(' ');
const NAMES = 'Ada Bell Cruz Diaz Egan Frey Gill Hale Ito Jain Kerr Lund Moss Nash Orr Page Ruiz Shaw'.split(
  ' ',
);
const createCode = (index) => 10_007 + ((index * index * 7919 + index) % 89_989);
const createSentence = (row) => createArray(5, (index) => WORDS[Math.floor(row / 3 ** index) % 11]).join(' ');

/** Reads a table whose first column is `name`, and returns how that column is read. */
async function readFirstColumn(name, createCell, data = {}) {
  const rows = createArray(ROW_COUNT, (row) => [createCell(row), row / 7, 'ab'[row % 2]]);
  const context = createTestContext(
    createTempDirectory({ 't.csv': toCsvText([[name, 'x', 'kind'], ...rows]) }),
  );
  const spec = { file: 't.csv', targets: ['kind'], ...data };
  const table = await loadMainTable(spec, context);
  const roles = assignColumnRoles(new TableParser(table, spec), spec, undefined, context.diagnostics);
  const column = [...roles.inputs, ...roles.targets].find(
    ({ format }) => format.column === table.columns[0].name,
  );
  return {
    type: column?.format.type ?? 'excluded',
    column,
    evidence: roles.typeEvidence.get(table.columns[0].name),
  };
}

describe('column rules', () => {
  const cases = [
    ['category', 'leading zeros', 'branch', (row) => String((row % 20) * 53).padStart(4, '0')],
    ['category', 'integers above 2^53', 'campaign', (row) => 1582218195625938945n + BigInt(row % 6)],
    ['category', 'a code name', 'shipZip5', (row) => 98_001 + (row % 30)],
    ['category', 'a repeating identifier', 'store_id', (row) => row % 60],
    ['category', 'scattered integers of one width', 'article', (row) => createCode(row % 25)],
    ['category', 'many values that repeat', 'town', (row) => `T${row % 170}`],
    ['category', 'repeating names', 'manager', (row) => `${NAMES[row % 18]} ${NAMES[row % 4]}`],
    ['number', 'years', 'built', (row) => 1900 + ((row * 7) % 119)],
    ['number', 'round prices', 'fee', (row) => [1299, 1499, 2500, 4999][row % 4]],
    ['number', 'compact dates', 'day', (row) => 20_200_115 + 100 * (row % 12)],
    ['number', 'a padded quantity', 'age', (row) => String(row % 90).padStart(3, '0')],
    ['number', 'a quantity with "code" in its name', 'lines_of_code', (row) => row % 50],
    ['number', 'a measurement named "index"', 'index', (row) => 20 + (row % 40)],
    ['text', 'sentences', 'body', createSentence],
    [
      'text',
      'sentences without spaces',
      'body',
      (row) => `包裹到得很晚${'一二三四五六七八九十'[row % 10]}而且已经破损${row}`,
    ],
    ['excluded', 'names of people', 'guest', (row) => `Mr. ${NAMES[row % 18]} J. ${NAMES[row % 17]}`],
    ['excluded', 'references', 'reference', (row) => `Order ${row} A${row}`],
    ['excluded', 'a subject identifier', 'patient_id', (row) => row % 60],
    ...['', 'Unnamed: 0', 'index', 'level_0', '__index_level_0__'].map((name) => [
      'excluded',
      `a shuffled pandas index with gaps named "${name}"`,
      name,
      (row) => (row * 7919) % 5003,
    ]),
  ];
  for (const [expectedType, description, name, createCell] of cases) {
    it(`reads ${description} as ${expectedType}`, async () =>
      assert.equal((await readFirstColumn(name, createCell)).type, expectedType));
  }

  it('keeps codes as written, and exposes the evidence', async () => {
    const labels = ['007', '011', '11', '0042'];
    const { column, evidence } = await readFirstColumn('part', (row) => labels[row % 4], {
      targets: ['part'],
    });
    assert.deepEqual([column.labels, evidence], [labels, 'leading zeros']);
  });

  it('reads a code as a number if data.types or data.task requires it', async () => {
    for (const data of [{ types: { zip: 'number' } }, { targets: ['zip'], task: 'regression' }])
      assert.equal((await readFirstColumn('zip', (row) => row % 30, data)).type, 'number');
  });

  it('reads a target of sentences as classes', async () =>
    assert.equal((await readFirstColumn('body', createSentence, { targets: ['body'] })).type, 'category'));

  it('keeps the results of a document that was trained with version 1', async () => {
    const { table, document, predictions, testLoss } = JSON.parse(
      readFileSync(join(ROOT, 'test/fixtures/version-1-columns.json'), 'utf8'),
    );
    const directory = createTempDirectory({ 't.csv': table });
    assert.deepEqual((await predictInProcess(document, directory, 't.csv')).predictions, predictions);
    const { heldOut, metrics } = await evaluateInProcess(document, directory);
    assert.equal(heldOut, true);
    assertClose(metrics.test.loss, testLoss, 1e-6);
  });
});
