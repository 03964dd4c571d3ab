import { GraphMatcher } from './graph-matcher';
import { OnnxNode } from './onnx-node';
import type { OnnxModel } from './onnx-reader';

/** Removes the Max node with which an MLP Studio export bounds its targets. `isBounded` takes a target index. */
export function extractTargetBounds(model: OnnxModel): {
  model: OnnxModel;
  isBounded?: (index: number) => boolean;
} {
  const matcher = new GraphMatcher(model);
  const node = model.nodes.findLast(({ operator }) => operator !== 'Identity' && operator !== 'Cast');
  // Directly after Gemm, Max is the output layer's relu.
  if (
    node?.operator !== 'Max' ||
    !model.constants.has(node.inputs[1]) ||
    matcher.findProducer(node.inputs[0])?.operator === 'Gemm'
  )
    return { model };
  const identity = new OnnxNode('Identity', '', [node.inputs[0]], node.outputs, new Map());
  const getBound = matcher.createConstantGetter(node, 1);
  return {
    model: { ...model, nodes: model.nodes.with(model.nodes.indexOf(node), identity) },
    isBounded: (index) => getBound(index) === 0,
  };
}
