// The values of a network's parameters, and their initialization.

import { activations } from '../ir/activations';
import { Random } from '../util/random';
import { countLayerParameters, type Architecture, type Layer } from './architecture';
import { getParameterSize, listParameters, mapParameters, type ByParameter } from './layers/parameter-spec';

/** One parameter's values in row-major order. A vector has one column. */
export interface ParameterValues {
  readonly rowCount: number;
  readonly columnCount: number;
  readonly values: Float64Array;
  /** 1 where a connection is pruned. Its value is then 0. */
  readonly pruningMask?: Uint8Array;
}

/** Before training, any of a layer's parameters may be missing. */
export type LayerWeights = ByParameter<ParameterValues>;

export type Weights = readonly LayerWeights[];

export const toVector = (values: Float64Array): ParameterValues => ({
  rowCount: values.length,
  columnCount: 1,
  values,
});

/** Returns initial values for the parameter `name` of `layer`. Those under `pruningMask` are 0. */
export function initializeParameter(
  layer: Layer,
  name: string,
  seed: number,
  pruningMask?: Uint8Array,
): ParameterValues {
  const spec = layer.parameters[name];
  if (!spec) throw new Error(`Layer ${layer.name} has no parameter ${name}`);
  const {
    shape: [rows, columns = 1],
    initializer,
  } = spec;
  const values = new Float64Array(getParameterSize(spec));
  // The name of the random stream determines the values, so it must stay the same in every release.
  const random = new Random(seed, `${name === 'weight' ? 'weights' : name} of ${layer.name}`);
  const { gain } = activations[layer.activation];
  for (let index = 0; index < values.length; index++) {
    const value = typeof initializer === 'number' ? initializer : initializer(random, gain, index);
    if (!pruningMask?.[index]) values[index] = value;
  }
  return { rowCount: rows, columnCount: columns, values, pruningMask };
}

/** Drops a layer's values for training from scratch. A pruned parameter is reinitialized, and keeps its mask. */
export function reinitializeKeepingMask(layer: Layer, weights: LayerWeights, seed: number): LayerWeights {
  return mapParameters(
    weights,
    ({ pruningMask }, name) => pruningMask && initializeParameter(layer, name, seed, pruningMask),
  );
}

/** Whether a layer has values for any parameter but `bias`, which alone does not make it trained. */
export const hasLayerWeights = (weights: LayerWeights): boolean =>
  listParameters(weights).some(([name]) => name !== 'bias');

export const hasWeightValues = (weights: Weights): boolean => weights.some(hasLayerWeights);

/** Returns the index of the first layer that lacks values for a parameter other than `bias`, or −1. */
export const findLayerWithoutWeights = ({ layers }: Architecture, weights: Weights): number =>
  layers.findIndex(({ parameters }, index) =>
    listParameters(parameters).some(([name]) => name !== 'bias' && !weights[index][name]),
  );

/** Compares shapes, pruning masks and values. Values compare as f32, which inline storage preserves exactly. */
export const areParametersEqual = (a?: ParameterValues, b?: ParameterValues): boolean =>
  a !== undefined &&
  a.rowCount === b?.rowCount &&
  a.columnCount === b.columnCount &&
  a.values.every(
    (value, index) =>
      Math.fround(value) === Math.fround(b.values[index]) &&
      !a.pruningMask?.[index] === !b.pruningMask?.[index],
  );

/** Initializes every declared parameter that `weights` lacks, and drops any that is not declared. */
export function initializeMissingWeights({ layers }: Architecture, weights: Weights, seed: number): Weights {
  return layers.map((layer, index) =>
    mapParameters(
      layer.parameters,
      (_, name) => weights[index][name] ?? initializeParameter(layer, name, seed),
    ),
  );
}

/** Returns `source[rows[row]][columns[column]]` for each element, or `getNewValue` where either index is −1. */
export function reindexMatrix(
  source: ParameterValues,
  rows: number[],
  columns: number[],
  getNewValue: (row: number, column: number) => number,
): ParameterValues {
  const values = new Float64Array(rows.length * columns.length);
  const pruningMask = source.pruningMask && new Uint8Array(values.length);
  rows.forEach((oldRow, row) => {
    columns.forEach((oldColumn, column) => {
      const targetIndex = row * columns.length + column;
      const sourceIndex = oldRow * source.columnCount + oldColumn;
      const isNew = oldRow < 0 || oldColumn < 0;
      values[targetIndex] = isNew ? getNewValue(row, column) : source.values[sourceIndex];
      if (pruningMask && !isNew) pruningMask[targetIndex] = source.pruningMask[sourceIndex];
    });
  });
  return { rowCount: rows.length, columnCount: columns.length, values, pruningMask };
}

/** Pruned connections are not counted. */
export function countParameters({ layers }: Architecture, weights: Weights): number {
  const countPruned = (index: number) =>
    weights[index].weight?.pruningMask?.reduce((sum, flag) => sum + flag, 0) ?? 0;
  return layers.reduce((sum, layer, index) => sum + countLayerParameters(layer) - countPruned(index), 0);
}

/** A plain loop, because `every` would box each of millions of numbers. */
export function areFinite(values: Float64Array): boolean {
  for (let index = 0; index < values.length; index++) if (!Number.isFinite(values[index])) return false;
  return true;
}

export function getParameterArrays(weights: Weights): Float64Array[] {
  return weights.flatMap((layer) => listParameters(layer).map(([, { values }]) => values));
}

/** Elements of one layer's `weight`, and a buffer for their values. An element whose row is −1 is skipped. */
export interface WeightGatherRequest {
  readonly ownerIndex: number;
  readonly rows: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array;
}

/** Reads single elements of parameters, wherever they are stored. A missing parameter reads as NaN. */
export interface WeightReader {
  getWeight(layerIndex: number, row: number, column: number): number;
  getBias(layerIndex: number, row: number): number;
  /** A faster way to read thousands of weights than one call for each. */
  gatherWeights?(request: WeightGatherRequest): void;
}

export interface ParameterReader extends WeightReader {
  /** Reads an element of any parameter, by its name. */
  getElement(layerIndex: number, name: string, row: number, column: number): number;
}

export function gatherWeights(reader: WeightReader, request: WeightGatherRequest): Float64Array {
  const { ownerIndex, rows, columns, values } = request;
  if (reader.gatherWeights) reader.gatherWeights(request);
  else
    for (let index = 0; index < values.length; index++)
      if (rows[index] >= 0) values[index] = reader.getWeight(ownerIndex, rows[index], columns[index]);
  return values;
}

export function createWeightReader(weights: Weights): ParameterReader {
  return {
    getElement(layerIndex, name, row, column) {
      const parameter = weights[layerIndex][name];
      return parameter?.values[row * parameter.columnCount + column] ?? NaN;
    },
    getWeight: (layerIndex, unit, column) =>
      weights[layerIndex].weight?.values[unit * weights[layerIndex].weight.columnCount + column] ?? NaN,
    getBias: (layerIndex, unit) => weights[layerIndex].bias?.values[unit] ?? NaN,
  };
}
