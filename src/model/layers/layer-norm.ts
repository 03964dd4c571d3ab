import * as z from 'zod';
import {
  add,
  applyFunction,
  div,
  mul,
  sqrt,
  square,
  sub,
  type DifferentiableFunction,
} from '../../ir/expression';
import { defineOptional } from '../../util/zod';
import type { ElementReader, NamedQuantity, NeuronExplanation } from './explanation';
import { computeFanIn, defineLayerType } from './layer-type';
import { defineBias } from './parameter-spec';

export const DEFAULT_NORM_EPSILON = 1e-5;

const reciprocalSqrt: DifferentiableFunction = {
  value: (x) => div(1, sqrt(x)),
  derivative: (_, y) => mul(-0.5, y, square(y)),
};

function explainNormalization(
  incoming: Float64Array,
  readElement: ElementReader,
  epsilon: number,
): (unit: number) => NeuronExplanation {
  const tex = String.raw;
  const { length } = incoming;
  const mean: NamedQuantity = {
    letter: tex`\mu`,
    value: incoming.reduce((sum, value) => sum + value, 0) / length,
    formatDefinition: ({ formatInputSum }) => tex`\frac{${formatInputSum((input) => input)}}{${length}}`,
  };
  const deviation: NamedQuantity = {
    letter: tex`\sigma`,
    value: Math.sqrt(incoming.reduce((sum, value) => sum + (value - mean.value) ** 2, 0) / length + epsilon),
    formatDefinition({ formatInputSum, formatQuantity }) {
      const sumOfSquares = formatInputSum((input) => `(${input} - ${formatQuantity(mean)})^2`);
      return tex`\sqrt{\frac{${sumOfSquares}}{${length}} + ${formatQuantity({ letter: tex`\varepsilon`, value: epsilon })}}`;
    },
  };
  const standardize = (inputIndex: number) => (incoming[inputIndex] - mean.value) / deviation.value;
  return (unit) => {
    const gain = { name: 'gain', letter: 'g', row: unit, column: 0 };
    const standardized: NamedQuantity = {
      letter: 'z',
      indices: [unit],
      value: standardize(unit),
      formatDefinition: ({ formatQuantity }) =>
        tex`\frac{${formatQuantity({ inputIndex: unit })} - ${formatQuantity(mean)}}{${formatQuantity(deviation)}}`,
    };
    return {
      intermediates: [mean, deviation, standardized],
      terms: [{ parameter: gain, factor: standardized }],
      getDerivative: (inputIndex) =>
        (readElement(gain) / deviation.value) *
        (Number(inputIndex === unit) - (1 + standardized.value * standardize(inputIndex)) / length),
    };
  };
}

export const layerNormLayer = defineLayerType({
  description:
    'Layer normalization: standardizes the incoming values of each row, then applies a learned gain and bias to each',
  settingsShape: {
    epsilon: defineOptional(
      z.number().min(1e-20).max(1),
      `For layerNorm: added to the variance before its square root is taken. Default: ${DEFAULT_NORM_EPSILON}`,
    ),
  },
  hasConfigurableUnits: false,
  preservesWidth: true,
  defaultActivation: 'linear',
  gain: { parameter: 'gain', label: 'gain' },
  buildLayer({ epsilon = DEFAULT_NORM_EPSILON }, sources) {
    const units = computeFanIn(sources);
    return {
      units,
      grid: sources.length === 1 ? sources[0].grid : undefined,
      parameters: { gain: defineBias(units, 1), bias: defineBias(units) },
      macCount: 4 * units,
      summary: 'layer norm',
      getConnectionWeight: (unit, inputIndex) => (unit === inputIndex ? 1 : undefined),
      getOutputLabels: (incoming) => [...incoming],
      explainRow: (incoming, readElement) => explainNormalization(incoming, readElement, epsilon),
      lower(graph, incoming, { gain, bias }) {
        const mean = graph.compute(div(graph.reduceColumns('add', incoming), units));
        const centered = graph.compute(sub(incoming, mean));
        const sumOfSquares = graph.reduceColumns('add', graph.compute(square(centered)));
        const factor = graph.compute(applyFunction(reciprocalSqrt, add(div(sumOfSquares, units), epsilon)));
        return graph.compute(add(mul(centered, factor, gain), bias ?? 0));
      },
    };
  },
});
