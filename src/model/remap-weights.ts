// Remaps parameters after a change to the network, by the labels of neurons and never by their indices.

import { InputError } from '../util/errors';
import { pluralize, quoteString } from '../util/text';
import { INPUT_LAYER, type Architecture, type Layer } from './architecture';
import { hasConfigurableUnits, preservesWidth } from './layers';
import { listParameters, mapParameters } from './layers/parameter-spec';
import { getMemberPath, getParameterPath } from './weight-storage';
import {
  initializeParameter,
  reindexMatrix,
  type LayerWeights,
  type ParameterValues,
  type Weights,
} from './weights';

/** Returns the stored and the expected size in words, or undefined if they agree. */
function compareShape(
  layer: Layer,
  name: string,
  { rowCount, columnCount }: ParameterValues,
): [string, string] | undefined {
  const [expectedRows, expectedColumns = 1] = layer.parameters[name]?.shape ?? [0];
  if (rowCount === expectedRows && (columnCount === expectedColumns || (name === 'bias' && rowCount === 0)))
    return undefined;
  const expected = expectedRows === 0 ? 'none' : `${expectedRows} × ${expectedColumns}`;
  if (name === 'bias' && columnCount <= 1)
    return [
      pluralize(rowCount, 'bias', 'biases'),
      hasConfigurableUnits(layer) ? pluralize(layer.units, 'unit') : String(expectedRows || 'none'),
    ];
  if (name !== 'weight') return [`${rowCount} × ${columnCount} values of ${quoteString(name)}`, expected];
  if (!hasConfigurableUnits(layer)) return [`${rowCount} × ${columnCount} weights`, expected];
  return rowCount === expectedRows
    ? [`${pluralize(columnCount, 'weight')} per neuron`, pluralize(layer.fanIn, 'incoming value')]
    : [`weights for ${pluralize(rowCount, 'neuron')}`, pluralize(layer.units, 'unit')];
}

/** Returns an error for the first of `weights` whose shape does not match the layer at `index`. */
export function findShapeMismatch(
  { layers }: Architecture,
  index: number,
  weights: LayerWeights,
  memberIndex = 0,
): InputError | undefined {
  for (const [name, parameter] of listParameters(weights)) {
    const [stored, expected] = compareShape(layers[index], name, parameter) ?? [];
    if (stored)
      return new InputError(
        'shape-mismatch',
        `There are ${stored}, but the layer has ${expected ?? ''}. Correct them, or train from scratch.`,
        [...getMemberPath(index, memberIndex), ...getParameterPath(name)],
      );
  }
  return undefined;
}

export interface LabeledNetwork {
  readonly architecture: Architecture;
  readonly features: readonly string[];
}

/** A label for each row of a layer's parameters, and for each column of its `weight`. */
export interface WeightLabels {
  readonly rows: readonly string[];
  readonly columns: readonly string[];
}

const createNeuronLabel = (layer: string, unit: number | string): string => `${layer}\n${unit}`;

/** Numbers equal labels, since a layer may read one source twice, with separate weights for each copy. */
export function makeLabelsUnique(labels: readonly string[]): string[] {
  const occurrenceCounts = new Map<string, number>();
  return labels.map((label) => {
    occurrenceCounts.set(label, (occurrenceCounts.get(label) ?? 0) + 1);
    return `${label}\n${occurrenceCounts.get(label) ?? 0}`;
  });
}

/** A neuron in a grid keeps its label when the grid gains a channel. */
export function createNeuronLabels(name: string, { units, grid }: Pick<Layer, 'units' | 'grid'>): string[] {
  const formatGridIndex = (unit: number) =>
    grid && `${grid.height} ${grid.width} ${Math.floor(unit / grid.channels)} ${unit % grid.channels}`;
  return Array.from({ length: units }, (_, unit) => createNeuronLabel(name, formatGridIndex(unit) ?? unit));
}

