// An editable form of a network's layers. Neurons keep their labels, by which weights are remapped
// afterwards.

import type { LayerSpec } from '../document/schema';
import {
  getWeightOwnerIndex,
  haveSameWeightShape,
  INPUT_LAYER,
  resolveArchitecture,
  type Layer,
  type OutputSpec,
} from '../model/architecture';
import { hasConfigurableUnits } from '../model/layers';
import {
  createInputLabels,
  createNeuronLabels,
  createWeightLabels,
  deriveOutputLabels,
  getWeightLabels,
  remapLayerWeights,
  type LabeledNetwork,
  type LabeledWeights,
} from '../model/remap-weights';
import { areParametersEqual, type Weights } from '../model/weights';
import type { DiagnosticCollector } from '../util/diagnostics';
import { quoteString } from '../util/text';
import { countRemappedWeights, countRemovedWeights, reportDiscardedWeights } from './discarded-weights';
import { findCopiedInput, initializeNewLayer, type Initialization } from './new-layer-weights';

/** One member, as the input and result of an edit. The weights in `specs` are stale until `weights` is stored. */
export interface EditableNetwork extends LabeledNetwork {
  readonly specs: readonly LayerSpec[];
  readonly weights: Weights;
  readonly outputs: OutputSpec;
  /** The random seed of this member's new weights. */
  readonly seed: number;
  readonly memberIndex: number;
}

export interface DraftLayer {
  readonly spec: LayerSpec;
  readonly name: string;
  readonly from: readonly string[];
  /** The prefix of the neuron labels. It does not change when the layer is renamed. */
  readonly id: string;
  /** Used only if the unit count is configurable. Otherwise labels derive from the settings and sources. */
  readonly neuronLabels: readonly string[];
  /** The weights before the edit. For a tied layer, the matrix is its owner's. */
  readonly previous: LabeledWeights;
  /** For a new layer: `identity` copies its incoming values, and `zero` outputs 0. Default: no weights yet. */
  readonly initialization?: Initialization;
}

export function createDraft(network: EditableNetwork): DraftLayer[] {
  const { specs, architecture, weights } = network;
  return architecture.layers.map((layer, index) => {
    const labels = getWeightLabels(network, layer);
    const previous = {
      ...labels,
      weights: { ...weights[index], weight: weights[getWeightOwnerIndex(architecture, index)].weight },
    };
    return {
      spec: specs[index],
      name: layer.name,
      from: layer.from,
      id: layer.name,
      neuronLabels: createNeuronLabels(layer.name, layer),
      previous,
    };
  });
}

/** Orders each layer after its sources, otherwise preserving the order. The output layer stays last. */
function sortTopologically(draft: readonly DraftLayer[]): DraftLayer[] {
  const sorted = new Set<DraftLayer>();
  const visitLayer = (layer: DraftLayer): void => {
    if (sorted.has(layer)) return;
    draft.filter(({ name }) => layer.from.includes(name)).forEach(visitLayer);
    sorted.add(layer);
  };
  draft.forEach(visitLayer);
  return [...sorted];
}

/** Writes `name` and `from` only if they were explicit or differ from the defaults. */
function toLayerSpec(
  { spec, name, from, neuronLabels, previous }: DraftLayer,
  index: number,
  draft: DraftLayer[],
): LayerSpec {
  const isOutput = index === draft.length - 1;
  const needsName = spec.name !== undefined || name !== (isOutput ? 'output' : `hidden${index + 1}`);
  const readsPrevious = from.length === 1 && from[0] === (index > 0 ? draft[index - 1].name : INPUT_LAYER);
  const { threshold } = spec;
  const hasSameExplicitSources = spec.from?.join('\n') === from.join('\n');
  return {
    ...(needsName && { name }),
    ...spec,
    ...(needsName && { name }),
    ...(hasConfigurableUnits(spec)
      ? (!isOutput || spec.weights) && { units: neuronLabels.length }
      : { units: undefined }),
    ...(Array.isArray(threshold) &&
      hasConfigurableUnits(spec) && {
        threshold: neuronLabels.map((label) => threshold[previous.rows.indexOf(label)] ?? 0),
      }),
    ...((spec.from ?? !readsPrevious) && {
      from: readsPrevious && !hasSameExplicitSources ? undefined : [...from],
    }),
  };
}

