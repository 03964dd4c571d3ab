// Operators that reorder, select or concatenate elements.

import { createConstantTensor, type ConstantTensor, type TensorShape } from '../constant-tensor';
import type { OperatorCall, OperatorHandler } from '../operator-call';
import {
  computeStrides,
  createAffineTensor,
  createStridedIndexer,
  getElementCount,
  type ResolvedTensor,
  type SymbolicValue,
} from '../symbolic-values';
import { checkShape } from './reshape';

/** Returns a tensor of `shape` whose element i is element `getSourceIndex(i)` of `source`. */
function remapElements<T extends ResolvedTensor>(
  call: OperatorCall,
  source: T,
  shape: TensorShape,
  getSourceIndex: (outputIndex: number) => number,
): T {
  checkShape(call, shape, Number(source.kind === 'affine'));
  const length = getElementCount(shape);
  call.builder.addCost(0, 2 * length);
  return source.kind === 'affine'
    ? {
        ...source,
        shape,
        sums: Array.from({ length }, (_, outputIndex) => source.sums[getSourceIndex(outputIndex)]),
      }
    : {
        ...source,
        shape,
        values: new Float64Array(length).map((_, outputIndex) => source.values[getSourceIndex(outputIndex)]),
      };
}

export function transposeTensor<T extends ResolvedTensor>(
  call: OperatorCall,
  source: T,
  permutation: TensorShape,
): T {
  const [shape, strides] = [source.shape, computeStrides(source.shape)].map((original) =>
    permutation.map((axis) => original[axis]),
  );
  return remapElements(call, source, shape, createStridedIndexer(shape, strides));
}

export function gatherElements(
  call: OperatorCall,
  source: ResolvedTensor,
  axis: number,
  indices: ConstantTensor,
): ResolvedTensor {
  const [length, innerSize] = [source.shape[axis], getElementCount(source.shape.slice(axis + 1))];
  const { values } = indices;
  if (!values.every((index) => Number.isInteger(index) && index >= -length && index < length))
    throw call.node.createCorruptError('has an index that is out of range');
  return remapElements(call, source, source.shape.toSpliced(axis, 1, ...indices.shape), (outputIndex) => {
    const sliceIndex = Math.floor(outputIndex / innerSize);
    const index = (values[sliceIndex % values.length] + length) % length;
    return (Math.floor(sliceIndex / values.length) * length + index) * innerSize + (outputIndex % innerSize);
  });
}

/** If `call` looks up the predicted class in a constant list, returns the prediction with those labels. */
export function matchLabelLookup(call: OperatorCall): SymbolicValue | undefined {
  const [labels, prediction] = [call.getOperand(0), call.getOperand(1)];
  const isLookup =
    labels.kind === 'constant' &&
    prediction.kind === 'classifier' &&
    !prediction.labels &&
    !prediction.isLogSoftmax;
  return isLookup ? { ...prediction, labels } : undefined;
}

function translateConcat(call: OperatorCall): ResolvedTensor {
  const { node, builder } = call;
  const first = call.getTensor(0);
  const parts = call.operands.map((_, inputIndex) => call.getTensor(inputIndex));
  const axis = call.resolveAxis(node.getNumber('axis', NaN), first);
  if (parts.some(({ kind }) => kind !== first.kind))
    throw node.createUnsupportedError('on both constants and neurons');
  const getOtherDimensions = ({ shape }: ResolvedTensor) => shape.toSpliced(axis, 1).join();
  if (
    parts.some(
      (part) =>
        part.shape.length !== first.shape.length || getOtherDimensions(part) !== getOtherDimensions(first),
    )
  )
    throw node.createCorruptError('concatenates incompatible shapes');
  const shape = first.shape.with(
    axis,
    parts.reduce((total, part) => total + part.shape[axis], 0),
  );
  const outerSize = getElementCount(shape.slice(0, axis));
  builder.addCost(outerSize * parts.length, 4 * getElementCount(shape));
  const interleaveSlices = <T>(lists: readonly (readonly T[])[]): T[] =>
    Array.from({ length: outerSize }, (_, outerIndex) =>
      lists.flatMap((list) =>
        list.slice((outerIndex * list.length) / outerSize, ((outerIndex + 1) * list.length) / outerSize),
      ),
    ).flat();
  return first.kind === 'affine'
    ? createAffineTensor(
        shape,
        interleaveSlices(parts.map((_, inputIndex) => call.getAffineTensor(inputIndex).sums)),
      )
    : createConstantTensor(
        interleaveSlices(parts.map((_, inputIndex) => Array.from(call.getConstant(inputIndex).values))),
        shape,
      );
}

export const INDEXING_OPERATORS: Record<string, OperatorHandler> = {
  Transpose: {
    attributes: ['perm'],
    translate(call) {
      const source = call.getTensor(0);
      const axes = [...source.shape.keys()];
      const permutation = call.node.getNumbers('perm') ?? axes.toReversed();
      if (permutation.toSorted().join() !== axes.join()) throw call.node.createAttributeError('perm');
      for (const axis of axes.filter((axis) => permutation[axis] !== axis)) call.resolveAxis(axis, source);
      return transposeTensor(call, source, permutation);
    },
  },
  Gather: {
    attributes: ['axis'],
    translate(call) {
      const labeledOutput = matchLabelLookup(call);
      if (labeledOutput) return labeledOutput;
      const source = call.getTensor(0);
      return gatherElements(
        call,
        source,
        call.resolveAxis(call.node.getNumber('axis', 0), source),
        call.getConstant(1),
      );
    },
  },
  Concat: { attributes: ['axis'], translate: translateConcat },
};
