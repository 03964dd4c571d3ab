import assert from 'node:assert/strict';
import {
  createArray,
  createTempDirectory,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { readCells } from '../../../support/table';

const createCells = (...units) => createArray(20, (row) => `${row + 1} ${units[row % units.length]}`);

describe('mixed units', () => {
  it('converts units of one dimension', async () => {
    const { values } = await readCells(createCells('g', 'kg'));
    assert.deepEqual(
      values,
      createArray(20, (row) => (row % 2 === 0 ? (row + 1) / 1000 : row + 1)),
    );
  });

  it('accepts two spellings of a currency, and fractions among percentages', async () => {
    assert.deepEqual((await readCells(['$5', '6 USD', '7'])).values, [5, 6, 7]);
    assert.deepEqual((await readCells(['5%', '0.07'])).values, [0.05, 0.07]);
  });

  it('rejects units that cannot be converted, and names the line', async () => {
    for (const [cells, line] of [
      [['$11', '$12', '¥10'], 4],
      [['51%', '52'], 3],
      [[...createCells('kg'), '3 cm'], 22],
      [createCells('SEK', 'NOK'), 3],
      [createCells('°F', '°C'), 3],
    ])
      await assert.rejects(readCells(cells), { code: 'unit-mismatch', message: new RegExp(`line ${line}:`) });
  });

  it('reads a later table in the units of training', async () => {
    const createTable = (...rows) => toCsvText([['rate', 'cost', 'mass', 'y'], ...rows]);
    const directory = createTempDirectory({
      't.csv': createTable(
        ...createArray(30, (row) => [
          `${row}%`,
          `$${(row * 7) % 11}`,
          `${(row * 11) % 31} kg`,
          Math.sin(row),
        ]),
      ),
      'same.csv': createTable(['5%', '$3', '2 kg', 0], ['5%', '$3', '2000 g', 0], [0.05, 3, 2, 0]),
      'rate.csv': createTable([5, '$3', '2 kg', 0]),
      'cost.csv': createTable(['5%', '€3', '2 kg', 0]),
    });
    const untrained = { version: 1, data: { file: 't.csv', targets: ['y'] }, training: { epochs: 2 } };
    const { document } = await trainInProcess(untrained, { directory });
    const { predictions } = await predictInProcess(document, directory, 'same.csv');
    assert.deepEqual(
      predictions,
      createArray(3, () => predictions[0]),
    );
    for (const path of ['rate.csv', 'cost.csv'])
      await assert.rejects(predictInProcess(document, directory, path), {
        code: 'unit-mismatch',
        message: /line 2:/,
      });
  });
});
