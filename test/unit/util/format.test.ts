import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { formatCount } from '../../../src/util/format';

describe('formatCount', () => {
  it('groups digits like the en-US locale', () => {
    const integerArbitrary = fc.oneof(fc.integer({ min: -2000, max: 2e6 }), fc.maxSafeInteger());
    return fc.assert(
      fc.property(integerArbitrary, (value) =>
        assert.equal(formatCount(value), value.toLocaleString('en-US')),
      ),
      { seed: 1 },
    );
  });
});
