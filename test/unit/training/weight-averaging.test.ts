import assert from 'node:assert/strict';
import { addWeightAveraging } from '../../../src/training/weight-averaging';

const STEPS_PER_EPOCH = 3;
const TIME_CONSTANT = 2;

/** The optimizer adds 1 to its only weight in each step, so the weight after step t is 100 + t. */
function createAveragedOptimizer() {
  const weights = Float64Array.of(100);
  const optimizer = {
    stepMacCount: 1,
    beginEpoch() {},
    step: () => (++weights[0] - 100) % STEPS_PER_EPOCH === 0,
    getMeanLoss: () => 0,
  };
  return { weights, optimizer: addWeightAveraging(optimizer, [weights], TIME_CONSTANT) };
}

function assertAverage(actual, stepCount) {
  let [sum, totalWeight] = [0, 0];
  for (let step = 1; step <= stepCount; step++) {
    const weight = Math.exp((step - stepCount) / TIME_CONSTANT);
    sum += weight * (100 + step);
    totalWeight += weight;
  }
  assert.ok(Math.abs(actual - sum / totalWeight) < 1e-12, `${actual} after ${stepCount} steps`);
}

describe('weight averaging', () => {
  it('holds the exponential average after each epoch, and resumes from the last step', () => {
    const { weights, optimizer } = createAveragedOptimizer();
    for (let epoch = 0; epoch < 3; epoch++) {
      optimizer.beginEpoch(1);
      assert.equal(weights[0], 100 + epoch * STEPS_PER_EPOCH);
      while (!optimizer.step());
      assertAverage(weights[0], (epoch + 1) * STEPS_PER_EPOCH);
    }
    optimizer.finalizeWeights();
    assertAverage(weights[0], 3 * STEPS_PER_EPOCH);
  });

  it('loads the average if the run ends within an epoch', () => {
    const { weights, optimizer } = createAveragedOptimizer();
    optimizer.beginEpoch(1);
    optimizer.step();
    optimizer.step();
    optimizer.finalizeWeights();
    assertAverage(weights[0], 2);
  });
});
