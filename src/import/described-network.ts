// Restores the network of an MLP Studio export from the description in its metadata.

import { getClassTarget } from '../data/encoding/targets';
import {
  NETWORK_METADATA_KEY,
  networkDescriptionSchema,
  type NetworkDescription,
} from '../document/export-metadata';
import type { Encoding } from '../document/schema';
import type { Architecture } from '../model/architecture';
import { resolveEncodedArchitecture } from '../model/encoded-architecture';
import { getParameterSize, mapParameters } from '../model/layers/parameter-spec';
import { initializeMissingWeights, type Weights } from '../model/weights';
import { GRAPH_HASH_METADATA_KEY, hashGraph } from '../onnx/graph-hash';
import { InputError } from '../util/errors';
import { checkLimit } from '../util/limits';
import { pluralize, quoteString } from '../util/text';
import { checkClassLabels, createClassTarget } from './class-labels';
import type { ImportedNetwork } from './imported-network';
import { createCorruptModelError } from './onnx-node';
import type { OnnxModel } from './onnx-reader';

/** Returns undefined if `model` has no valid description, or if its graph has changed since the export. */
export function readNetworkDescription({ metadata, graph }: OnnxModel): NetworkDescription | undefined {
  try {
    const description = networkDescriptionSchema.parse(JSON.parse(metadata.get(NETWORK_METADATA_KEY) ?? ''));
    return metadata.get(GRAPH_HASH_METADATA_KEY) === hashGraph(graph, description) ? description : undefined;
  } catch {
    return undefined;
  }
}

function readWeights(
  { constants }: OnnxModel,
  architecture: Architecture,
  tensorNames: NetworkDescription['tensorNames'][number],
): Weights {
  const weights = architecture.layers.map(({ parameters }, index) =>
    mapParameters(parameters, (spec, name) => {
      const tensorName = tensorNames.at(index)?.[name];
      if (tensorName === undefined) return undefined;
      const { values } = constants.get(tensorName) ?? {};
      if (values?.length !== getParameterSize(spec))
        throw createCorruptModelError(
          `it has no tensor ${quoteString(tensorName)} of the shape [${spec.shape.join(', ')}]`,
        );
      return { rowCount: spec.shape[0], columnCount: spec.shape[1] ?? 1, values: Float64Array.from(values) };
    }),
  );
  // An export omits the parameters of a layer that the output does not depend on.
  return initializeMissingWeights(architecture, weights, 0);
}

/** A weight that is no longer 0 in every member has been edited since the export, and is not pruned. */
function restorePruningMasks(members: readonly Weights[], { pruningMasks }: NetworkDescription): Weights[] {
  return members.map((weights) =>
    weights.map((layer, index) => {
      const encodedMask = pruningMasks?.at(index);
      if (!layer.weight || !encodedMask) return layer;
      const flags = Buffer.from(encodedMask, 'base64');
      const pruningMask = Uint8Array.from(layer.weight.values, (_, element) =>
        Number(
          flags[element] === 1 && members.every((member) => member[index].weight?.values[element] === 0),
        ),
      );
      return { ...layer, weight: { ...layer.weight, pruningMask } };
    }),
  );
}

function replaceClasses(encoding: Encoding, classes: readonly string[]): Encoding {
  const target = getClassTarget(encoding);
  if (!target)
    throw new InputError('class-mismatch', 'The model predicts numbers, not classes. Omit --classes.');
  checkClassLabels(classes, target.classes.length);
  return { ...encoding, targets: [createClassTarget(target.column, classes)] };
}

const renameColumns = <Columns extends { column: string }[]>(
  columns: Columns,
  names: readonly string[],
): Columns => columns.map((column, index) => ({ ...column, column: names[index] })) as Columns;

export function restoreNetwork(
  model: OnnxModel,
  description: NetworkDescription,
  explicitClasses?: readonly string[],
): ImportedNetwork {
  const { layers: specs, tensorNames, precision, missing } = description;
  const encoding = explicitClasses
    ? replaceClasses(description.encoding, explicitClasses)
    : description.encoding;
  const { inputs, targets } = encoding;
  const architecture = resolveEncodedArchitecture(specs, encoding);
  const parameterCount = architecture.parameterCount * tensorNames.length;
  checkLimit('parameters', parameterCount, `The model has ${pluralize(parameterCount, 'parameter')}`);
  return {
    specs,
    members: restorePruningMasks(
      tensorNames.map((names) => readWeights(model, architecture, names)),
      description,
    ),
    precision,
    columnCounts: { inputs: inputs.length, targets: targets.length },
    columnNames: { inputs: inputs.map(({ column }) => column), targets: targets.map(({ column }) => column) },
    classes: getClassTarget(encoding)?.classes,
    missing,
    createEncoding: (names) => ({
      ...encoding,
      inputs: renameColumns(inputs, names.inputs),
      targets: renameColumns(targets, names.targets),
    }),
  };
}
