export function dotProduct(
  a: Float64Array,
  b: Float64Array,
  length = a.length,
  aStart = 0,
  bStart = 0,
): number {
  let [evenSum, oddSum, index] = [0, 0, 0];
  for (; index + 1 < length; index += 2) {
    evenSum += a[aStart + index] * b[bStart + index];
    oddSum += a[aStart + index + 1] * b[bStart + index + 1];
  }
  return evenSum + oddSum + (index < length ? a[aStart + index] * b[bStart + index] : 0);
}

/** Adds `factor` × `values` to `sum`. */
export function addScaled(sum: Float64Array, factor: number, values: Float64Array): void {
  for (let index = 0; index < sum.length; index++) sum[index] += factor * values[index];
}
