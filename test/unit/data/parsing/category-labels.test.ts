import assert from 'node:assert/strict';
import {
  createArray,
  createTempDirectory,
  evaluateInProcess,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { readCells } from '../../../support/table';

describe('category labels', () => {
  it('reads "NA" as a label only among similar codes', async () => {
    for (const labels of [
      ['EU', 'APAC'],
      ['EMEA', 'LATAM'],
      ['ZA', 'BW'],
    ])
      assert.deepEqual((await readCells(['NA', ...labels])).values, ['NA', ...labels]);
    for (const labels of [
      ['M', 'F'],
      ['LOW', 'HIGH'],
      ['red', 'blue'],
    ])
      assert.deepEqual((await readCells(['NA', ...labels])).values, [null, ...labels]);
    assert.deepEqual((await readCells(['NA', 'EU', 'US'], { missing: ['NA'] })).values, [null, 'EU', 'US']);
  });

  it('merges "1.0" with "1", but not "1.10" with "1.1" or "01" with "1"', async () => {
    const { values } = await readCells(['1.0', '1', '01', '1.1', '1.10', '2.0'], {
      types: { x: 'category' },
    });
    assert.deepEqual(values, ['1', '1', '01', '1.1', '1.10', '2.0']);
  });

  it('matches later tables to the stored labels, and names unknown classes', async () => {
    const header = ['plan_code', 'city', 'x', 'region'];
    const createRows = (codeSuffix, space, classSuffix = '') =>
      createArray(60, (row) => [
        `${1 + (row % 3)}${codeSuffix}`,
        [`São${space}Paulo`, 'Lima'][row % 2],
        Math.sin(row),
        ['NA', 'EU'][(row >> 2) % 2] + classSuffix,
      ]);
    const directory = createTempDirectory({
      't.csv': toCsvText([header, ...createRows('', ' ')]),
      'variants.csv': toCsvText([header, ...createRows('.0', '\u00a0')]),
      'unknown.csv': toCsvText([header, ...createRows('', ' ', '.')]),
    });
    const untrained = { version: 1, data: { file: 't.csv', targets: ['region'] }, training: { epochs: 2 } };
    const { document } = await trainInProcess(untrained, { directory });
    assert.deepEqual(document.fitted.targets[0].classes, ['EU', 'NA']);
    const expected = await predictInProcess(document, directory, 't.csv');
    const actual = await predictInProcess(document, directory, 'variants.csv');
    assert.deepEqual([actual.probabilities, actual.flags], [expected.probabilities, expected.flags]);
    assert.equal((await evaluateInProcess(document, directory)).heldOut, true);
    await assert.rejects(evaluateInProcess(document, directory, 'unknown.csv'), {
      message: /"EU\.", "NA\."/,
    });
  });
});
