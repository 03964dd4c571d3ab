// Converts an ONNX model to a document, which can predict without a table and train with one.

import { getTask } from '../data/encoding/targets';
import { loadTableFile, PLACEHOLDER_TABLE_PATH, type LoadContext } from '../data/load-table';
import { DEFAULT_TEST_FRACTION } from '../data/split/split-policy';
import { FORMAT_VERSION, type NetworkDocument } from '../document/schema';
import { serializeDocument } from '../document/serialize';
import { resolveEncodedArchitecture } from '../model/encoded-architecture';
import { checkIndexFeatureReaders } from '../model/index-features';
import { hashWeights } from '../model/status';
import { storeWeights } from '../model/weight-storage';
import { areFinite, countParameters, getParameterArrays } from '../model/weights';
import { InputError } from '../util/errors';
import { resolveColumnNames } from './column-names';
import { readNetworkDescription, restoreNetwork } from './described-network';
import { loadOnnxFile, readOnnxModel, type OnnxModel } from './onnx-reader';
import { checkClassesInTable } from './output-layer';
import { translateNetwork } from './translated-network';

export interface ImportOptions {
  /** The path of a table that provides the column names, relative to the document. */
  readonly table?: string;
  readonly targets?: readonly string[];
  readonly classes?: readonly string[];
}

export interface ImportResult {
  readonly text: string;
  readonly inputs: number;
  readonly layers: number;
  readonly parameters: number;
  readonly targets: readonly string[];
  readonly classes?: readonly string[];
}

async function convertModel(
  model: OnnxModel,
  path: string,
  context: LoadContext,
  options: ImportOptions,
): Promise<ImportResult> {
  const { fileAccessor, diagnostics } = context;
  const description = readNetworkDescription(model);
  const network = description
    ? restoreNetwork(model, description, options.classes)
    : translateNetwork(model, diagnostics, options.classes);
  const { specs, members, precision, columnCounts, classes, missing } = network;
  const table =
    options.table === undefined
      ? undefined
      : await loadTableFile(options.table, {}, options.targets ?? [], context);
  const names = resolveColumnNames(columnCounts, network.columnNames, table, options.targets, diagnostics);
  if (table) checkClassesInTable(network, table, names.targets[0]);
  const encoding = network.createEncoding(names);
  const architecture = resolveEncodedArchitecture(specs, encoding);
  checkIndexFeatureReaders(architecture);

  const weights = members.flat();
  if (precision === 'f32')
    for (const values of getParameterArrays(weights)) values.set(new Float32Array(values));
  const isFinite =
    getParameterArrays(weights).every(areFinite) &&
    encoding.inputs
      .flatMap(Object.values)
      .every((value) => typeof value !== 'number' || Number.isFinite(value));
  if (!isFinite) throw new InputError('unsupported-model', 'The model has weights that are infinite or NaN.');

  const training = {
    ...(precision === 'f64' && { precision }),
    ...(members.length > 1 && { ensemble: members.length }),
  };
  const document: NetworkDocument = {
    version: FORMAT_VERSION,
    description: `Imported from ${path.replace(/^.*[/\\]/, '')}`,
    data: {
      file: options.table ?? PLACEHOLDER_TABLE_PATH,
      inputs: encoding.inputs.map(({ column }) => column),
      targets: [...names.targets],
      task: getTask(encoding),
      missing,
    },
    layers: specs,
    ...(Object.keys(training).length > 0 && { training }),
    // The model's training rows are unknown, so no row counts as held out.
    fitted: {
      ...encoding,
      training: { ...training, precision },
      fingerprint: { trainingRows: '', rows: '', settings: '', weights: hashWeights(weights) },
      defaultTest: DEFAULT_TEST_FRACTION,
      heldOut: false,
      epochs: 0,
      bestEpoch: 0,
      scores: { train: { rows: 0, loss: 0 } },
    },
  };
  // Check the size limit before writing a weights file. Only the inputs can exceed it.
  serializeDocument('', document);
  const text = serializeDocument('', {
    ...document,
    layers: await storeWeights(specs, architecture, members, precision, fileAccessor),
  });
  const parameters = countParameters(architecture, members[0]);
  return {
    text,
    inputs: columnCounts.inputs,
    layers: specs.length,
    parameters,
    targets: names.targets,
    classes,
  };
}

/** Also writes the weights file of a large network. `path` is relative to the document. */
export async function importModel(
  path: string,
  context: LoadContext,
  options: ImportOptions = {},
): Promise<ImportResult> {
  const modelProto = await loadOnnxFile(path, context.fileAccessor);
  try {
    return await convertModel(
      await readOnnxModel(modelProto, path, context.fileAccessor),
      path,
      context,
      options,
    );
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.code, `${path}: ${error.message}`) : error;
  }
}
