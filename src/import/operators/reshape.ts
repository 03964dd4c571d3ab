// Operators that change a tensor's shape but not the order of its elements. The batch size is taken as 1.

import type { TensorShape } from '../constant-tensor';
import { MAX_TENSOR_RANK } from '../onnx-reader';
import type { OperatorCall, OperatorHandler } from '../operator-call';
import { getElementCount, type ResolvedTensor, type SymbolicValue } from '../symbolic-values';

export function checkShape({ node }: OperatorCall, shape: TensorShape, minLength: number): void {
  if (
    shape.length > MAX_TENSOR_RANK ||
    !shape.every((length) => Number.isInteger(length) && length >= minLength)
  )
    throw node.createCorruptError('produces an invalid shape');
}

/** A classifier output passes through unchanged, since its shape is irrelevant. */
const createReshapeHandler = (
  attributes: string[],
  computeShape: (call: OperatorCall, source: ResolvedTensor) => TensorShape,
): OperatorHandler => ({
  attributes,
  translate(call): SymbolicValue {
    if (call.getOperand(0).kind === 'classifier') return call.getOperand(0);
    const source = call.getTensor(0);
    const shape = computeShape(call, source);
    checkShape(call, shape, 0);
    if (getElementCount(shape) !== getElementCount(source.shape))
      throw call.node.createUnsupportedError(
        `from [${source.shape.join(', ')}] to [${shape.join(', ')}] for one row`,
      );
    return { ...source, shape };
  },
});

function readAxes(
  call: OperatorCall,
  list = call.getOptionalConstant(1)?.values ?? call.node.getNumbers('axes'),
): number[] | undefined {
  if (list && list.length > MAX_TENSOR_RANK) throw call.node.createCorruptError('has too many axes');
  return list && Array.from(list);
}

export const RESHAPE_OPERATORS: Record<string, OperatorHandler> = {
  Flatten: createReshapeHandler(['axis'], ({ node }, { shape }) => {
    const axis = node.getNumber('axis', 1);
    return [getElementCount(shape.slice(0, axis)), getElementCount(shape.slice(axis))];
  }),
  Reshape: createReshapeHandler(['allowzero'], (call, { kind, shape }) => {
    const requested = (readAxes(call, call.getConstant(1).values) ?? []).map((length, axis) => {
      if (kind === 'affine' && axis === 0 && length === call.batchSize) return 1;
      return length === 0 && !call.node.getNumber('allowzero', 0) ? shape[axis] : length;
    });
    const inferredLength =
      getElementCount(shape) / getElementCount(requested.filter((length) => length !== -1));
    return requested.map((length) => (length === -1 ? inferredLength : length));
  }),
  Squeeze: createReshapeHandler(['axes'], (call, { kind, shape }) => {
    const axes = readAxes(call)?.map((axis) => call.node.normalizeAxis(axis, shape.length));
    const keepsBatchAxis = kind === 'affine' && call.batchSize !== undefined;
    return shape.filter((length, axis) =>
      axes ? !axes.includes(axis) : length > 1 || (keepsBatchAxis && !axis),
    );
  }),
  Unsqueeze: createReshapeHandler(['axes'], (call, { shape }) => {
    const requested = readAxes(call) ?? [];
    const axes = requested.map((axis) => call.node.normalizeAxis(axis, shape.length + requested.length));
    return axes
      .sort((a, b) => a - b)
      .reduce<TensorShape>((expanded, axis) => expanded.toSpliced(axis, 0, 1), shape);
  }),
};
