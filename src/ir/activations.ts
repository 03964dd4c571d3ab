import {
  abs,
  add,
  applyFunction,
  clamp,
  cos,
  div,
  exp,
  expm1,
  floor,
  ifLess,
  log1p,
  max,
  min,
  mul,
  neg,
  sin,
  square,
  sub,
  tanh,
  type DifferentiableFunction,
  type Expr,
} from './expression';
import type { Graph } from './graph';
import type { Tensor } from './tensor';

export type ActivationRange = readonly [low: number, high: number];

const UNBOUNDED_RANGE: ActivationRange = [-Infinity, Infinity];
const NON_NEGATIVE_RANGE: ActivationRange = [0, Infinity];
const UNIT_RANGE: ActivationRange = [0, 1];
const SIGNED_UNIT_RANGE: ActivationRange = [-1, 1];

export interface Activation {
  readonly description: string;
  readonly lower: (graph: Graph, preActivation: Tensor) => Tensor;
  /** Defined only for a differentiable elementwise activation. */
  readonly fn?: DifferentiableFunction;
  readonly isDifferentiable: boolean;
  /** Initial weights have variance `gain`² / fan-in, which keeps the activations' variance stable. */
  readonly gain: number;
  /** Lower and upper bound of the output. */
  readonly range: ActivationRange;
}

const sigmoid = (x: Expr): Expr => div(1, add(1, exp(neg(x))));
export const softplus = (x: Expr): Expr => add(max(x, 0), log1p(exp(neg(abs(x)))));

/** Appends softmax and returns its intermediates. Subtracting the row maximum prevents overflow in exp. */
export function lowerSoftmax(
  graph: Graph,
  preActivation: Tensor,
): { shifted: Expr; expSum: Tensor; output: Tensor } {
  // Softmax and log-softmax are invariant to the shift, so the maximum needs no gradient.
  const shifted = sub(preActivation, graph.reduceColumns('max', preActivation, { isDetached: true }));
  const exponentials = graph.compute(exp(shifted));
  const expSum = graph.reduceColumns('add', exponentials);
  return { shifted, expSum, output: graph.compute(div(exponentials, expSum)) };
}

function defineElementwiseActivation(
  description: string,
  gain: number,
  range: ActivationRange,
  fn: DifferentiableFunction,
): Activation {
  return {
    description,
    gain,
    range,
    fn,
    isDifferentiable: true,
    lower: (graph, preActivation) => graph.compute(applyFunction(fn, preActivation)),
  };
}

const GELU_SCALE = Math.sqrt(2 / Math.PI);
const GELU_CUBIC = 0.044715;
const buildGeluGate = (x: Expr): Expr => sigmoid(mul(2 * GELU_SCALE, x, add(1, mul(GELU_CUBIC, x, x))));

/**
 * For a ≥ 0, Φ(−a) = exp(−a² / 2) · `numerator`(a) / `denominator`(a), with the highest power first.
 * Hart's approximation 5666 (Computer Approximations, 1968). Beyond `cutoff` it underflows to 0 in f64.
 */
export const NORMAL_TAIL = {
  numerator: [
    0.0352624965998911, 0.700383064443688, 6.37396220353165, 33.912866078383, 112.079291497871,
    221.213596169931, 220.206867912376,
  ],
  denominator: [
    0.0883883476483184, 1.75566716318264, 16.064177579207, 86.7807322029461, 296.564248779674,
    637.333633378831, 793.826512519948, 440.413735824752,
  ],
  cutoff: 40,
};

function buildNormalTail(x: Expr): { magnitude: Expr; gaussian: Expr; tail: Expr } {
  const magnitude = min(abs(x), NORMAL_TAIL.cutoff);
  const buildPolynomial = (coefficients: Expr[]) =>
    coefficients.reduce((sum, coefficient) => add(mul(sum, magnitude), coefficient));
  const gaussian = exp(mul(-0.5, magnitude, magnitude));
  return {
    magnitude,
    gaussian,
    tail: mul(
      gaussian,
      div(buildPolynomial(NORMAL_TAIL.numerator), buildPolynomial(NORMAL_TAIL.denominator)),
    ),
  };
}

