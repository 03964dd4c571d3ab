// Describes the position before a layer, where another is to be inserted.

import type { LayerSpec } from '../document/schema';
import { INPUT_LAYER, type Layer } from '../model/architecture';
import { getLayerIndex } from '../model/element-ref';
import { getLayerType, isAffineLayer, isFeatureTransform } from '../model/layers';
import { computeFanIn, type GridShape, type SourceLayer } from '../model/layers/layer-type';
import { hasLayerWeights } from '../model/weights';
import { listMergedSources } from './coupled-layers';
import { createDraft, type DraftLayer, type EditableNetwork } from './draft';

export interface InsertionSite {
  readonly layers: readonly Layer[];
  readonly draft: readonly DraftLayer[];
  /** The index in `layers` and `draft` of the next layer, which reads the new one. */
  readonly index: number;
  /** The names of the layers that the new one reads. */
  readonly from: readonly string[];
  readonly sources: readonly SourceLayer[];
  /** The number of incoming values. */
  readonly width: number;
  readonly grid?: GridShape;
  readonly mayBeNegative: boolean;
  /** Whether the next layer or a later one has weights. */
  readonly isTrained: boolean;
}

export const readsGrid = (layer: Pick<LayerSpec, 'kind'>): boolean =>
  'inputShape' in getLayerType(layer).settingsShape;

/** Before a layer that sums or averages its sources, the new layer goes on the connection from the latest. */
export function describeInsertionSite(network: EditableNetwork, nextLayerName: string): InsertionSite {
  const { layers, inputCount } = network.architecture;
  const draft = createDraft(network);
  const index = getLayerIndex(draft, nextLayerName);
  const mergedSources = listMergedSources(draft[index]);
  const latestSource = layers.findLast(({ name }) => mergedSources.includes(name))?.name ?? INPUT_LAYER;
  const from = mergedSources.length > 0 ? [latestSource] : draft[index].from;
  const sourceLayers = from.map((source) => layers.find(({ name }) => name === source));
  const sources = sourceLayers.map((layer): SourceLayer => layer ?? { name: INPUT_LAYER, units: inputCount });
  return {
    layers,
    draft,
    index,
    from,
    sources,
    width: computeFanIn(sources),
    grid: sources.length === 1 ? sources[0].grid : undefined,
    mayBeNegative: sourceLayers.some((layer) => !layer || layer.range[0] < 0),
    isTrained: network.weights.slice(index).some(hasLayerWeights),
  };
}

/**
 * Whether further incoming values of `layer` reach only weighted sums, where weights of 0 cancel them.
 * @param areChannels Whether the values are further channels of a grid.
 */
export function ignoresNewInputs(layers: readonly Layer[], layer: Layer, areChannels: boolean): boolean {
  if (isAffineLayer(layer)) return true;
  if (readsGrid(layer) ? !areChannels : !isFeatureTransform(layer)) return false;
  if (readsGrid(layer) && layer.weightRowCount > 0) return true;
  const consumers = layers.filter(({ from }) => from.includes(layer.name));
  return (
    layer !== layers.at(-1) &&
    layer.activation !== 'softmax' &&
    consumers.every((consumer) => ignoresNewInputs(layers, consumer, readsGrid(layer)))
  );
}
