// Symbolic values of an ONNX graph's tensors, for one input row.

import type { ConstantTensor, TensorShape } from './constant-tensor';
import type { OnnxNode } from './onnx-node';

/** A weighted sum of neurons, by their global indices in `NetworkBuilder`. */
export interface WeightedSum {
  readonly neurons: readonly number[];
  readonly weights: ArrayLike<number>;
  readonly bias?: number;
  /** Whether any of the weights came from a weight matrix. */
  readonly isLearned?: boolean;
}

/** Weighted sums that are not yet a layer, so that scaling, adding or concatenating them adds no layer. */
export interface AffineTensor {
  readonly kind: 'affine';
  readonly shape: TensorShape;
  /** Replaced by the layer's neurons when the tensor is materialized. */
  sums: readonly WeightedSum[];
}

/** An elementwise operator, deferred until it is known whether it is part of an activation. */
export interface DeferredExpression {
  readonly kind: 'deferred';
  readonly shape: TensorShape;
  readonly node: OnnxNode;
  readonly operands: readonly (ConstantTensor | AffineTensor | DeferredExpression)[];
  readonly apply: (...operands: number[]) => number;
  /** The length of the longest chain of unresolved expressions that ends in this one. */
  readonly depth: number;
  resolved?: AffineTensor;
}

/** The class with the highest score (ArgMax), or a map from labels to scores (ZipMap). */
export interface ClassifierOutput {
  readonly kind: 'classifier';
  readonly scores: AffineTensor;
  readonly labels?: ConstantTensor;
  /** Whether the model outputs the logarithms of `scores`. */
  readonly isLogSoftmax?: boolean;
}

export type ResolvedTensor = ConstantTensor | AffineTensor;
export type SymbolicValue = ConstantTensor | AffineTensor | DeferredExpression | ClassifierOutput;

export const getElementCount = (shape: TensorShape): number =>
  shape.reduce((size, length) => size * length, 1);

export const createAffineTensor = (shape: TensorShape, sums: readonly WeightedSum[]): AffineTensor => ({
  kind: 'affine',
  shape,
  sums,
});

export function scaleSum(sum: WeightedSum, factor: number, shift?: number): WeightedSum {
  return {
    ...sum,
    weights: factor === 1 ? sum.weights : Float64Array.from(sum.weights, (weight) => weight * factor),
    bias: sum.bias === undefined ? shift : sum.bias * factor + (shift ?? 0),
  };
}

export function addSums(a: WeightedSum, b: WeightedSum): WeightedSum {
  const weights = new Float64Array(a.weights.length + b.weights.length);
  weights.set(a.weights);
  weights.set(b.weights, a.weights.length);
  return {
    neurons: a.neurons.concat(b.neurons),
    weights,
    bias: a.bias === undefined ? b.bias : a.bias + (b.bias ?? 0),
    isLearned: a.isLearned === true || b.isLearned,
  };
}

/** Reduces `[1 − p, p]`, the class probabilities of one sigmoid, to `[p]`. */
export function removeComplement(sums: readonly WeightedSum[]): readonly WeightedSum[] {
  if (sums.length !== 2) return sums;
  const [negative, positive] = sums;
  const isComplement =
    negative.neurons.length === 1 &&
    negative.neurons[0] === positive.neurons[0] &&
    negative.weights[0] === -1 &&
    negative.bias === 1;
  return isComplement ? [positive] : sums;
}

/** Returns a function from a flat index in `shape` to the offset in a tensor with `strides`. */
export function createStridedIndexer(shape: TensorShape, strides: TensorShape): (element: number) => number {
  return (element) => {
    let offset = 0;
    for (let axis = shape.length - 1, remainder = element; axis >= 0; axis--) {
      offset += (remainder % shape[axis]) * strides[axis];
      remainder = Math.floor(remainder / shape[axis]);
    }
    return offset;
  };
}

export const computeStrides = (shape: TensorShape): TensorShape =>
  shape.map((_, axis) => getElementCount(shape.slice(axis + 1)));

/** Returns a function that reads `constant`, broadcast to `shape`, by flat index. */
export function createBroadcastReader(
  node: OnnxNode,
  constant: ConstantTensor,
  shape: TensorShape,
): (element: number) => number {
  const alignedShape = shape.map((_, axis) => constant.shape.at(axis - shape.length) ?? 1);
  if (
    getElementCount(alignedShape) !== constant.values.length ||
    alignedShape.some((length, axis) => ![1, shape[axis]].includes(length))
  )
    throw node.createUnsupportedError(
      `on the shapes [${shape.join(', ')}] and [${constant.shape.join(', ')}]`,
    );
  const getOffset = createStridedIndexer(
    shape,
    computeStrides(alignedShape).map((stride, axis) => (alignedShape[axis] === 1 ? 0 : stride)),
  );
  return (element) => constant.values[getOffset(element)];
}
