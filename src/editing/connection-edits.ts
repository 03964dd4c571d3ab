// Edits to connections, weights and biases.

import {
  getWeightOwnerIndex,
  getWeightRow,
  hasOwnWeight,
  listLayerInputs,
  type Layer,
} from '../model/architecture';
import {
  getConnectionError,
  getLayerIndex,
  getLayerWidth,
  locateWeight,
  type ConnectionRef,
  type Endpoint,
  type NeuronRef,
} from '../model/element-ref';
import { getMemberSeed } from '../model/ensemble';
import { getLayerType, isFeatureTransform } from '../model/layers';
import { mapParameters } from '../model/layers/parameter-spec';
import { hasLayerWeights, initializeParameter, toVector, type ParameterValues } from '../model/weights';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { pluralize, quoteString } from '../util/text';
import { applyDraft, createDraft, type EditableNetwork } from './draft';

/** A new value for one parameter of one member. */
interface ParameterAssignment {
  value: number;
  /** The index of the member. Default: 0. */
  member?: number;
}

export type ConnectionEdit =
  | { kind: 'connect'; from: Endpoint; to: Endpoint }
  | { kind: 'disconnect'; from: Endpoint; to: Endpoint }
  | ({ kind: 'setWeight' } & ParameterAssignment & ConnectionRef)
  | ({ kind: 'setBias' } & ParameterAssignment & NeuronRef)
  | { kind: 'reinitialize'; layer: string; seed: number }
  /**
   * Prunes the connections whose weight is below `threshold` in every member. If `layer` is undefined, does so in
   * every layer for which `isPrunable` is true.
   */
  | { kind: 'prune'; layer?: string; threshold: number };

interface MutableMatrix {
  readonly values: Float64Array;
  readonly pruningMask: Uint8Array;
}

/** An uninitialized layer has its displayed random weights. */
function getMatrix({ architecture, weights, seed }: EditableNetwork, index: number): ParameterValues {
  const ownerIndex = getWeightOwnerIndex(architecture, index);
  const owner = architecture.layers[ownerIndex];
  if (owner.weightRowCount === 0)
    throw new InputError('invalid-edit', `${quoteString(owner.name)} has no weights.`);
  return weights[ownerIndex].weight ?? initializeParameter(owner, 'weight', seed);
}

/** Applies `update` to a copy of the matrix. */
function updateMatrix(
  network: EditableNetwork,
  index: number,
  update: (matrix: MutableMatrix) => void,
): EditableNetwork {
  const { architecture, weights } = network;
  const ownerIndex = getWeightOwnerIndex(architecture, index);
  const oldMatrix = getMatrix(network, index);
  const [values, pruningMask] = [
    oldMatrix.values.slice(),
    oldMatrix.pruningMask?.slice() ?? new Uint8Array(oldMatrix.values.length),
  ];
  update({ values, pruningMask });
  const matrix: ParameterValues = {
    ...oldMatrix,
    values: values.map((value, flatIndex) => (pruningMask[flatIndex] ? 0 : value)),
    pruningMask: pruningMask.includes(1) ? pruningMask : undefined,
  };
  return { ...network, weights: weights.with(ownerIndex, { ...weights[ownerIndex], weight: matrix }) };
}

function findWeightIndices({ architecture }: EditableNetwork, from: Endpoint, to: Endpoint): number[] {
  const { layers } = architecture;
  const layer = layers[getLayerIndex(layers, to.layer)];
  const columns = listLayerInputs(architecture, layer).flatMap(({ source, unit }, column) =>
    source === from.layer && unit === (from.unit ?? unit) ? column : [],
  );
  const units = Array.from({ length: layer.units }, (_, unit) => unit).filter(
    (unit) => unit === (to.unit ?? unit),
  );
  const connectionWeights = units.flatMap((unit) =>
    columns.map((column) => layer.getConnectionWeight(unit, column)),
  );
  return connectionWeights.flatMap((connectionWeight) =>
    typeof connectionWeight === 'object'
      ? connectionWeight.row * layer.weightColumnCount + connectionWeight.column
      : [],
  );
}

