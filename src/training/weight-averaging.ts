// `weightAveraging`: an exponential moving average of the weights, which removes the noise of recent steps.

import type { FloatArray } from '../engine/runtime';
import type { Optimizer } from './optimizer';

/** The average is updated this often per time constant, and at the end of each epoch. */
const UPDATES_PER_TIME_CONSTANT = 16;

/** Moves `average` by `fraction` of the way to `values`. */
function interpolate(average: FloatArray, values: FloatArray, fraction: number): void {
  for (let index = 0; index < values.length; index++)
    average[index] += fraction * (values[index] - average[index]);
}

/**
 * Wraps `optimizer`, so that `parameters` hold the average between epochs and after the run, when they are
 * validated and stored. Each epoch resumes from the weights that the optimizer left.
 * @param timeConstant In steps of `optimizer`.
 */
export function addWeightAveraging(
  optimizer: Optimizer,
  parameters: readonly FloatArray[],
  timeConstant: number,
): Optimizer {
  const averages = parameters.map((values) => values.slice());
  const optimizerValues = parameters.map((values) => values.slice());
  let [totalWeight, pendingStepCount, holdsAverage] = [0, 0, false];

  function updateAverages(): void {
    if (pendingStepCount === 0) return;
    const weight = -Math.expm1(-pendingStepCount / timeConstant);
    // Dividing by the total weight keeps the initial weights out of the average.
    totalWeight += weight * (1 - totalWeight);
    pendingStepCount = 0;
    parameters.forEach((values, index) => interpolate(averages[index], values, weight / totalWeight));
  }

  function loadAverages(): void {
    if (holdsAverage) return;
    updateAverages();
    parameters.forEach((values, index) => {
      optimizerValues[index].set(values);
      values.set(averages[index]);
    });
    holdsAverage = true;
  }

  return {
    ...optimizer,
    beginEpoch(learningRate) {
      if (holdsAverage) parameters.forEach((values, index) => values.set(optimizerValues[index]));
      holdsAverage = false;
      optimizer.beginEpoch(learningRate);
    },
    step() {
      const isEpochComplete = optimizer.step();
      if (++pendingStepCount >= timeConstant / UPDATES_PER_TIME_CONSTANT) updateAverages();
      if (isEpochComplete) loadAverages();
      return isEpochComplete;
    },
    finalizeWeights: loadAverages,
  };
}
