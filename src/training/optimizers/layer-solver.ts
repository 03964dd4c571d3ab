// Solves for one layer's weights in a single epoch, so that its pre-activations match the targets.

import { sub } from '../../ir/expression';
import { toVector, type LayerWeights } from '../../model/weights';
import { RunError } from '../../util/errors';
import { factorizeDamped, type LinearSolver } from '../linear-algebra/cholesky';
import { GramAccumulator } from '../linear-algebra/gram-accumulator';
import type { ModelSession, RowRange } from '../model-session';
import type { Objective } from '../objective';
import type { OptimizerPlan } from '../optimizer';
import { GradientPass, LayerInputPass } from '../passes';
import { createOptimizerFromGenerator } from './generator-adapter';

/** Iterative refinement recovers the precision that the normal equations lose. */
const MAX_REFINEMENT_ITERATIONS = 4;
const CONVERGENCE_TOLERANCE = 1e-7;

/** One layer's weights, with the bias as a last column. */
export class LayerSolver {
  private readonly columnCount: number;
  /** The weights of each unit, initially zero. */
  readonly unitWeights: Float64Array[];
  private readonly residualPass: GradientPass;
  private readonly inputPass: LayerInputPass;

  constructor(
    private readonly objective: Objective,
    private readonly layerIndex: number,
    private readonly trainingRange: RowRange,
  ) {
    const { weightRowCount, weightColumnCount, hasBias } = objective.architecture.layers[layerIndex];
    this.columnCount = weightColumnCount + Number(hasBias);
    this.unitWeights = Array.from({ length: weightRowCount }, () => new Float64Array(this.columnCount));
    this.inputPass = new LayerInputPass(objective, layerIndex);
    this.residualPass = new GradientPass(
      objective,
      objective.getChunkRowCount(trainingRange.count),
      (layer) => layer === layerIndex,
      (graph, layers) => ({
        withRespectTo: layers[layerIndex].preActivation,
        gradient: sub(layers[layerIndex].preActivation, objective.lowerTargets(graph)),
      }),
    );
  }

  /** Returns Σ (pre-activation − target) x per unit, at `unitWeights`. Pruned connections get 0. */
  *computeGradients(session: ModelSession): Generator<number, Float64Array[]> {
    const { layerIndex } = this;
    const { weightColumnCount } = this.objective.architecture.layers[layerIndex];
    this.writeWeights(session);
    yield* this.residualPass.runOnRows(session, this.trainingRange);
    const sums = this.residualPass.createGradientReader(session);
    return this.unitWeights.map((weights, row) =>
      weights.map((_, column) =>
        column === weightColumnCount
          ? sums.getBias(layerIndex, row)
          : this.isPruned(session, row, column)
            ? 0
            : sums.getWeight(layerIndex, row, column),
      ),
    );
  }

  /**
   * Minimizes Σ (pre-activation − target)² + `ridge` Σ w².
   * @param usesUniformDamping If true, selects the minimum-norm solution, as the pseudo-inverse does.
   */
  *solve(session: ModelSession, ridge: number, usesUniformDamping: boolean): Generator<number, void> {
    const { weightColumnCount } = this.objective.architecture.layers[this.layerIndex];
    const { columnCount } = this;
    const { gramMatrix, origin } = yield* this.computeGramMatrix(
      session,
      columnCount > weightColumnCount && !usesUniformDamping,
    );
    const solvers: LinearSolver[] = [];
    for (const row of this.unitWeights.keys()) {
      const getElement = (a: number, b: number) =>
        this.isPruned(session, row, a) || this.isPruned(session, row, b)
          ? Number(a === b)
          : gramMatrix[a * columnCount + b] + (a === b && a < weightColumnCount ? ridge : 0);
      const solver =
        row > 0 && !session.sourceWeights[this.layerIndex].weight?.pruningMask
          ? solvers[0]
          : yield* factorizeDamped(columnCount, getElement, usesUniformDamping);
      if (!solver)
        throw new RunError(
          'numeric-overflow',
          'The normal equations overflowed. Scale the inputs with "data.scale".',
        );
      solvers.push(solver);
    }

    for (
      let iteration = 0, maxRelativeChange = Infinity;
      iteration < MAX_REFINEMENT_ITERATIONS && maxRelativeChange > CONVERGENCE_TOLERANCE;
      iteration++
    ) {
      const gradients = yield* this.computeGradients(session);
      maxRelativeChange = 0;
      this.unitWeights.forEach((weights, row) => {
        const biasGradient = gradients[row].at(weightColumnCount) ?? 0;
        const step = solvers[row](
          gradients[row].map((gradient, column) =>
            column === weightColumnCount || this.isPruned(session, row, column)
              ? gradient
              : gradient - origin[column] * biasGradient + ridge * weights[column],
          ),
        );
        for (let column = 0; column < weightColumnCount && columnCount > weightColumnCount; column++)
          step[weightColumnCount] -= origin[column] * step[column];
        step.forEach((delta, column) => {
          weights[column] -= delta;
          maxRelativeChange = Math.max(maxRelativeChange, Math.abs(delta / weights[column]) || 0);
        });
      });
    }
  }

