import { create, toBinary } from '@bufbuild/protobuf';
import { NETWORK_METADATA_KEY, type NetworkDescription } from '../document/export-metadata';
import { listParameters, mapParameters } from '../model/layers/parameter-spec';
import type { LayerTensors } from '../model/lower';
import { getDocumentPrecision } from '../model/precision';
import { getSpecsWithoutWeights } from '../model/strip-weights';
import { GRAPH_HASH_METADATA_KEY, hashGraph } from '../onnx/graph-hash';
import {
  AttributeProto_AttributeType as AttributeType,
  GraphProtoSchema,
  ModelProtoSchema,
  TensorProto_DataType as DataType,
} from '../onnx/onnx_pb';
import { getMissingCodes } from './encoding';
import {
  createIntAttribute,
  createStringsAttribute,
  createValueInfo,
  encodeUtf8,
  ML_DOMAIN,
  OnnxGraphWriter,
  type ValueInfoInit,
} from './onnx-graph';
import { RUNTIME_DOMAIN, writeWordFlags } from './onnx-text';
import { getWords, type ExportProgram } from './program';

const { FLOAT, DOUBLE, INT64, STRING } = DataType;
const VERSIONS = { ir: 8n, opset: 17n };
/** The operators StringConcat and RegexFullMatch need these. */
const TEXT_VERSIONS = { ir: 9n, opset: 20n };
const DOMAIN_VERSIONS = [
  { domain: ML_DOMAIN, version: 2n },
  { domain: RUNTIME_DOMAIN, version: 1n },
];

/** Declares one input tensor if every column is numeric, otherwise one per column. */
function writeInputs(writer: OnnxGraphWriter, program: ExportProgram, type: number): ValueInfoInit[] {
  const { columns, rawInput } = program;
  const textColumns = columns.filter((column) => getWords(column).length > 0);
  if (textColumns.length === 0 && columns.every(({ categories }) => !categories)) {
    const name = writer.getUniqueName('input');
    writer.names.set(rawInput, writer.addCast(name, type, writer.floatType));
    return [createValueInfo(name, type, columns.length)];
  }
  const numericColumns = columns
    .filter((column) => !textColumns.includes(column))
    .map(({ input, categories }) => {
      if (!categories) return writer.addCast(input.column, type, writer.floatType);
      const attributes = [
        createStringsAttribute('keys_strings', categories),
        { name: 'values_floats', type: AttributeType.FLOATS, floats: [...categories.keys()] },
        { name: 'default_float', type: AttributeType.FLOAT, f: NaN },
      ];
      return writer.addCast(
        writer.addNode('LabelEncoder', [input.column], attributes, 'position', ML_DOMAIN),
        FLOAT,
        writer.floatType,
      );
    });
  writer.names.set(
    rawInput,
    writer.addNode(
      'Concat',
      [...numericColumns, ...writeWordFlags(writer, program, textColumns)],
      [createIntAttribute('axis', 1)],
      'raw',
    ),
  );
  return columns.map((column) =>
    createValueInfo(
      column.input.column,
      column.categories || textColumns.includes(column) ? STRING : type,
      1,
    ),
  );
}

function writeLabel(
  writer: OnnxGraphWriter,
  { classes, selectsLastOnTie }: ExportProgram,
  scores: string,
): ValueInfoInit[] {
  if (!classes) return [];
  const classIndex = writer.addNode(
    'ArgMax',
    [scores],
    [
      createIntAttribute('axis', 1),
      createIntAttribute('keepdims', 0),
      createIntAttribute('select_last_index', Number(selectsLastOnTie)),
    ],
  );
  const contents = classes.every(Number.isSafeInteger)
    ? { dataType: INT64, int64Data: classes.map(BigInt) }
    : { dataType: STRING, stringData: classes.map((label) => encodeUtf8(String(label))) };
  const labels = writer.addInitializer('classes', { dims: [BigInt(classes.length)], ...contents });
  return [createValueInfo(writer.addNode('Gather', [labels, classIndex], [], 'label'), contents.dataType)];
}

function describeNetwork(
  { names }: OnnxGraphWriter,
  { model, memberParameters }: ExportProgram,
): NetworkDescription {
  const { inference, scale, inputs, targets } = model.encoding;
  const getTensorNames = (tensors: LayerTensors) =>
    Object.fromEntries(listParameters(mapParameters(tensors, (tensor) => names.get(tensor))));
  return {
    layers: getSpecsWithoutWeights(model),
    tensorNames: memberParameters.map((layers) => layers.map(getTensorNames)),
    pruningMasks: model.weights.map(({ weight }) =>
      weight?.pruningMask ? Buffer.from(weight.pruningMask).toString('base64') : null,
    ),
    encoding: { inference, scale, inputs, targets },
    precision: getDocumentPrecision(model.document),
    missing: model.document.data.missing,
  };
}

export function toOnnx(program: ExportProgram): Uint8Array {
  const { columns, classes, targets, fingerprint, inference, missingNumbers } = program;
  const writer = new OnnxGraphWriter(program);
  const type = columns.some(({ needsFloat64 }) => needsFloat64) ? DOUBLE : FLOAT;
  const input = writeInputs(writer, program, type);
  for (const step of program.steps) writer.names.set(step.out, writer.addStep(step));
  const outputName = writer.resolveExpression(program.output);
  const result = writer.addNode(
    'Identity',
    [writer.addCast(outputName, writer.floatType, type)],
    [],
    program.outputName,
  );
  const output = [
    createValueInfo(result, type, program.output.columns),
    ...writeLabel(writer, program, outputName),
  ];
  const graph = create(GraphProtoSchema, {
    name: 'network',
    node: writer.nodes,
    initializer: writer.initializers,
    valueInfo: writer.valueInfos,
    input,
    output,
  });
  const description = describeNetwork(writer, program);
  const metadata = {
    columns: columns.map(({ input }) => input.column),
    types: columns.map(({ input }) => input.type),
    missingCodes: columns.map(({ input }) => getMissingCodes(input, missingNumbers).join(' ')),
    targets,
    ...(classes && { classes }),
    [NETWORK_METADATA_KEY]: description,
  };
  const versions = program.alphabet ? TEXT_VERSIONS : VERSIONS;
  const model = create(ModelProtoSchema, {
    irVersion: versions.ir,
    producerName: 'MLP Studio',
    docString: program.headerLines.join('\n'),
    opsetImport: [
      { domain: '', version: versions.opset },
      ...DOMAIN_VERSIONS.filter(({ domain }) => writer.nodes.some((node) => node.domain === domain)),
    ],
    metadataProps: [
      { key: 'fingerprint', value: fingerprint },
      { key: 'inference', value: String(inference) },
      { key: GRAPH_HASH_METADATA_KEY, value: hashGraph(graph, description) },
      ...Object.entries(metadata).map(([key, value]) => ({ key, value: JSON.stringify(value) })),
    ],
    graph,
  });
  return toBinary(ModelProtoSchema, model);
}
