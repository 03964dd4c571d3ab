// Traces one step of backpropagation in f64, exposing every intermediate value.

import type { Dataset } from '../data/dataset';
import { getOutputSpec } from '../data/encoding/encode';
import { getColumnValues } from '../data/parsing/parsed-column';
import type { Subset } from '../data/subset';
import { formatRowLocation } from '../data/table/table';
import { activations } from '../ir/activations';
import { backpropagate } from '../ir/backpropagate';
import { losses } from '../ir/losses';
import { createTensor, type Tensor } from '../ir/tensor';
import { checkMemberIndex, initializeMembers, replaceMembers } from '../model/ensemble';
import type { ParameterElement } from '../model/layers/explanation';
import { mapParameters } from '../model/layers/parameter-spec';
import { getTrainingSeed, type Model } from '../model/model';
import type { LayerWeights, Weights } from '../model/weights';
import { findLayersWithoutGradient } from '../training/gradient-flow';
import { createObjective, loadRows } from '../training/load-rows';
import { ModelSession, type RowRange } from '../training/model-session';
import { GradientPass, type GradientReader } from '../training/passes';
import { resolveLoss } from '../training/resolve-settings';
import type { TrainingSettings } from '../training/settings';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { runToCompletion } from '../util/generators';
import { pluralize } from '../util/text';

/** Above this many multiply-accumulate operations, gradients are not summed over the training rows. */
const MAX_TOTAL_GRADIENT_MAC_COUNT = 2e9;
const EPSILON = 1e-6;
const TRACED_ROW_RANGE: RowRange = { start: 0, count: 1 };

/** Whether an update minimizes the loss of the traced row or of all training rows. */
export type UpdateScope = 'row' | 'all';

interface LayerTrace {
  readonly incoming: Float64Array;
  readonly net: Float64Array;
  readonly output: Float64Array;
  /** The activation's derivative at `net`. */
  readonly activationDerivative?: Float64Array;
  /** The gradients with respect to `output` and `net`. Undefined where a step activation blocks them. */
  readonly outputGradient?: Float64Array;
  readonly delta?: Float64Array;
}

export interface Trace {
  readonly loss: number;
  readonly targets: Float64Array;
  readonly layers: readonly LayerTrace[];
  readonly gradients: GradientReader;
}

/** Adds the intermediate tensors of `pass` as graph outputs, so that their first row can be read. */
function exposeIntermediates(pass: GradientPass, targets: Tensor) {
  const { graph, layers, gradients } = pass;
  const addOptionalOutput = (value?: Tensor) => value && graph.addOutput(value);
  const exposed = layers.map(({ incoming, preActivation, output, activation }) => ({
    incoming: addOptionalOutput(incoming),
    net: addOptionalOutput(preActivation),
    output: addOptionalOutput(output),
    activationDerivative: activations[activation].isDifferentiable
      ? addOptionalOutput(backpropagate(graph, output, 1, [preActivation]).get(preActivation))
      : undefined,
    outputGradient: addOptionalOutput(gradients.get(output)),
    delta: addOptionalOutput(gradients.get(preActivation)),
  }));
  return { pass, exposed, targets: graph.addOutput(targets) };
}

type ExposedPass = ReturnType<typeof exposeIntermediates>;

export class Tracer {
  /** The table indices of the training rows, in ascending order. */
  readonly trainingRows: Int32Array;
  private cachedTotalGradients?: GradientReader;

