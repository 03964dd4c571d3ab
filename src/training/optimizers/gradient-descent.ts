// The training step shared by the first-order optimizers. Each supplies only its UpdateRule.

import type { WasmRuntime } from '../../engine/runtime';
import {
  add,
  clamp,
  div,
  flushToZero,
  min,
  mul,
  neg,
  sign,
  sqrt,
  square,
  sub,
  type Expr,
} from '../../ir/expression';
import { findLookup, Graph } from '../../ir/graph';
import { losses } from '../../ir/losses';
import { createTensor, SCALAR_SHAPE, type Shape, type Tensor } from '../../ir/tensor';
import { Random } from '../../util/random';
import { EmbeddingPrior, TABLE_STEP_FACTOR } from '../embedding-prior';
import type { ModelSession } from '../model-session';
import { computePriorEntropy, computeShrinkageFactor } from '../noise-shrinkage';
import type { Objective, TrainableParameter } from '../objective';
import type { Optimizer, OptimizerPlan, TrainingAlgorithm } from '../optimizer';
import type { TrainingSettings } from '../settings';
import { createBucketAverager } from '../table-rows';
import { addWeightAveraging } from '../weight-averaging';
import { createDenseAccess, createSparseAccess, type ParameterAccess } from './parameter-access';

/** Declares optimizer state that persists between steps, applies `update`, and returns the new value. */
type DeclareState = (update: (previous: Expr) => Expr, initial?: number) => Expr;
/** Evaluates `value` into a tensor, before any tensor that it reads is updated. */
type Materialize = (value: Expr) => Expr;

/**
 * Appends the per-step values common to all parameters. Returns a function that builds the amount to subtract
 * from one parameter.
 */
type UpdateRule = (step: {
  readonly graph: Graph;
  readonly settings: TrainingSettings;
  readonly learningRate: Tensor;
  readonly declareState: DeclareState;
}) => (gradient: Expr, declareState: DeclareState, materialize: Materialize) => Expr;

/** As in PyTorch's clip_grad_norm_. */
const CLIP_EPSILON = 1e-6;
const MIN_SQUARE = 1e-37;
/** The fixed cost of a step, in multiply-accumulates. */
const STEP_OVERHEAD_MACS = 2000;
const MIN_PARAMETERS_TO_SORT = 30_000;

/** An exponential moving average without its factor 1 − `decay`, which a rule can fold into its step size. */
export const createDecayingSum =
  (decay: number, value: Expr) =>
  (previous: Expr): Expr =>
    flushToZero(add(value, mul(decay, previous)));

/** The same for `value`². Adding MIN_SQUARE prevents denormals at no extra cost. */
export const createDecayingSquareSum =
  (decay: number, value: Expr) =>
  (previous: Expr): Expr =>
    add(add(MIN_SQUARE, square(value)), mul(decay, previous));

/** Moves `value` toward 0 by `amount`, stopping at 0: the proximal operator of L1. */
const softThreshold = (value: Expr, amount: Expr): Expr => sub(value, clamp(value, neg(amount), amount));

interface ParameterUpdate extends TrainableParameter {
  readonly access: ParameterAccess;
  /** The values to update, as `access` reads them. */
  readonly current: Tensor;
  readonly lossGradient: Expr;
  /** Accumulates the gradient over the chunks of a batch, or over the occurrences of a table entry. */
  readonly sum?: Tensor;
}

function buildClipFactor(
  graph: Graph,
  updates: ParameterUpdate[],
  gradients: Tensor[],
  clipNorm: number,
): Expr {
  if (clipNorm === 0) return 1;
  const squaredNorms = updates.map(({ access }, index) =>
    graph.reduceColumns('add', graph.sumRows(graph.compute(access.buildSquaredNormTerms(gradients[index])))),
  );
  return graph.compute(min(div(clipNorm, add(sqrt(add(...squaredNorms)), CLIP_EPSILON)), 1));
}

class GradientDescentPlan implements OptimizerPlan {
  readonly learningRate = createTensor(SCALAR_SHAPE, 'state');
  readonly rowScale = createTensor(SCALAR_SHAPE, 'state');
  readonly inverseChunkRowCount = createTensor(SCALAR_SHAPE, 'state');
  /** The learning rate times the `adaptiveDecay` factor. */
  readonly decayRate = createTensor(SCALAR_SHAPE, 'state');
  /** The learning rate times `computeShrinkageFactor` of the previous epoch's loss. */
  readonly noiseRate = createTensor(SCALAR_SHAPE, 'state');
  readonly initialValues = new Map<Tensor, number>();
  readonly batchRowCount: number;
  /** Runs on each chunk of a batch. If a batch is one chunk, it also updates the weights. */
  readonly gradientGraph: Graph;
  readonly updateGraph?: Graph;
  readonly graphs: Graph[];
  readonly totalLoss: Tensor;
  readonly prior?: EmbeddingPrior;

