import { losses } from '../../ir/losses';
import { addScaled, dotProduct } from '../linear-algebra/vector';
import type { TrainingAlgorithm } from '../optimizer';
import { GradientPass } from '../passes';
import { createOptimizerFromGenerator, type WorkUnit } from './generator-adapter';
import { ParameterVector } from './parameter-vector';
import { listSettingsExcept, requireNoDropout } from './requirements';

const HISTORY_SIZE = 10;
/** The Wolfe condition constants c₁ and c₂. */
const WOLFE = { sufficientDecrease: 1e-4, curvature: 0.9 };
const MAX_LINE_SEARCH_STEPS = 30;
const GRADIENT_TOLERANCE = 1e-9;

interface Iterate {
  readonly weights: Float64Array;
  readonly gradient: Float64Array;
  /** The loss plus the L2 penalty. */
  readonly objectiveValue: number;
  readonly meanLoss: number;
}

/** The L-BFGS pair: s = `step`, y = `gradientChange`, and s · y = `curvature`. */
interface CurvaturePair {
  readonly step: Float64Array;
  readonly gradientChange: Float64Array;
  readonly curvature: number;
}

type EvaluateStep = (
  origin: Iterate,
  direction: Float64Array,
  stepSize: number,
) => Generator<number, Iterate>;

/** The two-loop recursion. Without `pairs`, returns the negative gradient, clipped to norm 1. */
function computeSearchDirection({ gradient }: Iterate, pairs: readonly CurvaturePair[]): Float64Array {
  const direction = gradient.map((derivative) => -derivative);
  const alphas = pairs
    .toReversed()
    .map(({ step, gradientChange, curvature }) => {
      const alpha = dotProduct(step, direction) / curvature;
      addScaled(direction, -alpha, gradientChange);
      return alpha;
    })
    .reverse();
  const lastPair = pairs.at(-1);
  const scale = lastPair
    ? lastPair.curvature / dotProduct(lastPair.gradientChange, lastPair.gradientChange)
    : Math.min(1, 1 / Math.sqrt(dotProduct(gradient, gradient)));
  addScaled(direction, scale - 1, direction);
  pairs.forEach(({ step, gradientChange, curvature }, index) =>
    addScaled(direction, alphas[index] - dotProduct(gradientChange, direction) / curvature, step),
  );
  return direction;
}

/**
 * Searches for a step that satisfies the Wolfe conditions. Otherwise returns the last point with sufficient
 * decrease, or undefined.
 */
function* runLineSearch(
  origin: Iterate,
  direction: Float64Array,
  evaluateStep: EvaluateStep,
): Generator<number, Iterate | undefined> {
  const directionalDerivative = dotProduct(origin.gradient, direction);
  let [lowerBound, upperBound, stepSize] = [0, Infinity, 1];
  let fallbackPoint: Iterate | undefined;
  for (let iteration = 0; iteration < MAX_LINE_SEARCH_STEPS && directionalDerivative < 0; iteration++) {
    const point = yield* evaluateStep(origin, direction, stepSize);
    if (
      point.objectiveValue <
      origin.objectiveValue + WOLFE.sufficientDecrease * stepSize * directionalDerivative
    ) {
      if (dotProduct(point.gradient, direction) >= WOLFE.curvature * directionalDerivative) return point;
      [fallbackPoint, lowerBound] = [point, stepSize];
    } else {
      upperBound = stepSize;
    }
    // The minimizer of the quadratic interpolant, which the next statement clamps to the bracket.
    const interpolatedStep =
      (-directionalDerivative * stepSize * stepSize) /
        (2 * (point.objectiveValue - origin.objectiveValue - directionalDerivative * stepSize)) || 0;
    stepSize =
      upperBound === Infinity
        ? 3 * stepSize
        : lowerBound > 0
          ? (lowerBound + upperBound) / 2
          : Math.max(upperBound / 10, Math.min(upperBound / 2, interpolatedStep));
  }
  return fallbackPoint;
}

function createCurvaturePair(origin: Iterate, destination: Iterate): CurvaturePair {
  const [step, gradientChange] = [destination.weights.slice(), destination.gradient.slice()];
  addScaled(step, -1, origin.weights);
  addScaled(gradientChange, -1, origin.gradient);
  return { step, gradientChange, curvature: dotProduct(step, gradientChange) };
}

/** Limited-memory BFGS on all training rows. An epoch is one step. */
export const lbfgs: TrainingAlgorithm = {
  needsGradients: true,
  defaults: { learningRate: 1, batchSize: 'full', precision: 'f64' },
  ignoredSettings: listSettingsExcept('epochs', 'patience', 'l2', 'classWeights', 'restarts'),
  validate: requireNoDropout,
  createPlan(objective, { l2, loss }, trainingRowCount) {
    const pass = new GradientPass(
      objective,
      objective.getChunkRowCount(trainingRowCount),
      (index) => !objective.architecture.layers[index].frozen,
    );
    const rowScale = losses[loss].reduction === 'mean' ? 1 / trainingRowCount : 1;
    return {
      graphs: [pass.graph],
      createOptimizer(_, session) {
        const parameters = new ParameterVector(session);
        const gradientIndices = parameters.getMemoryIndices(pass.gradientSums);
        let acceptedWeights = parameters.readValues();

        function* evaluateCurrentPoint(): Generator<number, Iterate> {
          const totalLoss = yield* pass.runOnRows(session, { start: 0, count: trainingRowCount });
          const [weights, gradient] = [parameters.readValues(), parameters.readValues(gradientIndices)];
          for (let index = 0; index < gradient.length; index++)
            gradient[index] =
              rowScale * gradient[index] + (index < parameters.decayedCount ? l2 * weights[index] : 0);
          return {
            weights,
            gradient,
            meanLoss: totalLoss / trainingRowCount,
            objectiveValue:
              rowScale * totalLoss + (l2 / 2) * dotProduct(weights, weights, parameters.decayedCount),
          };
        }
        const evaluateStep: EvaluateStep = (origin, direction, stepSize) => {
          parameters.writeValues(origin.weights, direction, stepSize);
          return evaluateCurrentPoint();
        };

        function* runEpochs(): Generator<WorkUnit, number> {
          let point = yield* evaluateCurrentPoint();
          let pairs: CurvaturePair[] = [];
          while (point.gradient.some((derivative) => Math.abs(derivative) > GRADIENT_TOLERANCE)) {
            const nextPoint: Iterate | undefined = yield* runLineSearch(
              point,
              computeSearchDirection(point, pairs),
              evaluateStep,
            );
            parameters.writeValues((acceptedWeights = (nextPoint ?? point).weights));
            if (!nextPoint && pairs.length === 0) break;
            // If the line search fails, clear the history and retry with steepest descent.
            pairs = nextPoint
              ? [...pairs, createCurvaturePair(point, nextPoint)]
                  .filter(({ curvature }) => curvature > 0)
                  .slice(-HISTORY_SIZE)
              : [];
            if (nextPoint) yield (point = nextPoint);
          }
          return point.meanLoss;
        }
        return createOptimizerFromGenerator(runEpochs(), {
          finalizeWeights: () => parameters.writeValues(acceptedWeights),
        });
      },
    };
  },
};
