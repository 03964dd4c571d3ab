// A second compiled copy of a model, which evaluates any weights on any rows without affecting a run.

import type { MatrixView } from '../engine/runtime';
import { Graph } from '../ir/graph';
import type { Tensor } from '../ir/tensor';
import { getWeightRow, type Architecture } from '../model/architecture';
import { getLayerIndex, locateWeight, type ElementRef } from '../model/element-ref';
import { combineMembers } from '../model/ensemble';
import type { Model } from '../model/model';
import type { ParameterReader, Weights } from '../model/weights';
import { findLayersWithoutGradient } from '../training/gradient-flow';
import type { MemberValues } from '../training/loop';
import { ModelSession, type EvaluationResult } from '../training/model-session';
import { Objective } from '../training/objective';
import { GradientPass, lowerBatchForward } from '../training/passes';
import type { TrainingSettings } from '../training/settings';
import type { WeightSnapshot } from '../training/timeline';
import { createViewWeightReader, type LayerViews } from '../training/weight-reader';
import {
  CHUNK_ROWS,
  evaluateEncodedRows,
  forEachChunk,
  selectEncodedRows,
  type EncodedRows,
} from './encoded-rows';

/** The uncommitted value of a weight or bias that the user is dragging. */
export interface DraggedParameter {
  readonly element: ElementRef;
  readonly value: number;
}

/** The weights that a query is about. */
export interface WeightSelection {
  /** Identifies `memberValues`. */
  readonly key: string;
  /** Defaults to the model's own weights. */
  readonly memberValues?: MemberValues;
  /** The displayed member, which `dragged` belongs to. */
  readonly memberIndex: number;
  readonly dragged?: DraggedParameter;
}

export const selectSnapshot = (
  { epoch, memberValues }: WeightSnapshot,
  memberIndex = 0,
): WeightSelection => ({
  key: `epoch ${epoch}`,
  memberValues,
  memberIndex,
});

/** Returns a function that reverts the write, because snapshots do not include frozen layers. */
function overrideParameter(
  architecture: Architecture,
  views: readonly LayerViews[],
  { element, value }: DraggedParameter,
): (() => void) | undefined {
  const writeValue = (view: MatrixView | undefined, row: number, unit: number) => {
    if (!view) return undefined;
    const index = view.getIndex(row, unit);
    const previousValue = view.values[index];
    view.values[index] = value;
    return () => void (view.values[index] = previousValue);
  };
  if (element.kind === 'neuron') {
    const index = getLayerIndex(architecture.layers, element.layer);
    return writeValue(views[index].bias, 0, getWeightRow(architecture.layers[index], element.unit));
  }
  const cell = element.kind === 'connection' ? locateWeight(architecture, element) : undefined;
  return cell && writeValue(views[cell.ownerIndex].weight, cell.column, cell.row);
}

/** `evaluate` predicts with all members of an ensemble. Everything else is about the displayed member. */
export class InspectionSession {
  /** Reads the loaded weights. */
  readonly reader: ParameterReader;
  private readonly initialValues: MemberValues;
  private readonly resultCache = new Map<string, unknown>();
  private selection: WeightSelection = { key: '', memberIndex: 0 };
  private loadedKey = '';
  private revertOverride?: () => void;
  /** All members as one network. Compiled for the first prediction of an ensemble. */
  private combinedSession?: ModelSession;

  static async create(
    { architecture, weights, members }: Model,
    settings: Pick<TrainingSettings, 'loss' | 'precision'>,
  ): Promise<InspectionSession> {
    const shape = { rowCount: CHUNK_ROWS, density: 1, hasRowWeights: false };
    const objective = new Objective(architecture, weights, shape, { ...settings, labelSmoothing: 0 });
    const forwardGraph = new Graph(CHUNK_ROWS);
    const { layers } = lowerBatchForward(forwardGraph, objective);
    const layerTensors = {
      net: layers.map(({ preActivation }) => forwardGraph.addOutput(preActivation)),
      output: layers.map(({ output }) => forwardGraph.addOutput(output)),
    };
    const nonDifferentiableLayers = findLayersWithoutGradient(architecture, settings.loss);
    const gradientPass = new GradientPass(
      objective,
      CHUNK_ROWS,
      (index) => !nonDifferentiableLayers.has(architecture.layers[index].name),
    );
    return new InspectionSession(
      await ModelSession.start(objective, weights, settings, [forwardGraph, gradientPass.graph]),
      members,
      forwardGraph,
      layerTensors,
      gradientPass,
    );
  }

  private constructor(
    private readonly session: ModelSession,
    private readonly members: readonly Weights[],
    private readonly forwardGraph: Graph,
    private readonly layerTensors: Record<'net' | 'output', readonly Tensor[]>,
    private readonly gradientPass: GradientPass,
  ) {
    this.reader = createViewWeightReader(session.getLayerViews());
    this.initialValues = members.map((weights) => {
      if (members.length > 1) session.setWeights(weights);
      return session.takeSnapshot();
    });
  }