function setPruned(
  network: EditableNetwork,
  from: Endpoint,
  to: Endpoint,
  isPruned: boolean,
): EditableNetwork {
  return updateMatrix(network, getLayerIndex(network.architecture.layers, to.layer), ({ pruningMask }) => {
    for (const flatIndex of findWeightIndices(network, from, to)) pruningMask[flatIndex] = Number(isPruned);
  });
}

function setLayerSources(
  network: EditableNetwork,
  index: number,
  from: readonly string[],
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  const draft = createDraft(network);
  return applyDraft(network, draft.with(index, { ...draft[index], from }), diagnostics);
}

/** A new connection into a layer with weights starts at 0, so the network's output is unchanged. */
function addConnection(
  network: EditableNetwork,
  from: Endpoint,
  to: Endpoint,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  const { architecture, weights } = network;
  const errorMessage = getConnectionError(architecture.layers, from.layer, to.layer);
  if (errorMessage) throw new InputError('invalid-edit', errorMessage);
  getLayerWidth(architecture, from.layer);
  const index = getLayerIndex(architecture.layers, to.layer);
  const sources = architecture.layers[index].from;
  if (sources.includes(from.layer)) {
    const pruningMask = weights[getWeightOwnerIndex(architecture, index)].weight?.pruningMask;
    if (findWeightIndices(network, from, to).some((flatIndex) => pruningMask?.[flatIndex]))
      return setPruned(network, from, to, false);
    throw new InputError('invalid-edit', 'These are already connected.');
  }

  const connected = setLayerSources(network, index, [...sources, from.layer], diagnostics);
  if (from.unit === undefined && to.unit === undefined) return connected;
  return updateMatrix(
    connected,
    getLayerIndex(connected.architecture.layers, to.layer),
    ({ pruningMask }) => {
      for (const flatIndex of findWeightIndices(connected, { layer: from.layer }, { layer: to.layer }))
        pruningMask[flatIndex] = 1;
      for (const flatIndex of findWeightIndices(connected, from, to)) pruningMask[flatIndex] = 0;
    },
  );
}

function removeConnection(
  network: EditableNetwork,
  from: Endpoint,
  to: Endpoint,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  if (from.unit !== undefined || to.unit !== undefined) return setPruned(network, from, to, true);
  const { architecture } = network;
  const index = getLayerIndex(architecture.layers, to.layer);
  const remainingSources = architecture.layers[index].from.filter((source) => source !== from.layer);
  if (remainingSources.length === 0)
    throw new InputError(
      'invalid-edit',
      `${quoteString(to.layer)} would have no source. Connect another layer to it first.`,
    );
  return setLayerSources(network, index, remainingSources, diagnostics);
}

function validateFiniteNumber(value: number): number {
  if (Number.isFinite(value) && Number.isFinite(Math.fround(value))) return value;
  throw new InputError('invalid-edit', `Expected a finite number in the f32 range, but got ${value}.`);
}

/** Restores a pruned connection in every member, and sets its weight in one. */
function setWeight(
  network: EditableNetwork,
  { value, member = 0, ...connection }: ConnectionRef & ParameterAssignment,
): EditableNetwork {
  const location = locateWeight(network.architecture, connection);
  if (!location) throw new InputError('invalid-edit', 'There is no weight between these neurons.');
  const flatIndex =
    location.row * network.architecture.layers[location.ownerIndex].weightColumnCount + location.column;
  return updateMatrix(network, location.ownerIndex, ({ values, pruningMask }) => {
    pruningMask[flatIndex] = 0;
    if (member === network.memberIndex) values[flatIndex] = validateFiniteNumber(value);
  });
}

