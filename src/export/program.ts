// Lowers a model to steps from raw columns to predictions, using the graph that the engine compiles.

import { createColumnEncoder } from '../data/encoding/encoders';
import type { ColumnEncoder } from '../data/encoding/encoders/column-encoder';
import { getClassTarget } from '../data/encoding/targets';
import { createMissingValueRule } from '../data/parsing/tokens';
import type { InferenceVersion } from '../document/schema';
import { hasProbabilityOutputs, parseClassLabels, type PredictedValue } from '../evaluation/predict';
import { collectTensors, type Expr } from '../ir/expression';
import {
  getOperationInputs,
  Graph,
  type ColumnSlice,
  type IndexAdd,
  type Operation,
  type PiecewiseLinear,
} from '../ir/graph';
import { createConstant, createTensor, getBatchMultiplier, getMaxRowCount, type Tensor } from '../ir/tensor';
import { combineMembers } from '../model/ensemble';
import { listParameters } from '../model/layers/parameter-spec';
import { declareParameters, lowerNetwork, type LayerTensors } from '../model/lower';
import type { Model } from '../model/model';
import { getDocumentPrecision } from '../model/precision';
import { hashWeights } from '../model/status';
import { initializeMissingWeights } from '../model/weights';
import { describeAlphabet, type Alphabet } from './alphabet';
import { DEFAULT_MISSING_TOKENS } from './cell-syntax';
import { lowerDecoding, lowerEncoding, type NameTensorFn } from './encoding';
import { GENERATED_CODE_SIGNATURE } from './formats';
import { createUniqueNameGenerator, toIdentifier } from './identifiers';

export type ExportStep = { readonly out: Tensor } & (
  | { readonly kind: 'elementwise'; readonly value: Expr }
  /** `weights` has one row per column of `out`. */
  | { readonly kind: 'linear'; readonly source: Tensor; readonly weights: Tensor; readonly bias?: Tensor }
  | { readonly kind: 'softmax' | 'sum'; readonly source: Tensor }
  | { readonly kind: 'concatSlices'; readonly slices: readonly ColumnSlice[] }
  /** Concatenates the rows of `table` that `indices` selects. Each has `width` elements. */
  | { readonly kind: 'lookup'; readonly table: Tensor; readonly indices: Tensor; readonly width: number }
  /** Each column of `source` has a row of `binCount` + 1 `edges`, and one of `binCount` × `width` weights. */
  | (PiecewiseLinear & { readonly binCount: number; readonly width: number })
  /**
   * Each element sums `termCount` elements of `source`, listed in `indices`.
   * An index equal to the size of `source` contributes zero.
   */
  | {
      readonly kind: 'gatherSum';
      readonly source: Tensor;
      readonly indices: Int32Array;
      readonly termCount: number;
    }
);

interface StoredConstant {
  readonly shape: readonly number[];
  readonly values: ArrayLike<number>;
  readonly isParameter?: boolean;
  readonly isFrozen?: boolean;
  readonly pruningMask?: Uint8Array;
}

export interface ExportProgram {
  /** A description of the export that needs no escaping in any comment syntax. */
  readonly headerLines: string[];
  readonly fingerprint: string;
  readonly columns: readonly ColumnEncoder[];
  readonly inference: InferenceVersion;
  /** The cells that are missing in a column of any type, including the empty one. */
  readonly missingTokens: readonly string[];
  /** The numbers in `data.missing`. */
  readonly missingNumbers: readonly number[];
  /** Set if a column is text. */
  readonly alphabet?: Alphabet;
  readonly targets: readonly string[];
  readonly classes?: readonly PredictedValue[];
  readonly outputName: 'values' | 'probabilities' | 'scores';
  /** True for a single output unit, where 0.5 selects the second class. Otherwise the first maximum wins. */
  readonly selectsLastOnTie: boolean;
  readonly isFloat64: boolean;
  /** The raw values of all columns, followed by a flag of 0 or 1 for each word of the text columns. */
  readonly rawInput: Tensor;
  /** The output layer's pre-activation values. */
  readonly logits: Tensor;
  readonly output: Tensor;
  readonly steps: readonly ExportStep[];
  readonly constants: ReadonlyMap<Tensor, StoredConstant>;
  readonly dropoutRates: ReadonlyMap<Tensor, number>;
  readonly model: Model;
  /** For each member of the model, the parameters of each layer in `model.specs`. */
  readonly memberParameters: readonly (readonly LayerTensors[])[];
  /** Returns a unique identifier: the layer's name and a suffix such as `_weights`. */
  readonly getTensorName: (value: Tensor) => string;
}

/** Returns the tensor's element count for one input row. */
export const getElementsPerRow = ({ rows, columns }: Tensor): number => getMaxRowCount(rows, 1) * columns;

