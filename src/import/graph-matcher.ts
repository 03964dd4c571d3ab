// Finds the node patterns of an MLP Studio export.

import { checkLimit } from '../util/limits';
import { pluralize } from '../util/text';
import { createCorruptModelError, type OnnxNode } from './onnx-node';
import type { OnnxModel } from './onnx-reader';

export type ColumnValueGetter = (column: number) => number;

export function requireDefined<T>(value: T | undefined): T {
  if (value === undefined)
    throw createCorruptModelError('its input encoding does not match an MLP Studio export');
  return value;
}

export class GraphMatcher {
  constructor(readonly model: OnnxModel) {}

  findProducer(name: string): OnnxNode | undefined {
    return this.model.nodes.find(({ outputs }) => outputs[0] === name);
  }

  /** Returns the first node of `opType` that consumes the node's first output. */
  findConsumer({ outputs }: OnnxNode, opType: string): OnnxNode | undefined {
    return this.model.nodes.find(
      ({ operator, inputs }) => operator === opType && inputs.includes(outputs[0]),
    );
  }

  /** Returns the nodes of `opType` whose first input is the tensor `name`. */
  findConsumers(name: string | undefined, opType: string): OnnxNode[] {
    return this.model.nodes.filter(({ operator, inputs }) => operator === opType && inputs[0] === name);
  }

  /** Returns the first element of a constant, or undefined if `name` is computed. */
  getScalar(name: string): number | undefined {
    return this.model.constants.get(name)?.values.at(0);
  }

  /** Maps a column index to the tensor that holds only that column of `name`. */
  findColumnSlices(name: string): Map<number | undefined, string> {
    return new Map(
      this.findConsumers(name, 'Slice').map(({ inputs, outputs }) => [this.getScalar(inputs[1]), outputs[0]]),
    );
  }

  /** Follows the pattern Abs → Less → Where from `abs`. */
  findWhereNode(abs?: OnnxNode): OnnxNode {
    return requireDefined(
      this.findConsumer(requireDefined(this.findConsumer(requireDefined(abs), 'Less')), 'Where'),
    );
  }

  createConstantGetter(node: OnnxNode, inputIndex: number): ColumnValueGetter {
    const { values } = requireDefined(this.model.constants.get(node.inputs[inputIndex]));
    return (column) => requireDefined(values.at(values.length === 1 ? 0 : column));
  }

  /** Returns each column's categories, or undefined for a numeric column. */
  readCategories(rawInputName: string): (readonly string[] | undefined)[] {
    const { inputs } = this.model;
    const concatNode = this.findProducer(rawInputName);
    if (!inputs.some(({ isString }) => isString)) {
      const length = requireDefined(inputs.at(0)).shape[1];
      checkLimit('columns', length, `The model has ${pluralize(length, 'input')}`);
      return Array.from({ length }, () => undefined);
    }
    return requireDefined(concatNode).inputs.map((name) => {
      const producer = this.findProducer(name);
      const source = producer?.operator === 'Cast' ? this.findProducer(producer.inputs[0]) : producer;
      return source?.getTensor('keys_strings')?.strings;
    });
  }
}
