import {
  WasmRuntime,
  type CompiledFunction,
  type FloatArray,
  type MatrixView,
  type ThreadConfig,
} from '../engine/runtime';
import { div, sub } from '../ir/expression';
import { Graph } from '../ir/graph';
import type { Tensor } from '../ir/tensor';
import type { Architecture } from '../model/architecture';
import { listParameters, mapParameters } from '../model/layers/parameter-spec';
import type { LayerTensors } from '../model/lower';
import type { LayerWeights, Weights } from '../model/weights';
import { runToCompletion } from '../util/generators';
import type { Objective } from './objective';
import type { TrainingSettings } from './settings';
import type { LayerViews } from './weight-reader';

/** A contiguous range of the encoded rows. */
export interface RowRange {
  readonly start: number;
  readonly count: number;
}

export interface EvaluationResult {
  /** The mean loss per row. */
  readonly meanLoss: number;
  /** The output layer's values, row-major. Class outputs are rescaled from `classLevels` to [0, 1]. */
  readonly outputs: Float64Array;
}

/** Whether an evaluation returns the output layer's values after or before its activation. */
export type OutputKind = 'outputs' | 'preActivations';

/** Calls `visit` with each weight's index in document order (unit-major) and engine order (input-major). */
function forEachWeight(
  { rows, columns }: Tensor,
  matrix: MatrixView,
  visit: (documentIndex: number, engineIndex: number) => void,
): void {
  const fanIn = Number(rows);
  const stride = matrix.getIndex(1, 0);
  for (let unit = 0; unit < columns; unit++) {
    const baseIndex = matrix.getIndex(0, unit);
    for (let input = 0; input < fanIn; input++) visit(unit * fanIn + input, baseIndex + input * stride);
  }
}

function buildEvaluationGraph(objective: Objective) {
  const graph = new Graph(objective.getChunkRowCount(Number(objective.inputs.rows)));
  const prediction = objective.lowerForward(graph);
  const [low, high] = objective.architecture.classLevels ?? [0, 1];
  const outputs = graph.addOutput(
    low === 0 && high === 1 ? prediction.output : graph.compute(div(sub(prediction.output, low), high - low)),
  );
  const preActivations = graph.addOutput(prediction.preActivation);
  return { graph, outputs, preActivations, totalLoss: objective.lowerLoss(graph, prediction).totalLoss };
}

/** A compiled network with its weights and data buffers. */
export class ModelSession {
  private readonly evaluateChunk: CompiledFunction;
  /** Views of the trainable parameters in engine memory. */
  readonly trainableValues: readonly FloatArray[];

  /** @param graphs Additional graphs to compile with the forward pass. */
  static async start(
    objective: Objective,
    weights: Weights,
    { precision }: Pick<TrainingSettings, 'precision'>,
    graphs: readonly Graph[] = [],
    threads?: ThreadConfig,
  ): Promise<ModelSession> {
    const forward = buildEvaluationGraph(objective);
    const runtime = await WasmRuntime.start(
      [forward.graph, ...graphs],
      objective.tensors,
      precision,
      threads,
    );
    return new ModelSession(objective, runtime, weights, forward, precision);
  }

  private constructor(
    readonly objective: Objective,
    readonly runtime: WasmRuntime,
    /** The weights last passed to the constructor or `setLayerWeights`. Training does not update them. */
    public sourceWeights: Weights,
    private readonly forward: ReturnType<typeof buildEvaluationGraph>,
    private readonly precision: TrainingSettings['precision'],
  ) {
    this.evaluateChunk = runtime.getCompiledFunction(forward.graph);
    this.trainableValues = objective.trainableParameters.map(
      ({ value }) => runtime.getMatrixView(value).values,
    );
    const rowOrder = runtime.getInt32View(objective.rowOrder);
    for (let row = 0; row < rowOrder.length; row++) rowOrder[row] = row;
    this.setWeights(sourceWeights);
  }

  /** Returns a single-threaded session for another network, with a copy of the rows. */
  cloneForNetwork(
    architecture: Architecture,
    weights: Weights,
    buildGraphs: (objective: Objective) => Graph[] = () => [],
  ): ModelSession {
    const objective = this.objective.cloneForNetwork(architecture, weights);
    const forward = buildEvaluationGraph(objective);
    const runtime = new WasmRuntime(
      [forward.graph, ...buildGraphs(objective)],
      objective.tensors,
      this.precision,
    );
    this.objective.tables.forEach((table, index) =>
      runtime.getTableView(objective.tables[index]).values.set(this.runtime.getTableView(table).values),
    );
    return new ModelSession(objective, runtime, weights, forward, this.precision);
  }

  setWeights(weights: Weights): void {
    weights.forEach((layerWeights, index) => this.setLayerWeights(index, layerWeights));
  }

  /** `layerWeights` must have every parameter and pruning mask that the layer had at construction. */
  setLayerWeights(index: number, layerWeights: LayerWeights): void {
    const { parameters, masks } = this.objective;
    this.sourceWeights = this.sourceWeights.with(index, layerWeights);
    for (const [name, { values, pruningMask }] of listParameters(layerWeights)) {
      this.writeTensor(parameters[index][name], values);
      this.writeTensor(
        masks[index][name],
        pruningMask?.map((isPruned) => 1 - isPruned),
      );
    }
  }

