// Arithmetic and activations. They are evaluated at once on constants, and deferred otherwise.

import { ACTIVATION_FUNCTIONS, computeNormalCdf } from '../match-activation';
import type { OperatorCall, OperatorHandler } from '../operator-call';
import {
  createBroadcastReader,
  getElementCount,
  type DeferredExpression,
  type SymbolicValue,
} from '../symbolic-values';

const MAX_EXPRESSION_DEPTH = 100;

type ElementwiseFunction = DeferredExpression['apply'];

function applyElementwise(
  call: OperatorCall,
  inputIndices: readonly number[],
  apply: ElementwiseFunction,
): SymbolicValue {
  const { node, builder } = call;
  const operands = inputIndices.map((inputIndex) => {
    const value = call.getOperand(inputIndex);
    return value.kind === 'deferred' ? value : call.getTensor(inputIndex);
  });
  const nonConstants = operands.filter(({ kind }) => kind !== 'constant');
  const { shape } =
    nonConstants.at(0) ??
    operands.reduce((a, b) => (getElementCount(b.shape) > getElementCount(a.shape) ? b : a));
  if (nonConstants.length === 0) {
    const readers = inputIndices.map((inputIndex) =>
      createBroadcastReader(node, call.getConstant(inputIndex), shape),
    );
    builder.addCost(0, getElementCount(shape) * 4);
    const values = new Float64Array(getElementCount(shape)).map((_, index) =>
      apply(...readers.map((read) => read(index))),
    );
    return { kind: 'constant', shape, values };
  }
  const mismatched = nonConstants.find((operand) => operand.shape.join() !== shape.join());
  if (mismatched)
    throw node.createUnsupportedError(
      `on the shapes [${shape.join(', ')}] and [${mismatched.shape.join(', ')}]`,
    );
  const depths = operands.map((operand) =>
    operand.kind === 'deferred' && !operand.resolved ? operand.depth : 0,
  );
  const depth = 1 + Math.max(...depths);
  if (depth > MAX_EXPRESSION_DEPTH)
    throw node.createUnsupportedError(`after ${MAX_EXPRESSION_DEPTH} elementwise operators in a row`);
  return { kind: 'deferred', shape, node, operands, apply, depth };
}

const createUnaryHandler = (apply: ElementwiseFunction): OperatorHandler => ({
  translate: (call) => applyElementwise(call, [0], apply),
});
const createBinaryHandler = (apply: ElementwiseFunction): OperatorHandler => ({
  translate: (call) => applyElementwise(call, [0, 1], apply),
});

const createMinMaxHandler = (apply: ElementwiseFunction): OperatorHandler => ({
  translate(call) {
    if (call.operands.length > 2) throw call.node.createUnsupportedError('on more than two tensors');
    return applyElementwise(call, [0, 1], apply);
  },
});

const createAlphaHandler = (
  defaultAlpha: number,
  computeNegativeBranch: (x: number) => number,
): OperatorHandler => ({
  attributes: ['alpha'],
  translate(call) {
    const alpha = call.node.getNumber('alpha', defaultAlpha);
    return applyElementwise(call, [0], (x) => (x > 0 ? x : alpha * computeNegativeBranch(x)));
  },
});

export const ELEMENTWISE_OPERATORS: Record<string, OperatorHandler> = {
  Add: createBinaryHandler((a, b) => a + b),
  Sub: createBinaryHandler((a, b) => a - b),
  Mul: createBinaryHandler((a, b) => a * b),
  Div: createBinaryHandler((a, b) => a / b),
  Pow: createBinaryHandler((a, b) => a ** b),
  Max: createMinMaxHandler(Math.max),
  Min: createMinMaxHandler(Math.min),
  Greater: createBinaryHandler((a, b) => Number(a > b)),
  GreaterOrEqual: createBinaryHandler((a, b) => Number(a >= b)),
  Less: createBinaryHandler((a, b) => Number(a < b)),
  Where: { translate: (call) => applyElementwise(call, [0, 1, 2], (condition, a, b) => (condition ? a : b)) },
  Neg: createUnaryHandler((x) => -x),
  Abs: createUnaryHandler(Math.abs),
  Log: createUnaryHandler(Math.log),
  Exp: createUnaryHandler(Math.exp),
  Erf: createUnaryHandler((x) => 2 * computeNormalCdf(Math.SQRT2 * x) - 1),
  Sqrt: createUnaryHandler(Math.sqrt),
  Floor: createUnaryHandler(Math.floor),
  Sin: createUnaryHandler(ACTIVATION_FUNCTIONS.sine),
  Relu: createUnaryHandler(ACTIVATION_FUNCTIONS.relu),
  Tanh: createUnaryHandler(ACTIVATION_FUNCTIONS.tanh),
  Sigmoid: createUnaryHandler(ACTIVATION_FUNCTIONS.sigmoid),
  Softplus: createUnaryHandler(ACTIVATION_FUNCTIONS.softplus),
  LeakyRelu: createAlphaHandler(0.01, (x) => x),
  Elu: createAlphaHandler(1, Math.expm1),
  Gelu: {
    attributes: ['approximate'],
    translate(call) {
      const isApproximate = call.node.attributes.get('approximate') === 'tanh';
      return applyElementwise(
        call,
        [0],
        isApproximate ? ACTIVATION_FUNCTIONS.gelu : ACTIVATION_FUNCTIONS.exactGelu,
      );
    },
  },
  Clip: {
    attributes: ['min', 'max'],
    translate(call) {
      const low = call.getOptionalConstant(1)?.values[0] ?? call.node.getNumber('min', -Infinity);
      const high = call.getOptionalConstant(2)?.values[0] ?? call.node.getNumber('max', Infinity);
      return applyElementwise(call, [0], (x) => Math.min(high, Math.max(low, x)));
    },
  },
};
