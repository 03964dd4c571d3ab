// Recognizes the nodes of an MLP Studio export that compute a missing-value indicator or calendar features.

import type { ScalingParameters } from '../data/encoding/scaling';
import type { NumericInput } from '../document/schema';
import { requireDefined, type GraphMatcher } from './graph-matcher';
import type { OnnxNode } from './onnx-node';

/** The names of the tensors that hold one column, before and after scaling. Undefined if no node reads it. */
export interface ColumnTensors {
  readonly raw?: string;
  readonly scaled?: string;
}

/** Returns the Where nodes that test whether `raw` is missing. Their input 2 is the value if it is. */
const findMissingTests = (matcher: GraphMatcher, { raw }: ColumnTensors): OnnxNode[] =>
  matcher.findConsumers(raw, 'Abs').map((node) => matcher.findWhereNode(node));

export const findMissingIndicator = (matcher: GraphMatcher, tensors: ColumnTensors): OnnxNode | undefined =>
  findMissingTests(matcher, tensors).find(
    ({ inputs }) => matcher.getScalar(inputs[1]) === 0 && matcher.getScalar(inputs[2]) === 1,
  );

function invertScaling(value: number, { center, factor, clip = Infinity }: ScalingParameters): number {
  return value / Math.sqrt(1 - (value / clip) ** 2) / factor + center;
}

/** Returns undefined unless the column has a bounded trend. */
export function readCalendar(
  matcher: GraphMatcher,
  tensors: ColumnTensors,
  scaling: ScalingParameters,
): { trendNode: OnnxNode; settings: Required<Pick<NumericInput, 'calendar' | 'min' | 'max'>> } | undefined {
  const lowerBoundNode = matcher.findConsumers(tensors.scaled, 'Max').at(0);
  if (!lowerBoundNode) return undefined;
  const trendNode = requireDefined(matcher.findConsumer(lowerBoundNode, 'Min'));
  const [min, max] = [lowerBoundNode, trendNode].map((node) =>
    invertScaling(matcher.createConstantGetter(node, 1)(0), scaling),
  );
  // Each harmonic multiplies the phase, `cycles − floor(cycles)`, once for its sine and once for its cosine.
  function countHarmonics(cycles?: string): number | undefined {
    const phase = matcher
      .findConsumers(cycles, 'Sub')
      .find(({ inputs }) => matcher.findProducer(inputs[1])?.operator === 'Floor');
    return phase && matcher.findConsumers(phase.outputs[0], 'Mul').length / 2;
  }
  const calendar = {
    dayHarmonics: countHarmonics(tensors.raw),
    weekday:
      findMissingTests(matcher, tensors).some(
        ({ inputs }) =>
          matcher.getScalar(inputs[2]) === -1 && matcher.findProducer(inputs[1])?.inputs[0] !== tensors.raw,
      ) || undefined,
    yearHarmonics: countHarmonics(matcher.findConsumers(tensors.raw, 'Div').at(0)?.outputs[0]),
  };
  return { trendNode, settings: { calendar, min, max } };
}
