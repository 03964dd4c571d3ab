import { WasmRuntime } from '../engine/runtime';
import { ACTIVATION_CURVE_HALF_RANGE } from '../graph/quantization';
import { activations, type ActivationName } from '../ir/activations';
import { Graph } from '../ir/graph';
import { createTensor } from '../ir/tensor';
import type { ActivationView } from '../protocol/view-types';

const POINT_COUNT = 61;

async function computeActivationCurves(): Promise<ActivationView[]> {
  // The second column stays at 0, because softmax over a single neuron is constant.
  const net = createTensor({ rows: POINT_COUNT, columns: 2 }, 'state');
  const graph = new Graph(1);
  const names = Object.keys(activations) as ActivationName[];
  const outputs = names.map((name) => graph.addOutput(activations[name].lower(graph, net)));
  const runtime = await WasmRuntime.start([graph], [net], 'f64');
  const pointIndices = Array.from({ length: POINT_COUNT }, (_, pointIndex) => pointIndex);
  const netMatrix = runtime.getMatrixView(net);
  for (const pointIndex of pointIndices)
    netMatrix.values[netMatrix.getIndex(pointIndex, 0)] =
      (ACTIVATION_CURVE_HALF_RANGE * (2 * pointIndex - POINT_COUNT + 1)) / (POINT_COUNT - 1);
  runtime.getCompiledFunction(graph)(0, 1);
  return names.map((name, index) => {
    const output = runtime.getMatrixView(outputs[index]);
    const curve = pointIndices.map((pointIndex) =>
      Number(output.values[output.getIndex(pointIndex, 0)].toFixed(3)),
    );
    return { name, description: activations[name].description, curve };
  });
}

let cachedCurves: Promise<ActivationView[]> | undefined;

/** Returns each activation's curve, computed once by the engine. */
export const getActivationCurves = (): Promise<ActivationView[]> =>
  (cachedCurves ??= computeActivationCurves());
