import assert from 'node:assert/strict';
import { loadDataset } from '../../../../src/data/dataset';
import { mapSplits, SPLIT_NAMES } from '../../../../src/data/split/split';
import { getCells } from '../../../../src/data/table/table';
import {
  createArray,
  createTempDirectory,
  createTestContext,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { createTableDocument, getMessagesByCode, HEADER, ROWS } from '../../../support/table';

const SPLIT = { validation: 0.2, test: 0.25 };

/** Returns the cells of the column at `columnIndex` for each split. */
async function loadSplitCells(rows, data = SPLIT, columnIndex = 0) {
  const context = createTestContext(createTempDirectory({ 't.csv': toCsvText([HEADER, ...rows]) }));
  const dataset = await loadDataset(createTableDocument(data).data, context);
  const cells = getCells(dataset.train.table.columns[columnIndex]);
  return {
    ...mapSplits((splitName) => Array.from(dataset[splitName].rows, (row) => cells[row])),
    diagnostics: context.diagnostics.all,
  };
}

const hasSplitOverlap = ({ train, validation, test }) =>
  [...validation, ...test].some((cell) => train.includes(cell)) ||
  test.some((cell) => validation.includes(cell));

describe('splitting a dataset', () => {
  it('stratifies by class', async () => {
    const splits = await loadSplitCells(ROWS, SPLIT, 3);
    assert.deepEqual(
      SPLIT_NAMES.map((splitName) => [
        splits[splitName].length,
        splits[splitName].filter((kind) => kind === 'rare').length,
      ]),
      [
        [220, 22],
        [80, 8],
        [100, 10],
      ],
    );
  });

  it('depends on the seed, but not on the row order', async () => {
    const splits = await loadSplitCells(ROWS);
    assert.deepEqual(await loadSplitCells(ROWS.toSorted(([a], [b]) => a - b)), splits);
    assert.notDeepEqual((await loadSplitCells(ROWS, { ...SPLIT, seed: 2 })).test, splits.test);
  });

  it('keeps duplicate rows in one split', async () => {
    const splits = await loadSplitCells([...ROWS, ...ROWS, ...ROWS.slice(100)]);
    assert.ok(splits.test.length > 250 && !hasSplitOverlap(splits));
  });

  it('separates equal rows if the columns have low cardinality, and reports it', async () => {
    const splits = await loadSplitCells(
      createArray(600, (row) => [row % 2, 0, 'rgb'[row % 3], row % 7 === 0 ? 'rare' : 'common']),
    );
    assert.equal(splits.test.length, 150);
    assert.ok(splits.diagnostics.some(({ code }) => code === 'duplicate-rows'));
  });

  it('keeps each group in one split', async () => {
    const splits = await loadSplitCells(
      ROWS.map(([x, , ...rest], row) => [x, row % 37, ...rest]),
      { ...SPLIT, group: 'z' },
      1,
    );
    assert.ok(splits.test.length > 70 && splits.validation.length > 50 && !hasSplitOverlap(splits));
  });

  it('holds out the latest rows if data.time is set', async () => {
    const splits = await loadSplitCells(
      ROWS.map(([x, , ...rest], row) => [x, (row * 7) % 400, ...rest]),
      { ...SPLIT, time: 'z' },
      1,
    );
    assert.deepEqual(
      SPLIT_NAMES.map((splitName) => [Math.min(...splits[splitName]), Math.max(...splits[splitName])]),
      [
        [0, 219],
        [220, 299],
        [300, 399],
      ],
    );
  });

  it('keeps the splits in chronological order if many rows have equal times', async () => {
    const splits = await loadSplitCells(
      ROWS.map(([x, , ...rest], row) => [x, Math.min(5, Math.floor(row / 30)), ...rest]),
      { ...SPLIT, time: 'z' },
      1,
    );
    assert.deepEqual(
      SPLIT_NAMES.map((splitName) => [...new Set(splits[splitName])].sort().join()),
      ['0,1', '2,3,4', '5'],
    );
  });

  it('keeps duplicates in one split if the only input is continuous', async () => {
    assert.ok(!hasSplitOverlap(await loadSplitCells([...ROWS, ...ROWS], { ...SPLIT, inputs: ['x'] })));
  });

  it('uses all rows of a small table for training, except those without a target', async () => {
    const splits = await loadSplitCells([...ROWS.slice(0, 12), [1, 2, 'r', '']], {});
    assert.deepEqual(
      SPLIT_NAMES.map((splitName) => splits[splitName].length),
      [12, 0, 0],
    );
    assert.deepEqual(
      splits.diagnostics.map(({ code }) => code),
      ['rows-dropped', 'not-held-out'],
    );
    assert.match(splits.diagnostics[0].message, / 1 row /);
  });
});

describe('training on a time or group split', () => {
  const rows = createArray(200, (day) => [day, `g${day % 10}`, 1.03 ** day, 2 * 1.03 ** day]);
  const directory = createTempDirectory({ 't.csv': toCsvText([['day', 'firm', 'x', 'y'], ...rows]) });
  const createLinearDocument = (data) => ({
    version: 1,
    data: { file: 't.csv', inputs: ['x'], targets: ['y'], ...data },
    layers: [{}],
    training: { algorithm: 'leastSquares' },
  });

  it('extrapolates a linear trend beyond the training range', async () => {
    const { report } = await trainInProcess(createLinearDocument({ time: 'day' }), { directory });
    assert.ok(report.metrics.test.rmse < 1e-6, String(report.metrics.test.rmse));
  });

  it('warns if the test split has only one group', async () => {
    const { report } = await trainInProcess(createLinearDocument({ group: 'firm' }), { directory });
    assert.match(getMessagesByCode(report.diagnostics, 'too-few-groups'), / 1 group,/);
  });
});
