import assert from 'node:assert/strict';
import { TrainingThrottle } from '../../../src/worker/training-throttle';

describe('TrainingThrottle', () => {
  function createThrottle(settings) {
    const throttle = Object.assign(new TrainingThrottle(), { settings });
    const getLimit = (epoch, timeMs) => throttle.getEpochLimit({ epoch, maxEpochCount: 100 }, timeMs);
    return { throttle, getLimit };
  }

  it('spreads the epochs over `seconds`', () => {
    const { getLimit } = createThrottle({ seconds: 4, paused: false });
    assert.deepEqual([getLimit(0, 0), getLimit(0, 1000), getLimit(25, 2000)], [0, 25, 50]);
  });

  it('allows one epoch per step while paused', () => {
    const { throttle, getLimit } = createThrottle({ seconds: 0, paused: true });
    assert.equal(getLimit(7, 0), 7);
    throttle.stepEpoch();
    throttle.stepEpoch();
    assert.deepEqual([getLimit(7, 10), getLimit(8, 20), getLimit(9, 5000)], [9, 9, 9]);
  });

  it('does not carry unlimited credit into a slower setting', () => {
    const { throttle, getLimit } = createThrottle({ seconds: 0, paused: false });
    assert.equal(getLimit(0, 0), Infinity);
    throttle.settings = { seconds: 100, paused: false };
    assert.equal(getLimit(10, 6), 11);
  });
});
