import assert from 'node:assert/strict';
import { roundTripDocument } from '../../support/core';
import { XOR } from '../../support/networks';

describe('the search section', () => {
  it('reports the path of an invalid value', () => {
    for (const [search, path, message] of [
      [{ activation: 'rellu' }, ['activation'], /"relu"/],
      [{ width: [] }, ['width'], /at least one/],
      [{ width: { min: 8, max: 4 } }, ['width', 'max'], /"min"/],
    ])
      assert.throws(() => roundTripDocument({ version: 1, data: XOR, search }), {
        code: 'invalid-value',
        path: ['search', ...path],
        message,
      });
  });
});
