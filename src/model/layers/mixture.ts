import * as z from 'zod';
import { add, mul } from '../../ir/expression';
import { InputError } from '../../util/errors';
import { pluralize, quoteString } from '../../util/text';
import { defineOptional } from '../../util/zod';
import { defineLayerType } from './layer-type';

export const mixtureLayer = defineLayerType({
  description: 'A mixture of experts: the mean of its source layers, or their sum weighted by a gate',
  settingsShape: {
    gated: defineOptional(
      z.boolean(),
      'For mixture: the last layer in `from` is a gate, with a softmax neuron for each of the others. Default: false',
    ),
  },
  hasConfigurableUnits: false,
  mixesSources: true,
  defaultActivation: 'linear',
  formula: String.raw`\sum_k g_k\, y_{kj}`,
  buildLayer({ gated = false }, sources) {
    const [experts, gate] = gated ? [sources.slice(0, -1), sources[sources.length - 1]] : [sources];
    if (gate && gate.units !== experts.length)
      throw new InputError(
        'shape-mismatch',
        `The gate ${quoteString(gate.name)} has ${pluralize(gate.units, 'neuron')}, but there ${experts.length === 1 ? 'is' : 'are'} ${pluralize(experts.length, 'expert')} before it.`,
        ['from'],
      );
    const { units } = experts[0];
    const mismatchedExpert = experts.find((expert) => expert.units !== units);
    if (mismatchedExpert)
      throw new InputError(
        'shape-mismatch',
        `The experts must have equal unit counts, but ${quoteString(mismatchedExpert.name)} has ${mismatchedExpert.units} and ${quoteString(experts[0].name)} has ${units}.`,
        ['from'],
      );
    const gateOffset = units * experts.length;
    return {
      units,
      parameters: {},
      macCount: gateOffset,
      summary: gate ? 'gated' : 'mean',
      getConnectionWeight: (unit, inputIndex) =>
        inputIndex >= gateOffset || inputIndex % units === unit ? 1 / experts.length : undefined,
      getOutputLabels: (incoming) => incoming.slice(0, units),
      lower(graph, incoming) {
        const weightedOutputs = experts.map((_, expertIndex) =>
          mul(
            gate ? graph.selectColumns(incoming, [gateOffset + expertIndex]) : 1 / experts.length,
            graph.selectColumns(
              incoming,
              Array.from({ length: units }, (__, unit) => expertIndex * units + unit),
            ),
          ),
        );
        return graph.compute(add(...weightedOutputs));
      },
    };
  },
});