/** Stores the layer's biases in every member, and sets one of them in one member. */
function setBias(
  network: EditableNetwork,
  { layer, unit, value, member = 0 }: NeuronRef & ParameterAssignment,
): EditableNetwork {
  const { architecture, weights } = network;
  const index = getLayerIndex(architecture.layers, layer);
  const { hasBias, units } = architecture.layers[index];
  if (!hasBias || unit >= units) throw new InputError('invalid-edit', 'This neuron has no bias.');
  const { values } =
    weights[index].bias ?? initializeParameter(architecture.layers[index], 'bias', network.seed);
  const bias = toVector(
    member === network.memberIndex
      ? values.with(getWeightRow(architecture.layers[index], unit), validateFiniteNumber(value))
      : values,
  );
  return { ...network, weights: weights.with(index, { ...weights[index], bias }) };
}

function reinitializeLayer(
  network: EditableNetwork,
  layerName: string,
  seed: number,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  const { architecture, weights } = network;
  const index = getLayerIndex(architecture.layers, layerName);
  const layer = architecture.layers[index];
  const ownerIndex = getWeightOwnerIndex(architecture, index);
  const owner = architecture.layers[ownerIndex];
  if (hasLayerWeights(weights[ownerIndex]))
    diagnostics.warn('weights-discarded', `The weights of ${quoteString(owner.name)} were reinitialized.`);
  // `weight` keeps its pruning mask and may belong to another layer, so `updateMatrix` initializes it.
  const otherParameters = mapParameters(layer.parameters, (_, name) =>
    name === 'weight' || name === 'bias' ? undefined : initializeParameter(layer, name, seed),
  );
  const reset = {
    ...network,
    weights: weights.with(index, { ...otherParameters, weight: weights[index].weight }),
  };
  if (owner.weightRowCount === 0 && hasLayerWeights(otherParameters)) return reset;
  return updateMatrix(reset, index, ({ values }) =>
    values.set(initializeParameter(owner, 'weight', seed).values),
  );
}

/** Excludes radial-basis centers and piecewise-linear slopes, which are not connection weights. */
const isPrunable = (layer: Layer): boolean =>
  !layer.frozen && hasOwnWeight(layer) && !getLayerType(layer).hasCenters && !isFeatureTransform(layer);

function pruneWeights(
  network: EditableNetwork,
  members: readonly EditableNetwork[],
  layerName: string | undefined,
  threshold: number,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  const { layers } = network.architecture;
  const indices =
    layerName === undefined
      ? [...layers.keys()].filter((index) => isPrunable(layers[index]))
      : [getLayerIndex(layers, layerName)];
  const validThreshold = validateFiniteNumber(threshold);
  let prunedCount = 0;
  const result = indices.reduce((current, index) => {
    const matrices = members.map((member) => getMatrix(member, index).values);
    return updateMatrix(current, index, ({ pruningMask }) =>
      pruningMask.forEach((isPruned, flatIndex) => {
        if (isPruned || matrices.some((values) => Math.abs(values[flatIndex]) >= validThreshold)) return;
        pruningMask[flatIndex] = 1;
        prunedCount++;
      }),
    );
  }, network);
  const condition = `smaller than ${validThreshold}${members.length > 1 ? ' in every member' : ''}`;
  if (prunedCount === 0) throw new InputError('invalid-edit', `No weight is ${condition}.`);
  diagnostics.warn(
    'weights-discarded',
    `Pruned ${pluralize(prunedCount, 'connection')} with a weight ${condition}.`,
  );
  return result;
}

/** Applies `edit` to `network`, which is one of `members`. */
export function applyConnectionEdit(
  network: EditableNetwork,
  members: readonly EditableNetwork[],
  edit: ConnectionEdit,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  switch (edit.kind) {
    case 'connect':
      return addConnection(network, edit.from, edit.to, diagnostics);
    case 'disconnect':
      return removeConnection(network, edit.from, edit.to, diagnostics);
    case 'setWeight':
      return setWeight(network, edit);
    case 'setBias':
      return setBias(network, edit);
    case 'reinitialize':
      return reinitializeLayer(
        network,
        edit.layer,
        getMemberSeed(edit.seed, network.memberIndex),
        diagnostics,
      );
    case 'prune':
      return pruneWeights(network, members, edit.layer, edit.threshold, diagnostics);
  }
}
