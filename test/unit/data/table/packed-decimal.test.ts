import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { packNumber, packText } from '../../../../src/data/table/packed-decimal';

describe('packNumber', () => {
  it('returns the same value as packText on the formatted number', () => {
    const decimals = fc
      .tuple(fc.maxSafeInteger(), fc.nat(15), fc.nat(18))
      .map(([significand, droppedDigits, decimalPlaces]) =>
        Number(`${Math.trunc(significand / 10 ** droppedDigits)}e-${decimalPlaces}`),
      );
    return fc.assert(
      fc.property(fc.oneof(decimals, fc.double()), (value) => {
        const cells = { packed: new Float64Array(1), texts: [] };
        packText(String(value), cells, 0);
        assert.equal(packNumber(value), cells.packed[0]);
      }),
      { seed: 1, numRuns: 20_000 },
    );
  });
});
