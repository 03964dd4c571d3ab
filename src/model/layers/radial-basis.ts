import { add, div, exp, mul, square } from '../../ir/expression';
import { toOperand } from '../../ir/graph';
import { buildFullyConnectedLayout } from './dense';
import { defineLayerType } from './layer-type';

export const radialBasisLayer = defineLayerType({
  description:
    'Each neuron is a Gaussian, exp(−‖x − c‖² / 2σ²). Its weights are its center c, and its bias is its width σ',
  settingsShape: {},
  hasConfigurableUnits: true,
  defaultActivation: 'linear',
  biasLabel: 'width',
  formula: String.raw`\exp\left(-\frac{\sum_i (x_i - w_{ji})^2}{2\sigma_j^2}\right)`,
  hasCenters: true,
  buildLayer: (_, sources, units) => ({
    ...buildFullyConnectedLayout(sources, units, 1),
    summary: 'radial',
    // ‖x − c‖² = ‖x‖² − 2 x·c + ‖c‖², so the distances take one matrix multiplication.
    lower(graph, incoming, { weight: centers, bias: width }) {
      const inputSquaredNorm = graph.reduceColumns('add', graph.compute(square(incoming)));
      const centerSquaredNorm = graph.sumRows(graph.compute(square(centers)));
      const exponentScale = width ? graph.compute(div(-0.5, square(width))) : -0.5;
      const squaredDistance = graph.compute(
        add(
          mul(-2, graph.matMul(toOperand(incoming), toOperand(centers))),
          inputSquaredNorm,
          centerSquaredNorm,
        ),
      );
      return graph.compute(exp(mul(exponentScale, squaredDistance)));
    },
  }),
});
