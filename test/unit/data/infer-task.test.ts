import assert from 'node:assert/strict';
import { loadDataset } from '../../../src/data/dataset';
import { Random } from '../../../src/util/random';
import { createArray, createTempDirectory, createTestContext, toCsvText } from '../../support/core';
import { getMessagesByCode } from '../../support/table';

const random = new Random(1, 'task');
const createNoise = () => createArray(4, () => random.nextNormal());
const CENTROIDS = createArray(30, createNoise);

async function loadRows(targetName, createRow) {
  const text = toCsvText([['a', 'b', 'c', 'd', targetName], ...createArray(600, createRow)]);
  const context = createTestContext(createTempDirectory({ 't.csv': text }));
  const dataset = await loadDataset({ file: 't.csv', targets: [targetName] }, context);
  return { ...dataset, diagnostics: context.diagnostics.all };
}

const createClusterRow = (index, label = index) => [
  ...createNoise().map((noise, axis) => noise + 3 * CENTROIDS[index][axis]),
  label,
];
const createCount = (value) => Math.min(12, Math.round(2 * Math.exp(0.6 * value)));

describe('task inference for an integer target', () => {
  const cases = [
    [
      'regression',
      'a count that depends on an input',
      'y',
      () => {
        const inputs = createNoise();
        return [...inputs, createCount(inputs[0] + random.nextNormal())];
      },
    ],
    [
      'regression',
      'a count that depends on no input',
      'y',
      () => [...createNoise(), createCount(random.nextNormal())],
    ],
    [
      'regression',
      'a uniform scale',
      'y',
      (row) => [...createNoise().map((noise) => noise + (row % 10) / 3), row % 10],
    ],
    ['regression', 'three values of a named count', 'num_children', (row) => [...createNoise(), row % 3]],
    ['classification', 'ten balanced labels', 'y', (row) => createClusterRow(row % 10)],
    [
      'classification',
      'labels sorted by frequency',
      'y',
      (row) => createClusterRow(Math.floor(6 * (row / 600) ** 3)),
    ],
    [
      'classification',
      'three ordered labels',
      'y',
      (row) => [...createNoise().map((noise) => noise + (row % 3)), row % 3],
    ],
    ['classification', 'two values of a named count', 'visits', (row) => [...createNoise(), row % 2]],
    ['classification', '30 values of a named label', 'label', (row) => createClusterRow(row % 30)],
  ];
  for (const [expectedTask, description, name, createRow] of cases) {
    it(`infers ${expectedTask} for ${description}`, async () =>
      assert.equal((await loadRows(name, createRow)).roles.task, expectedTask));
  }

  it('drops the rows whose target is infinite or missing, and names their cells', async () => {
    const { train, validation, test, diagnostics } = await loadRows('y', (row) => [
      ...createNoise(),
      ['inf', 'n/a'][row] ?? row / 7,
    ]);
    assert.equal(train.rows.length + validation.rows.length + test.rows.length, 598);
    assert.match(getMessagesByCode(diagnostics, 'rows-dropped'), /"inf".*"n\/a"/);
  });
});
