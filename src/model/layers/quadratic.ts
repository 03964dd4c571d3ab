import * as z from 'zod';
import { add, mul } from '../../ir/expression';
import { InputError } from '../../util/errors';
import { pluralize } from '../../util/text';
import { createMinIntSchema, defineOptional } from '../../util/zod';
import { computeFanIn, defineLayerType, selectWeightColumn } from './layer-type';
import { defineBias, defineWeight } from './parameter-spec';

/** The exponents of a and b in the term that each of a neuron's weights multiplies. */
export const QUADRATIC_TERMS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [2, 0],
  [0, 2],
] as const;

const inputIndexSchema = createMinIntSchema(0);

export const quadraticLayer = defineLayerType({
  description:
    'Each neuron is a polynomial in two incoming values, with weights for a, b, ab, a² and b², as in GMDH',
  settingsShape: {
    pairs: defineOptional(
      z.array(z.tuple([inputIndexSchema, inputIndexSchema])).min(1),
      'For quadratic: each neuron’s a and b, as 0-based indices of the incoming values. Default: [[0, 1]]',
    ),
  },
  hasConfigurableUnits: false,
  defaultActivation: 'linear',
  formula: String.raw`w_{j0} + w_{j1} x_p + w_{j2} x_q + w_{j3} x_p x_q + w_{j4} x_p^2 + w_{j5} x_q^2`,
  canCopyInputs: true,
  suggestSettings(_, sources) {
    const length = computeFanIn(sources);
    return { pairs: Array.from({ length }, (__, index): [number, number] => [index, (index + 1) % length]) };
  },
  buildLayer({ pairs = [[0, 1]] }, sources) {
    const fanIn = computeFanIn(sources);
    const invalidPairIndex = pairs.findIndex((pair) => Math.max(...pair) >= fanIn);
    if (invalidPairIndex >= 0)
      throw new InputError(
        'invalid-layer',
        `Index ${Math.max(...pairs[invalidPairIndex])} is out of range: the layer has ${pluralize(fanIn, 'incoming value')}, indexed from 0.`,
        ['pairs', invalidPairIndex],
      );
    return {
      units: pairs.length,
      parameters: {
        weight: defineWeight(pairs.length, QUADRATIC_TERMS.length),
        bias: defineBias(pairs.length),
      },
      macCount: 10 * pairs.length,
      summary: 'quadratic',
      getConnectionWeight: (row, inputIndex) =>
        pairs[row].includes(inputIndex) ? { row, column: pairs[row].indexOf(inputIndex) } : undefined,
      getColumnLabels: (incomingLabels) =>
        QUADRATIC_TERMS.map((term) =>
          [term, ...pairs.flat().map((inputIndex) => incomingLabels[inputIndex])].join('\n'),
        ),
      lower(graph, incoming, { weight, bias }) {
        const [a, b] = [0, 1].map((operandIndex) =>
          graph.selectColumns(
            incoming,
            pairs.map((pair) => pair[operandIndex]),
          ),
        );
        const terms = QUADRATIC_TERMS.map(([exponentA, exponentB], termIndex) =>
          mul(
            selectWeightColumn(graph, weight, termIndex),
            ...Array.from({ length: exponentA + exponentB }, (_, factorIndex) =>
              factorIndex < exponentA ? a : b,
            ),
          ),
        );
        return graph.compute(add(...terms, bias ?? 0));
      },
    };
  },
});
