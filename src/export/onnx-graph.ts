// Writes the steps of a program as ONNX nodes.

import type { MessageInitShape } from '@bufbuild/protobuf';
import type { ActivationName } from '../ir/activations';
import { add, div, exp, log, sub, type Expr } from '../ir/expression';
import type { PiecewiseLinear } from '../ir/graph';
import type { Tensor } from '../ir/tensor';
import {
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataType as DataType,
  type AttributeProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from '../onnx/onnx_pb';
import { findActivationName } from './expression-printer';
import { createUniqueNameGenerator } from './identifiers';
import { getElementsPerRow, type ExportProgram, type ExportStep } from './program';
import { buildRamp, RAMP_OPERANDS } from './ramp';

export type AttributeInit = MessageInitShape<typeof AttributeProtoSchema>;
type NodeInit = MessageInitShape<typeof NodeProtoSchema>;
type TensorInit = MessageInitShape<typeof TensorProtoSchema>;
export type ValueInfoInit = MessageInitShape<typeof ValueInfoProtoSchema>;

const { FLOAT, DOUBLE, INT64 } = DataType;
export const ML_DOMAIN = 'ai.onnx.ml';

/** ONNX runtimes implement these operators for float32 only. */
const ACTIVATION_OPERATORS: Partial<Record<ActivationName, string>> = {
  sigmoid: 'Sigmoid',
  relu: 'Relu',
  leakyRelu: 'LeakyRelu',
  elu: 'Elu',
  softplus: 'Softplus',
};

export const encodeUtf8 = (text: string): Uint8Array => new TextEncoder().encode(text);
export const toInt64s = (values: ArrayLike<number>): bigint[] => Array.from(values, BigInt);
export const createIntAttribute = (name: string, value: number): AttributeInit => ({
  name,
  type: AttributeType.INT,
  i: BigInt(value),
});
export const createStringsAttribute = (name: string, values: readonly string[]): AttributeInit => ({
  name,
  type: AttributeType.STRINGS,
  strings: values.map(encodeUtf8),
});
/** @param columns A string names a dimension whose size varies. */
export function createValueInfo(
  name: string,
  elemType: number,
  ...columns: (number | string)[]
): ValueInfoInit {
  const dim = ['rows', ...columns].map((size) => ({
    value:
      typeof size === 'string'
        ? { case: 'dimParam' as const, value: size }
        : { case: 'dimValue' as const, value: BigInt(size) },
  }));
  return { name, type: { value: { case: 'tensorType', value: { elemType, shape: { dim } } } } };
}

export class OnnxGraphWriter {
  readonly nodes: NodeInit[] = [];
  readonly initializers: TensorInit[] = [];
  /** The types of intermediate tensors that shape inference cannot determine. */
  readonly valueInfos: ValueInfoInit[] = [];
  readonly names = new Map<Expr, string>();
  readonly floatType: number;
  /** Column names are reserved for the graph inputs, so any other name that collides gets a suffix. */
  readonly getUniqueName: (baseName: string) => string;

  constructor(private readonly program: ExportProgram) {
    this.floatType = program.isFloat64 ? DOUBLE : FLOAT;
    this.getUniqueName = createUniqueNameGenerator(program.columns.map(({ input }) => input.column));
    for (const [value, { shape, values }] of program.constants)
      this.names.set(value, this.addFloatInitializer(program.getTensorName(value), shape, values));
  }

  addNode(
    opType: string,
    input: string[],
    attribute: AttributeInit[] = [],
    baseName = opType.toLowerCase(),
    domain?: string,
  ): string {
    const name = this.getUniqueName(baseName);
    this.nodes.push({ name, opType, domain, input, output: [name], attribute });
    return name;
  }

  addInitializer(baseName: string, contents: TensorInit): string {
    const name = this.getUniqueName(baseName);
    this.initializers.push({ name, ...contents });
    return name;
  }

  addInt64Initializer(values: ArrayLike<number>, dims = [values.length]): string {
    return this.addInitializer('integers', {
      dataType: INT64,
      dims: toInt64s(dims),
      int64Data: toInt64s(values),
    });
  }

  addCast(name: string, from: number, to: number): string {
    return from === to ? name : this.addNode('Cast', [name], [createIntAttribute('to', to)]);
  }

  resolveExpression(expr: Expr): string {
    const name = this.names.get(expr) ?? this.addExpression(expr);
    this.names.set(expr, name);
    return name;
  }

  addStep(step: ExportStep): string {
    const baseName = this.program.getTensorName(step.out);
    const resolveTensors = (...tensors: (Tensor | undefined)[]) =>
      tensors.flatMap((item) => (item ? this.resolveExpression(item) : []));
    const addReshape = (name: string, columns: number) =>
      this.addNode('Reshape', [name, this.addInt64Initializer([-1, columns])]);
    switch (step.kind) {
      case 'elementwise':
        return this.resolveExpression(step.value);
      case 'linear':
        return this.addNode(
          'Gemm',
          resolveTensors(step.source, step.weights, step.bias),
          [createIntAttribute('transB', 1)],
          baseName,
        );
      case 'softmax':
        return this.addNode('Softmax', resolveTensors(step.source), [], baseName);
      case 'sum':
        return this.addNode(
          'ReduceSum',
          [...resolveTensors(step.source), this.addInt64Initializer([1])],
          [],
          baseName,
        );
      case 'concatSlices': {
        const parts = step.slices.map(({ source, start, count }) =>
          count === source.columns
            ? this.resolveExpression(source)
            : this.addColumnSlice(source, start, count),
        );
        return parts.length === 1
          ? parts[0]
          : this.addNode('Concat', parts, [createIntAttribute('axis', 1)], baseName);
      }
      case 'lookup': {
        const indices = this.addCast(this.resolveExpression(step.indices), this.floatType, INT64);
        return addReshape(
          this.addNode('Gather', [this.resolveExpression(step.table), indices]),
          step.out.columns,
        );
      }
      case 'piecewiseLinear':
        return addReshape(this.addPiecewiseLinear(step), step.out.columns);
      case 'gatherSum': {
        const { out, source, indices, termCount } = step;
        const padded = this.addNode('Pad', [
          addReshape(this.resolveExpression(source), getElementsPerRow(source)),
          this.addInt64Initializer([0, 0, 0, 1]),
        ]);
        const gathered = this.addNode(
          'Gather',
          [padded, this.addInt64Initializer(indices, [getElementsPerRow(out), termCount])],
          [createIntAttribute('axis', 1)],
        );
        return addReshape(
          termCount === 1 ? gathered : this.addNode('ReduceSum', [gathered, this.addInt64Initializer([2])]),
          out.columns,
        );
      }
    }
  }

  private addColumnSlice(source: Tensor, start: number, count: number): string {
    return this.addNode('Slice', [
      this.resolveExpression(source),
      ...[start, start + count, 1].map((item) => this.addInt64Initializer([item])),
    ]);
  }

  /** Multiplies the ramps of each column by its own matrix. The result has the shape [rows, width, columns]. */
  private addPiecewiseLinear({
    source,
    edges,
    weight,
    binCount,
    width,
  }: ExportStep & PiecewiseLinear): string {
    const addTranspose = (name: string, axes: number[]) =>
      this.addNode('Transpose', [name], [{ name: 'perm', type: AttributeType.INTS, ints: toInt64s(axes) }]);
    const addAxis = (name: string, axis: number) =>
      this.addNode('Unsqueeze', [name, this.addInt64Initializer([axis])]);
    const operands = [
      addAxis(addTranspose(this.resolveExpression(source), [1, 0]), 2),
      ...[0, 1].map((start) => addAxis(this.addColumnSlice(edges, start, binCount), 1)),
    ];
    RAMP_OPERANDS.forEach((operand, index) => this.names.set(operand, operands[index]));
    const matrices = this.addNode('Reshape', [
      this.resolveExpression(weight),
      this.addInt64Initializer([-1, binCount, width]),
    ]);
    return addTranspose(this.addNode('MatMul', [this.resolveExpression(buildRamp()), matrices]), [1, 2, 0]);
  }

  private addFloatInitializer(baseName: string, dims: readonly number[], values: ArrayLike<number>): string {
    const { buffer } = this.program.isFloat64 ? new Float64Array(values) : new Float32Array(values);
    return this.addInitializer(baseName, {
      dataType: this.floatType,
      dims: toInt64s(dims),
      rawData: new Uint8Array(buffer),
    });
  }

  /** Emits the same operator pattern as PyTorch, which runtimes recognize and fuse. */
  private addExactGelu(x: Expr): string {
    const erf = this.addNode('Erf', [this.resolveExpression(div(x, Math.SQRT2))]);
    const gated = this.addNode('Mul', [
      this.resolveExpression(x),
      this.addNode('Add', [erf, this.resolveExpression(1)]),
    ]);
    return this.addNode('Mul', [gated, this.resolveExpression(0.5)]);
  }

  private addExpression(expr: Expr): string {
    if (typeof expr === 'number') return this.addFloatInitializer('number', [], [expr]);
    if (expr.op === 'tensor') throw new Error('A step reads a tensor that no earlier step wrote');
    const resolveArguments = () => expr.args.map((item) => this.resolveExpression(item));
    switch (expr.op) {
      case 'apply': {
        const name = this.program.isFloat64 ? undefined : findActivationName(expr.fn);
        if (name === 'exactGelu') return this.addExactGelu(expr.args[0]);
        const opType = name && ACTIVATION_OPERATORS[name];
        return opType
          ? this.addNode(opType, resolveArguments())
          : this.resolveExpression(expr.fn.value(expr.args[0]));
      }
      case 'ifLess':
        return this.addNode('Where', [
          this.addNode('Less', resolveArguments().slice(0, 2)),
          ...resolveArguments().slice(2),
        ]);
      case 'expm1':
        return this.resolveExpression(sub(exp(expr.args[0]), 1));
      case 'log1p':
        return this.resolveExpression(log(add(1, expr.args[0])));
      default:
        return this.addNode(expr.op[0].toUpperCase() + expr.op.slice(1), resolveArguments());
    }
  }
}
