import { mul } from '../../ir/expression';
import { computeFanIn, defineLayerType } from './layer-type';
import { defineWeight } from './parameter-spec';

export const scaleLayer = defineLayerType({
  description: 'Multiplies each incoming value by its own learned factor, which starts at 1',
  settingsShape: {},
  hasConfigurableUnits: false,
  isElementwise: true,
  defaultActivation: 'linear',
  gain: { parameter: 'weight', label: 'factor' },
  buildLayer(_, sources) {
    const units = computeFanIn(sources);
    return {
      units,
      parameters: { weight: defineWeight(units, 1, 1) },
      macCount: units,
      summary: 'scale',
      getConnectionWeight: (unit, inputIndex) => (unit === inputIndex ? { row: unit, column: 0 } : undefined),
      getColumnLabels: () => ['factor'],
      getOutputLabels: (incoming) => [...incoming],
      explainRow: (__, readElement) => (unit) => {
        const parameter = { name: 'weight', letter: 'w', row: unit, column: 0 };
        return {
          terms: [{ parameter, factor: { inputIndex: unit } }],
          getDerivative: (inputIndex) => (inputIndex === unit ? readElement(parameter) : 0),
        };
      },
      lower: (graph, incoming, { weight }) => graph.compute(mul(incoming, weight)),
    };
  },
});