/** Returns the vocabulary of a text column, and no words for any other. */
export const getWords = ({ input }: ColumnEncoder): readonly string[] =>
  input.type === 'text' ? input.words : [];

export function getStepInputs(step: ExportStep): Tensor[] {
  if (step.kind === 'elementwise') return collectTensors(step.value);
  if (step.kind === 'concatSlices') return step.slices.map(({ source }) => source);
  if (step.kind === 'lookup' || step.kind === 'piecewiseLinear') return getOperationInputs(step);
  return step.kind === 'linear' ? [step.source, step.weights, step.bias ?? []].flat() : [step.source];
}

function toGatherSumStep({ out, source, targetIndices, sourceIndices }: IndexAdd): ExportStep {
  const counts = new Int32Array(getElementsPerRow(out));
  const termIndices = targetIndices.map((outputIndex) => counts[outputIndex]++);
  const termCount = counts.reduce((maxCount, count) => Math.max(maxCount, count), 1);
  const indices = new Int32Array(counts.length * termCount).fill(getElementsPerRow(source));
  targetIndices.forEach(
    (outputIndex, entryIndex) =>
      (indices[outputIndex * termCount + termIndices[entryIndex]] = sourceIndices[entryIndex]),
  );
  return { kind: 'gatherSum', out, source, indices, termCount };
}

/** Throws for an operation that no export format implements. */
export function toExportStep(operation: Operation): ExportStep {
  switch (operation.kind) {
    case 'elementwise':
    case 'concatSlices':
      return operation;
    case 'matMul': {
      const { out, left, right } = operation;
      if (left?.isTransposed || right.isTransposed)
        throw new Error('Cannot export a matMul with a transposed operand');
      const source =
        left?.tensor ?? createConstant(new Array<number>(getMaxRowCount(right.tensor.rows, 1)).fill(1));
      return { kind: 'linear', out, source, weights: right.tensor };
    }
    case 'reduce':
      if (operation.reduction !== 'add')
        throw new Error(`Cannot export the reduction ${operation.reduction}`);
      return { ...operation, kind: 'sum' };
    case 'indexAdd':
      return toGatherSumStep(operation);
    case 'lookup':
      return { ...operation, width: operation.out.columns / operation.indices.columns };
    case 'piecewiseLinear':
      return {
        ...operation,
        binCount: Number(operation.edges.rows) - 1,
        width: getBatchMultiplier(operation.out.rows),
      };
    case 'piecewiseLinearGradient':
    case 'scatter':
      throw new Error(`Cannot export the training-only operation ${operation.kind}`);
    case 'gather':
      throw new Error('Cannot export a gather of table rows');
  }
}

/** Fuses a matrix multiplication in `previous` with the bias addition in `step`. */
function fuseBias(
  step: ExportStep,
  previous: ExportStep | undefined,
  biases: ReadonlySet<Expr | undefined>,
): ExportStep {
  if (
    previous?.kind !== 'linear' ||
    step.kind !== 'elementwise' ||
    typeof step.value === 'number' ||
    step.value.op !== 'add'
  )
    return step;
  const [product, bias] = step.value.args;
  return product === previous.out && biases.has(bias)
    ? { ...previous, out: step.out, bias: bias as Tensor }
    : step;
}

/** Returns the `nodes` that `output` depends on. */
function removeDeadNodes<Node extends { readonly out: Tensor }>(
  output: Tensor,
  nodes: readonly Node[],
  getInputs: (node: Node) => Tensor[],
): Node[] {
  const liveTensors = new Set([output]);
  for (const node of nodes.toReversed())
    if (liveTensors.has(node.out)) for (const source of getInputs(node)) liveTensors.add(source);
  return nodes.filter(({ out }) => liveTensors.has(out));
}

/** Stores as a vector each one-column parameter that is broadcast over the rows, such as the factors of `scale`. */
function flattenBroadcastParameters(
  steps: readonly ExportStep[],
  constants: Map<Tensor, StoredConstant>,
): void {
  const batchSteps = steps.filter(({ kind, out }) => kind === 'elementwise' && out.rows === 'batch');
  for (const value of batchSteps.flatMap(getStepInputs)) {
    const constant = constants.get(value);
    if (constant && constant.shape[0] > 1) constants.set(value, { ...constant, shape: [value.columns] });
  }
}

