// Reads an ONNX file into plain values, so that the rest of the importer does not depend on protobuf.

import { fromBinary } from '@bufbuild/protobuf';
import type { FileAccessor } from '../fs/file-accessor';
import {
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  type AttributeProto,
  type GraphProto,
  type ModelProto,
  type NodeProto,
  type TensorProto,
  type ValueInfoProto,
} from '../onnx/onnx_pb';
import { InputError } from '../util/errors';
import { checkLimit, formatMegabytes } from '../util/limits';
import { pluralize, quoteString } from '../util/text';
import { createConstantTensor, type ConstantTensor, type TensorShape } from './constant-tensor';
import { createCorruptModelError, OnnxNode, type OnnxAttribute } from './onnx-node';
import { getElementCount } from './symbolic-values';

/** The supported element types, with their `TensorProto.DataType` values. */
export const ONNX_DATA_TYPES = { float: 1, int32: 6, int64: 7, string: 8, bool: 9, double: 11 } as const;
const STANDARD_DOMAINS = ['', 'ai.onnx', 'ai.onnx.ml'];
export const MAX_TENSOR_RANK = 8;
const MAX_ONNX_NODES = 10_000;

export interface OnnxModel {
  readonly producer: string;
  readonly metadata: ReadonlyMap<string, string>;
  /** A dynamic dimension in `shape` is NaN. */
  readonly inputs: readonly {
    readonly name: string;
    readonly shape: TensorShape;
    readonly isDouble: boolean;
    readonly isString: boolean;
  }[];
  readonly outputs: readonly string[];
  readonly constants: ReadonlyMap<string, ConstantTensor>;
  readonly nodes: readonly OnnxNode[];
  readonly graph: GraphProto;
}

type ElementReader = (view: DataView, offset: number) => number;

const ELEMENT_READERS: Partial<Record<number, readonly [bytes: number, read: ElementReader]>> = {
  [ONNX_DATA_TYPES.float]: [4, (view, offset) => view.getFloat32(offset, true)],
  [ONNX_DATA_TYPES.double]: [8, (view, offset) => view.getFloat64(offset, true)],
  [ONNX_DATA_TYPES.int32]: [4, (view, offset) => view.getInt32(offset, true)],
  [ONNX_DATA_TYPES.int64]: [8, (view, offset) => Number(view.getBigInt64(offset, true))],
  [ONNX_DATA_TYPES.bool]: [1, (view, offset) => view.getUint8(offset)],
};

const decodeUtf8 = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

function createStringTensor(items: readonly Uint8Array[]): ConstantTensor {
  return { ...createConstantTensor([], [items.length]), strings: items.map(decodeUtf8) };
}

function readShape({ name, dims }: TensorProto): TensorShape {
  const shape = dims.map(Number);
  if (shape.length > MAX_TENSOR_RANK || shape.some((length) => length < 0))
    throw createCorruptModelError(`the tensor ${quoteString(name)} has an invalid shape`);
  return shape;
}

function readTensor(tensor: TensorProto, raw = tensor.rawData): ConstantTensor {
  const { name, dataType, floatData, doubleData, int32Data, int64Data } = tensor;
  const shape = readShape(tensor);
  if (dataType === ONNX_DATA_TYPES.string) return createStringTensor(tensor.stringData);
  const reader = ELEMENT_READERS[dataType];
  if (!reader)
    throw new InputError(
      'unsupported-model',
      `The tensor ${quoteString(name)} has the ONNX element type ${dataType}, which is not supported. Export the model with 32 or 64 bits.`,
    );
  const [elementBytes, read] = reader;
  const typedData = [floatData, doubleData, int32Data, int64Data].find(({ length }) => length > 0) ?? [];
  const size = raw.length > 0 ? raw.length / elementBytes : typedData.length;
  if (size !== getElementCount(shape))
    throw createCorruptModelError(
      `the tensor ${quoteString(name)} has ${size} elements, which does not match its shape`,
    );
  const values = dataType === ONNX_DATA_TYPES.float ? new Float32Array(size) : new Float64Array(size);
  const view = raw.length > 0 ? new DataView(raw.buffer, raw.byteOffset, raw.length) : undefined;
  for (let index = 0; index < size; index++)
    values[index] = view ? read(view, index * elementBytes) : Number(typedData[index]);
  return { kind: 'constant', shape, values };
}

