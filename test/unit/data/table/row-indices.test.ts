import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { createRowIndices, sortRowsByKey } from '../../../../src/data/table/row-indices';

describe('sortRowsByKey', () => {
  it('matches a stable sort for any distribution of keys', () => {
    const key = fc.oneof(
      fc.integer({ min: -3, max: 3 }),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
    );
    return fc.assert(
      fc.property(fc.array(key, { maxLength: 200, size: 'max' }), (keys) => {
        const rows = createRowIndices(keys.length);
        assert.deepEqual(
          sortRowsByKey(rows, Float64Array.from(keys)),
          rows.toSorted((a, b) => keys[a] - keys[b]),
        );
      }),
      { seed: 1 },
    );
  });
});
