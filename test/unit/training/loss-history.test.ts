import assert from 'node:assert/strict';
import { LossHistory } from '../../../src/training/loss-history';

describe('LossHistory', () => {
  it('retains at most 1,000 evenly spaced points, with their exact losses', () => {
    const history = new LossHistory();
    for (let epoch = 1; epoch <= 100_000; epoch++) history.record(epoch, 1 / epoch, 2 / epoch);
    const { epochs, train: trainLosses } = history.getCurve();
    assert.ok(epochs.length >= 500 && epochs.length <= 1000 && epochs.at(-1) > 99_000);
    assert.deepEqual(
      trainLosses,
      epochs.map((epoch) => 1 / epoch),
    );
  });
});
