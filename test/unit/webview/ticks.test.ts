import assert from 'node:assert/strict';
import { scaleLinear, scaleLog } from 'd3-scale';
import { computeLinearTicks, computeLogTicks, formatTicks } from '../../../webview/charts/ticks';

describe('axis ticks', () => {
  it('uses the smallest linear step that respects the minimum spacing', () => {
    assert.deepEqual(computeLinearTicks(scaleLinear([31, 61], [0, 300]), 44), [35, 40, 45, 50, 55, 60]);
    assert.deepEqual(computeLinearTicks(scaleLinear([31, 61], [300, 0]), 60), [40, 50, 60]);
  });

  it('returns at least two linear ticks on a short axis', () => {
    for (let span = 1; span < 10; span += 0.13)
      for (let min = 0; min < 10; min += 0.37)
        assert.ok(
          computeLinearTicks(scaleLinear([min, min + span], [0, 60]), 44).length >= 2,
          `${min}, ${span}`,
        );
  });

  it('uses 1, 2 and 5 times a power of ten on a logarithmic axis', () => {
    assert.deepEqual(computeLogTicks(scaleLog([0.08, 1.2], [0, 240]), 24), [0.1, 0.2, 0.5, 1]);
  });

  it('formats all ticks of an axis in one notation', () => {
    assert.deepEqual(formatTicks([-5e5, 0, 5e5, 1e6]), ['-500,000', '0', '500,000', '1,000,000']);
    assert.deepEqual(formatTicks([0, 0.1 + 0.2, 0.6]), ['0.0', '0.3', '0.6']);
    assert.deepEqual(formatTicks([1000.0005, 1000.001]), ['1,000.0005', '1,000.0010']);
    assert.deepEqual(formatTicks([0, 5e-5, 1e-4, 1.5e-4]), ['0', '5e-5', '1e-4', '1.5e-4']);
    assert.deepEqual(formatTicks([0.01, 0.1, 1, 10]), ['0.01', '0.1', '1', '10']);
  });
});