  constructor(
    rule: UpdateRule,
    readonly objective: Objective,
    readonly settings: TrainingSettings,
    readonly trainingRowCount: number,
  ) {
    this.batchRowCount = Math.min(
      trainingRowCount,
      settings.batchSize === 'full' ? Infinity : settings.batchSize,
    );
    const gradientGraph = (this.gradientGraph = new Graph(objective.getChunkRowCount(this.batchRowCount)));
    const updateGraph = (this.updateGraph =
      gradientGraph.batchCapacity < this.batchRowCount ? new Graph(this.batchRowCount) : undefined);
    this.graphs = updateGraph ? [gradientGraph, updateGraph] : [gradientGraph];

    // Append the rule's common values first, so that each update can be fused into its gradient's product.
    const graph = updateGraph ?? gradientGraph;
    const buildStep = rule({
      graph,
      settings,
      learningRate: this.learningRate,
      declareState: this.createStateDeclarer(createDenseAccess(graph, SCALAR_SHAPE), SCALAR_SHAPE),
    });
    this.prior = settings.embeddingPrior ? new EmbeddingPrior(objective) : undefined;
    const adversarialOptions =
      settings.adversarial > 0
        ? { distance: settings.adversarial, inverseRowCount: this.inverseChunkRowCount }
        : undefined;
    const { totalLoss, gradients } = objective.lowerGradients(
      gradientGraph,
      this.rowScale,
      adversarialOptions,
      this.prior?.addNoise,
    );
    this.totalLoss = totalLoss;
    // Only the indices of the lookups are used. The rest of this forward pass is dead code.
    if (updateGraph) objective.lowerForward(updateGraph);
    const updates = objective.trainableParameters.map((parameter): ParameterUpdate => {
      const { value, segments } = parameter;
      const sum = segments
        ? this.accumulateTableGradient(value, gradients)
        : updateGraph && this.accumulateGradient(value, gradients);
      const access = segments ? createSparseAccess(graph, value) : createDenseAccess(graph, value);
      const lossGradient = sum ? access.read(sum) : (gradients.get(value) ?? 0);
      return { ...parameter, access, current: access.read(value), lossGradient, sum };
    });
    this.appendUpdate(graph, updates, buildStep);
    for (const { access, sum } of updates) if (sum) access.write(sum, 0);
  }

  createOptimizer(runtime: WasmRuntime, { trainableValues }: ModelSession): Optimizer {
    for (const [state, value] of this.initialValues) runtime.getMatrixView(state).values.fill(value);
    this.prior?.initializeNoiseScales(runtime, this.trainingRowCount);
    const optimizer = createDescentOptimizer(this, runtime);
    const { weightAveraging, epochs } = this.settings;
    if (weightAveraging === 0) return optimizer;
    const stepCount = (epochs * this.trainingRowCount) / this.gradientGraph.batchCapacity;
    return addWeightAveraging(optimizer, trainableValues, weightAveraging * stepCount);
  }

  private accumulateGradient(parameter: Tensor, gradients: Map<Tensor, Tensor>): Tensor {
    const sum = createTensor(parameter, 'state');
    return this.gradientGraph.assign(sum, add(sum, gradients.get(parameter) ?? 0));
  }

  /** Scatters the gradient of the looked-up entries, and leaves the dense gradient of `table` as dead code. */
  private accumulateTableGradient(table: Tensor, gradients: Map<Tensor, Tensor>): Tensor {
    const { gradientGraph: graph, prior, rowScale } = this;
    const lookup = findLookup(graph, table);
    const gradient = add(
      gradients.get(lookup.out) ?? 0,
      mul(rowScale, prior?.buildGradient(graph, lookup) ?? 0),
    );
    return graph.scatter(
      'add',
      createTensor(table, 'state'),
      lookup.indices,
      graph.compute(gradient, lookup.out),
    );
  }

  private createStateDeclarer(access: ParameterAccess, shape: Shape): DeclareState {
    return (update, initial = 0) => {
      const state = createTensor(shape, 'state');
      if (initial !== 0) this.initialValues.set(state, initial);
      return access.write(state, update(access.read(state)));
    };
  }

  private appendUpdate(graph: Graph, updates: ParameterUpdate[], buildStep: ReturnType<UpdateRule>): void {
    const { l1, l2, weightDecay, noiseShrinkage, inputShrinkage, clipNorm } = this.settings;
    const gradients = updates.map(({ access, current, lossGradient, mask, isDecayed }) => {
      const penalty = isDecayed ? add(mul(l2, current), mul(l1, sign(current))) : 0;
      return graph.compute(mul(add(lossGradient, penalty), mask ? access.read(mask) : 1), access.shape);
    });
    const clipFactor = buildClipFactor(graph, updates, gradients, clipNorm);

    const shrinkage = add(mul(inputShrinkage, this.decayRate), mul(noiseShrinkage, this.noiseRate));

    updates.forEach(({ access, value, current, isDecayed, readsOnlyInputs, segments }, index) => {
      const materialize: Materialize = (expr) => graph.compute(expr, access.shape);
      const step = buildStep(
        materialize(mul(gradients[index], clipFactor)),
        this.createStateDeclarer(access, value),
        materialize,
      );
      const stepFactor = segments && this.prior ? TABLE_STEP_FACTOR : 1;
      const decayed = sub(
        current,
        add(mul(stepFactor, step), isDecayed ? mul(weightDecay, this.decayRate, current) : 0),
      );
      const updated =
        readsOnlyInputs && shrinkage !== 0 ? softThreshold(materialize(decayed), shrinkage) : decayed;
      access.write(value, l2 > 0 || weightDecay > 0 ? flushToZero(updated) : updated);
    });
  }
}

