// Passes over dataset rows, used by optimizers and views, that compute gradients or a layer's inputs.

import { backpropagate } from '../ir/backpropagate';
import { add, type Expr } from '../ir/expression';
import { Graph } from '../ir/graph';
import { createTensor, type Tensor } from '../ir/tensor';
import { listParameters, mapParameters } from '../model/layers/parameter-spec';
import { lowerNetwork, type LayerActivations, type LayerTensors } from '../model/lower';
import type { ParameterReader } from '../model/weights';
import type { ModelSession, RowRange } from './model-session';
import type { Objective } from './objective';
import { createViewWeightReader } from './weight-reader';

export const lowerBatchForward = (graph: Graph, { architecture, parameters, inputs, rowOrder }: Objective) =>
  lowerNetwork(graph, architecture, parameters, graph.gatherRows(inputs, rowOrder));

/** Runs `graph` on a row range in chunks. After each, calls `onChunk` and yields its multiply-accumulates. */
export function* runInChunks(
  session: ModelSession,
  graph: Graph,
  { start, count }: RowRange,
  onChunk?: (rowCount: number, firstRow: number) => void,
): Generator<number, void> {
  const runGraph = session.runtime.getCompiledFunction(graph);
  for (let firstRow = 0; firstRow < count; firstRow += graph.batchCapacity) {
    const rowCount = Math.min(graph.batchCapacity, count - firstRow);
    runGraph(start + firstRow, rowCount);
    onChunk?.(rowCount, firstRow);
    yield 3 * rowCount * session.objective.architecture.macCount;
  }
}

/** Builds the initial gradient of a backward pass that does not start at the loss. */
export type OutputGradientFn = (
  graph: Graph,
  layers: readonly LayerActivations[],
) => { readonly withRespectTo: Tensor; readonly gradient: Expr };

export type GradientReader = ParameterReader;

/** A forward and backward pass that accumulates the loss, and the gradients of the included layers. */
export class GradientPass {
  readonly graph: Graph;
  readonly layers: readonly LayerActivations[];
  /** The gradient of each forward-pass tensor that has one. */
  readonly gradients: ReadonlyMap<Tensor, Tensor>;
  readonly gradientSums: readonly LayerTensors[];
  private readonly totalLoss: Tensor;

  constructor(
    objective: Objective,
    batchCapacity: number,
    includesLayer: (index: number) => boolean,
    getOutputGradient?: OutputGradientFn,
  ) {
    const graph = (this.graph = new Graph(batchCapacity));
    const prediction = lowerBatchForward(graph, objective);
    const loss = objective.lowerLoss(graph, prediction);
    const { withRespectTo, gradient } = getOutputGradient?.(graph, prediction.layers) ?? loss;
    const selectedParameters = objective.architecture.layers.map((layer, index) =>
      mapParameters(layer.parameters, ({ isTrainable }, name) =>
        isTrainable && includesLayer(index) ? objective.parameters[index][name] : undefined,
      ),
    );
    const parameterTensors = selectedParameters.flatMap((layer) =>
      listParameters(layer).map(([, value]) => value),
    );
    const gradients =
      parameterTensors.length > 0
        ? backpropagate(graph, withRespectTo, gradient, parameterTensors)
        : new Map<Tensor, Tensor>();
    this.gradientSums = selectedParameters.map((layer) =>
      mapParameters(layer, (value) => {
        const sum = createTensor(value, 'state');
        return graph.assign(sum, add(sum, gradients.get(value) ?? 0));
      }),
    );
    [this.layers, this.gradients, this.totalLoss] = [prediction.layers, gradients, loss.totalLoss];
  }

  clear(session: ModelSession): void {
    for (const layer of session.getLayerViews(this.gradientSums))
      for (const view of Object.values(layer)) view?.values.fill(0);
    session.runtime.getMatrixView(this.totalLoss).values.fill(0);
  }

  /** The summed loss of all rows since the last `clear`. */
  getTotalLoss({ runtime }: ModelSession): number {
    return Array.from(
      runtime.getMatrixView(this.totalLoss).values.subarray(0, this.totalLoss.columns),
    ).reduce((sum, outputLoss) => sum + outputLoss);
  }

  /** Reads a copy of `gradientSums`, multiplied by `factor`. A parameter without a gradient reads as NaN. */
  createGradientReader(session: ModelSession, factor = 1): GradientReader {
    const copies = session
      .getLayerViews(this.gradientSums)
      .map((layer) => mapParameters(layer, (view) => ({ ...view, values: view.values.slice() })));
    const sums = createViewWeightReader(copies);
    return {
      getWeight: (layer, row, column) => factor * sums.getWeight(layer, row, column),
      getBias: (layer, row) => factor * sums.getBias(layer, row),
      getElement: (layer, name, row, column) => factor * sums.getElement(layer, name, row, column),
    };
  }

  /** Returns the summed loss of `rowRange`. */
  *runOnRows(session: ModelSession, rowRange: RowRange): Generator<number, number> {
    this.clear(session);
    yield* runInChunks(session, this.graph, rowRange);
    return this.getTotalLoss(session);
  }
}

/** A forward pass that outputs the inputs of one layer, and the targets. */
export class LayerInputPass {
  readonly graph: Graph;
  private readonly outputTensors: readonly Tensor[];

  constructor(objective: Objective, layerIndex: number) {
    const graph = (this.graph = new Graph(objective.getChunkRowCount(Number(objective.inputs.rows))));
    this.outputTensors = [
      graph.addOutput(lowerBatchForward(graph, objective).layers[layerIndex].incoming),
      graph.addOutput(graph.compute(objective.lowerTargets(graph))),
    ];
  }

  /** Calls `visitRow` per row, with views of the layer inputs and targets and the row's offset in each. */
  runOnRows(
    session: ModelSession,
    rowRange: RowRange,
    visitRow: (
      incoming: ArrayLike<number>,
      start: number,
      targets: ArrayLike<number>,
      targetStart: number,
    ) => void,
  ): Generator<number, void> {
    const [incoming, targets] = this.outputTensors.map((outputTensor) =>
      session.runtime.getMatrixView(outputTensor),
    );
    const [stride, targetStride] = [incoming.getIndex(1, 0), targets.getIndex(1, 0)];
    return runInChunks(session, this.graph, rowRange, (rowCount) => {
      for (let row = 0; row < rowCount; row++)
        visitRow(incoming.values, row * stride, targets.values, row * targetStride);
    });
  }
}
