// Whether the outliers of a column carry a linear effect on the targets, which clipping them would hide.

import { applyScaling } from './apply-scaling';
import type { ScalingParameters } from './scaling';

/** Without the clip, a linear fit must leave at most this fraction of the variance that it leaves with it. */
const MAX_RESIDUAL_RATIO = 0.9;

/** Returns 1 − r² of a least-squares line, or NaN if either series is constant. */
function computeResidualFraction(inputs: Float64Array, targets: Float64Array): number {
  const [inputMean, targetMean] = [inputs, targets].map(
    (values) => values.reduce((sum, value) => sum + value, 0) / values.length,
  );
  let [covariance, inputVariance, targetVariance] = [0, 0, 0];
  for (let row = 0; row < inputs.length; row++) {
    covariance += (inputs[row] - inputMean) * (targets[row] - targetMean);
    inputVariance += (inputs[row] - inputMean) ** 2;
    targetVariance += (targets[row] - targetMean) ** 2;
  }
  return 1 - covariance ** 2 / (inputVariance * targetVariance);
}

/** `rawValues` and each of `targets` have one value per row. */
export function hasLinearTails(
  scaling: ScalingParameters,
  rawValues: Float64Array,
  targets: readonly Float64Array[],
): boolean {
  const [clipped, unclipped] = [scaling.clip, undefined].map((clip) =>
    applyScaling({ ...scaling, clip }, rawValues),
  );
  // A column without outliers keeps its clip, which guards against those in new rows.
  if (unclipped.every((value) => Math.abs(value) < (scaling.clip ?? Infinity))) return false;
  return targets.some(
    (target) =>
      computeResidualFraction(unclipped, target) <
      MAX_RESIDUAL_RATIO * computeResidualFraction(clipped, target),
  );
}