export const activations = {
  linear: defineElementwiseActivation('The identity function, x', 1, UNBOUNDED_RANGE, {
    value: (x) => x,
    derivative: () => 1,
  }),
  sigmoid: defineElementwiseActivation('1 / (1 + e⁻ˣ), from 0 to 1', 1, UNIT_RANGE, {
    value: sigmoid,
    derivative: (_, y) => mul(y, sub(1, y)),
  }),
  tanh: defineElementwiseActivation('The hyperbolic tangent, from −1 to 1', 1, SIGNED_UNIT_RANGE, {
    value: tanh,
    derivative: (_, y) => sub(1, square(y)),
  }),
  relu: defineElementwiseActivation('max(x, 0)', Math.SQRT2, NON_NEGATIVE_RANGE, {
    value: (x) => max(x, 0),
    derivative: (_, y) => ifLess(0, y, 1, 0),
  }),
  leakyRelu: defineElementwiseActivation('x if x > 0, else 0.01 x', Math.SQRT2, UNBOUNDED_RANGE, {
    value: (x) => max(x, mul(0.01, x)),
    derivative: (_, y) => ifLess(0, y, 1, 0.01),
  }),
  elu: defineElementwiseActivation('x if x > 0, else eˣ − 1', 1.25, [-1, Infinity], {
    value: (x) => ifLess(0, x, x, expm1(x)),
    derivative: (_, y) => ifLess(0, y, 1, add(y, 1)),
  }),
  gelu: defineElementwiseActivation('x Φ(x), in its tanh approximation', Math.SQRT2, [-0.171, Infinity], {
    value: (x) => mul(x, buildGeluGate(x)),
    derivative: (x, y) => {
      const gate = buildGeluGate(x);
      return add(gate, mul(y, sub(1, gate), 2 * GELU_SCALE, add(1, mul(3 * GELU_CUBIC, x, x))));
    },
  }),
  exactGelu: defineElementwiseActivation(
    'x Φ(x), the default GELU of PyTorch',
    Math.SQRT2,
    [-0.171, Infinity],
    {
      value: (x) => {
        const { magnitude, tail } = buildNormalTail(x);
        return sub(max(x, 0), mul(magnitude, tail));
      },
      derivative: (x) => {
        const { magnitude, gaussian, tail } = buildNormalTail(x);
        const negativeSideDerivative = sub(tail, mul(1 / Math.sqrt(2 * Math.PI), magnitude, gaussian));
        return ifLess(x, 0, negativeSideDerivative, sub(1, negativeSideDerivative));
      },
    },
  ),
  silu: defineElementwiseActivation('x · sigmoid(x)', Math.SQRT2, [-0.279, Infinity], {
    value: (x) => div(x, add(1, exp(neg(x)))),
    derivative: (x, y) => add(y, mul(sigmoid(x), sub(1, y))),
  }),
  softplus: defineElementwiseActivation('ln(1 + eˣ), a smooth relu', Math.SQRT2, NON_NEGATIVE_RANGE, {
    value: softplus,
    derivative: sigmoid,
  }),
  sine: defineElementwiseActivation('sin x', Math.SQRT2, SIGNED_UNIT_RANGE, {
    value: sin,
    derivative: cos,
  }),
  gaussian: defineElementwiseActivation('exp(−x²), with its maximum at 0', 1, UNIT_RANGE, {
    value: (x) => exp(neg(square(x))),
    derivative: (x, y) => mul(-2, x, y),
  }),
  mod1: defineElementwiseActivation('The fractional part of x', 1, UNIT_RANGE, {
    value: (x) => sub(x, floor(x)),
    derivative: () => 1,
  }),
  hardTanh: defineElementwiseActivation('x, clamped to [−1, 1]', 1, SIGNED_UNIT_RANGE, {
    value: (x) => clamp(x, -1, 1),
    derivative: (x) => ifLess(abs(x), 1, 1, 0),
  }),
  step: {
    description: '1 if x ≥ 0, else 0',
    gain: 1,
    range: UNIT_RANGE,
    isDifferentiable: false,
    lower: (graph, preActivation) => graph.compute(ifLess(preActivation, 0, 0, 1)),
  },
  softmax: {
    description: 'Probabilities that sum to 1 across the layer',
    gain: 1,
    range: UNIT_RANGE,
    isDifferentiable: true,
    lower: (graph, preActivation) => lowerSoftmax(graph, preActivation).output,
  },
} satisfies Record<string, Activation>;

export type ActivationName = keyof typeof activations;
