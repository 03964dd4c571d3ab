// Applies network edits to all members of a model, in memory.

import { isDeepStrictEqual } from 'node:util';
import { getFeatureNames, getOutputSpec } from '../data/encoding/encode';
import { chooseCategoryForm, MAX_ONE_HOT_VALUES } from '../data/encoding/fit';
import { getInputTraits } from '../data/encoding/input-traits';
import type { Encoding } from '../document/schema';
import type { Layer } from '../model/architecture';
import { checkMemberIndex, getMemberSeed } from '../model/ensemble';
import { allowsIndexFeatures, checkIndexFeatureReaders } from '../model/index-features';
import { getInferenceVersion } from '../model/inference-version';
import { expandsFeatures, getLayerType, readsIndices } from '../model/layers';
import { listParameters } from '../model/layers/parameter-spec';
import { getTrainingSeed, type Model } from '../model/model';
import { hasLayerWeights, hasWeightValues, initializeMissingWeights, type Weights } from '../model/weights';
import { fitMissingParameters } from '../training/fit-parameters';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { applyNetworkEdit, type NetworkEdit } from './commands';
import { applyDraft, createDraft, type EditableNetwork } from './draft';

type EditedModel = Pick<Model, 'specs' | 'architecture' | 'members' | 'encoding'>;

/** A category with many values is an index if `specs` has an embedding layer, and one-hot otherwise. */
function updateCategoryForms({ encoding }: Model, { specs }: EditableNetwork): Encoding {
  const options = {
    inference: getInferenceVersion(encoding),
    scale: encoding.scale,
    allowsIndices: allowsIndexFeatures({ layers: [...specs] }),
  };
  const inputs = encoding.inputs.map((input) =>
    input.type === 'category' ? chooseCategoryForm(input, options) : input,
  );
  return isDeepStrictEqual(inputs, encoding.inputs) ? encoding : { ...encoding, inputs };
}

function replaceInputs(
  network: EditableNetwork,
  encoding: Encoding,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  const architecture = { ...network.architecture, ...getInputTraits(encoding) };
  return applyDraft(
    { ...network, architecture, features: getFeatureNames(encoding) },
    createDraft(network),
    diagnostics,
  );
}

/** Initializes the layers in `newNames` if only they lack weights, so that a trained network still predicts. */
function completeWeights(
  { architecture, weights, seed }: EditableNetwork,
  newNames: ReadonlySet<string>,
  { encoding, dataset }: Pick<Model, 'encoding' | 'dataset'>,
): Weights {
  const incompleteLayers = architecture.layers.filter(
    ({ parameters }, index) => listParameters(parameters).length > 0 && !hasLayerWeights(weights[index]),
  );
  // A run computes missing centers from the training rows.
  const canInitialize = (layer: Layer) => newNames.has(layer.name) && !getLayerType(layer).hasCenters;
  if (incompleteLayers.length === 0 || !incompleteLayers.every(canInitialize) || !hasWeightValues(weights))
    return weights;
  const fitted = dataset ? fitMissingParameters({ architecture, encoding, weights }, dataset.train) : weights;
  return initializeMissingWeights(architecture, fitted, seed).map((initialized, index) =>
    incompleteLayers.includes(architecture.layers[index]) ? initialized : weights[index],
  );
}

/** Throws if a layer in `newNames` would only pass its incoming values through. */
function checkEmbeddingsUsed({ architecture }: EditableNetwork, newNames: ReadonlySet<string>): void {
  const unusedLayer = architecture.layers.find(
    (layer) =>
      newNames.has(layer.name) && expandsFeatures(layer) && listParameters(layer.parameters).length === 0,
  );
  if (unusedLayer)
    throw new InputError(
      'invalid-edit',
      readsIndices(unusedLayer)
        ? `No input is a category with over ${MAX_ONE_HOT_VALUES} values.`
        : 'No input is a continuous number to embed.',
    );
}

export function editNetwork(
  model: Model,
  edits: readonly NetworkEdit[],
  diagnostics: DiagnosticCollector,
): EditedModel {
  const { document, specs, architecture, dataset } = model;
  const [features, outputs] = [getFeatureNames(model.encoding), getOutputSpec(model.encoding)];
  let networks = model.members.map((weights, memberIndex): EditableNetwork => {
    const seed = getMemberSeed(getTrainingSeed(document), memberIndex);
    return { specs, architecture, weights, features, outputs, seed, memberIndex };
  });
  const newNames = new Set<string>();
  for (const edit of edits) {
    if ('member' in edit) checkMemberIndex(model, edit.member ?? 0);
    const oldNames = networks[0].architecture.layers.map(({ name }) => name);
    networks = networks.map((network, _, members) => applyNetworkEdit(network, members, edit, diagnostics));
    if (edit.kind === 'insertLayer')
      for (const { name } of networks[0].architecture.layers)
        if (!oldNames.includes(name)) newNames.add(name);
  }
  const encoding = updateCategoryForms(model, networks[0]);
  if (encoding !== model.encoding)
    networks = networks.map((network) => replaceInputs(network, encoding, diagnostics));
  checkIndexFeatureReaders(networks[0].architecture);
  checkEmbeddingsUsed(networks[0], newNames);
  return {
    specs: networks[0].specs,
    architecture: networks[0].architecture,
    members: networks.map((network) => completeWeights(network, newNames, { encoding, dataset })),
    encoding,
  };
}
