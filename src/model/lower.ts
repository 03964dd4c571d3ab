import { activations } from '../ir/activations';
import { buildDropoutMask, ifLess, mul, sub } from '../ir/expression';
import type { Graph } from '../ir/graph';
import type { LayerOutput } from '../ir/losses';
import { createConstant, createTensor, type Tensor } from '../ir/tensor';
import { getWeightOwnerIndex, INPUT_LAYER, type Architecture, type Layer } from './architecture';
import type { EntryTransform, ParameterTensors } from './layers/layer-type';
import { mapParameters, type ByParameter } from './layers/parameter-spec';
import type { ParameterValues, Weights } from './weights';

/** A tensor for each parameter that a layer stores. */
export type LayerTensors = ByParameter<Tensor>;

/** The tensor is the transpose of the parameter, so that a SIMD vector of it spans neurons. */
const declareTensor = ({ rowCount, columnCount }: ParameterValues): Tensor =>
  createTensor({ rows: columnCount, columns: rowCount }, 'state');

export const declareParameters = (weights: Weights): LayerTensors[] =>
  weights.map((layer) => mapParameters(layer, declareTensor));

/** Declares a mask for each pruned parameter: 1 where a connection is present, else 0. */
export const declareMasks = (weights: Weights): LayerTensors[] =>
  weights.map((layer) =>
    mapParameters(layer, (parameter) => parameter.pruningMask && declareTensor(parameter)),
  );

/** A layer's intermediate tensors for a batch. `output` is before dropout. */
export interface LayerActivations extends LayerOutput {
  readonly incoming: Tensor;
}

function applyActivation(
  graph: Graph,
  { activation, settings: { threshold, levels } }: Layer,
  preActivation: Tensor,
): Tensor {
  const shifted =
    threshold === undefined
      ? preActivation
      : graph.compute(sub(preActivation, Array.isArray(threshold) ? createConstant(threshold) : threshold));
  const output = activations[activation].lower(graph, shifted);
  return levels ? graph.compute(ifLess(0, output, levels[1], levels[0])) : output;
}

/** Appends the forward pass to `graph`. Applies dropout only if `dropoutKey`, its random key, is defined. */
export function lowerNetwork(
  graph: Graph,
  architecture: Architecture,
  parameters: readonly LayerTensors[],
  input: Tensor,
  dropoutKey?: Tensor,
  transformEntries?: EntryTransform,
): LayerActivations & { readonly layers: readonly LayerActivations[] } {
  const outputs = new Map([[INPUT_LAYER, input]]);
  const layers = architecture.layers.map((layer, index) => {
    const { name, from, activation, dropout } = layer;
    const { weight } = parameters[getWeightOwnerIndex(architecture, index)];
    if (layer.weightRowCount > 0 && !weight) throw new Error(`Layer ${name} has no weights`);
    const incoming = graph.concatenate(from.flatMap((sourceName) => outputs.get(sourceName) ?? []));
    const preActivation = layer.lower(
      graph,
      incoming,
      { ...parameters[index], weight } as ParameterTensors,
      transformEntries,
    );
    const output = applyActivation(graph, layer, preActivation);
    const dropoutFactor = dropoutKey && dropout > 0 ? buildDropoutMask(dropout, dropoutKey, index) : 1;
    outputs.set(name, graph.compute(mul(output, dropoutFactor), output));
    return { activation, incoming, preActivation, output };
  });
  return { ...layers[layers.length - 1], layers };
}
