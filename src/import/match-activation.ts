// Matches a subgraph of elementwise operators to an activation function.
// Exporters decompose a function in many ways, so the subgraph is compared by its values at sample points.

import { NORMAL_TAIL, type ActivationName } from '../ir/activations';
import type { AffineTensor, DeferredExpression } from './symbolic-values';

type ScalarFunction = (x: number) => number;

/** Φ(x), the cumulative distribution function of the standard normal distribution. */
export function computeNormalCdf(x: number): number {
  const magnitude = Math.min(Math.abs(x), NORMAL_TAIL.cutoff);
  const evaluatePolynomial = (coefficients: number[]) =>
    coefficients.reduce((sum, coefficient) => sum * magnitude + coefficient);
  const tail =
    (Math.exp(-0.5 * magnitude * magnitude) * evaluatePolynomial(NORMAL_TAIL.numerator)) /
    evaluatePolynomial(NORMAL_TAIL.denominator);
  return x < 0 ? tail : 1 - tail;
}

export const ACTIVATION_FUNCTIONS = {
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  tanh: Math.tanh,
  relu: (x) => Math.max(x, 0),
  leakyRelu: (x) => Math.max(x, 0.01 * x),
  elu: (x) => (x > 0 ? x : Math.expm1(x)),
  gelu: (x) => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3))),
  exactGelu: (x) => x * computeNormalCdf(x),
  silu: (x) => x / (1 + Math.exp(-x)),
  softplus: (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x))),
  sine: Math.sin,
  gaussian: (x) => Math.exp(-x * x),
  mod1: (x) => x - Math.floor(x),
  hardTanh: (x) => Math.max(-1, Math.min(1, x)),
  step: (x) => Number(x >= 0),
} satisfies Record<Exclude<ActivationName, 'linear' | 'softmax'>, ScalarFunction>;

/** The largest pattern, the exact GELU without Erf, has 36 nodes. */
const MAX_PATTERN_NODES = 40;
/** Allows for the rounding error of float32 constants. */
const TOLERANCE = 3e-7;
/** Dense near 0, where activations are nonlinear, then geometric to detect clipping at large values. */
const SAMPLE_POINTS = [
  ...Array.from({ length: 65 }, (_, index) => index / 8),
  ...Array.from({ length: 40 }, (_, index) => 1.7 * 3 ** (index - 12)),
].flatMap((x) => [x, -x]);

type Operand = DeferredExpression['operands'][number];

/** Returns undefined if `expression` depends on anything but `argument` and scalar constants. */
function evaluateAtSamplePoints(
  expression: DeferredExpression,
  argument: Operand,
  subgraph: ReadonlySet<Operand>,
): number[] | undefined {
  const cache = new Map<Operand, number[] | undefined>([[argument, SAMPLE_POINTS]]);
  function evaluateOperand(operand: Operand): number[] | undefined {
    if (cache.has(operand)) return cache.get(operand);
    if (operand.kind === 'constant')
      return operand.values.length === 1 ? SAMPLE_POINTS.map(() => operand.values[0]) : undefined;
    if (operand.kind === 'affine' || !subgraph.has(operand)) return undefined;
    const operandValues = operand.operands.map(evaluateOperand);
    const values = operandValues.every((samples) => samples !== undefined)
      ? SAMPLE_POINTS.map((_, index) => operand.apply(...operandValues.map((samples) => samples[index])))
      : undefined;
    cache.set(operand, values);
    return values;
  }
  return evaluateOperand(expression);
}

export function matchActivation(
  expression: DeferredExpression,
): { activation: ActivationName; argument: AffineTensor | DeferredExpression } | undefined {
  // 1 − sigmoid(x) equals sigmoid(−x), but must reuse the neuron of sigmoid(x).
  const [minuend, subtrahend] = expression.operands;
  const isComplement = expression.node.operator === 'Sub' && minuend.kind === 'constant';
  if (isComplement && subtrahend.kind === 'deferred' && matchActivation(subtrahend)?.activation === 'sigmoid')
    return undefined;
  const subgraph = new Set<AffineTensor | DeferredExpression>([expression]);
  for (const candidate of subgraph) {
    if (candidate.kind === 'affine' || subgraph.size > MAX_PATTERN_NODES) continue;
    for (const operand of candidate.operands) if (operand.kind !== 'constant') subgraph.add(operand);
  }
  for (const argument of [...subgraph].slice(1)) {
    const values = evaluateAtSamplePoints(expression, argument, subgraph);
    const matchesFunction = (activationFunction: ScalarFunction) =>
      values?.every((value, index) => {
        const expected = activationFunction(SAMPLE_POINTS[index]);
        return Math.abs(value - expected) <= TOLERANCE * Math.max(1, Math.abs(expected));
      });
    const activation = (Object.keys(ACTIVATION_FUNCTIONS) as (keyof typeof ACTIVATION_FUNCTIONS)[]).find(
      (name) => matchesFunction(ACTIVATION_FUNCTIONS[name]),
    );
    if (activation) return { activation, argument };
  }
  return undefined;
}
