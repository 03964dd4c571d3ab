// Describes each layer of a model for drawing, and decides which layers have one node per column.

import { getOutputNames } from '../data/encoding/encode';
import { getFeatures, type Feature } from '../data/encoding/features';
import { findTieCandidates } from '../editing/layer-edits';
import {
  countLayerParameters,
  findFeaturewiseLayers,
  INPUT_LAYER,
  type Architecture,
} from '../model/architecture';
import { expandsFeatures, getLayerType, hasConfigurableUnits, isFeatureTransform } from '../model/layers';
import type { Model } from '../model/model';
import { buildLayerFields } from './setting-fields';
import type { InputColumnView, LayerView } from './types';

/** Above these limits, individual neurons are illegible or too slow to redraw during a run. */
const MAX_NEURONS = { hidden: 16, labeled: 24, total: 400 };
const MAX_COLUMN_NODES = 200;

/**
 * Returns undefined if the inputs are drawn as one block: those of a very wide table, or many columns about which a
 * node would say nothing, since they are pixels or only numbered.
 */
function listInputColumns(
  { architecture }: Model,
  features: readonly Feature[],
): InputColumnView[] | undefined {
  const columns = [...Map.groupBy(features.keys(), (featureIndex) => features[featureIndex].column)].map(
    ([name, [firstFeature, ...otherFeatures]]) => {
      const isIndex = architecture.indexInputs.some(({ column }) => column === name);
      const label = isIndex || otherFeatures.length > 0 ? name : features[firstFeature].name;
      return { name, label, firstFeature, featureCount: 1 + otherFeatures.length };
    },
  );
  const [firstLayer] = architecture.layers;
  const isNumbered = new Set(columns.map(({ name }) => name.replace(/\d+/g, ''))).size === 1;
  const isAnonymous = firstLayer.grid !== undefined || (isNumbered && !isFeatureTransform(firstLayer));
  return columns.length > (isAnonymous ? MAX_NEURONS.labeled : MAX_COLUMN_NODES) ? undefined : columns;
}

/** Returns `LayerView.featureOffsets` for the input layer and the unbranched chain of feature transforms after it. */
function computeFeatureOffsets({ layers, inputCount, output }: Architecture): Map<string, number[]> {
  let [sourceName, offsets] = [INPUT_LAYER, Array.from({ length: inputCount + 1 }, (_, index) => index)];
  const offsetsByLayer = new Map([[sourceName, offsets]]);
  for (const layer of layers) {
    const isOnlyConsumer = layers.every((other) => other.from.includes(sourceName) === (other === layer));
    if (!isOnlyConsumer || layer.from.length > 1 || layer === output || !isFeatureTransform(layer)) break;
    // The neurons of a feature transform are in the order of the values that they derive from.
    let unit = 0;
    offsets = offsets.map((sourceUnit, featureIndex) => {
      if (featureIndex === inputCount) return layer.units;
      while (layer.getConnectionWeight(unit, sourceUnit) === undefined) unit++;
      return unit;
    });
    sourceName = layer.name;
    offsetsByLayer.set(sourceName, offsets);
  }
  return offsetsByLayer;
}

/** Returns `LayerView.sourceLabels` by layer name. */
function computeSourceLabels(
  { layers, indexInputs }: Architecture,
  featureNames: readonly string[],
): Map<string, readonly string[] | undefined> {
  const sourceNames = [...featureNames];
  for (const { featureIndex, column } of indexInputs) sourceNames[featureIndex] = column;
  const labelsByLayer = new Map<string, readonly string[] | undefined>([[INPUT_LAYER, sourceNames]]);
  for (const { name, from, getOutputLabels } of layers) {
    const incoming = from.length === 1 ? labelsByLayer.get(from[0]) : undefined;
    labelsByLayer.set(name, incoming && getOutputLabels?.(incoming));
  }
  return labelsByLayer;
}

function buildLayerSettings(
  { architecture: { layers }, specs }: Model,
  layerIndex: number,
): LayerView['settings'] {
  const layer = layers[layerIndex];
  const { kind, summary, activation, frozen, tiedTo, dropout, hasBias } = layer;
  return {
    kind,
    summary,
    hasConfigurableUnits: hasConfigurableUnits(layer),
    hasWeights: layer.weightRowCount > 0 && !expandsFeatures(layer),
    hasParameters: layer.weightRowCount > 0 || countLayerParameters(layer) > 0,
    supportsBias: hasBias || specs.at(layerIndex)?.bias === false,
    biasName: getLayerType(layer).biasLabel ?? 'bias',
    fields: buildLayerFields(layer),
    activation,
    frozen,
    tiedTo,
    dropout,
    hasBias,
    tieCandidates: findTieCandidates(layers, layerIndex),
  };
}

/** The input layer has index 0. */
export function buildLayerViews(model: Model): LayerView[] {
  const { architecture, encoding } = model;
  const { layers, output } = architecture;
  const features = getFeatures(encoding);
  const featureNames = features.map(({ name }) => name);
  const columns = listInputColumns(model, features);
  const featureOffsets = columns && computeFeatureOffsets(architecture);
  const sourceLabels = computeSourceLabels(architecture, featureNames);
  const featurewiseLayers = findFeaturewiseLayers(architecture);
  const maxNeuronsPerLayer = Math.max(2, MAX_NEURONS.total / (layers.length + 1));
  const describeSize = (units: number, labels?: readonly string[]) => ({
    units,
    collapsed: units > Math.min(maxNeuronsPerLayer, labels ? MAX_NEURONS.labeled : MAX_NEURONS.hidden),
    labels,
  });
  const inputLayer = {
    name: INPUT_LAYER,
    from: [],
    columns,
    featureOffsets: featureOffsets?.get(INPUT_LAYER),
    ...describeSize(architecture.inputCount, featureNames),
  };
  return [
    inputLayer,
    ...layers.map((layer, layerIndex): LayerView => {
      const { name, units, from, grid, pooling } = layer;
      return {
        name,
        from,
        grid,
        pooling,
        featureOffsets: featureOffsets?.get(name),
        ...describeSize(units, layer === output ? getOutputNames(encoding, units) : undefined),
        // Collapsed only if the input layer is, so that each neuron aligns with its input.
        ...(featurewiseLayers.has(name)
          ? { collapsed: inputLayer.collapsed, isFeaturewise: true }
          : { sourceLabels: sourceLabels.get(name) }),
        settings: buildLayerSettings(model, layerIndex),
      };
    }),
  ];
}
