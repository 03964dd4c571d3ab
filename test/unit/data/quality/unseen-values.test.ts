import assert from 'node:assert/strict';
import { formatDate } from '../../../../src/data/parsing/dates';
import { validateDocument } from '../../../../src/training/validate';
import {
  createArray,
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { getMessagesByCode } from '../../../support/table';

describe('values that were not seen in training', () => {
  const HEADER = ['day', 'melt', 'wood', 'heat', 'y'];
  const createRow = (row, wood = ['oak', 'pine', 'ash'][row % 3]) => [
    formatDate(19_000 + row),
    `M${Math.floor(row / 10)}`,
    wood,
    150 + (row % 7),
    (row % 11) / 3,
  ];
  const trainingRows = createArray(100, (row) => createRow(row));
  const directory = createTempDirectory({
    't.csv': toCsvText([HEADER, ...trainingRows]),
    'more.csv': toCsvText([HEADER, ...trainingRows, ...createArray(20, (row) => createRow(row, 'birch'))]),
    'new.csv': toCsvText([
      HEADER,
      createRow(101),
      createRow(102).with(3, 450),
      createRow(103, 'elm'),
      createRow(104).with(1, 'spare'),
      createRow(9000),
    ]),
  });
  let document;
  before(async () => {
    const untrained = { version: 1, data: { file: 't.csv', targets: ['y'] }, training: { epochs: 2 } };
    ({ document } = await trainInProcess(untrained, { directory }));
  });

  it('are flagged per row, except later dates and new group IDs', async () => {
    const notices = [];
    const onNotice = (notice) => notices.push(notice);
    const { flags } = await predictInProcess(document, directory, 'new.csv', { onNotice });
    assert.deepEqual(flags, [
      [],
      ['heat: out of range'],
      ['wood: unseen'],
      ['melt: unseen'],
      ['day: out of range'],
    ]);
    assert.match(
      getMessagesByCode(notices, 'expected-flags'),
      /: "day: later than in training", "melt: a new value"/,
    );
  });

  it('cause a warning in evaluation if most rows of a column have them', async () => {
    const { notices } = await evaluateInProcess(document, directory, 'new.csv');
    const warnings = getMessagesByCode(notices, 'unseen-category');
    assert.match(warnings, /5 of 5 rows, "melt" .*: "M10"/);
    assert.doesNotMatch(warnings, /"wood"/);
  });

  it('cause a warning in continued training, but not in training from scratch', async () => {
    const extended = { ...document, data: { ...document.data, file: 'more.csv' } };
    const warning = /"wood" .* \d+ training rows: "birch".*--fresh/;
    const context = createTestContext(directory);
    await validateDocument(extended, context);
    assert.match(getMessagesByCode(context.diagnostics.all, 'unseen-category'), warning);
    const continued = await trainInProcess(extended, { directory });
    assert.match(getMessagesByCode(continued.report.diagnostics, 'unseen-category'), warning);
    const retrained = await trainInProcess(extended, { directory, fresh: true });
    assert.equal(getMessagesByCode(retrained.report.diagnostics, 'unseen-category'), '');
    assert.deepEqual(retrained.document.fitted.inputs[2].values, ['ash', 'birch', 'oak', 'pine']);
  });
});
