import {
  add,
  applyFunction,
  clamp,
  ifLess,
  mul,
  sub,
  type DifferentiableFunction,
} from '../../ir/expression';
import {
  computeFanIn,
  defineLayerType,
  selectWeightColumn,
  type PiecewiseLinearFunction,
} from './layer-type';
import { defineBias, defineWeight } from './parameter-spec';

/** Each segment has a learnable slope. Together they cover about 90 % of a standardized input's values. */
const SEGMENT_CENTERS = [-1.5, -0.9, -0.3, 0.3, 0.9, 1.5];
const SEGMENT_HALF_WIDTH = 0.3;
export const PIECEWISE_SEGMENT_COUNT = SEGMENT_CENTERS.length;

/** Has derivative 1 within a segment and 0 outside it. */
const ramp: DifferentiableFunction = {
  value: (x) => clamp(x, -SEGMENT_HALF_WIDTH, SEGMENT_HALF_WIDTH),
  derivative: (x) => ifLess(x, -SEGMENT_HALF_WIDTH, 0, ifLess(x, SEGMENT_HALF_WIDTH, 1, 0)),
};

/** Returns the function that one neuron's `weights` define, excluding the bias. */
function computePiecewiseLinearFunction(weights: readonly number[]): PiecewiseLinearFunction {
  const halfRange = PIECEWISE_SEGMENT_COUNT * SEGMENT_HALF_WIDTH;
  const knotValues = Array.from({ length: PIECEWISE_SEGMENT_COUNT + 1 }, (_, knotIndex) =>
    weights.reduce(
      (knotValue, weight, segmentIndex) =>
        knotValue + (segmentIndex < knotIndex ? weight : -weight) * SEGMENT_HALF_WIDTH,
      2 * knotIndex * SEGMENT_HALF_WIDTH - halfRange,
    ),
  );
  return { halfRange, knotValues };
}

export const piecewiseLinearLayer = defineLayerType({
  description:
    'Each neuron is a piecewise-linear function of one incoming value. Its six weights are added to the slopes of six segments from −1.8 to 1.8',
  settingsShape: {},
  hasConfigurableUnits: false,
  isElementwise: true,
  getPiecewiseLinearFunction: computePiecewiseLinearFunction,
  defaultActivation: 'linear',
  formula: String.raw`x_j + w_{j0} + \sum_k w_{jk} \operatorname{ramp}_k(x_j)`,
  buildLayer(_, sources) {
    const units = computeFanIn(sources);
    return {
      units,
      parameters: { weight: defineWeight(units, PIECEWISE_SEGMENT_COUNT, 0), bias: defineBias(units) },
      macCount: 4 * PIECEWISE_SEGMENT_COUNT * units,
      summary: 'curve',
      getConnectionWeight: (unit, inputIndex) => (unit === inputIndex ? 1 : undefined),
      getColumnLabels: () => SEGMENT_CENTERS.map((center) => `around ${center}`),
      getOutputLabels: (incoming) => [...incoming],
      lower(graph, incoming, { weight, bias }) {
        const segmentWeights = SEGMENT_CENTERS.map((__, segmentIndex) =>
          selectWeightColumn(graph, weight, segmentIndex),
        );
        const transformed = SEGMENT_CENTERS.reduce(
          (sum, center, segmentIndex) =>
            graph.compute(
              add(sum, mul(segmentWeights[segmentIndex], applyFunction(ramp, sub(incoming, center)))),
            ),
          incoming,
        );
        return graph.compute(add(transformed, bias ?? 0));
      },
    };
  },
});
