import assert from 'node:assert/strict';
import { createArray } from '../../../support/core';
import { getMessagesByCode, readCells } from '../../../support/table';

const MEASUREMENTS = createArray(30, (row) => 150 + 2 * row);

describe('sentinel detection', () => {
  it('treats a repeated, implausible value such as -999 as missing', async () => {
    for (const [sentinels, otherValues] of [
      [['-999', '-999.0'], MEASUREMENTS],
      [[9999, 9999], MEASUREMENTS],
      [
        [-999, -9999, -999, -9999],
        [0, 999, 2400],
      ],
      [
        [-999.25, -999.25],
        [-5, 0, 30],
      ],
    ]) {
      const { values, diagnostics } = await readCells([...sentinels, ...otherValues]);
      assert.deepEqual(values, [...sentinels.map(() => null), ...otherValues]);
      assert.match(getMessagesByCode(diagnostics, 'missing-values'), /"x" .*999/);
    }
  });

  it('treats a repeated value with any digits as missing if it is far from the other values', async () => {
    const ratings = createArray(60, (row) => 1 + (row % 5));
    for (const [sentinels, otherValues] of [
      [[-200, '-200.0', -200], createArray(30, (row) => row - 3.5)],
      [[-99, -99], MEASUREMENTS],
      [[-1, -1, -1], MEASUREMENTS],
      [[32_767, 32_767, 32_767], MEASUREMENTS],
      [[98, 98, 99, 99, -9, -9], ratings],
    ]) {
      const { values } = await readCells([...sentinels, ...otherValues]);
      assert.deepEqual(values, [...sentinels.map(() => null), ...otherValues]);
    }
  });

  it('keeps zeros, logarithmic levels, adjacent negative values and a duplicated outlier', async () => {
    for (const cells of [
      [0, 0, 0, 0, ...MEASUREMENTS.map((value) => value + 1800)],
      createArray(48, (row) => 10 ** (row % 12)),
      createArray(60, (row) => (row % 12) - 1),
      [5123, 5123, ...MEASUREMENTS],
    ])
      assert.deepEqual((await readCells(cells)).values, cells);
  });

  it('matches data.missing by value', async () => {
    const spec = { missing: ['-200'] };
    assert.deepEqual((await readCells(['-200.0', '-2e2', 1.5, 2], spec)).values, [null, null, 1.5, 2]);
    const labels = await readCells(['-200.0', 'a', 'b', 'c'], spec);
    assert.deepEqual(labels.values, [null, 'a', 'b', 'c']);
  });

  it('treats the placeholder dates of databases as missing', async () => {
    const { values } = await readCells(['0001-01-01', '9999-12-31', '1970-01-02', '1970-01-03']);
    assert.deepEqual(values, [null, null, 1, 2]);
  });

  it('warns about a plausible sentinel, and parses it as a number', async () => {
    for (const sentinels of [[-999], [-99], [999], createArray(40, () => 9999)]) {
      const { values, diagnostics } = await readCells([...sentinels, ...MEASUREMENTS]);
      assert.deepEqual(values, [...sentinels, ...MEASUREMENTS]);
      assert.match(
        getMessagesByCode(diagnostics, 'possible-sentinel'),
        new RegExp(`"x" has "${sentinels[0]}" in ${sentinels.length} cell.*"data.missing"`),
      );
    }
  });

  it('ignores a value close to the others, and is disabled by data.missing', async () => {
    for (const [cells, spec] of [
      [[99_999, 99_999, 0, 41_310]],
      [[-999, -999, -700, 500]],
      [[-999, -999, 1, 2], { missing: [] }],
    ]) {
      const { values, diagnostics } = await readCells(cells, spec);
      assert.deepEqual(values, cells);
      assert.deepEqual(
        diagnostics.filter(({ message }) => message.includes('999')),
        [],
      );
    }
  });
});
