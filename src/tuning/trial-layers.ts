// Builds the layers of a trial from the document's layers, keeping the settings that the search does not vary.

import type { LayerSpec } from '../document/schema';
import { INPUT_LAYER } from '../model/architecture';
import { getLayerType, isAffineLayer, isFeatureTransform } from '../model/layers';
import type { Model } from '../model/model';

export interface LayerStack {
  /** The leading layers that transform each input separately. */
  readonly features: readonly LayerSpec[];
  readonly hidden: readonly LayerSpec[];
  readonly output: LayerSpec;
}

export function splitLayerStack(layers: readonly LayerSpec[]): LayerStack {
  const outputIndex = layers.length - 1;
  const featureCount = layers.findIndex(
    (layer, index) => index === outputIndex || !isFeatureTransform(layer),
  );
  return {
    features: layers.slice(0, featureCount),
    hidden: layers.slice(featureCount, outputIndex),
    output: layers[outputIndex],
  };
}

/** Returns the name of the first layer whose structure would be lost by sampling new hidden layers. */
export function findUnsearchableLayer({
  architecture: { layers },
  specs,
  weights,
}: Model): string | undefined {
  const featureCount = splitLayerStack(specs).features.length;
  return layers.find(
    ({ kind, from, tiedTo, frozen }, index) =>
      (index >= featureCount && !isAffineLayer({ kind })) ||
      from.join('\n') !== (index === 0 ? INPUT_LAYER : layers[index - 1].name) ||
      tiedTo !== undefined ||
      frozen ||
      weights[index].weight?.pruningMask,
  )?.name;
}

/** Connects the layers in sequence, and replaces a name that is absent or that another layer has. */
function chainLayers(layers: readonly LayerSpec[]): LayerSpec[] {
  const names = layers.map(({ name }) => name);
  const usedNames = new Set(names);
  let suffix = 0;
  function generateName(): string {
    while (usedNames.has(`hidden${++suffix}`));
    return `hidden${suffix}`;
  }
  return layers.map(({ name, from: _, ...settings }, index) => ({
    name: name !== undefined && names.lastIndexOf(name) === index ? name : generateName(),
    ...settings,
  }));
}

/**
 * Returns `features`, `hidden` and the output layer of `source`. A feature layer is replaced by that of the same
 * type in `source`. A hidden layer takes its name and `bias` from that at the same depth, or `bias` from the last.
 */
export function buildTrialLayers(
  source: LayerStack,
  { features, hidden }: Pick<LayerStack, 'features' | 'hidden'>,
): LayerSpec[] {
  const findSourceLayer = (layer: LayerSpec) =>
    source.features.includes(layer)
      ? layer
      : source.features.find((sourceLayer) => getLayerType(sourceLayer) === getLayerType(layer));
  return chainLayers([
    ...features.map((layer) => findSourceLayer(layer) ?? layer),
    ...hidden.map((layer, index) => ({
      ...layer,
      name: source.hidden.at(index)?.name,
      ...((source.hidden.at(index) ?? source.hidden.at(-1))?.bias === false && { bias: false as const }),
    })),
    source.output,
  ]);
}
