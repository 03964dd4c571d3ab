// Edits to a network's existing layers and their neurons.

import { validateLayerSpec } from '../document/parse';
import type { LayerSpec } from '../document/schema';
import { hasOwnWeight, haveSameWeightShape, INPUT_LAYER } from '../model/architecture';
import { getLayerIndex } from '../model/element-ref';
import { hasConfigurableUnits, getLayerType, toExplicitKind, type LayerTypeName } from '../model/layers';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import { findCoupledLayers } from './coupled-layers';
import type { DraftLayer, EditableNetwork } from './draft';
import {
  checkUnitsConfigurable,
  createDraftLayer,
  createUnitLabels,
  DEFAULT_LAYER_UNITS,
  replaceSources,
  resizeLayer,
} from './draft-layers';

/** `null` resets a setting to its default. */
export type LayerPatch = Partial<Record<keyof LayerSpec, unknown>> & { readonly hasBias?: boolean };

export type LayerEdit =
  | { kind: 'changeLayer'; layer: string; patch: LayerPatch }
  | { kind: 'changeKind'; layer: string; to: LayerTypeName }
  | { kind: 'renameLayer'; layer: string; name: string }
  /** If `owner` is undefined, unties the layer and gives it a copy of the shared weights. */
  | { kind: 'tieLayer'; layer: string; owner?: string }
  | { kind: 'resizeLayer'; layer: string; units: number }
  /** Relative, so that commands sent in quick succession accumulate. */
  | { kind: 'changeUnitCount'; layer: string; delta: number }
  | { kind: 'removeNeurons'; layer: string; units: number[] }
  | { kind: 'removeLayer'; layer: string }
  | { kind: 'duplicateLayer'; layer: string }
  | { kind: 'moveLayer'; layer: string; delta: -1 | 1 };

interface LayerEditContext {
  readonly network: EditableNetwork;
  readonly draft: readonly DraftLayer[];
  /** The index in `draft` of the layer being edited. */
  readonly index: number;
  readonly diagnostics: DiagnosticCollector;
}

function requireHiddenLayer({ draft, index }: LayerEditContext): DraftLayer {
  if (index < draft.length - 1) return draft[index];
  throw new InputError(
    'invalid-edit',
    'The output layer must stay last, and the targets determine its neuron count.',
  );
}

/** Applies `update` to the edited layer, and to the layers that are summed with it. */
function updateNeurons(context: LayerEditContext, update: (layer: DraftLayer) => DraftLayer): DraftLayer[] {
  checkUnitsConfigurable(requireHiddenLayer(context));
  const coupledLayers = findCoupledLayers(context.draft, context.index);
  return context.draft.map((layer) => (coupledLayers.includes(layer) ? update(layer) : layer));
}

function patchLayer(
  { draft, index, diagnostics }: LayerEditContext,
  { hasBias, ...settings }: LayerPatch,
): DraftLayer[] {
  const { spec, previous, name } = draft[index];
  const clearsStepSettings = settings.activation !== undefined && settings.activation !== 'step';
  // `dropout: 0` and `frozen: false` are the defaults, so their keys are omitted.
  const isDefault = (key: string, value: unknown) =>
    value === null || value === false || (key === 'dropout' && value === 0);
  const settingEntries = Object.entries({
    ...(clearsStepSettings && { threshold: null, levels: null }),
    ...settings,
  }).map(([key, value]) => [key, isDefault(key, value) ? undefined : value] as const);
  const togglesBias = hasBias !== undefined && hasBias !== (spec.bias !== false);
  const patchedSpec = {
    ...spec,
    ...Object.fromEntries(settingEntries),
    ...(togglesBias && { bias: hasBias ? undefined : (false as const) }),
  };
  validateLayerSpec(patchedSpec);
  if (spec.threshold !== undefined && clearsStepSettings)
    diagnostics.warn('weights-discarded', `The thresholds of ${quoteString(name)} were discarded.`);
  if (togglesBias && previous.weights.bias?.values.some(Boolean))
    diagnostics.warn('weights-discarded', `The biases of ${quoteString(name)} were discarded.`);
  return draft.with(index, {
    ...draft[index],
    spec: patchedSpec,
    previous: togglesBias ? { ...previous, weights: { ...previous.weights, bias: undefined } } : previous,
  });
}

/** Replaces the layer with an uninitialized one of type `kind`, keeping its name, sources and dropout. */
function changeLayerType({ draft, index }: LayerEditContext, kind: LayerTypeName): DraftLayer[] {
  const { spec, id, neuronLabels } = draft[index];
  if (getLayerType(spec) === getLayerType({ kind })) return [...draft];
  return draft.with(index, {
    ...draft[index],
    spec: { name: spec.name, kind: toExplicitKind(kind), from: spec.from, dropout: spec.dropout },
    id: `${id}\n${kind}`,
    neuronLabels: createUnitLabels(
      `${id}\n${kind}`,
      hasConfigurableUnits(spec) || index === draft.length - 1 ? neuronLabels.length : DEFAULT_LAYER_UNITS,
    ),
    previous: { rows: [], columns: [], weights: {} },
  });
}

