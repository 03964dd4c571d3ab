import { backpropagate } from '../../ir/backpropagate';
import { sub } from '../../ir/expression';
import { Graph } from '../../ir/graph';
import { createTensor, type Tensor } from '../../ir/tensor';
import { countLayerParameters } from '../../model/architecture';
import { mapParameters } from '../../model/layers/parameter-spec';
import { InputError } from '../../util/errors';
import { formatCount } from '../../util/format';
import { factorizeCholesky } from '../linear-algebra/cholesky';
import { GramAccumulator } from '../linear-algebra/gram-accumulator';
import { dotProduct } from '../linear-algebra/vector';
import type { ModelSession } from '../model-session';
import type { Objective } from '../objective';
import type { TrainingAlgorithm } from '../optimizer';
import { lowerBatchForward } from '../passes';
import { createOptimizerFromGenerator, type WorkUnit } from './generator-adapter';
import { ParameterVector } from './parameter-vector';
import { listSettingsExcept, requireLoss, requireNoDropout } from './requirements';

const DAMPING = { initial: 0.001, factor: 10, min: 1e-20, max: 1e10 };
const GRADIENT_TOLERANCE = 1e-7;
/** JᵀJ takes quadratic memory and cubic time in the parameter count. */
const MAX_PARAMETERS = 2000;
const MACS_PER_YIELD = 2e6;

/** Builds a graph for one data row: its residuals, and the Jacobian row of the one-hot `outputSelector`. */
function lowerJacobianRow(objective: Objective) {
  const graph = new Graph(1);
  const outputSelector = createTensor({ rows: 1, columns: objective.architecture.output.units }, 'state');
  const { output } = lowerBatchForward(graph, objective);
  const residuals = graph.addOutput(graph.compute(sub(output, objective.lowerTargets(graph))));
  const gradients = backpropagate(
    graph,
    output,
    outputSelector,
    objective.trainableParameters.map(({ value }) => value),
  );
  const addGradientOutput = (value: Tensor) => {
    const gradient = gradients.get(value);
    return gradient && graph.addOutput(gradient);
  };
  return {
    graph,
    outputSelector,
    residuals,
    derivatives: objective.parameters.map((layer) => mapParameters(layer, addGradientOutput)),
  };
}

/** Returns a generator function that computes [J e]ᵀ[J e], which contains JᵀJ, Jᵀe and eᵀe. */
function createNormalEquationBuilder(
  { runtime }: ModelSession,
  parameters: ParameterVector,
  jacobianRow: ReturnType<typeof lowerJacobianRow>,
  rowCount: number,
) {
  const parameterCount = parameters.count;
  const [gram, runJacobianRow, derivativeIndices, memory] = [
    new GramAccumulator(parameterCount + 1),
    runtime.getCompiledFunction(jacobianRow.graph),
    parameters.getMemoryIndices(jacobianRow.derivatives),
    runtime.memoryView,
  ];
  const [outputSelector, residuals] = [
    runtime.getMatrixView(jacobianRow.outputSelector).values,
    runtime.getMatrixView(jacobianRow.residuals).values,
  ];
  const rowsPerYield = Math.ceil(MACS_PER_YIELD / parameterCount ** 2);
  function addRows(outputIndex: number, start: number, end: number): void {
    const { rowBuffer } = gram;
    for (let rowIndex = start; rowIndex < end; rowIndex++) {
      runJacobianRow(rowIndex, 1);
      const rowOffset = gram.allocateRow();
      for (let index = 0; index < parameterCount; index++)
        rowBuffer[rowOffset + index] = memory[derivativeIndices[index]];
      rowBuffer[rowOffset + parameterCount] = residuals[outputIndex];
    }
  }
  return function* (): Generator<number, Float64Array> {
    for (let outputIndex = 0; outputIndex < jacobianRow.outputSelector.columns; outputIndex++) {
      outputSelector.fill(0)[outputIndex] = 1;
      for (let start = 0; start < rowCount; start += rowsPerYield) {
        addRows(outputIndex, start, Math.min(rowCount, start + rowsPerYield));
        yield Math.min(rowCount, rowsPerYield) * parameterCount ** 2;
      }
    }
    return gram.takeSum();
  };
}

