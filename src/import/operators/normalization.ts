// Normalizations. Those with constant statistics fold into the weights or the input scaling.

import { layerSchema, type LayerSpec } from '../../document/schema';
import { DEFAULT_NORM_EPSILON } from '../../model/layers/layer-norm';
import { toVector } from '../../model/weights';
import { createConstantTensor } from '../constant-tensor';
import type { OperatorCall, OperatorHandler } from '../operator-call';
import { scaleAndShift } from '../resolve-expression';
import {
  createAffineTensor,
  createBroadcastReader,
  getElementCount,
  type AffineTensor,
} from '../symbolic-values';

function translateLayerNorm(call: OperatorCall): AffineTensor {
  const { node, builder } = call;
  const input = call.getAffineTensor(0);
  const { shape, sums } = input;
  if (getElementCount(shape.slice(call.resolveAxis(node.getNumber('axis', -1), input))) !== sums.length)
    throw node.createUnsupportedError('on a subset of a layer’s units');
  // The attribute is a float32, whose shortest decimal form has at most 7 digits.
  const epsilon = Number(node.getNumber('epsilon', DEFAULT_NORM_EPSILON).toPrecision(7));
  if (!layerSchema.safeParse({ epsilon }).success) throw node.createAttributeError('epsilon');
  const [gain, bias] = [call.getConstant(1), call.getOptionalConstant(2)].map((constant) => {
    const readElement = constant && createBroadcastReader(node, constant, shape);
    return readElement && toVector(Float64Array.from(sums.keys(), readElement));
  });
  const spec: LayerSpec = {
    kind: 'layerNorm',
    activation: 'linear',
    ...(epsilon !== DEFAULT_NORM_EPSILON && { epsilon }),
    ...(!bias && { bias: false }),
  };
  builder.extractInputScaling(input);
  const layer = builder.addLayer(spec, [builder.materialize(input)], sums.length, { gain, bias });
  return createAffineTensor(shape, builder.createIdentitySums(layer));
}

export const NORMALIZATION_OPERATORS: Record<string, OperatorHandler> = {
  LayerNormalization: { attributes: ['axis', 'epsilon', 'stash_type'], translate: translateLayerNorm },
  BatchNormalization: {
    attributes: ['epsilon', 'momentum', 'training_mode'],
    translate(call) {
      const { node, builder } = call;
      node.checkAttribute('training_mode', 0);
      const input = call.getAffineTensor(0);
      const [scale, shift, mean, variance] = [1, 2, 3, 4].map(
        (inputIndex) => call.getConstant(inputIndex).values,
      );
      if ([scale, shift, mean, variance].some(({ length }) => length !== input.shape[1]))
        throw node.createCorruptError('does not have one statistic for each channel');
      const [epsilon, planeSize] = [node.getNumber('epsilon', 1e-5), getElementCount(input.shape.slice(2))];
      const getChannel = (element: number) => Math.floor(element / planeSize) % scale.length;
      const getFactor = (index: number) =>
        scale[getChannel(index)] / Math.sqrt(variance[getChannel(index)] + epsilon);
      return scaleAndShift(
        builder,
        input,
        getFactor,
        (index) => shift[getChannel(index)] - mean[getChannel(index)] * getFactor(index),
      );
    },
  },
  Scaler: {
    attributes: ['offset', 'scale'],
    translate(call) {
      const { node, builder } = call;
      const input = call.getAffineTensor(0);
      const [offset, scale] = [node.getNumbers('offset') ?? [0], node.getNumbers('scale') ?? [1]].map(
        (values) => createBroadcastReader(node, createConstantTensor(values), input.shape),
      );
      return scaleAndShift(builder, input, scale, (element) => -offset(element) * scale(element));
    },
  },
};