function renameLayer({ draft, index }: LayerEditContext, name: string): DraftLayer[] {
  const oldName = draft[index].name;
  if (name === '') throw new InputError('invalid-edit', 'A layer needs a name.');
  if (name !== oldName && (name === INPUT_LAYER || draft.some((layer) => layer.name === name)))
    throw new InputError('invalid-edit', `The name ${quoteString(name)} is already in use.`);
  return replaceSources(draft, (source) => (source === oldName ? name : source)).map((layer, layerIndex) => ({
    ...layer,
    name: layerIndex === index ? name : layer.name,
    spec: layer.spec.tiedTo === oldName ? { ...layer.spec, tiedTo: name } : layer.spec,
  }));
}

function tieLayer(
  { network, draft, index, diagnostics }: LayerEditContext,
  ownerName?: string,
): DraftLayer[] {
  const layer = draft[index];
  if (ownerName === undefined)
    return draft.with(index, { ...layer, spec: { ...layer.spec, tiedTo: undefined } });
  const owner = draft[getLayerIndex(draft, ownerName)];
  if (!findTieCandidates(network.architecture.layers, index).includes(ownerName))
    throw new InputError(
      'invalid-edit',
      `Cannot tie to ${quoteString(ownerName)}: it must be an earlier, untied layer with the same weight shape.`,
    );
  if (network.weights[index].weight)
    diagnostics.warn('weights-discarded', `The weights of ${quoteString(layer.name)} were discarded.`);
  return draft.with(index, {
    ...layer,
    spec: { ...layer.spec, tiedTo: ownerName },
    previous: {
      ...layer.previous,
      weights: { ...layer.previous.weights, weight: owner.previous.weights.weight },
    },
  });
}

export function findTieCandidates(
  layers: EditableNetwork['architecture']['layers'],
  index: number,
): string[] {
  return layers
    .slice(0, index)
    .filter((other) => hasOwnWeight(other) && haveSameWeightShape(other, layers[index]))
    .filter((other) => getLayerType(other).gain === getLayerType(layers[index]).gain)
    .map(({ name }) => name);
}

/** The consumers of the removed layer inherit its sources, except a mixture that loses its gate. */
function removeLayer(context: LayerEditContext): DraftLayer[] {
  const { name, from } = requireHiddenLayer(context);
  const removeGate = (layer: DraftLayer) =>
    layer.spec.gated && layer.from.at(-1) === name
      ? { ...layer, spec: { ...layer.spec, gated: undefined }, from: layer.from.slice(0, -1) }
      : layer;
  return replaceSources(context.draft.toSpliced(context.index, 1).map(removeGate), (source) =>
    source === name ? from : source,
  );
}

/** The copy is a parallel branch with the same sources and consumers as the original. */
function duplicateLayer(context: LayerEditContext): DraftLayer[] {
  const { draft, index } = context;
  const { spec, name, from, neuronLabels, previous } = requireHiddenLayer(context);
  const copy = createDraftLayer(draft, spec, from, neuronLabels.length);
  return replaceSources(draft, (source) => (source === name ? [name, copy.name] : source)).toSpliced(
    index + 1,
    0,
    {
      ...copy,
      previous: hasConfigurableUnits(spec) ? { ...previous, rows: copy.neuronLabels } : previous,
    },
  );
}

/** Swaps two adjacent layers. Sequential layers are reconnected; parallel branches are only reordered. */
function moveLayer(context: LayerEditContext, delta: number): DraftLayer[] {
  const { draft, index } = context;
  requireHiddenLayer(context);
  const firstIndex = Math.min(index, index + delta);
  if (firstIndex < 0 || firstIndex + 2 >= draft.length)
    throw new InputError('invalid-edit', 'The input layer must stay first, and the output layer last.');
  const [a, b] = [draft[firstIndex], draft[firstIndex + 1]];
  if (!b.from.includes(a.name)) return draft.toSpliced(firstIndex, 2, b, a);
  return replaceSources(
    draft.toSpliced(firstIndex, 2, { ...b, from: a.from }, { ...a, from: b.from }),
    (source) => (source === a.name ? b.name : source === b.name ? a.name : source),
  );
}

export function applyLayerEdit(
  network: EditableNetwork,
  draft: readonly DraftLayer[],
  edit: LayerEdit,
  diagnostics: DiagnosticCollector,
): DraftLayer[] {
  const index = getLayerIndex(draft, edit.layer);
  const context = { network, draft, index, diagnostics };
  switch (edit.kind) {
    case 'changeLayer':
      return patchLayer(context, edit.patch);
    case 'changeKind':
      return changeLayerType(context, edit.to);
    case 'renameLayer':
      return renameLayer(context, edit.name);
    case 'tieLayer':
      return tieLayer(context, edit.owner);
    case 'resizeLayer':
      return updateNeurons(context, (layer) => resizeLayer(layer, edit.units));
    case 'changeUnitCount':
      return updateNeurons(context, (layer) => resizeLayer(layer, layer.neuronLabels.length + edit.delta));
    case 'removeNeurons': {
      const updated = updateNeurons(context, (layer) => ({
        ...layer,
        neuronLabels: layer.neuronLabels.filter((_, unit) => !edit.units.includes(unit)),
      }));
      return updated[index].neuronLabels.length > 0 ? updated : removeLayer(context);
    }
    case 'removeLayer':
      return removeLayer(context);
    case 'duplicateLayer':
      return duplicateLayer(context);
    case 'moveLayer':
      return moveLayer(context, edit.delta);
  }
}
