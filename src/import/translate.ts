// Executes an ONNX graph symbolically for one input row.

import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import type { TensorShape } from './constant-tensor';
import { NetworkBuilder } from './network-builder';
import { createCorruptModelError } from './onnx-node';
import { MAX_TENSOR_RANK, type OnnxModel } from './onnx-reader';
import { OperatorCall, type OperatorHandler } from './operator-call';
import { CONSTANT_OPERATORS } from './operators/constants';
import { CONVOLUTION_OPERATORS } from './operators/convolution';
import { DENSE_OPERATORS } from './operators/dense';
import { ELEMENTWISE_OPERATORS } from './operators/elementwise';
import { INDEXING_OPERATORS } from './operators/indexing';
import { LABEL_OPERATORS } from './operators/labels';
import { NORMALIZATION_OPERATORS } from './operators/normalization';
import { PASS_THROUGH_OPERATORS } from './operators/pass-through';
import { PIECEWISE_LINEAR_OPERATORS } from './operators/piecewise-linear';
import { RESHAPE_OPERATORS } from './operators/reshape';
import { SOFTMAX_OPERATORS } from './operators/softmax';
import { resolveToAffine } from './resolve-expression';
import {
  createAffineTensor,
  getElementCount,
  type AffineTensor,
  type ClassifierOutput,
  type SymbolicValue,
} from './symbolic-values';

const OPERATOR_HANDLERS = new Map<string, OperatorHandler>(
  Object.entries({
    ...PIECEWISE_LINEAR_OPERATORS,
    ...DENSE_OPERATORS,
    ...ELEMENTWISE_OPERATORS,
    ...LABEL_OPERATORS,
    ...SOFTMAX_OPERATORS,
    ...NORMALIZATION_OPERATORS,
    ...PASS_THROUGH_OPERATORS,
    ...CONSTANT_OPERATORS,
    ...RESHAPE_OPERATORS,
    ...INDEXING_OPERATORS,
    ...CONVOLUTION_OPERATORS,
  }),
);

export interface GraphTranslation {
  readonly builder: NetworkBuilder;
  readonly output: AffineTensor | ClassifierOutput;
}

function checkOperators({ nodes }: OnnxModel): void {
  const unsupported = [...new Set(nodes.map(({ operator }) => operator))].filter(
    (name) => !OPERATOR_HANDLERS.has(name),
  );
  if (unsupported.length === 0) return;
  const subject = unsupported.length === 1 ? 'an operator that is' : 'operators that are';
  throw new InputError(
    'unsupported-operator',
    `The model uses ${subject} not supported: ${formatTruncatedList(unsupported.map(quoteString), 20)}.`,
  );
}

/** A 1-D shape of fixed length is a single row. Otherwise axis 0 is the batch axis. */
const hasBatchAxis = (shape: TensorShape): boolean => shape.length > 1 || Number.isNaN(shape[0]);

function getRowShape({ name, shape, isString }: OnnxModel['inputs'][number]): TensorShape {
  if (isString)
    throw new InputError(
      'unsupported-model',
      `The input ${quoteString(name)} is a string tensor. Only numeric inputs are supported.`,
    );
  const rowShape = hasBatchAxis(shape) ? shape.with(0, 1) : shape;
  if (rowShape.length === 0 || rowShape.length > MAX_TENSOR_RANK || rowShape.some(Number.isNaN))
    throw new InputError(
      'unsupported-model',
      `The input ${quoteString(name)} needs a fixed size on every axis but the first.`,
    );
  return rowShape;
}

/** A classifier outputs labels and scores in either order. Prefers the labels, which include the scores. */
function selectMainOutput(
  model: OnnxModel,
  values: ReadonlyMap<string, SymbolicValue>,
  builder: NetworkBuilder,
  diagnostics: DiagnosticCollector,
) {
  const outputs = model.outputs.map((name) => {
    const value = values.get(name);
    if (!value) throw createCorruptModelError(`no node computes the output ${quoteString(name)}`);
    if (value.kind === 'constant')
      throw new InputError('unsupported-model', `The output ${quoteString(name)} depends on no input.`);
    return value.kind === 'classifier' ? value : resolveToAffine(value, builder);
  });
  const mainOutput = outputs.find(({ kind }) => kind === 'classifier') ?? outputs.at(0);
  if (!mainOutput) throw createCorruptModelError('it has no output');
  const getSums = (output: AffineTensor | ClassifierOutput) =>
    (output.kind === 'classifier' ? output.scores : output).sums;
  const droppedOutputs = model.outputs.filter((_, index) => getSums(outputs[index]) !== getSums(mainOutput));
  if (droppedOutputs.length > 0)
    diagnostics.warn(
      'outputs-excluded',
      `A network has one output layer, so these outputs are excluded: ${formatTruncatedList(droppedOutputs.map(quoteString))}.`,
    );
  if (mainOutput.kind === 'classifier' && mainOutput.isLogSoftmax)
    diagnostics.info(
      'output-converted',
      'The model ends in LogSoftmax. The imported network outputs probabilities, not log-probabilities.',
    );
  return mainOutput;
}

/** @param isEncoded Whether the input encoding has been removed from `model`, so its inputs are scaled. */
export function translateGraph(
  model: OnnxModel,
  diagnostics: DiagnosticCollector,
  isEncoded: boolean,
): GraphTranslation {
  checkOperators(model);
  if (model.inputs.length === 0) throw createCorruptModelError('it has no input');
  const rowShapes = model.inputs.map(getRowShape);
  const builder = new NetworkBuilder(
    rowShapes.reduce((total, shape) => total + getElementCount(shape), 0),
    isEncoded,
  );
  const batchSize = model.inputs.find(({ shape }) => hasBatchAxis(shape))?.shape[0];

  const values = new Map<string, SymbolicValue>(model.constants);
  let { startIndex } = isEncoded ? builder.input : builder.rawInput;
  rowShapes.forEach((shape, index) => {
    values.set(
      model.inputs[index].name,
      createAffineTensor(shape, builder.createIdentitySums({ startIndex, units: getElementCount(shape) })),
    );
    startIndex += getElementCount(shape);
  });
  for (const node of model.nodes) {
    const { attributes = [], translate } = OPERATOR_HANDLERS.get(node.operator) as OperatorHandler;
    const unsupportedAttribute = node.attributes.keys().find((name) => !attributes.includes(name));
    if (unsupportedAttribute !== undefined) throw node.createAttributeError(unsupportedAttribute);
    const operands = node.inputs.map((name) => {
      if (name === '' || values.has(name)) return name === '' ? undefined : values.get(name);
      throw node.createCorruptError(`reads ${quoteString(name)}, which no earlier node produces`);
    });
    values.set(node.outputs.at(0) ?? '', translate(new OperatorCall(node, operands, builder, batchSize)));
  }
  return { builder, output: selectMainOutput(model, values, builder, diagnostics) };
}
