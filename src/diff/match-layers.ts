// Matches the layers and weights of a model to those of an earlier version.

import { getFeatureNames, getOutputNames } from '../data/encoding/encode';
import type { Layer } from '../model/architecture';
import { hasConfigurableUnits } from '../model/layers';
import { listParameters } from '../model/layers/parameter-spec';
import type { Model } from '../model/model';
import { findLabelIndices, getWeightLabels, type WeightLabels } from '../model/remap-weights';
import { areParametersEqual, hasLayerWeights, type LayerWeights } from '../model/weights';

/** The earlier indices of a layer and of each row and column of its weights. −1 marks a new row or column. */
export interface LayerMatch {
  readonly index: number;
  readonly rows: readonly number[];
  readonly columns: readonly number[];
}

/** Ignores `bias`, which is often all zeros and then identifies no layer. */
const areLayerWeightsEqual = (a: LayerWeights, b: LayerWeights): boolean =>
  hasLayerWeights(a) &&
  listParameters(a).every(([name, parameter]) => name === 'bias' || areParametersEqual(parameter, b[name]));

/** Names alone are unreliable: a layer can be renamed, and a default name depends on the layer's index. */
function matchLayers(before: Model, after: Model): number[] {
  const [beforeLayers, afterLayers] = [before.architecture.layers, after.architecture.layers];
  const beforeIndices = afterLayers.map(() => -1).with(-1, beforeLayers.length - 1);
  const haveSameName = (beforeIndex: number, afterIndex: number) =>
    beforeLayers[beforeIndex].name === afterLayers[afterIndex].name;
  const haveSameWeights = (beforeIndex: number, afterIndex: number) =>
    areLayerWeightsEqual(before.weights[beforeIndex], after.weights[afterIndex]);
  const haveSameTypeAndOrder = (beforeIndex: number, afterIndex: number) =>
    beforeLayers[beforeIndex].kind === afterLayers[afterIndex].kind &&
    beforeIndices.every((other, index) => other < 0 || other < beforeIndex === index < afterIndex);
  const heuristics: ((beforeIndex: number, afterIndex: number) => boolean)[] = [
    (beforeIndex, afterIndex) =>
      haveSameName(beforeIndex, afterIndex) && haveSameWeights(beforeIndex, afterIndex),
    haveSameWeights,
    (beforeIndex, afterIndex) =>
      haveSameName(beforeIndex, afterIndex) && before.specs[beforeIndex].name !== undefined,
    (beforeIndex, afterIndex) =>
      haveSameTypeAndOrder(beforeIndex, afterIndex) &&
      beforeLayers[beforeIndex].units === afterLayers[afterIndex].units,
    haveSameName,
    haveSameTypeAndOrder,
  ];
  for (const isMatch of heuristics)
    for (const afterIndex of afterLayers.keys())
      if (beforeIndices[afterIndex] < 0)
        beforeIndices[afterIndex] = beforeLayers.findIndex(
          (_, beforeIndex) => !beforeIndices.includes(beforeIndex) && isMatch(beforeIndex, afterIndex),
        );
  return beforeIndices;
}

/** @param rename Maps a layer name to the name that is common to both versions. */
function getModelLabels(model: Model, rename: (name: string) => string): WeightLabels[] {
  const { architecture, encoding } = model;
  const layers = architecture.layers.map((layer): Layer => ({
    ...layer,
    name: rename(layer.name),
    from: layer.from.map(rename),
  }));
  const network = { architecture: { ...architecture, layers }, features: getFeatureNames(encoding) };
  return layers.map((layer, index) => ({
    ...getWeightLabels(network, layer),
    ...(index === layers.length - 1 &&
      hasConfigurableUnits(layer) && { rows: getOutputNames(encoding, layer.units) }),
  }));
}

export class ModelMatcher {
  /** One entry per layer of `after`; undefined for an added layer. */
  readonly matches: readonly (LayerMatch | undefined)[];
  private readonly beforeIndices: readonly number[];

  constructor(
    private readonly before: Model,
    private readonly after: Model,
  ) {
    this.beforeIndices = matchLayers(before, after);
    const beforeLabels = getModelLabels(before, (name) => this.getCurrentName(name) ?? `\n${name}`);
    this.matches = getModelLabels(after, (name) => name).map(({ rows, columns }, layerIndex) => {
      const index = this.beforeIndices[layerIndex];
      return index < 0
        ? undefined
        : {
            index,
            rows: findLabelIndices(beforeLabels[index].rows, rows),
            columns: findLabelIndices(beforeLabels[index].columns, columns),
          };
    });
  }

  /** Maps a layer name in `before`, or the input's, to its name in `after`. Undefined if it was removed. */
  getCurrentName(name: string): string | undefined {
    const index = this.before.architecture.layers.findIndex((layer) => layer.name === name);
    return index < 0
      ? name
      : this.after.architecture.layers.find((_, afterIndex) => this.beforeIndices[afterIndex] === index)
          ?.name;
  }

  /** Returns the value in `before` of a weight of `after`: null if it was pruned, undefined if it is new. */
  getOldWeight(layerIndex: number, row: number, column: number, memberIndex = 0): number | null | undefined {
    const match = this.matches[layerIndex];
    const matrix = match && this.before.members[memberIndex][match.index].weight;
    if (!matrix || match.rows[row] < 0 || match.columns[column] < 0) return undefined;
    const flatIndex = match.rows[row] * matrix.columnCount + match.columns[column];
    return matrix.pruningMask?.[flatIndex] ? null : matrix.values[flatIndex];
  }

  /** Returns the value in `before` of an element of a named parameter of `after`, or undefined if it is new. */
  getOldElement(
    layerIndex: number,
    name: string,
    row: number,
    column: number,
    memberIndex = 0,
  ): number | undefined {
    const match = this.matches[layerIndex];
    const parameter = match && this.before.members[memberIndex][match.index][name];
    return parameter && match.rows[row] >= 0 && column < parameter.columnCount
      ? parameter.values[match.rows[row] * parameter.columnCount + column]
      : undefined;
  }

  getOldBias(layerIndex: number, row: number, memberIndex = 0): number | undefined {
    const match = this.matches[layerIndex];
    return match && match.rows[row] >= 0
      ? this.before.members[memberIndex][match.index].bias?.values[match.rows[row]]
      : undefined;
  }
}
