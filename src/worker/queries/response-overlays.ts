// Per-neuron overlays on the response surface: threshold lines, radial basis centers and contributions.

import { getNumericTargets } from '../../data/encoding/targets';
import { getWeightOwnerIndex, INPUT_LAYER } from '../../model/architecture';
import { getLayerType, isAffineLayer } from '../../model/layers';
import type { QueryContext } from './context';
import type { InputGrid } from './input-grid';
import { extractColumn } from './layer-statistics';

const MAX_NEURONS = 32;

/** One coordinate per axis, in the input column's units. */
export type PlotPoint = number[];

export interface ResponseOverlays {
  /** The decision boundary of each `step` neuron that is connected directly to the inputs. */
  readonly thresholdLines: PlotPoint[][];
  readonly centers: PlotPoint[];
  /** For one axis: each last-hidden-layer neuron's contribution, shifted to the mean prediction. */
  readonly contributions: Float32Array[];
}

const toAxisValue = ({ axes, stepCount }: InputGrid, axis: number, step: number): number =>
  axes[axis].min + ((step + 0.5) * (axes[axis].max - axes[axis].min)) / stepCount;

/**
 * Returns the interpolated index of the first sign change of `getValue`, or an empty array if there is none.
 */
function findZeroCrossing(stepCount: number, getValue: (step: number) => number): number[] {
  for (let step = 0; step + 1 < stepCount; step++)
    if (getValue(step) < 0 !== getValue(step + 1) < 0)
      return [step + getValue(step) / (getValue(step) - getValue(step + 1))];
  return [];
}

function computeThresholdLines({ modelView, inspection }: QueryContext, grid: InputGrid): PlotPoint[][] {
  const { layers } = modelView.model.architecture;
  const { stepCount } = grid;
  const hasThresholdLines = (layerIndex: number) =>
    layers[layerIndex].activation === 'step' &&
    layers[layerIndex].from.join() === INPUT_LAYER &&
    layers[layerIndex].units <= MAX_NEURONS;
  if (grid.axes.length < 2 || !layers.some((_, layerIndex) => hasThresholdLines(layerIndex))) return [];
  return inspection.computeActivations(grid, hasThresholdLines, 'net').flatMap((nets, layerIndex) =>
    Array.from({ length: hasThresholdLines(layerIndex) ? layers[layerIndex].units : 0 }, (_, unit) => {
      const { threshold = 0 } = layers[layerIndex].settings;
      const margins = extractColumn(nets, unit, layers[layerIndex].units).map(
        (net) => net - (Array.isArray(threshold) ? threshold[unit] : threshold),
      );
      const gridIndices = Array.from({ length: stepCount }, (__, gridIndex) => gridIndex);
      const rowCrossings = gridIndices.flatMap((y) =>
        findZeroCrossing(stepCount, (x) => margins[y * stepCount + x]).map((x) => [x, y]),
      );
      const columnCrossings = gridIndices.flatMap((x) =>
        findZeroCrossing(stepCount, (y) => margins[y * stepCount + x]).map((y) => [x, y]),
      );
      return (rowCrossings.length > columnCrossings.length ? rowCrossings : columnCrossings).map((point) =>
        point.map((step, axis) => toAxisValue(grid, axis, step)),
      );
    }),
  );
}

/** Converts each center to axis units by finding where the encoded grid inputs cross it. */
function computeCenters({ modelView, inspection }: QueryContext, grid: InputGrid): PlotPoint[] {
  const { architecture } = modelView.model;
  const { stepCount, inputs, featureOffsets } = grid;
  return architecture.layers.flatMap(({ kind, from, weightRowCount }, layerIndex) => {
    if (!getLayerType({ kind }).hasCenters || from.join() !== INPUT_LAYER) return [];
    const centers = Array.from({ length: weightRowCount }, (_, row) =>
      featureOffsets.flatMap((featureIndex, axis) => {
        const center = inspection.reader.getWeight(
          getWeightOwnerIndex(architecture, layerIndex),
          row,
          featureIndex,
        );
        return findZeroCrossing(
          stepCount,
          (step) => inputs[step * stepCount ** axis * architecture.inputCount + featureIndex] - center,
        ).map((step) => toAxisValue(grid, axis, step));
      }),
    );
    return centers.filter(({ length }) => length === featureOffsets.length);
  });
}

function computeContributions(
  { modelView, inspection }: QueryContext,
  grid: InputGrid,
  targetIndex: number,
  values: Float32Array,
): Float32Array[] {
  const { layers, output } = modelView.model.architecture;
  const [lastHiddenIndex, targetEncoding] = [
    layers.length - 2,
    getNumericTargets(modelView.model.encoding).at(targetIndex),
  ];
  if (
    grid.axes.length > 1 ||
    values.length === 0 ||
    !targetEncoding ||
    lastHiddenIndex < 0 ||
    !isAffineLayer(output) ||
    output.activation !== 'linear' ||
    output.from.join() !== layers[lastHiddenIndex].name ||
    layers[lastHiddenIndex].units > MAX_NEURONS
  )
    return [];
  const outputs = inspection.computeActivations(grid, (layerIndex) => layerIndex === lastHiddenIndex)[
    lastHiddenIndex
  ];
  const computeMean = (list: Float32Array | Float64Array) =>
    Array.from(list).reduce((sum, value) => sum + value) / list.length;
  return Array.from({ length: layers[lastHiddenIndex].units }, (_, unit) => {
    const contribution = extractColumn(outputs, unit, layers[lastHiddenIndex].units).map(
      (value) =>
        (value * modelView.graph.getWeight(inspection.reader, lastHiddenIndex + 1, targetIndex, unit)) /
        targetEncoding.factor,
    );
    const offset = computeMean(values) - computeMean(contribution);
    return Float32Array.from(contribution, (value) => value + offset);
  });
}

export const computeResponseOverlays = (
  context: QueryContext,
  grid: InputGrid,
  targetIndex: number,
  values: Float32Array,
): ResponseOverlays => ({
  thresholdLines: computeThresholdLines(context, grid),
  centers: computeCenters(context, grid),
  contributions: computeContributions(context, grid, targetIndex, values),
});