/**
 * Solves (JᵀJ + μI) Δ = −Jᵀe. μ decreases after a step that reduces the loss, and otherwise increases. An
 * epoch is one accepted step.
 */
export const levenbergMarquardt: TrainingAlgorithm = {
  needsGradients: true,
  defaults: { learningRate: 1, loss: 'mse', batchSize: 'full', precision: 'f64' },
  ignoredSettings: listSettingsExcept('epochs', 'patience', 'l2', 'restarts'),
  defaultLayers: { createHiddenLayers: () => [{ units: 10, activation: 'tanh' }] },
  validate(architecture, settings) {
    requireLoss(settings, 'mse', 'sse');
    requireNoDropout(architecture, settings);
    const parameterCount = architecture.layers.reduce(
      (sum, layer) => sum + (layer.frozen ? 0 : countLayerParameters(layer)),
      0,
    );
    if (parameterCount > MAX_PARAMETERS)
      throw new InputError(
        'unsupported-algorithm',
        `levenbergMarquardt supports at most ${formatCount(MAX_PARAMETERS)} parameters, and this network trains ${formatCount(parameterCount)}. Use "lbfgs" (L-BFGS).`,
        ['training', 'algorithm'],
      );
  },
  createPlan(objective, { l2, loss }, trainingRowCount) {
    const jacobianRow = lowerJacobianRow(objective);
    // Factors that convert the mean loss and the L2 penalty to the scale of eᵀe.
    const lossScale = trainingRowCount * (loss === 'sse' ? 2 : objective.architecture.output.units);
    const ridge = loss === 'sse' ? l2 : (l2 * lossScale) / 2;
    return {
      graphs: [jacobianRow.graph],
      createOptimizer(_, session) {
        const parameters = new ParameterVector(session);
        const { count: parameterCount, decayedCount } = parameters;
        const buildNormalEquations = createNormalEquationBuilder(
          session,
          parameters,
          jacobianRow,
          trainingRowCount,
        );
        let weights = parameters.readValues();
        function* evaluateObjective() {
          const { meanLoss } = yield* session.evaluateInChunks({ start: 0, count: trainingRowCount });
          const currentWeights = parameters.readValues();
          return {
            meanLoss,
            objectiveValue:
              lossScale * meanLoss + ridge * dotProduct(currentWeights, currentWeights, decayedCount),
          };
        }

        function* runEpochs(): Generator<WorkUnit, number> {
          let [current, damping] = [yield* evaluateObjective(), DAMPING.initial];
          for (;;) {
            const sums = yield* buildNormalEquations();
            const getPenalty = (index: number) => (index < decayedCount ? ridge : 0);
            const gradient = weights.map(
              (weight, index) =>
                sums[parameterCount * (parameterCount + 1) + index] + getPenalty(index) * weight,
            );
            if (Math.sqrt(dotProduct(gradient, gradient)) < GRADIENT_TOLERANCE) return current.meanLoss;
            for (; ; damping *= DAMPING.factor) {
              if (damping >= DAMPING.max) return current.meanLoss;
              const solve = yield* factorizeCholesky(
                parameterCount,
                (a, b) => sums[a * (parameterCount + 1) + b] + (a === b ? damping + getPenalty(a) : 0),
              );
              if (!solve) continue;
              parameters.writeValues(weights, solve(gradient), -1);
              const candidate = yield* evaluateObjective();
              if (candidate.objectiveValue < current.objectiveValue) {
                [current, weights] = [candidate, parameters.readValues()];
                break;
              }
              parameters.writeValues(weights);
            }
            damping = Math.max(DAMPING.min, damping / DAMPING.factor);
            yield current;
          }
        }
        return createOptimizerFromGenerator(runEpochs(), {
          finalizeWeights: () => parameters.writeValues(weights),
        });
      },
    };
  },
};
