import assert from 'node:assert/strict';
import { parseCensoredNumber } from '../../../../src/data/parsing/censored-values';
import {
  createArray,
  createTempDirectory,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { getMessagesByCode, readCells, readColumns } from '../../../support/table';
import { openTestEditor } from '../../../support/view-fixtures';

const MEASUREMENTS = createArray(30, (row) => 150 + 2 * row);

describe('censored values', () => {
  it('parse as half of a positive upper limit, and otherwise as the limit', () => {
    const cases = {
      '<0.01': 0.005,
      '≤ 0.05': 0.025,
      '<=4%': 0.02,
      '>1,000': 1000,
      '≥ 2': 2,
      '<-20': -20,
      '<LOD': 0,
      '<': NaN,
      '<b>': NaN,
    };
    for (const [text, value] of Object.entries(cases))
      assert.equal(parseCensoredNumber(text, '.'), value, text);
  });

  it('parse as numbers in a continuous column, at any frequency', async () => {
    const { values, diagnostics } = await readCells([...createArray(90, () => '< 0,8'), 1, 2, 3, '>9']);
    assert.deepEqual(values, [...createArray(90, () => 0.4), 1, 2, 3, 9]);
    assert.match(getMessagesByCode(diagnostics, 'censored-values'), /"x" .*: "< 0,8" as 0.4, ">9" as 9\./);
  });

  it('may have the unit of their column', async () => {
    const { values } = await readCells(['<5 mg', ...MEASUREMENTS.map((value) => `${value} mg`)]);
    assert.deepEqual(values, [2.5, ...MEASUREMENTS]);
  });

  it('parse as numbers in a target column', async () => {
    const rows = createArray(40, (row) => [row, row % 2 ? '<0.5' : row + 0.5]);
    const { columns } = await readColumns(toCsvText([['x', 'kind'], ...rows]));
    assert.deepEqual(columns[1], ['kind', 'number', createArray(40, (row) => (row % 2 ? 0.25 : row + 0.5))]);
  });

  it('parse as categories in a column of ranges or few distinct values', async () => {
    for (const levels of [
      ['<18', '18-25', '>65'],
      ['<=50K', '>50K'],
      ['<5', '>5'],
      ['<1', '1', '2', '>2'],
      createArray(12, (index) => `<${index + 1}0K`),
    ]) {
      const cells = createArray(60, (row) => levels[row % levels.length]);
      const { type, values } = await readCells(cells);
      assert.deepEqual([type, values], ['category', cells]);
    }
  });
});

describe('a model trained on censored values and sentinels', () => {
  const rows = createArray(60, (row) => [row % 5 ? row : '<1', row % 7 ? 150 + row : -999, row / 7]);
  const directory = createTempDirectory({
    't.csv': toCsvText([['iron', 'heat', 'y'], ...rows]),
    'irregular.csv': 'iron,heat\n<8,-999\n',
    'plain.csv': 'iron,heat\n4,\n',
  });
  let document;
  before(async () => {
    const untrained = { version: 1, data: { file: 't.csv', targets: ['y'] }, training: { epochs: 5 } };
    ({ document } = await trainInProcess(untrained, { directory }));
  });

  it('parses them in a one-row table as in training', async () => {
    assert.deepEqual(
      await predictInProcess(document, directory, 'irregular.csv'),
      await predictInProcess(document, directory, 'plain.csv'),
    );
  });

  it('parses and flags them in a row prediction query', async () => {
    const { sendQuery } = await openTestEditor(document, directory);
    const predictRow = (iron, heat) => sendQuery('rowPrediction', { cells: Object.entries({ iron, heat }) });
    const prediction = await predictRow('<8', '-999');
    assert.deepEqual(prediction.predicted, (await predictRow('4', '')).predicted);
    // A missing "heat" was usual in training, so it has no flag.
    assert.deepEqual(prediction.flags, ['iron: read "<8" as 4']);
  });
});
