import { add } from '../../ir/expression';
import { InputError } from '../../util/errors';
import { quoteString } from '../../util/text';
import { explainInputSum } from './explanation';
import { defineLayerType } from './layer-type';

export const addLayer = defineLayerType({
  description: 'A residual connection: the elementwise sum of its source layers, which have equal sizes',
  settingsShape: {},
  hasConfigurableUnits: false,
  sumsSources: true,
  defaultActivation: 'linear',
  buildLayer(_, sources) {
    const [{ name, units, grid }] = sources;
    const mismatchIndex = sources.findIndex((source) => source.units !== units);
    if (mismatchIndex >= 0)
      throw new InputError(
        'shape-mismatch',
        `The sources of an add layer must have equal unit counts, but ${quoteString(sources[mismatchIndex].name)} has ${sources[mismatchIndex].units} and ${quoteString(name)} has ${units}. Resize one, or put a dense layer between it and the sum.`,
        ['from', mismatchIndex],
      );
    return {
      units,
      grid,
      parameters: {},
      macCount: units * sources.length,
      summary: 'add',
      getConnectionWeight: (unit, inputIndex) => (inputIndex % units === unit ? 1 : undefined),
      getOutputLabels: (incoming) => incoming.slice(0, units),
      explainRow: () => (unit) => explainInputSum(...sources.map((__, index) => index * units + unit)),
      lower(graph, incoming) {
        const terms = sources.map((__, sourceIndex) =>
          graph.concatSlices([{ source: incoming, start: sourceIndex * units, count: units }]),
        );
        return graph.compute(add(...terms));
      },
    };
  },
});