  /** Traces one member of an ensemble as a single network. */
  static async start(sourceModel: Model, dataset: Dataset, memberIndex = 0): Promise<Tracer> {
    checkMemberIndex(sourceModel, memberIndex);
    const { document, architecture, encoding } = sourceModel;
    const model = replaceMembers(sourceModel, [
      initializeMembers(sourceModel, getTrainingSeed(document))[memberIndex],
    ]);
    const settings = {
      loss: resolveLoss(document.training, architecture, getOutputSpec(encoding)),
      labelSmoothing: 0,
      precision: 'f64',
    } as const;
    const { train } = dataset;
    const summedRowCount =
      train.rows.length * architecture.macCount > MAX_TOTAL_GRADIENT_MAC_COUNT ? 0 : train.rows.length;
    const subsets = [1, summedRowCount].map((rowCount) => ({
      ...train,
      rows: train.rows.subarray(0, rowCount),
    }));
    const objective = createObjective(model, subsets, settings);

    const outputSelector = createTensor({ rows: 1, columns: architecture.output.units }, 'state');
    const buildPass = (
      blockedLayers: Set<string>,
      ...[capacity, getOutputGradient]: [number, ConstructorParameters<typeof GradientPass>[3]?]
    ) => {
      const pass = new GradientPass(
        objective,
        capacity,
        (index) => !blockedLayers.has(architecture.layers[index].name),
        getOutputGradient,
      );
      return exposeIntermediates(pass, pass.graph.compute(objective.lowerTargets(pass.graph)));
    };
    const passes = {
      loss: buildPass(
        findLayersWithoutGradient(architecture, settings.loss),
        objective.getChunkRowCount(Math.max(1, summedRowCount)),
      ),
      output: buildPass(findLayersWithoutGradient(architecture), 1, (_, layers) => ({
        withRespectTo: layers[layers.length - 1].output,
        gradient: outputSelector,
      })),
    };
    const session = await ModelSession.start(objective, model.weights, settings, [
      passes.loss.pass.graph,
      passes.output.pass.graph,
    ]);
    loadRows(session, encoding, subsets, settings, new DiagnosticCollector());
    return new Tracer(model, train, settings.loss, session, passes, outputSelector, {
      start: 1,
      count: summedRowCount,
    });
  }

  private constructor(
    readonly model: Model,
    readonly train: Subset,
    readonly loss: TrainingSettings['loss'],
    private readonly session: ModelSession,
    private readonly passes: Record<'loss' | 'output', ExposedPass>,
    private readonly outputSelector: Tensor,
    private readonly summedRows: RowRange,
  ) {
    this.trainingRows = train.rows.slice().sort();
  }

  get weights(): Weights {
    return this.session.sourceWeights;
  }

  set weights(weights: Weights) {
    weights.forEach((layerWeights, index) => this.session.setLayerWeights(index, layerWeights));
    this.cachedTotalGradients = undefined;
  }

  /** Loads table row `row` for tracing, and returns its location in the file. */
  selectRow(row: number): string {
    const { session, train, model, loss } = this;
    const { table } = train;
    if (row >= table.rowCount)
      throw new InputError(
        'invalid-argument',
        `${table.name} has ${pluralize(table.rowCount, 'row')}, indexed from 0, so row ${row} is out of range.`,
      );
    if (train.targets.some((target) => Number.isNaN(getColumnValues(target)[row])))
      throw new InputError(
        'missing-values',
        `${formatRowLocation(table, row)} has no target value, so it cannot be traced.`,
      );
    for (const dataTensor of [session.objective.inputs, session.objective.targets])
      session.runtime.getTableView(dataTensor).values.fill(0, 0, dataTensor.columns);
    loadRows(
      session,
      model.encoding,
      [{ ...train, rows: Int32Array.of(row) }],
      { loss, labelSmoothing: 0, precision: 'f64' },
      new DiagnosticCollector(),
    );
    return formatRowLocation(table, row);
  }

