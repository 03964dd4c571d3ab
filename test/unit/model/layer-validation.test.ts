import assert from 'node:assert/strict';
import { createArray, trainInProcess } from '../../support/core';
import { createTestDocument } from '../../support/networks';

describe('layer validation', () => {
  const data = {
    columns: [...createArray(36, (pixel) => `p${pixel}`), 'y'],
    rows: createArray(8, (row) => createArray(37, (column) => (row * column) % 5)),
    targets: ['y'],
    task: 'regression',
  };
  for (const [layer, code, keys, message] of [
    [{ kind: 'convolution', window: [7, 7] }, 'shape-mismatch', ['window'], /6 × 6/],
    [{ kind: 'convolution', inputShape: [5, 5, 1] }, 'shape-mismatch', ['inputShape'], /\b25\b.*\b36\b/],
    [{ kind: 'convolution', units: 3 }, 'shape-mismatch', ['units'], /\b128\b/],
    [{ kind: 'convolution', padding: 1e6 }, 'limit-exceeded', ['window'], /36,000,144,000,144/],
    [{ kind: 'quadratic', pairs: [[0, 36]] }, 'invalid-layer', ['pairs', 0], /\b36\b/],
    [{ kind: 'pooling', weights: [[1]] }, 'shape-mismatch', ['weights'], /none/],
    [{ kind: 'mixture', gated: true }, 'shape-mismatch', ['from'], /"input".*\b36\b/],
    [{ units: 2, filters: 3 }, 'invalid-layer', ['filters'], /dense/],
    [{ units: 2, threshold: 1 }, 'invalid-layer', ['threshold'], /dense/],
  ]) {
    it(`rejects ${JSON.stringify(layer)}`, () =>
      assert.rejects(trainInProcess(createTestDocument(data, [layer, {}])), {
        name: 'InputError',
        code,
        path: ['layers', 0, ...keys],
        message,
      }));
  }
});
