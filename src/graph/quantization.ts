// Quantizes values to int8, to reduce the size of messages to the webview.

import type { QuantizedArray } from './types';

export const MAX_LEVEL = 127;
/** Sentinel level for NaN, which marks a pruned connection. */
export const PRUNED_LEVEL = -128;
export const ACTIVATION_CURVE_HALF_RANGE = 3;
/** More value labels would be illegible on the lines between two layers. */
const MAX_EXACT_VALUES = 12;

/** Maps `sampleIndex`, one of `sampleCount` evenly spaced samples, to an index below `totalCount`. */
export const getSampledIndex = (sampleIndex: number, sampleCount: number, totalCount: number): number =>
  Math.floor(((sampleIndex + 0.5) * totalCount) / sampleCount);

/** Returns the integers from `start` up to `end`, or `maxCount` evenly spaced ones if there are more. */
export function sampleRange(start: number, end: number, maxCount: number): number[] {
  const length = Math.min(maxCount, end - start);
  return Array.from(
    { length },
    (_, sampleIndex) => start + getSampledIndex(sampleIndex, length, end - start),
  );
}

/** Returns the largest absolute value, ignoring NaN. */
export function getMaxMagnitude(values: ArrayLike<number>): number {
  let maxMagnitude = 0;
  for (let index = 0; index < values.length; index++)
    if (Math.abs(values[index]) > maxMagnitude) maxMagnitude = Math.abs(values[index]);
  return maxMagnitude;
}

/** Returns a heat map cell's intensity in [0, 1]. Gamma correction keeps small values visible. */
export const getColorIntensity = (level: number): number => (Math.abs(level) / MAX_LEVEL) ** 0.75;

export function quantizeForDisplay(
  values: ArrayLike<number>,
  scale = getMaxMagnitude(values),
): QuantizedArray {
  const levels = new Int8Array(values.length);
  const factor = MAX_LEVEL / (scale || 1);
  for (let index = 0; index < values.length; index++) {
    // Math.round branches, and the branch is mispredicted for about half of the weights.
    const level = Math.floor(values[index] * factor + 0.5);
    levels[index] = Math.abs(level) <= MAX_LEVEL ? level : Math.sign(level) * MAX_LEVEL || PRUNED_LEVEL;
  }
  return { scale, levels, values: values.length <= MAX_EXACT_VALUES ? Array.from(values) : undefined };
}