/** PyTorch's dynamo exporter stores weights in a second file, which must be in the model's directory. */
async function readExternalData(tensor: TensorProto, modelPath: string, fileAccessor: FileAccessor) {
  const getEntry = (name: string) => tensor.externalData.find(({ key }) => key === name)?.value;
  const location = getEntry('location') ?? '';
  if (!/^[^/\\:\0]+$/.test(location))
    throw new InputError(
      'unsupported-model',
      `The model stores weights in ${quoteString(location)}, which is not a file in the model’s directory.`,
    );
  const start = Number(getEntry('offset') ?? 0);
  const end = start + getElementCount(readShape(tensor)) * (ELEMENT_READERS[tensor.dataType]?.[0] ?? 0);
  if (!Number.isSafeInteger(start) || start < 0)
    throw createCorruptModelError(
      `the tensor ${quoteString(tensor.name)} has an invalid offset in its external data file`,
    );
  return (await fileAccessor.open(modelPath.replace(/[^/\\]*$/, '') + location)).read(start, end);
}

function readAttribute(attribute: AttributeProto): OnnxAttribute | undefined {
  const readers: Partial<Record<AttributeType, () => OnnxAttribute | undefined>> = {
    [AttributeType.FLOAT]: () => attribute.f,
    [AttributeType.INT]: () => Number(attribute.i),
    [AttributeType.STRING]: () => decodeUtf8(attribute.s),
    [AttributeType.TENSOR]: () => attribute.t && readTensor(attribute.t),
    [AttributeType.FLOATS]: () => attribute.floats,
    [AttributeType.INTS]: () => attribute.ints.map(Number),
    [AttributeType.STRINGS]: () => createStringTensor(attribute.strings),
  };
  return readers[attribute.type]?.();
}

function readNode({ domain, opType, name, input, output, attribute }: NodeProto): OnnxNode {
  const attributes = attribute.map(
    (attributeProto) => [attributeProto.name, readAttribute(attributeProto)] as const,
  );
  const operator = STANDARD_DOMAINS.includes(domain) ? opType : `${domain}.${opType}`;
  return new OnnxNode(operator, name, input, output, new Map(attributes));
}

function readInput({ name, type }: ValueInfoProto): OnnxModel['inputs'][number] {
  const { elemType, shape } = type?.value.case === 'tensorType' ? type.value.value : {};
  const isString = elemType === ONNX_DATA_TYPES.string;
  if (!elemType || !(ELEMENT_READERS[elemType] ?? isString))
    throw new InputError(
      'unsupported-model',
      `The input ${quoteString(name)} is not a tensor of 32-bit or 64-bit numbers.`,
    );
  return {
    name,
    shape: (shape?.dim ?? []).map(({ value: size }) =>
      size.case === 'dimValue' && size.value > 0 ? Number(size.value) : NaN,
    ),
    isDouble: elemType === ONNX_DATA_TYPES.double,
    isString,
  };
}

type DecodedModel = ModelProto & { readonly graph: GraphProto };

function decodeModel(bytes: Uint8Array): DecodedModel | undefined {
  try {
    const model = fromBinary(ModelProtoSchema, bytes, { readUnknownFields: false });
    return model.graph && { ...model, graph: model.graph };
  } catch {
    return undefined;
  }
}

export async function loadOnnxFile(path: string, fileAccessor: FileAccessor): Promise<DecodedModel> {
  const source = await fileAccessor.open(path);
  checkLimit('modelBytes', source.size, `${source.name} is ${formatMegabytes(source.size)}`);
  const model = decodeModel(await source.read());
  if (!model) throw new InputError('corrupt-file', `${source.name} is not an ONNX model, or it is corrupt.`);
  return model;
}

export async function readOnnxModel(
  { graph, producerName, metadataProps }: DecodedModel,
  path: string,
  fileAccessor: FileAccessor,
): Promise<OnnxModel> {
  if (graph.node.length > MAX_ONNX_NODES)
    throw new InputError(
      'limit-exceeded',
      `The model has more than the limit of ${pluralize(MAX_ONNX_NODES, 'operator')}.`,
    );
  const tensors = graph.initializer;
  const parameterCount = tensors.reduce((total, tensor) => total + getElementCount(readShape(tensor)), 0);
  checkLimit('parameters', parameterCount, `The model has ${pluralize(parameterCount, 'parameter')}`);
  const constants = new Map<string, ConstantTensor>();
  for (const tensor of tensors) {
    const raw =
      tensor.externalData.length > 0 ? await readExternalData(tensor, path, fileAccessor) : undefined;
    constants.set(tensor.name, readTensor(tensor, raw));
  }
  return {
    producer: producerName,
    metadata: new Map(metadataProps.map(({ key, value }) => [key, value])),
    inputs: graph.input.filter(({ name }) => !constants.has(name)).map(readInput),
    outputs: graph.output.map(({ name }) => name),
    constants,
    nodes: graph.node.map(readNode),
    graph,
  };
}
