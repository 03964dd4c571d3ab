// Resolves a deferred expression to an activation, or else folds it into the weighted sums.

import type { InputError } from '../util/errors';
import { ACTIVATION_FUNCTIONS, matchActivation } from './match-activation';
import type { NetworkBuilder } from './network-builder';
import {
  addSums,
  createAffineTensor,
  createBroadcastReader,
  scaleSum,
  type AffineTensor,
  type DeferredExpression,
  type WeightedSum,
} from './symbolic-values';

/** `copiesWeights` is true for scaling, and false for adding a constant. */
function addSumsCost(builder: NetworkBuilder, sums: readonly WeightedSum[], copiesWeights: boolean): void {
  builder.addCost(
    sums.length,
    copiesWeights ? sums.reduce((total, { weights }) => total + weights.length, 0) : 0,
  );
}

/** Returns `sum * getFactor(element) + getShift(element)` for each element. */
export function scaleAndShift(
  builder: NetworkBuilder,
  { shape, sums }: AffineTensor,
  getFactor?: (element: number) => number,
  getShift?: (element: number) => number,
): AffineTensor {
  addSumsCost(builder, sums, getFactor !== undefined);
  return createAffineTensor(
    shape,
    sums.map((sum, element) => scaleSum(sum, getFactor?.(element) ?? 1, getShift?.(element))),
  );
}

function createUnsupportedExpressionError({ node }: DeferredExpression): InputError {
  if (node.attributes.size > 0) return node.createAttributeError(...node.attributes.keys());
  return node.createUnsupportedError(
    `in an expression that matches none of the activations ${Object.keys(ACTIVATION_FUNCTIONS).join(', ')} and softmax`,
  );
}

function foldAffineOperator(expression: DeferredExpression, builder: NetworkBuilder): AffineTensor {
  const { node, shape, operands } = expression;
  const [a, b] = operands.map((operand) =>
    operand.kind === 'constant'
      ? createBroadcastReader(node, operand, shape)
      : resolveToAffine(operand, builder),
  );
  const negateTensor = (tensor: AffineTensor) => scaleAndShift(builder, tensor, () => -1);
  const { operator } = node;
  if (operator === 'Neg' && typeof a === 'object') return negateTensor(a);
  if (typeof a === 'object' && typeof b === 'object' && (operator === 'Add' || operator === 'Sub')) {
    const residualLayer = operator === 'Add' ? builder.addResidualLayer(a, b) : undefined;
    if (residualLayer) return createAffineTensor(shape, builder.createIdentitySums(residualLayer));
    const rightSums = (operator === 'Sub' ? negateTensor(b) : b).sums;
    addSumsCost(builder, a.sums.concat(rightSums), true);
    return createAffineTensor(
      shape,
      a.sums.map((sum, element) => addSums(sum, rightSums[element])),
    );
  }
  const [tensor, constant] = typeof a === 'object' ? [a, b] : [b, a];
  if (typeof tensor !== 'object' || typeof constant !== 'function')
    throw createUnsupportedExpressionError(expression);
  if (operator === 'Add') return scaleAndShift(builder, tensor, undefined, constant);
  if (operator === 'Mul') return scaleAndShift(builder, tensor, constant);
  if (operator === 'Sub' && tensor === b) return scaleAndShift(builder, tensor, () => -1, constant);
  if (operator === 'Sub') return scaleAndShift(builder, tensor, undefined, (element) => -constant(element));
  if (operator === 'Div' && tensor === a)
    return scaleAndShift(builder, a, (element) => 1 / constant(element));
  throw createUnsupportedExpressionError(expression);
}

export function resolveToAffine(
  value: AffineTensor | DeferredExpression,
  builder: NetworkBuilder,
): AffineTensor {
  if (value.kind === 'affine') return value;
  if (value.resolved) return value.resolved;
  const match = matchActivation(value);
  const { sums } = match
    ? builder.applyActivation(resolveToAffine(match.argument, builder), match.activation)
    : foldAffineOperator(value, builder);
  return (value.resolved = createAffineTensor(value.shape, sums));
}
