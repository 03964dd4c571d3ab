// A node with its resolved operands: the argument of every operator handler.

import type { ConstantTensor } from './constant-tensor';
import type { NetworkBuilder } from './network-builder';
import type { OnnxNode } from './onnx-node';
import { resolveToAffine } from './resolve-expression';
import type { AffineTensor, ResolvedTensor, SymbolicValue } from './symbolic-values';

export interface OperatorHandler {
  /** The supported attributes. A node with any other is rejected. */
  readonly attributes?: readonly string[];
  readonly translate: (call: OperatorCall) => SymbolicValue;
}

export class OperatorCall {
  constructor(
    readonly node: OnnxNode,
    readonly operands: readonly (SymbolicValue | undefined)[],
    readonly builder: NetworkBuilder,
    /** The model's batch size: NaN if dynamic, undefined if it has no batch axis. */
    readonly batchSize: number | undefined,
  ) {}

  getOperand(index: number): SymbolicValue {
    const value = this.operands.at(index);
    if (!value) throw this.node.createCorruptError(`lacks input ${index + 1}`);
    return value;
  }

  getTensor(index: number): ResolvedTensor {
    const value = this.getOperand(index);
    if (value.kind === 'classifier')
      throw this.node.createUnsupportedError(value.isLogSoftmax ? 'after LogSoftmax' : 'on class labels');
    if (value.kind !== 'constant') return resolveToAffine(value, this.builder);
    if (value.strings) throw this.node.createUnsupportedError('on strings');
    return value;
  }

  getAffineTensor(index: number): AffineTensor {
    const value = this.getTensor(index);
    if (value.kind !== 'affine')
      throw this.node.createUnsupportedError(`with a constant as input ${index + 1}`);
    return value;
  }

  getConstant(index: number): ConstantTensor {
    const value = this.getTensor(index);
    if (value.kind !== 'constant')
      throw this.node.createUnsupportedError(`unless input ${index + 1} is a constant`);
    return value;
  }

  getOptionalConstant(index: number): ConstantTensor | undefined {
    return this.operands.at(index) && this.getConstant(index);
  }

  /** Normalizes `requestedAxis`. Throws if it is the batch axis of a non-constant tensor. */
  resolveAxis(requestedAxis: number, { kind, shape }: ResolvedTensor): number {
    const axis = this.node.normalizeAxis(requestedAxis, shape.length);
    if (kind === 'affine' && axis === 0 && this.batchSize !== undefined)
      throw this.node.createUnsupportedError('across the rows of a batch');
    return axis;
  }
}