export function lowerModel(model: Model, isStale: boolean): ExportProgram {
  const combinedModel = combineMembers(model);
  const { document, architecture, encoding, specs } = combinedModel;
  const weights = initializeMissingWeights(architecture, combinedModel.weights, 0);
  const graph = new Graph(1);
  const columns = encoding.inputs.map(createColumnEncoder);
  const rawValueCount = columns.reduce((count, { rawValues }) => count + rawValues.length, 0);
  const words = columns.flatMap(getWords);
  const { missingNumbers } = createMissingValueRule(document.data.missing);
  const inference = encoding.inference ?? 1;
  const rawInput = createTensor({ rows: 'batch', columns: rawValueCount + words.length }, 'state');
  const baseNames = new Map<Tensor | undefined, string>();
  const setBaseName = (value: Tensor | undefined, name: string) =>
    baseNames.has(value) || baseNames.set(value, name);
  const nameTensor: NameTensorFn = (name, value) => {
    setBaseName(value, name);
    return value;
  };

  const parameters = declareParameters(weights);
  const features = lowerEncoding(graph, columns, rawInput, nameTensor, {
    missingNumbers,
    replacesInfinities: inference > 1,
  });
  const network = lowerNetwork(graph, architecture, parameters, features);
  const output = lowerDecoding(graph, combinedModel, network.output, nameTensor);

  const constants = new Map<Tensor, StoredConstant>();
  const dropoutRates = new Map<Tensor, number>();
  const softmaxes = new Map<Tensor, ExportStep>();
  architecture.layers.forEach((layer, index) => {
    const [name, layerParameters, { preActivation, output: out, incoming }] = [
      toIdentifier(layer.name, 'layer'),
      parameters[index],
      network.layers[index],
    ];
    for (const [key, { shape, isTrainable }] of listParameters(layer.parameters)) {
      const [value, parameter] = [layerParameters[key], weights[index][key]];
      if (!value || !parameter) continue;
      constants.set(value, {
        ...parameter,
        shape: shape.filter((size) => size !== undefined),
        isParameter: isTrainable,
        isFrozen: layer.frozen,
      });
      setBaseName(value, `${name}_${key === 'weight' ? 'weights' : key}`);
    }
    if (layer.dropout > 0) dropoutRates.set(out, layer.dropout);
    if (layer.activation === 'softmax') softmaxes.set(out, { kind: 'softmax', out, source: preActivation });
    for (const [suffix, value] of Object.entries({
      in: incoming,
      out,
      sums: preActivation,
    }))
      setBaseName(value, `${name}_${suffix}`);
  });

  const biases = new Set(parameters.map(({ bias }) => bias));
  // A softmax step replaces several operations, which must be removed first: one is a max reduction.
  const lowered = removeDeadNodes(output, graph.operations, (operation) => {
    const softmax = softmaxes.get(operation.out);
    return softmax ? getStepInputs(softmax) : getOperationInputs(operation);
  }).map((operation) => softmaxes.get(operation.out) ?? toExportStep(operation));
  const steps = removeDeadNodes(
    output,
    lowered.map((step, index) => fuseBias(step, lowered[index - 1], biases)),
    getStepInputs,
  );
  const used = new Set(steps.flatMap(getStepInputs));
  for (const value of used)
    if (value.values) constants.set(value, { values: value.values, shape: [1, value.columns] });
  for (const value of constants.keys()) if (!used.has(value)) constants.delete(value);
  flattenBroadcastParameters(steps, constants);

  const [getUniqueName, names] = [createUniqueNameGenerator(['raw']), new Map([[rawInput, 'raw']])];
  const classes = getClassTarget(encoding)?.classes;
  const fingerprint = hashWeights(combinedModel.weights);
  return {
    headerLines: [
      `${GENERATED_CODE_SIGNATURE} The fingerprint of its weights is ${fingerprint}.`,
      ...(isStale ? ['Stale: its data, settings or layers had changed since it was trained.'] : []),
    ],
    fingerprint,
    columns,
    inference,
    missingNumbers,
    missingTokens: [...new Set(['', ...(document.data.missing ?? DEFAULT_MISSING_TOKENS)])],
    alphabet: words.length > 0 ? describeAlphabet(words) : undefined,
    targets: encoding.targets.map(({ column }) => column),
    classes: classes && parseClassLabels(classes),
    outputName: !classes ? 'values' : hasProbabilityOutputs(combinedModel) ? 'probabilities' : 'scores',
    selectsLastOnTie: architecture.output.units === 1,
    isFloat64: getDocumentPrecision(document) === 'f64' || columns.some(({ needsFloat64 }) => needsFloat64),
    rawInput,
    logits: network.preActivation,
    output,
    steps,
    constants,
    dropoutRates,
    model,
    memberParameters: model.members.map((_, index) =>
      parameters.slice(index * specs.length, (index + 1) * specs.length),
    ),
    getTensorName(value) {
      const name =
        names.get(value) ??
        getUniqueName(baseNames.get(value) ?? (constants.has(value) ? 'constants' : 'step'));
      names.set(value, name);
      return name;
    },
  };
}