  /** Returns a plan whose single epoch runs `fitWeights`. */
  createPlan(fitWeights: (session: ModelSession) => Generator<number, void>): OptimizerPlan {
    const runEpoch = function* (this: LayerSolver, session: ModelSession) {
      for (const weights of this.unitWeights) weights.fill(0);
      yield* fitWeights(session);
      this.writeWeights(session);
      return (yield* session.evaluateInChunks(this.trainingRange)).meanLoss;
    };
    return {
      graphs: [this.residualPass.graph, this.inputPass.graph],
      createOptimizer: (_, session) => createOptimizerFromGenerator(runEpoch.call(this, session)),
    };
  }

  private isPruned(session: ModelSession, row: number, column: number): boolean {
    const { pruningMask, columnCount = 0 } = session.sourceWeights[this.layerIndex].weight ?? {};
    return column < columnCount && pruningMask?.[row * columnCount + column] === 1;
  }

  /**
   * `shouldShiftOrigin` subtracts the first row from every row to improve conditioning. It requires a bias.
   */
  private *computeGramMatrix(
    session: ModelSession,
    shouldShiftOrigin: boolean,
  ): Generator<number, { gramMatrix: Float64Array; origin: Float64Array }> {
    const { weightColumnCount } = this.objective.architecture.layers[this.layerIndex];
    const gram = new GramAccumulator(this.columnCount);
    const origin = new Float64Array(weightColumnCount);
    let needsOrigin = shouldShiftOrigin;
    const chunks = this.inputPass.runOnRows(session, this.trainingRange, (values, start) => {
      if (needsOrigin) origin.forEach((_, column) => (origin[column] = values[start + column]));
      needsOrigin = false;
      const [{ rowBuffer }, rowOffset] = [gram, gram.allocateRow()];
      for (let column = 0; column < weightColumnCount; column++)
        rowBuffer[rowOffset + column] = values[start + column] - origin[column];
      if (gram.columnCount > weightColumnCount) rowBuffer[rowOffset + weightColumnCount] = 1;
    });
    for (const macCount of chunks)
      yield macCount + this.inputPass.graph.batchCapacity * this.columnCount ** 2;
    return { gramMatrix: gram.takeSum(), origin };
  }

  private writeWeights(session: ModelSession): void {
    const { weightRowCount, weightColumnCount, hasBias } =
      this.objective.architecture.layers[this.layerIndex];
    const values = new Float64Array(weightRowCount * weightColumnCount);
    this.unitWeights.forEach((weights, row) =>
      values.set(weights.subarray(0, weightColumnCount), row * weightColumnCount),
    );
    const layerWeights: LayerWeights = {
      weight: {
        rowCount: weightRowCount,
        columnCount: weightColumnCount,
        values,
        pruningMask: session.sourceWeights[this.layerIndex].weight?.pruningMask,
      },
      bias: hasBias
        ? toVector(Float64Array.from(this.unitWeights, (weights) => weights[weightColumnCount]))
        : undefined,
    };
    session.setLayerWeights(this.layerIndex, layerWeights);
  }
}
