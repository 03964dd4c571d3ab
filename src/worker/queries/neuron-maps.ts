// The query for each neuron's output over the input grid.

import { getMaxMagnitude, quantizeForDisplay } from '../../graph/quantization';
import { activations } from '../../ir/activations';
import type { QueryContext } from './context';
import { buildInputGrid } from './input-grid';
import { extractColumn } from './layer-statistics';

const MAX_GRID_STEPS = 20;

export interface NeuronMaps {
  readonly stepCount: number;
  readonly axisCount: number;
  /** Per layer, each neuron's quantized outputs over the grid, concatenated. Empty for a collapsed layer. */
  readonly layers: Int8Array[];
}

/** Maps `values` to [−1, 1]: from the activation's range if it is bounded, else by the largest magnitude. */
function normalizeActivations(values: Float64Array, [low, high]: readonly [number, number]): Float64Array {
  const isBounded = Number.isFinite(high - low);
  const [center, halfRange] = isBounded
    ? [(low + high) / 2, (high - low) / 2]
    : [0, getMaxMagnitude(values) || 1];
  return values.map((value) => (value - center) / halfRange);
}

/** Requires a model with one or two input columns. */
export function computeNeuronMaps({ modelView, inspection }: QueryContext): NeuronMaps {
  const { layers } = modelView.graph;
  const inputIndices = [...modelView.model.encoding.inputs.keys()].slice(0, 2);
  const grid = modelView.memoizeLast('neuronMaps', inputIndices, () =>
    buildInputGrid(modelView, inputIndices, { cells: [] }, MAX_GRID_STEPS),
  );
  const outputs = [
    grid.inputs,
    ...inspection.computeActivations(grid, (layerIndex) => !layers[layerIndex + 1].collapsed),
  ];
  return {
    stepCount: grid.stepCount,
    axisCount: inputIndices.length,
    layers: layers.map(({ collapsed, units }, layerIndex) => {
      const { range } =
        layerIndex > 0 ? modelView.model.architecture.layers[layerIndex - 1] : activations.linear;
      const values = new Float64Array(collapsed ? 0 : units * grid.rowCount);
      for (let unit = 0; unit * grid.rowCount < values.length; unit++)
        values.set(
          normalizeActivations(extractColumn(outputs[layerIndex], unit, units), range),
          unit * grid.rowCount,
        );
      return quantizeForDisplay(values, 1).levels;
    }),
  };
}