  /** Does nothing if `selection` is already loaded. */
  loadWeights(selection: WeightSelection): void {
    const loadedKey = JSON.stringify([selection.key, selection.memberIndex, selection.dragged]);
    if (loadedKey === this.loadedKey) return;
    [this.selection, this.loadedKey] = [selection, loadedKey];
    this.resultCache.clear();
    this.loadMember(selection.memberIndex);
  }

  /** Returns the loaded weights of the displayed member. */
  readWeights(): Weights {
    const { memberValues, memberIndex, dragged } = this.selection;
    return memberValues || dragged ? this.session.readWeights() : this.members[memberIndex];
  }

  /** Caches the result of `compute` under `key` until other weights are loaded. */
  memoize<T>(key: string, compute: () => T): T {
    if (!this.resultCache.has(key)) this.resultCache.set(key, compute());
    return this.resultCache.get(key) as T;
  }

  /**
   * Returns each layer's outputs or net inputs, row-major. Layers that `includesLayer` rejects get empty
   * arrays.
   */
  computeActivations(
    rows: EncodedRows,
    includesLayer: (index: number) => boolean = () => true,
    quantity: 'net' | 'output' = 'output',
  ): Float64Array[] {
    const { runtime } = this.session;
    const { layers } = this.session.objective.architecture;
    const results = layers.map(
      ({ units }, index) => new Float64Array(includesLayer(index) ? rows.rowCount * units : 0),
    );
    forEachChunk(this.session, rows, (firstRow, rowCount) => {
      runtime.getCompiledFunction(this.forwardGraph)(0, rowCount);
      layers.forEach(({ units }, index) => {
        if (results[index].length === 0) return;
        const output = runtime.getMatrixView(this.layerTensors[quantity][index]);
        for (let row = 0; row < rowCount; row++) {
          const start = output.getIndex(row, 0);
          results[index].set(output.values.subarray(start, start + units), (firstRow + row) * units);
        }
      });
    });
    return results;
  }

  evaluate(rows: EncodedRows): EvaluationResult {
    if (rows.memberIndices) return this.evaluateOutOfFold(rows, rows.memberIndices);
    return this.members.length > 1 ? this.evaluateEnsemble(rows) : evaluateEncodedRows(this.session, rows);
  }

  /** Returns the gradients summed over `rows` and multiplied by `factor`. NaN for a parameter without one. */
  computeGradients(rows: EncodedRows, factor: number): ParameterReader {
    const { session, gradientPass } = this;
    gradientPass.clear(session);
    forEachChunk(this.session, rows, (_, rowCount) =>
      session.runtime.getCompiledFunction(gradientPass.graph)(0, rowCount),
    );
    return gradientPass.createGradientReader(session, factor);
  }

  private get memberValues(): MemberValues {
    return this.selection.memberValues ?? this.initialValues;
  }

  private loadMember(memberIndex: number): void {
    const { session, selection } = this;
    const { architecture } = session.objective;
    this.revertOverride?.();
    this.members[memberIndex].forEach((layerWeights, index) => {
      if (architecture.layers[index].frozen && layerWeights !== session.sourceWeights[index])
        session.setLayerWeights(index, layerWeights);
    });
    session.restoreSnapshot(this.memberValues[memberIndex]);
    const dragged = memberIndex === selection.memberIndex ? selection.dragged : undefined;
    this.revertOverride = dragged && overrideParameter(architecture, session.getLayerViews(), dragged);
  }

  private evaluateEnsemble(rows: EncodedRows): EvaluationResult {
    const { architecture } = this.session.objective;
    const { memberIndex, dragged } = this.selection;
    if (!this.combinedSession) {
      const combined = combineMembers({ architecture, members: this.members });
      this.combinedSession = this.session.cloneForNetwork(combined.architecture, combined.weights);
    }
    this.combinedSession.restoreSnapshot(this.memberValues.flat());
    const memberViews = this.combinedSession.getLayerViews().slice(memberIndex * architecture.layers.length);
    const revertOverride = dragged && overrideParameter(architecture, memberViews, dragged);
    const result = evaluateEncodedRows(this.combinedSession, rows);
    revertOverride?.();
    return result;
  }

  private evaluateOutOfFold(rows: EncodedRows, memberIndices: Int32Array): EvaluationResult {
    const { units } = this.session.objective.architecture.output;
    const outputs = new Float64Array(rows.rowCount * units);
    let loss = 0;
    for (const [memberIndex, foldRows] of Map.groupBy(memberIndices.keys(), (row) => memberIndices[row])) {
      this.loadMember(memberIndex);
      const fold = evaluateEncodedRows(this.session, selectEncodedRows(rows, foldRows));
      foldRows.forEach((row, index) =>
        outputs.set(fold.outputs.subarray(index * units, (index + 1) * units), row * units),
      );
      loss += fold.meanLoss * foldRows.length;
    }
    this.loadMember(this.selection.memberIndex);
    return { meanLoss: loss / rows.rowCount, outputs };
  }
}
