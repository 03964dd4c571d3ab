import { add } from '../../ir/expression';
import { toOperand } from '../../ir/graph';
import { computeFanIn, defineLayerType, type LayerImplementation, type SourceLayer } from './layer-type';
import { defineBias, defineWeight } from './parameter-spec';

/** The weight matrix has one row per unit and one column per input. */
export function buildFullyConnectedLayout(
  sources: readonly SourceLayer[],
  units: number,
  initialBias = 0,
): Omit<LayerImplementation, 'lower'> {
  const weightColumnCount = computeFanIn(sources);
  return {
    units,
    parameters: { weight: defineWeight(units, weightColumnCount), bias: defineBias(units, initialBias) },
    macCount: units * weightColumnCount,
    getConnectionWeight: (row, column) => ({ row, column }),
  };
}

export const denseLayer = defineLayerType({
  description: 'Each neuron takes a weighted sum of all incoming values',
  settingsShape: {},
  hasConfigurableUnits: true,
  isAffine: true,
  canCopyInputs: true,
  buildLayer: (_, sources, units) => ({
    ...buildFullyConnectedLayout(sources, units),
    lower: (graph, incoming, { weight, bias }) =>
      graph.compute(add(graph.matMul(toOperand(incoming), toOperand(weight)), bias ?? 0)),
  }),
});
