// One learned neuron of a numeric embedding, as the editor and a trace show it.

import type { NamedQuantity, NeuronExplanation, ParameterElement } from './explanation';
import type { PiecewiseLinearFunction } from './layer-type';

const SAMPLE_COUNT = 129;
const tex = String.raw;

/** A weighted sum of ramps, one for each bin between `edges`. */
export interface RampSum {
  readonly edges: readonly number[];
  readonly weights: readonly number[];
  /** Where each of `weights` is stored. */
  readonly elements: readonly ParameterElement[];
}

function computeRamp(edges: readonly number[], bin: number, value: number): number {
  const binWidth = edges[bin + 1] - edges[bin];
  return binWidth > 0 ? Math.min(1, Math.max(0, (value - edges[bin]) / binWidth)) - 0.5 : 0;
}

export function sampleRampSum({ edges, weights }: RampSum): PiecewiseLinearFunction {
  const halfRange = Math.max(...edges.map(Math.abs)) || 1;
  const knotValues = Array.from({ length: SAMPLE_COUNT }, (_, index) => {
    const value = halfRange * ((2 * index) / (SAMPLE_COUNT - 1) - 1);
    return weights.reduce((sum, weight, bin) => sum + weight * computeRamp(edges, bin, value), 0);
  });
  return { halfRange, knotValues };
}

/** Defines only the ramp of the bin that is nearest to `value`, since the others are at their limits. */
export function explainRampSum(
  { edges, weights, elements }: RampSum,
  inputIndex: number,
  value: number,
): NeuronExplanation {
  const getRamp = (index: number): NamedQuantity => ({
    letter: 'r',
    indices: [index],
    value: computeRamp(edges, index, value),
  });
  const bin = Math.max(
    0,
    weights.findLastIndex((_, index) => edges[index] <= value && edges[index] < edges[index + 1]),
  );
  const binWidth = edges[bin + 1] - edges[bin];
  const definedRamp: NamedQuantity = {
    ...getRamp(bin),
    formatDefinition({ formatQuantity }) {
      const [lower, upper] = [bin, bin + 1].map((index) =>
        formatQuantity({ letter: 'e', indices: [index], value: edges[index] }),
      );
      return tex`\operatorname{clip}\left(\frac{${formatQuantity({ inputIndex })} - ${lower}}{${upper} - ${lower}}, 0, 1\right) - \tfrac12`;
    },
  };
  const isInside = value > edges[bin] && value < edges[bin + 1];
  return {
    intermediates: binWidth > 0 ? [definedRamp] : [],
    terms: elements.map((element, index) => ({
      parameter: { ...element, letter: 'w' },
      factor: getRamp(index),
    })),
    mainTermIndex: bin,
    getDerivative: (index) => (index === inputIndex && isInside ? weights[bin] / binWidth : 0),
  };
}
