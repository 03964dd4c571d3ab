// Matrix multiplication.

import type { OperatorCall, OperatorHandler } from '../operator-call';
import { scaleAndShift } from '../resolve-expression';
import {
  createAffineTensor,
  createBroadcastReader,
  type AffineTensor,
  type WeightedSum,
} from '../symbolic-values';

/** @param isTransposed Whether the matrix has one row per output neuron, rather than one column. */
function translateMatMul(call: OperatorCall, isTransposed: boolean, alpha: number): AffineTensor {
  const { node, builder } = call;
  const [input, { shape, values }] = [call.getAffineTensor(0), call.getConstant(1)];
  const [fanIn, units] = isTransposed ? shape.toReversed() : shape;
  if (shape.length !== 2 || units < 1 || input.sums.length !== fanIn || input.shape.at(-1) !== fanIn)
    throw node.createUnsupportedError(`on the shapes [${input.shape.join(', ')}] and [${shape.join(', ')}]`);
  builder.extractInputScaling(input);
  // Consecutive matrix multiplications remain separate layers, as in the source model.
  if (input.sums.some(({ neurons, isLearned }) => neurons.length > 1 || isLearned))
    builder.materialize(input);

  builder.addCost(units, values.length);
  const inputSums = input.sums;
  const neurons = inputSums.map((sum) => sum.neurons[0]);
  const hasBias = inputSums.some(({ bias }) => bias !== undefined);
  const sums = Array.from({ length: units }, (_, unit): WeightedSum => {
    const weights = new Float64Array(fanIn);
    let bias = 0;
    for (let column = 0; column < fanIn; column++) {
      const weight = alpha * values[isTransposed ? unit * fanIn + column : column * units + unit];
      weights[column] = weight * inputSums[column].weights[0];
      bias += weight * (inputSums[column].bias ?? 0);
    }
    return { neurons, weights, bias: hasBias ? bias : undefined, isLearned: true };
  });
  return createAffineTensor(input.shape.with(-1, units), sums);
}

export const DENSE_OPERATORS: Record<string, OperatorHandler> = {
  MatMul: { translate: (call) => translateMatMul(call, false, 1) },
  Gemm: {
    attributes: ['alpha', 'beta', 'transA', 'transB'],
    translate(call) {
      const { node, builder } = call;
      node.checkAttribute('transA', 0);
      const product = translateMatMul(call, node.getNumber('transB', 0) !== 0, node.getNumber('alpha', 1));
      const [bias, beta] = [call.getOptionalConstant(2), node.getNumber('beta', 1)];
      const getBias = bias && createBroadcastReader(node, bias, product.shape);
      return getBias ? scaleAndShift(builder, product, undefined, (unit) => beta * getBias(unit)) : product;
    },
  },
};