/** Derives the labels of a layer's `weight` from those of its neurons and incoming values. */
export function createWeightLabels(
  layer: Layer,
  neuronLabels: readonly string[],
  incomingLabels: readonly string[],
): WeightLabels {
  const columns = layer.getColumnLabels?.(incomingLabels) ?? makeLabelsUnique(incomingLabels);
  if (preservesWidth(layer)) return { rows: makeLabelsUnique(incomingLabels), columns };
  if (layer.getRowLabels) return { rows: layer.getRowLabels(makeLabelsUnique(incomingLabels)), columns };
  const rowCount = layer.weightRowCount || (listParameters(layer.parameters).at(0)?.[1].shape[0] ?? 0);
  return {
    rows: hasConfigurableUnits(layer) ? neuronLabels : createNeuronLabels('', { units: rowCount }),
    columns,
  };
}

/**
 * Returns the labels of a layer whose neurons each derive from one incoming value, or else undefined. A value that
 * passes through keeps its label. The others include `id`, since two layers may derive values from the same one.
 */
export function deriveOutputLabels(
  id: string,
  layer: Layer,
  incoming: readonly string[],
): string[] | undefined {
  const suffix = `\n${id}\n`;
  return layer
    .getOutputLabels?.(incoming.map((label) => label + suffix))
    .map((label) => (label.endsWith(suffix) ? label.slice(0, -suffix.length) : label));
}

export const createInputLabels = (features: readonly string[]): string[] =>
  features.map((feature) => createNeuronLabel(INPUT_LAYER, feature));

export function getWeightLabels({ architecture, features }: LabeledNetwork, layer: Layer): WeightLabels {
  const labels = new Map([[INPUT_LAYER, createInputLabels(features)]]);
  const getIncomingLabels = ({ from }: Layer) => from.flatMap(getSourceLabels);
  function getSourceLabels(name: string): string[] {
    const source = architecture.layers.find((other) => other.name === name);
    if (source && !labels.has(name))
      labels.set(
        name,
        deriveOutputLabels(name, source, getIncomingLabels(source)) ?? createNeuronLabels(name, source),
      );
    return labels.get(name) ?? [];
  }
  return createWeightLabels(layer, createNeuronLabels(layer.name, layer), getIncomingLabels(layer));
}

export function findLabelIndices(oldLabels: readonly string[], labels: readonly string[]): number[] {
  const indexByLabel = new Map(oldLabels.map((label, oldIndex) => [label, oldIndex]));
  return labels.map((label) => indexByLabel.get(label) ?? -1);
}

/** A layer's parameters with the labels of their rows and columns. */
export interface LabeledWeights extends WeightLabels {
  readonly weights: LayerWeights;
}

const isIdentity = (indices: number[], length: number): boolean =>
  indices.length === length && indices.every((value, index) => value === index);

/**
 * Remaps `previous` to `layer`, which has `labels`. New elements are initialized, except that a new column of
 * `weight` is 0, so that existing neurons keep their outputs. If all its columns are new, returns no parameters.
 */
export function remapLayerWeights(
  previous: LabeledWeights,
  layer: Layer,
  labels: WeightLabels,
  seed: number,
): LayerWeights {
  const [rows, weightColumns] = [
    findLabelIndices(previous.rows, labels.rows),
    findLabelIndices(previous.columns, labels.columns),
  ];
  if (previous.weights.weight && weightColumns.every((column) => column < 0)) return {};
  return mapParameters(previous.weights, (parameter, name) => {
    const spec = layer.parameters[name];
    if (!spec) return undefined;
    const columns =
      name === 'weight'
        ? weightColumns
        : Array.from({ length: spec.shape[1] ?? 1 }, (_, column) =>
            column < parameter.columnCount ? column : -1,
          );
    if (isIdentity(rows, parameter.rowCount) && isIdentity(columns, parameter.columnCount)) return parameter;
    let initialValues: Float64Array | undefined;
    return reindexMatrix(parameter, rows, columns, (row, column) => {
      if (name === 'weight' && rows[row] >= 0) return 0;
      initialValues ??= initializeParameter(layer, name, seed).values;
      return initialValues[row * columns.length + column];
    });
  });
}

/** Remaps the `weights` of `before` to `after`, which has the same layers over other inputs. */
export function remapWeights(
  before: LabeledNetwork,
  weights: Weights,
  after: LabeledNetwork,
  seed: number,
): Weights {
  return after.architecture.layers.map((layer, index) => {
    const previous = {
      weights: weights[index],
      ...getWeightLabels(before, before.architecture.layers[index]),
    };
    return remapLayerWeights(previous, layer, getWeightLabels(after, layer), seed);
  });
}
