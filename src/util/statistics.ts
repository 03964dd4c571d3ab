export const computeSum = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0);

export const computeMean = (values: readonly number[]): number => computeSum(values) / values.length;

/** Returns 0 for a single value. */
export function computeSampleStdDev(values: readonly number[]): number {
  const mean = computeMean(values);
  const sumOfSquares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return Math.sqrt(sumOfSquares / Math.max(1, values.length - 1));
}