function createDescentOptimizer(plan: GradientDescentPlan, runtime: WasmRuntime): Optimizer {
  const { objective, settings, trainingRowCount, batchRowCount } = plan;
  const runGradientPass = runtime.getCompiledFunction(plan.gradientGraph);
  const runUpdate = plan.updateGraph && runtime.getCompiledFunction(plan.updateGraph);
  const chunkRowCount = plan.gradientGraph.batchCapacity;
  const [rate, decayRate, noiseRate, rowScale, inverseChunkRowCount, totalLoss] = [
    plan.learningRate,
    plan.decayRate,
    plan.noiseRate,
    plan.rowScale,
    plan.inverseChunkRowCount,
    plan.totalLoss,
  ].map((stateTensor) => runtime.getMatrixView(stateTensor).values);
  const outputCount = plan.totalLoss.columns;
  const rowOrder = runtime.getInt32View(objective.rowOrder).subarray(0, trainingRowCount);
  const dropoutKey = runtime.getInt32View(objective.dropoutKey);
  const random = new Random(settings.seed, 'descent');
  const { parameterCount, macCount, inputCount } = objective.architecture;
  const isMeanReduction = losses[settings.loss].reduction === 'mean';
  const shouldShuffle = settings.shuffle && batchRowCount < trainingRowCount;
  // Rows are stored by class. Adjacent rows of one class share more zeros, which sparse products skip.
  const shouldSortBatches = shouldShuffle && parameterCount > MIN_PARAMETERS_TO_SORT;
  const rowMacCount = 3 * macCount + (settings.adversarial > 0 ? 2 * (macCount + inputCount ** 2) : 0);
  const priorEntropy =
    settings.noiseShrinkage > 0 ? computePriorEntropy(runtime, objective, trainingRowCount) : Infinity;
  const priorLossScale = plan.prior && runtime.getMatrixView(plan.prior.lossScale).values;
  const averageBuckets = createBucketAverager(runtime, objective, trainingRowCount);
  let row = 0;
  let batchStart = 0;
  let batchEnd = 0;

  function getMeanLoss(): number {
    let sum = 0;
    for (let outputIndex = 0; outputIndex < outputCount; outputIndex++) sum += totalLoss[outputIndex];
    return sum / Math.max(1, row);
  }

  return {
    stepMacCount: rowMacCount * chunkRowCount + STEP_OVERHEAD_MACS,
    beginEpoch(learningRate) {
      if (shouldShuffle) random.shuffle(rowOrder);
      rate[0] = learningRate;
      decayRate[0] = learningRate * (settings.adaptiveDecay && row > 0 ? Math.min(1, getMeanLoss()) : 1);
      // A squared error is a negative log-likelihood times twice the residual variance.
      if (priorLossScale)
        priorLossScale[0] =
          settings.loss === 'crossEntropy' ? 1 : (2 * (row > 0 ? getMeanLoss() : 1)) / outputCount;
      noiseRate[0] = learningRate * computeShrinkageFactor(getMeanLoss() / priorEntropy);
      for (let outputIndex = 0; outputIndex < outputCount; outputIndex++) totalLoss[outputIndex] = 0;
      row = batchEnd = 0;
    },
    step() {
      if (row === batchEnd) {
        batchStart = row;
        batchEnd = Math.min(row + batchRowCount, trainingRowCount);
        if (shouldSortBatches) rowOrder.subarray(row, batchEnd).sort();
        rowScale[0] = isMeanReduction ? 1 / (batchEnd - row) : 1;
      }
      const rowCount = Math.min(chunkRowCount, batchEnd - row);
      inverseChunkRowCount[0] = 1 / rowCount;
      dropoutKey[0] = random.nextInt32();
      runGradientPass(row, rowCount);
      row += rowCount;
      if (row === batchEnd) runUpdate?.(batchStart, batchEnd - batchStart);
      if (row === trainingRowCount) averageBuckets();
      return row === trainingRowCount;
    },
    getMeanLoss,
  };
}

export function defineGradientDescent({
  rule,
  ...options
}: Pick<TrainingAlgorithm, 'defaults' | 'ignoredSettings'> & { rule: UpdateRule }): TrainingAlgorithm {
  return {
    ...options,
    needsGradients: true,
    trainsTables: true,
    createPlan: (objective, settings, rowCount) =>
      new GradientDescentPlan(rule, objective, settings, rowCount),
  };
}
