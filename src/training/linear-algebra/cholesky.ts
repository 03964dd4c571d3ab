// Solvers for the normal equations. They always use f64, and yield periodically so that a run can stop.

import { dotProduct } from './vector';

const MACS_PER_YIELD = 1e6;

export type LinearSolver = (rightHandSide: ArrayLike<number>) => Float64Array;

/**
 * Factorizes the symmetric matrix given by `getElement`. Returns undefined unless it is positive definite.
 */
export function* factorizeCholesky(
  size: number,
  getElement: (row: number, column: number) => number,
): Generator<number, LinearSolver | undefined> {
  const lower = new Float64Array(size * size);
  for (let row = 0, macCount = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      const residual = getElement(row, column) - dotProduct(lower, lower, column, row * size, column * size);
      if (column === row && !(residual > 0)) return undefined;
      lower[row * size + column] =
        column === row ? Math.sqrt(residual) : residual / lower[column * size + column];
    }
    // Scalar JavaScript is about ten times slower than the engine.
    if ((macCount += 5 * row * row) < MACS_PER_YIELD) continue;
    yield macCount;
    macCount = 0;
  }
  return (rightHandSide) => {
    const x = Float64Array.from(rightHandSide);
    for (let row = 0; row < size; row++)
      x[row] = (x[row] - dotProduct(lower, x, row, row * size)) / lower[row * size + row];
    for (let row = size - 1; row >= 0; row--) {
      x[row] /= lower[row * size + row];
      for (let column = 0; column < row; column++) x[column] -= lower[row * size + column] * x[row];
    }
    return x;
  };
}

/** Negligible for a well-conditioned system, but larger than the rounding error in a singular one. */
const DAMPING = 1e-10;

/**
 * Factorizes normal equations that may be singular. Iterative refinement with the solver converges to the
 * minimum-norm solution: of the scaled columns, or with `usesUniformDamping` of the unscaled weights.
 */
export function* factorizeDamped(
  size: number,
  getElement: (row: number, column: number) => number,
  usesUniformDamping = false,
): Generator<number, LinearSolver | undefined> {
  const diagonal = Array.from({ length: size }, (_, index) => getElement(index, index));
  const maxDiagonal = Math.max(...diagonal);
  return yield* factorizeCholesky(
    size,
    (row, column) =>
      getElement(row, column) +
      (row === column ? DAMPING * ((usesUniformDamping ? maxDiagonal : diagonal[row]) || 1) : 0),
  );
}
