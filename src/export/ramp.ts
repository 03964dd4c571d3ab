import { add, clamp, div, ifLess, mul, sub, type Expr } from '../ir/expression';
import { createTensor, SCALAR_SHAPE } from '../ir/tensor';

/** Placeholders for an incoming value and the edges of one of its bins. Each export format names them. */
export const RAMP_OPERANDS = ['value', 'lower', 'upper'].map(() => createTensor(SCALAR_SHAPE, 'temporary'));

/**
 * Returns the ramp of a `piecewiseLinear` step, in terms of `RAMP_OPERANDS`. The value is multiplied by the inverse
 * width, so that an empty bin gives it no NaN gradient.
 */
export function buildRamp(): Expr {
  const [value, lower, upper] = RAMP_OPERANDS;
  const width = sub(upper, lower);
  const position = mul(sub(value, add(lower, mul(0.5, width))), ifLess(0, width, div(1, width), 0));
  return clamp(position, -0.5, 0.5);
}
