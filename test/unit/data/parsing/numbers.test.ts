import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { parseFormattedNumber, parsePlainNumber } from '../../../../src/data/parsing/numbers';

describe('number parsing', () => {
  it('parses formatted numbers', () => {
    const cases = {
      '1 234,5': 1234.5,
      '−3': -3,
      '12,5 €': 12.5,
      '7-': -7,
      '1,5E3': 1500,
      '12,3 %': 0.123,
      ',5': 0.5,
      '1.5': NaN,
      '1,2,3': NaN,
      e5: NaN,
    };
    for (const [text, value] of Object.entries(cases))
      assert.equal(parseFormattedNumber(text, ','), value, text);
  });

  it('parses plain numbers to the same value as Number()', () => {
    const numericText = fc.string({
      unit: fc.constantFrom(...'0123456789012345..-e'),
      minLength: 1,
      maxLength: 18,
    });
    const getExpectedValue = (cell) => (Number.isFinite(Number(cell)) ? Number(cell) : NaN);
    return fc.assert(
      fc.property(numericText, (cell) => assert.equal(parsePlainNumber(cell), getExpectedValue(cell))),
      { seed: 1, numRuns: 20_000 },
    );
  });
});
