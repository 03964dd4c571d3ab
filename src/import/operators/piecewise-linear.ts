// MLP Studio exports a piecewise-linear layer as about 40 operators. This module fuses them into one.

import { PIECEWISE_SEGMENT_COUNT } from '../../model/layers/piecewise-linear';
import { toVector } from '../../model/weights';
import { OnnxNode } from '../onnx-node';
import type { OnnxModel } from '../onnx-reader';
import type { OperatorHandler } from '../operator-call';
import { createAffineTensor } from '../symbolic-values';

const PIECEWISE_LINEAR_OPERATOR = 'curve layer';
/** One Gemm selects each column of the weights. Then each segment's ramp is weighted and added. */
const OPERATOR_PATTERN = [
  ...new Array<string>(PIECEWISE_SEGMENT_COUNT).fill('Gemm'),
  ...new Array<string[]>(PIECEWISE_SEGMENT_COUNT).fill(['Sub', 'Max', 'Min', 'Mul', 'Add']).flat(),
];

export function fusePiecewiseLinearNodes(model: OnnxModel): OnnxModel {
  const { nodes: originalNodes, constants } = model;
  const nodes: OnnxNode[] = [];
  for (let start = 0; start < originalNodes.length; start++) {
    const [selectorName, weightsName] = originalNodes[start].inputs;
    if (
      !constants.has(selectorName) ||
      OPERATOR_PATTERN.some((name, offset) => originalNodes.at(start + offset)?.operator !== name)
    ) {
      nodes.push(originalNodes[start]);
      continue;
    }
    const inputs = [originalNodes[start + PIECEWISE_SEGMENT_COUNT].inputs[0], weightsName];
    start += OPERATOR_PATTERN.length - 1;
    const nextNode = originalNodes.at(start + 1);
    const addsBias =
      nextNode?.operator === 'Add' &&
      nextNode.inputs[0] === originalNodes[start].outputs[0] &&
      constants.get(nextNode.inputs[1])?.shape.length === 1;
    if (addsBias) inputs.push(originalNodes[++start].inputs[1]);
    nodes.push(
      new OnnxNode(PIECEWISE_LINEAR_OPERATOR, weightsName, inputs, originalNodes[start].outputs, new Map()),
    );
  }
  return { ...model, nodes };
}

export const PIECEWISE_LINEAR_OPERATORS: Record<string, OperatorHandler> = {
  [PIECEWISE_LINEAR_OPERATOR]: {
    translate(call) {
      const { node, builder } = call;
      const [input, { values }, bias] = [
        call.getAffineTensor(0),
        call.getConstant(1),
        call.getOptionalConstant(2)?.values,
      ];
      const units = input.sums.length;
      if (values.length !== units * PIECEWISE_SEGMENT_COUNT || (bias && bias.length !== units))
        throw node.createCorruptError('does not have weights for each input');
      const layer = builder.addLayer(
        { kind: 'curve', activation: 'linear', ...(!bias && { bias: false }) },
        [builder.materialize(input)],
        units,
        {
          weight: { rowCount: units, columnCount: PIECEWISE_SEGMENT_COUNT, values: new Float64Array(values) },
          bias: bias && toVector(new Float64Array(bias)),
        },
      );
      return createAffineTensor(input.shape, builder.createIdentitySums(layer));
    },
  },
};
