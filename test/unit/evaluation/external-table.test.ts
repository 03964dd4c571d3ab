import assert from 'node:assert/strict';
import { assertFails, DOCUMENT_NAME, runCli, runCliSuccessfully } from '../../support/cli';
import { createArray, createTempDirectory, predictInProcess } from '../../support/core';
import { createWorkbook } from '../../support/workbook';

describe('sheet selection in an external workbook', () => {
  const header = ['at', 'x', 'y'];
  const directory = createTempDirectory({
    'log.xlsx': createWorkbook({
      Old: [header, ...createArray(5, (row) => [{ serial: 45_650 + row }, row, row + 0.5])],
      New: [header, [{ serial: 45_660.5458333333 }, 7, 7.5], [{ serial: 45_661 }, 8, 8.5]],
    }),
    't.csv': 'x\n1\n',
    [DOCUMENT_NAME]: {
      version: 1,
      data: { file: 'log.xlsx', sheet: 'Old', inputs: ['x'], targets: ['y'] },
      layers: [{ weights: [[2]], bias: [0] }],
    },
  });

  it('reads the sheet that --sheet names', () => {
    const runCommand = (command) =>
      JSON.parse(
        runCliSuccessfully(directory, command, DOCUMENT_NAME, 'log.xlsx', '--sheet', 'New', '--json'),
      );
    assert.deepEqual(runCommand('predict').predictions, [14, 16]);
    assert.equal(runCommand('evaluate').metrics.test.mae, 7);
  });

  it('falls back to data.sheet, and reports the other sheets', () => {
    const { stdout, stderr } = runCli(directory, ['predict', DOCUMENT_NAME, 'log.xlsx', '--json']);
    assert.deepEqual(JSON.parse(stdout).predictions, [0, 2, 4, 6, 8]);
    assert.match(stderr, /log.xlsx, sheet "Old".*"New".*--sheet/);
  });

  it('writes times rounded to the second', () => {
    const lines = runCliSuccessfully(directory, 'predict', DOCUMENT_NAME, 'log.xlsx', '--sheet', 'New')
      .trim()
      .split('\n');
    assert.deepEqual(
      lines.map((line) => line.split(',')[0]),
      ['at', '2025-01-03 13:06:00', '2025-01-04'],
    );
  });

  it('exits with status 2 if --sheet has no workbook or names an unknown sheet', () => {
    const runPredict = (...dataArgs) =>
      runCli(directory, ['predict', DOCUMENT_NAME, ...dataArgs, '--sheet', 'Nev']);
    assertFails(runPredict('log.xlsx'), 2, /error: log.xlsx .*"Nev".*"New"/);
    assertFails(runPredict('t.csv'), 2, /t.csv is not a workbook/);
    assertFails(runPredict(), 2, /--sheet .*workbook/);
  });
});

describe('column names of an external table', () => {
  it('match in any letter case', async () => {
    const directory = createTempDirectory({ 'upper.csv': 'B,A\n10,1\n' });
    const document = {
      version: 1,
      data: {
        columns: ['a', 'b', 'y'],
        rows: [
          [1, 2, 0.5],
          [3, 4, 1.5],
        ],
        targets: ['y'],
      },
      layers: [{ weights: [[2, 3]], bias: [0] }],
    };
    assert.deepEqual((await predictInProcess(document, directory, 'upper.csv')).predictions, [32]);
  });
});