  /** Differentiates the row's loss, or output `outputIndex` if it is defined. */
  traceRow(outputIndex?: number): Trace {
    const { session } = this;
    const { pass, exposed, targets } = this.passes[outputIndex === undefined ? 'loss' : 'output'];
    session.runtime.getMatrixView(this.outputSelector).values.fill(0)[outputIndex ?? 0] = 1;
    const loss = runToCompletion(pass.runOnRows(session, TRACED_ROW_RANGE));
    const readFirstRow = (values: Tensor) =>
      Float64Array.from(session.runtime.getMatrixView(values).values.subarray(0, values.columns));
    const layers = exposed.map(
      (layer) =>
        Object.fromEntries(
          Object.entries(layer).map(([key, values]) => [key, values && readFirstRow(values)]),
        ) as unknown as LayerTrace,
    );
    return { loss, layers, targets: readFirstRow(targets), gradients: pass.createGradientReader(session) };
  }

  /**
   * Returns the gradients over all training rows, summed or averaged as the loss is. Returns undefined above
   * `MAX_TOTAL_GRADIENT_MAC_COUNT`.
   */
  computeTotalGradients(): GradientReader | undefined {
    const { session, summedRows, passes } = this;
    if (summedRows.count === 0 || this.cachedTotalGradients) return this.cachedTotalGradients;
    runToCompletion(passes.loss.pass.runOnRows(session, summedRows));
    return (this.cachedTotalGradients = passes.loss.pass.createGradientReader(
      session,
      losses[this.loss].reduction === 'sum' ? 1 : 1 / summedRows.count,
    ));
  }

  /** Returns the row's loss at the parameter ± `EPSILON`, and the central-difference gradient. */
  computeFiniteDifference(
    ownerIndex: number,
    { name, row, column }: ParameterElement,
  ): {
    step: number;
    lossPlus: number;
    lossMinus: number;
    gradient: number;
  } {
    const view = this.session.getLayerViews()[ownerIndex][name];
    if (!view) throw new Error(`The layer at index ${ownerIndex} has no parameter ${name}`);
    const flatIndex = view.getIndex(column, row);
    const value = view.values[flatIndex];
    const [lossPlus, lossMinus] = [EPSILON, -EPSILON].map((offset) => {
      view.values[flatIndex] = value + offset;
      return this.session.evaluate(TRACED_ROW_RANGE).meanLoss;
    });
    view.values[flatIndex] = value;
    return { step: EPSILON, lossPlus, lossMinus, gradient: (lossPlus - lossMinus) / (2 * EPSILON) };
  }

  computeGradients(scope: UpdateScope): GradientReader {
    const gradients = scope === 'row' ? this.traceRow().gradients : this.computeTotalGradients();
    if (gradients) return gradients;
    throw new InputError(
      'limit-exceeded',
      `The gradient over ${pluralize(this.trainingRows.length, 'training row')} is too expensive to trace. Apply the update for one row instead.`,
    );
  }

  /** Returns the weights after w ← w − γ ∂E/∂w. Frozen, pruned and gradient-free weights are unchanged. */
  computeUpdatedWeights(scope: UpdateScope, learningRate: number): Weights {
    const gradients = this.computeGradients(scope);
    const applyUpdate = (value: number, gradient: number) =>
      Number.isNaN(gradient) ? value : value - learningRate * gradient;
    return this.weights.map((weights, index): LayerWeights => {
      if (this.model.architecture.layers[index].frozen) return weights;
      return mapParameters(weights, (parameter, name) => {
        const { values, columnCount, pruningMask } = parameter;
        const getGradient = (flatIndex: number) =>
          pruningMask?.[flatIndex]
            ? 0
            : gradients.getElement(index, name, Math.floor(flatIndex / columnCount), flatIndex % columnCount);
        return {
          ...parameter,
          values: values.map((value, flatIndex) => applyUpdate(value, getGradient(flatIndex))),
        };
      });
    });
  }
}

/** Returns 'all' if `batchSize` covers every training row, otherwise 'row'. */
export const getDefaultUpdateScope = (
  { batchSize }: Partial<TrainingSettings>,
  trainingRowCount: number,
): UpdateScope => (batchSize === 'full' || (batchSize ?? 1) >= trainingRowCount ? 'all' : 'row');
