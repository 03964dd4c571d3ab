// Convolution and pooling. ONNX tensors are channels-first, and network layers are channels-last.

import type { LayerSpec } from '../../document/schema';
import { toVector, type LayerWeights } from '../../model/weights';
import type { ConstantTensor, TensorShape } from '../constant-tensor';
import type { OperatorCall, OperatorHandler } from '../operator-call';
import { createAffineTensor, getElementCount, type AffineTensor } from '../symbolic-values';
import { transposeTensor } from './indexing';

const WINDOW_ATTRIBUTES = ['auto_pad', 'dilations', 'kernel_shape', 'pads', 'strides'];

function toChannelsLast<T extends ConstantTensor | AffineTensor>(call: OperatorCall, tensor: T): T {
  const { length } = tensor.shape;
  if (length !== 3 && length !== 4) throw call.node.createUnsupportedError('except in 1-D or 2-D');
  return transposeTensor(call, tensor, length === 3 ? [0, 2, 1] : [0, 2, 3, 1]);
}

/** Returns the integer that every element of attribute `name` must equal. The default is `minValue`. */
function getUniformAttribute({ node }: OperatorCall, name: string, minValue: number): number {
  const value = node.getNumbers(name)?.at(0) ?? minValue;
  if (!Number.isInteger(value) || value < minValue) throw node.createAttributeError(name);
  node.checkAttribute(name, value);
  return value;
}

function addWindowLayer(
  call: OperatorCall,
  window: TensorShape,
  spec: LayerSpec,
  weights: LayerWeights,
): AffineTensor {
  const { node, builder } = call;
  node.checkAttribute('auto_pad', 'NOTSET', 'VALID');
  node.checkAttribute('dilations', 1);
  const grid = toChannelsLast(call, call.getAffineTensor(0));
  const [inputSizes, channels] = [grid.shape.slice(1, -1), grid.shape[grid.shape.length - 1]];
  const strides = node.getNumbers('strides') ?? window.map(() => 1);
  const isNonOverlapping = spec.pool !== undefined && strides.join() === window.join();
  const stride = isNonOverlapping ? undefined : getUniformAttribute(call, 'strides', 1);
  const outputSizes = inputSizes.map(
    (inputSize, axis) =>
      Math.floor((inputSize + 2 * (spec.padding ?? 0) - window[axis]) / (stride ?? window[axis])) + 1,
  );
  const isValid =
    grid.shape[0] === 1 &&
    window.length === inputSizes.length &&
    [...window, ...outputSizes].every((length) => Number.isInteger(length) && length > 0) &&
    (!weights.weight || weights.weight.columnCount === getElementCount(window) * channels);
  if (!isValid) throw node.createCorruptError('has a window that does not fit its input');

  builder.extractInputScaling(grid);
  const shape = [1, ...outputSizes, spec.filters ?? channels];
  const inputShape = [...(inputSizes.length === 1 ? [1] : []), ...inputSizes, channels];
  const layer = builder.addLayer(
    { ...spec, window: [...window], stride, inputShape, activation: 'linear' },
    [builder.materialize(grid)],
    getElementCount(shape),
    weights,
  );
  const permutation = inputSizes.length === 1 ? [0, 2, 1] : [0, 3, 1, 2];
  return transposeTensor(call, createAffineTensor(shape, builder.createIdentitySums(layer)), permutation);
}

const createPoolingHandler = (pool: 'max' | 'mean', ignoredAttribute: string): OperatorHandler => ({
  attributes: [...WINDOW_ATTRIBUTES, 'ceil_mode', ignoredAttribute],
  translate(call) {
    call.node.checkAttribute('pads', 0);
    call.node.checkAttribute('ceil_mode', 0);
    return addWindowLayer(call, call.node.getNumbers('kernel_shape') ?? [], { kind: 'pooling', pool }, {});
  },
});

export const CONVOLUTION_OPERATORS: Record<string, OperatorHandler> = {
  Conv: {
    attributes: [...WINDOW_ATTRIBUTES, 'group'],
    translate(call) {
      call.node.checkAttribute('group', 1);
      const { shape, values } = toChannelsLast(call, call.getConstant(1));
      const [filters, bias] = [shape[0], call.getOptionalConstant(2)?.values];
      if (filters < 1 || (bias && bias.length !== filters))
        throw call.node.createCorruptError('does not have one bias for each filter');
      const padding = getUniformAttribute(call, 'pads', 0);
      return addWindowLayer(
        call,
        shape.slice(1, -1),
        { kind: 'convolution', filters, padding, ...(!bias && { bias: false }) },
        {
          weight: {
            rowCount: filters,
            columnCount: values.length / filters,
            values: new Float64Array(values),
          },
          bias: bias && toVector(new Float64Array(bias)),
        },
      );
    },
  },
  MaxPool: createPoolingHandler('max', 'storage_order'),
  AveragePool: createPoolingHandler('mean', 'count_include_pad'),
};
