// The per-epoch factor on `noiseShrinkage`.

import type { WasmRuntime } from '../engine/runtime';
import type { Objective } from './objective';

/** Shrinkage ramps up until the loss is this fraction below the prior entropy. */
const RAMP_UP_FRACTION = 0.1;

/** The mean cross-entropy of predicting the class prior for every training row. */
export function computePriorEntropy(runtime: WasmRuntime, objective: Objective, rowCount: number): number {
  const { values: targets, stride: outputCount } = runtime.getTableView(objective.targets);
  const weights = objective.rowWeights && runtime.getTableView(objective.rowWeights).values;
  const classWeights = new Array<number>(outputCount).fill(0);
  let totalWeight = 0;
  for (let row = 0; row < rowCount; row++) {
    const weight = weights?.[row] ?? 1;
    totalWeight += weight;
    for (let outputIndex = 0; outputIndex < outputCount; outputIndex++)
      classWeights[outputIndex] += weight * targets[row * outputCount + outputIndex];
  }
  const computeEntropyTerm = (classWeight: number) =>
    classWeight > 0 ? classWeight * Math.log(totalWeight / classWeight) : 0;
  const isSoftmax = objective.architecture.output.activation === 'softmax';
  const computeOutputEntropy = (classWeight: number) =>
    isSoftmax
      ? computeEntropyTerm(classWeight)
      : (computeEntropyTerm(classWeight) + computeEntropyTerm(totalWeight - classWeight)) / outputCount;
  return classWeights.reduce((sum, classWeight) => sum + computeOutputEntropy(classWeight), 0) / rowCount;
}

/**
 * Cubic in `relativeLoss`, so that a learnable dataset gets almost no shrinkage. It also falls to 0 as
 * `relativeLoss` approaches 1: a pattern such as parity is learned only after a long plateau, which shrinkage
 * would prolong indefinitely.
 * @param relativeLoss The previous epoch's loss divided by `computePriorEntropy`.
 */
export const computeShrinkageFactor = (relativeLoss: number): number =>
  relativeLoss < 1 ? relativeLoss ** 3 * Math.min(1, (1 - relativeLoss) / RAMP_UP_FRACTION) : 0;
