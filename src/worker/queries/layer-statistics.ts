import { computeSummaryStatistics } from '../../data/encoding/statistics';
import { activations, type ActivationName } from '../../ir/activations';
import type { WeightReader } from '../../model/weights';
import type { ModelView } from '../model-view';

const BIN_COUNT = 24;
/** Statistics of a larger weight matrix are computed on a sample of this many rows and columns. */
export const MAX_STATISTICS_SIDE = 200;
const SATURATING_ACTIVATIONS: readonly ActivationName[] = ['sigmoid', 'tanh'];
/**
 * A neuron is saturated if, on `rowFraction` of the rows, its output is within `margin` × range of a bound.
 */
const SATURATION = { rowFraction: 0.9, margin: 0.02 };

export interface Histogram {
  readonly min: number;
  readonly max: number;
  readonly mean: number;
  readonly standardDeviation: number;
  readonly binCounts: number[];
}

export type NeuronHealth = 'dead' | 'saturated';

/** Ignores NaN. */
export function computeHistogram(values: Float64Array): Histogram {
  const { min, max, mean, standardDeviation } = computeSummaryStatistics(
    values,
    Int32Array.from(values.keys()),
  );
  const binCounts = new Array<number>(BIN_COUNT).fill(0);
  for (const value of values)
    if (Number.isFinite(value))
      binCounts[
        max > min
          ? Math.min(BIN_COUNT - 1, Math.floor((BIN_COUNT * (value - min)) / (max - min)))
          : BIN_COUNT / 2
      ]++;
  return { min, max, mean, standardDeviation, binCounts };
}

/** Extracts column `unit` from a row-major matrix with `units` columns. */
export function extractColumn(values: Float64Array, unit: number, units: number): Float64Array {
  const column = new Float64Array(values.length / units);
  for (let row = 0; row < column.length; row++) column[row] = values[row * units + unit];
  return column;
}

export function diagnoseNeuron(outputs: Float64Array, activation: ActivationName): NeuronHealth | undefined {
  const [low, high] = activations[activation].range;
  const margin = SATURATION.margin * (high - low);
  const saturatedCount = SATURATING_ACTIVATIONS.includes(activation)
    ? outputs.filter((value) => value < low + margin || value > high - margin).length
    : 0;
  if (outputs.length > 1 && outputs.every((value) => Math.abs(value - outputs[0]) < 1e-6)) return 'dead';
  return saturatedCount >= SATURATION.rowFraction * outputs.length ? 'saturated' : undefined;
}

/** Returns the root mean square of a layer's weight gradients, or undefined if it has none. */
export function computeGradientRms(
  { graph }: ModelView,
  gradients: WeightReader | undefined,
  layerIndex: number,
): number | undefined {
  const values =
    gradients &&
    graph
      .sampleWeights(gradients, layerIndex, MAX_STATISTICS_SIDE)
      .values.filter((value) => !Number.isNaN(value));
  return values?.length
    ? Math.sqrt(values.reduce((sum, value) => sum + value * value, 0) / values.length)
    : undefined;
}