function isTieValid(layers: readonly Layer[], weights: Weights, specs: LayerSpec[], index: number): boolean {
  const ownerIndex = layers.slice(0, index).findIndex(({ name }) => name === specs[index].tiedTo);
  if (ownerIndex < 0 || specs[ownerIndex].tiedTo !== undefined) return false;
  const [ownerWeight, weight] = [weights[ownerIndex].weight, weights[index].weight];
  return (
    haveSameWeightShape(layers[ownerIndex], layers[index]) &&
    (ownerWeight === weight || areParametersEqual(ownerWeight, weight))
  );
}

/** Rebuilds the network from `unsortedDraft`, remaps its weights, and warns of discarded weights and ties. */
export function applyDraft(
  network: EditableNetwork,
  unsortedDraft: readonly DraftLayer[],
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  const { features, outputs, seed } = network;
  const draft = sortTopologically(unsortedDraft);
  const resolveSpecs = (specs: LayerSpec[]) =>
    resolveArchitecture(specs, features.length, outputs, network.architecture);
  const specs = draft.map(toLayerSpec);
  const { layers } = resolveSpecs(specs.map((spec) => ({ ...spec, tiedTo: undefined })));
  const labelsByLayer = new Map([[INPUT_LAYER, createInputLabels(features)]] as [
    string,
    readonly string[],
  ][]);
  const weightLabels = draft.map(({ spec, name, id, from, neuronLabels, initialization }, index) => {
    const layer = layers[index];
    const incomingLabels = from.flatMap((source) => labelsByLayer.get(source) ?? []);
    const ownLabels = hasConfigurableUnits(spec)
      ? neuronLabels
      : (deriveOutputLabels(id, layer, incomingLabels) ?? createNeuronLabels(id, layer));
    labelsByLayer.set(
      name,
      initialization === 'identity'
        ? ownLabels.map((label, unit) => incomingLabels[findCopiedInput(layer, unit)] ?? label)
        : ownLabels,
    );
    return createWeightLabels(layer, ownLabels, incomingLabels);
  });
  const weights = draft.map(({ previous, initialization }, index) =>
    initialization
      ? initializeNewLayer(layers[index], initialization, seed)
      : remapLayerWeights(previous, layers[index], weightLabels[index], seed),
  );

  reportDiscardedWeights(
    [
      ...network.architecture.layers.flatMap(({ name }, index) =>
        draft.some(({ id }) => id === name) ? [] : countRemovedWeights(name, network.weights[index]),
      ),
      ...draft.map(({ name, previous }, index) =>
        countRemappedWeights(name, previous, { ...weightLabels[index], weights: weights[index] }),
      ),
    ],
    diagnostics,
  );
  const widenedSoftmaxLayer = draft.find(
    ({ previous }, index) =>
      previous.weights.weight &&
      layers[index].activation === 'softmax' &&
      layers[index].weightRowCount > previous.rows.length,
  );
  if (widenedSoftmaxLayer)
    diagnostics.warn(
      'output-changed',
      `Softmax normalizes over all neurons, so the new ones change the outputs of ${quoteString(widenedSoftmaxLayer.name)}.`,
    );
  specs.forEach(({ tiedTo }, index) => {
    if (tiedTo === undefined) return;
    if (isTieValid(layers, weights, specs, index)) {
      weights[index] = { ...weights[index], weight: undefined };
      specs[index] = { ...specs[index], weights: undefined };
    } else {
      specs[index] = { ...specs[index], tiedTo: undefined };
      diagnostics.warn(
        'layer-untied',
        `${quoteString(layers[index].name)} is no longer tied to ${quoteString(tiedTo)}.`,
      );
    }
  });
  return { ...network, specs, architecture: resolveSpecs(specs), weights };
}