  /** Zeroes every `state` tensor that `graphs` write, except the weights. */
  resetOptimizerState(graphs: readonly Graph[]): void {
    const preservedTensors = new Set(this.objective.tensors);
    for (const { out } of graphs.flatMap(({ operations }) => operations))
      if (out.storage === 'state' && !preservedTensors.has(out))
        this.runtime.getMatrixView(out).values.fill(0);
  }

  /** Returns the current weights. A frozen layer's entry is the same object as in `sourceWeights`. */
  readWeights(): Weights {
    return this.sourceWeights.map((sourceWeights, index) => {
      if (this.objective.architecture.layers[index].frozen) return sourceWeights;
      return mapParameters(
        this.objective.parameters[index],
        (tensor, name) => sourceWeights[name] && { ...sourceWeights[name], values: this.readTensor(tensor) },
      );
    });
  }

  /** Returns per-layer views of `tensors`, in engine memory or in `snapshot`. */
  getLayerViews(
    tensors: readonly LayerTensors[] = this.objective.parameters,
    snapshot?: readonly FloatArray[],
  ): LayerViews[] {
    const getView = (tensor: Tensor): MatrixView => {
      const currentView = this.runtime.getMatrixView(tensor);
      const snapshotValues =
        snapshot?.[this.objective.trainableParameters.findIndex(({ value }) => value === tensor)];
      return snapshotValues ? { ...currentView, values: snapshotValues } : currentView;
    };
    return tensors.map((layer) => mapParameters(layer, getView));
  }

  /** Copies the trainable parameters in engine layout, reusing `buffers` if provided. */
  takeSnapshot(buffers?: FloatArray[]): FloatArray[] {
    if (!buffers) return this.trainableValues.map((values) => values.slice());
    buffers.forEach((copy, index) => copy.set(this.trainableValues[index]));
    return buffers;
  }

  restoreSnapshot(snapshot: readonly FloatArray[]): void {
    this.trainableValues.forEach((values, index) => values.set(snapshot[index]));
  }

  /** Evaluates a row range in chunks, and yields the multiply-accumulate count of each. */
  *evaluateInChunks(
    { start, count }: RowRange,
    outputKind: OutputKind = 'outputs',
  ): Generator<number, EvaluationResult> {
    const { units } = this.objective.architecture.output;
    const results = this.runtime.getMatrixView(this.forward[outputKind]);
    const { values } = results;
    const stride = results.getIndex(1, 0);
    const totalLoss = this.runtime.getMatrixView(this.forward.totalLoss).values;
    const outputs = new Float64Array(count * units);
    let loss = 0;
    for (let firstRow = 0; firstRow < count; firstRow += this.forward.graph.batchCapacity) {
      const rowCount = Math.min(this.forward.graph.batchCapacity, count - firstRow);
      this.evaluateChunk(start + firstRow, rowCount);
      for (let unit = 0; unit < units; unit++) {
        loss += totalLoss[unit];
        totalLoss[unit] = 0;
        for (let row = 0; row < rowCount; row++)
          outputs[(firstRow + row) * units + unit] = values[row * stride + unit];
      }
      yield rowCount * this.objective.architecture.macCount;
    }
    return { meanLoss: loss / count, outputs };
  }

  evaluate(rowRange: RowRange): EvaluationResult {
    return runToCompletion(this.evaluateInChunks(rowRange));
  }

  /** Evaluates the rows at the indices `rows`, which need not be contiguous. */
  evaluateRows(rows: Int32Array, outputKind?: OutputKind): EvaluationResult {
    const rowOrder = this.runtime.getInt32View(this.objective.rowOrder);
    const replacedRows = rowOrder.slice(0, rows.length);
    rowOrder.set(rows);
    const result = runToCompletion(this.evaluateInChunks({ start: 0, count: rows.length }, outputKind));
    rowOrder.set(replacedRows);
    return result;
  }

  /** Restores the original row order, which training shuffles. */
  resetRowOrder(): void {
    this.runtime.getInt32View(this.objective.rowOrder).sort();
  }

  private writeTensor(tensor?: Tensor, values?: ArrayLike<number>): void {
    if (!tensor || !values) return;
    const matrix = this.runtime.getMatrixView(tensor);
    forEachWeight(
      tensor,
      matrix,
      (documentIndex, engineIndex) => (matrix.values[engineIndex] = values[documentIndex]),
    );
  }

  private readTensor(tensor: Tensor): Float64Array {
    const matrix = this.runtime.getMatrixView(tensor);
    const values = new Float64Array(Number(tensor.rows) * tensor.columns);
    forEachWeight(
      tensor,
      matrix,
      (documentIndex, engineIndex) => (values[documentIndex] = matrix.values[engineIndex]),
    );
    return values;
  }
}

/** A job with fewer multiply-accumulate operations finishes before worker threads have started. */
export const MIN_PARALLEL_MAC_COUNT = 2e9;
