// The group method of data handling (Ivakhnenko and Lapa). Each epoch adds one layer.

import type { LayerSpec } from '../../document/schema';
import { INPUT_LAYER, resolveArchitecture } from '../../model/architecture';
import { getLayerType } from '../../model/layers';
import { QUADRATIC_TERMS, quadraticLayer } from '../../model/layers/quadratic';
import { toVector } from '../../model/weights';
import { InputError } from '../../util/errors';
import { runToCompletion } from '../../util/generators';
import { memoizeByIdentity } from '../../util/memoize';
import type { ProblemSize } from '../defaults';
import { factorizeDamped } from '../linear-algebra/cholesky';
import { GramAccumulator } from '../linear-algebra/gram-accumulator';
import { dotProduct } from '../linear-algebra/vector';
import type { ModelSession, RowRange } from '../model-session';
import type { Objective } from '../objective';
import type { TrainingAlgorithm } from '../optimizer';
import { LayerInputPass } from '../passes';
import { createOptimizerFromGenerator, type WorkUnit } from './generator-adapter';
import { listSettingsExcept, requireLoss } from './requirements';

const SURVIVOR_COUNT = 8;
/**
 * A layer or pair must reduce the validation error by this fraction, since the best of many candidates
 * improves slightly by chance.
 */
const MIN_RELATIVE_IMPROVEMENT = 0.05;
/** The candidate count is quadratic in the input count. */
const MAX_INPUTS = 200;
/** The exponents of (a, b) in each term. The last term is the bias. */
const TERMS = [...QUADRATIC_TERMS, [0, 0]] as const;
/** The basis of each value x is 1, x, x², x³ and x·y. Its Gram matrix holds every moment that a fit needs. */
const BASIS_SIZE = 5;

/** An input index, or a unit of the previous layer. */
type UnitInput = number | QuadraticUnit;

interface QuadraticUnit {
  readonly pair: readonly UnitInput[];
  readonly weights: Float64Array;
  readonly error: number;
}

/** The sums over rows of aⁱ bʲ, of aⁱ bʲ y, and of y². */
function* computeMoments(
  session: ModelSession,
  pass: LayerInputPass,
  rowRange: RowRange,
  valueCount: number,
) {
  const gram = new GramAccumulator(BASIS_SIZE * valueCount + 1);
  const chunks = pass.runOnRows(session, rowRange, (incoming, start, targets, targetStart) => {
    const [rowOffset, y] = [gram.allocateRow(), targets[targetStart]];
    for (let valueIndex = 0; valueIndex < valueCount; valueIndex++) {
      const x = incoming[start + valueIndex];
      for (let power = 0, product = 1; power < BASIS_SIZE; power++, product *= x)
        gram.rowBuffer[rowOffset + BASIS_SIZE * valueIndex + power] =
          power < BASIS_SIZE - 1 ? product : x * y;
    }
    gram.rowBuffer[rowOffset + BASIS_SIZE * valueCount] = y;
  });
  for (const macCount of chunks) yield macCount + pass.graph.batchCapacity * gram.columnCount ** 2;
  const sums = gram.takeSum();
  const getSum = (row: number, column: number) => sums[row * gram.columnCount + column];
  const y = gram.columnCount - 1;
  return {
    getInputMoment: (a: number, i: number, b: number, j: number) =>
      i === 4
        ? getSum(BASIS_SIZE * a + 2, BASIS_SIZE * a + 2)
        : j === 4
          ? getSum(BASIS_SIZE * b + 2, BASIS_SIZE * b + 2)
          : getSum(BASIS_SIZE * a + i, BASIS_SIZE * b + j),
    getCrossMoment: (a: number, i: number, b: number, j: number) =>
      i > 0 && j > 0
        ? getSum(BASIS_SIZE * a + 4, BASIS_SIZE * b + 1)
        : getSum(i > 0 ? BASIS_SIZE * a + i : BASIS_SIZE * b + j, y),
    targetSquareSum: getSum(y, y),
  };
}

type Moments = ReturnType<typeof computeMoments> extends Generator<number, infer Sums> ? Sums : never;

function buildNormalEquations({ getInputMoment, getCrossMoment }: Moments, a: number, b: number) {
  const left = TERMS.map(([i, j]) =>
    Float64Array.from(TERMS, ([k, l]) => getInputMoment(a, i + k, b, j + l)),
  );
  return { left, right: Float64Array.from(TERMS, ([i, j]) => getCrossMoment(a, i, b, j)) };
}

/**
 * Fits every pair on the training rows, and returns the best by validation error. A pair must improve on both
 * of its single-input fits by MIN_RELATIVE_IMPROVEMENT, to avoid useless connections.
 */
function* selectBestPairs(
  candidates: readonly UnitInput[],
  training: Moments,
  validation: Moments,
): Generator<number, QuadraticUnit[]> {
  function fitPair(a: number, b: number): QuadraticUnit {
    const [trainingEquations, validationEquations] = [
      buildNormalEquations(training, a, b),
      buildNormalEquations(validation, a, b),
    ];
    const solve = runToCompletion(
      factorizeDamped(TERMS.length, (row, column) => trainingEquations.left[row][column]),
    );
    const weights = solve?.(trainingEquations.right) ?? new Float64Array(TERMS.length);
    const error =
      validation.targetSquareSum -
      2 * dotProduct(weights, validationEquations.right) +
      dotProduct(
        weights,
        Float64Array.from(validationEquations.left, (row) => dotProduct(row, weights)),
      );
    return { pair: [candidates[a], candidates[b]], weights, error: Math.max(0, error) };
  }
  const singleInputUnits = candidates.map((_, a) => fitPair(a, a));
  const units = [...singleInputUnits];
  for (let a = 0; a < candidates.length; a++) {
    for (let b = a + 1; b < candidates.length; b++) {
      const unit = fitPair(a, b);
      if (
        unit.error <
        (1 - MIN_RELATIVE_IMPROVEMENT) * Math.min(singleInputUnits[a].error, singleInputUnits[b].error)
      )
        units.push(unit);
    }
    yield 1e5 * (candidates.length - a);
  }
  return units.sort((unitA, unitB) => unitA.error - unitB.error).slice(0, SURVIVOR_COUNT);
}

/** Returns the layers up to `lastLayer`, with only the units that `lastLayer` depends on. */
function collectRequiredLayers(lastLayer: readonly QuadraticUnit[]): (readonly QuadraticUnit[])[] {
  const previousLayer = [
    ...new Set(lastLayer.flatMap(({ pair }) => pair.filter((value) => typeof value !== 'number'))),
  ];
  return previousLayer.length > 0 ? [...collectRequiredLayers(previousLayer), lastLayer] : [lastLayer];
}

/** Returns a session for `layers` on the same rows. The last of `layers` is the output. */
function createSession(
  session: ModelSession,
  layers: readonly (readonly QuadraticUnit[])[],
  buildGraphs?: Parameters<ModelSession['cloneForNetwork']>[2],
  alwaysReadsInputs = false,
): ModelSession {
  const getLayerName = (index: number) => (index === layers.length - 1 ? 'output' : `layer${index + 1}`);
  const specs = layers.map((units, index): LayerSpec => {
    const previousLayer = index > 0 ? layers[index - 1] : [];
    const readsInputs =
      index === 0 ||
      alwaysReadsInputs ||
      units.some(({ pair }) => pair.some((value) => typeof value === 'number'));
    const getInputIndex = (value: UnitInput) =>
      typeof value === 'number' ? previousLayer.length + value : previousLayer.indexOf(value);
    return {
      name: getLayerName(index),
      kind: 'quadratic',
      from: [...(index > 0 ? [getLayerName(index - 1)] : []), ...(readsInputs ? [INPUT_LAYER] : [])],
      pairs: units.map(({ pair: [a, b] }) => [getInputIndex(a), getInputIndex(b)]),
    };
  });
  const termCount = QUADRATIC_TERMS.length;
  const weights = layers.map((units) => ({
    weight: {
      rowCount: units.length,
      columnCount: termCount,
      values: Float64Array.from(units.flatMap((unit) => [...unit.weights.subarray(0, termCount)])),
    },
    bias: toVector(Float64Array.from(units, (unit) => unit.weights[termCount])),
  }));
  return session.cloneForNetwork(
    resolveArchitecture(specs, session.objective.architecture.inputCount, { kind: 'numbers', count: 1 }),
    weights,
    buildGraphs,
  );
}

function checkProblemSize({ inputCount, outputs }: ProblemSize): void {
  if (outputs.count > (outputs.kind === 'classes' ? 2 : 1))
    throw new InputError(
      'unsupported-algorithm',
      `gmdh supports one numeric target or two classes, and the data needs ${outputs.count} outputs.`,
      ['data', 'targets'],
    );
  if (inputCount < 2 || inputCount > MAX_INPUTS)
    throw new InputError(
      'unsupported-algorithm',
      `gmdh fits every pair of inputs, and supports 2 to ${MAX_INPUTS} inputs, not ${inputCount}.`,
      ['data'],
    );
}

export const gmdh: TrainingAlgorithm = {
  needsGradients: false,
  defaults: { learningRate: 1, loss: 'mse', epochs: 10, batchSize: 'full', precision: 'f64' },
  ignoredSettings: listSettingsExcept('epochs'),
  defaultLayers: {
    createHiddenLayers(problem) {
      checkProblemSize(problem);
      return [];
    },
    outputActivation: 'linear',
    outputOverrides: { kind: 'quadratic' },
  },
  validate({ layers }, settings, problem) {
    requireLoss(settings, 'mse', 'sse');
    checkProblemSize(problem);
    if (layers.some((layer) => getLayerType(layer) !== quadraticLayer || layer.frozen))
      throw new InputError(
        'unsupported-algorithm',
        'gmdh creates its own layers, and would replace these. Remove "layers".',
        ['layers'],
      );
    if (settings.ensemble > 1)
      throw new InputError(
        'unsupported-algorithm',
        'gmdh creates its own layers, but the members of an ensemble must have the same layers. Set "training.ensemble" to 1.',
        ['training', 'ensemble'],
      );
    if (problem.validationRowCount === 0)
      throw new InputError(
        'unsupported-algorithm',
        'gmdh selects its neurons on validation rows, and there are none.',
        ['data', 'validation'],
      );
  },
  createPlan: (objective, _, trainingRowCount, validationRowCount) => ({
    graphs: [],
    createOptimizer(__, initialSession) {
      const inputs = Array.from({ length: objective.architecture.inputCount }, (___, input) => input);
      const [training, validation] = [
        { start: 0, count: trainingRowCount },
        { start: trainingRowCount, count: validationRowCount },
      ];
      let grownSession = initialSession;

      function* growLayer(survivors: readonly QuadraticUnit[]): Generator<number, QuadraticUnit[]> {
        const candidates = [...survivors, ...inputs];
        // A placeholder for the new layer. Its inputs are all of `candidates`.
        const placeholderUnit = {
          pair: [candidates[0], candidates[1]],
          weights: new Float64Array(TERMS.length),
          error: 0,
        };
        const layers = [...(survivors.length > 0 ? collectRequiredLayers(survivors) : []), [placeholderUnit]];
        const getInputPass = memoizeByIdentity(
          (candidateObjective: Objective) => new LayerInputPass(candidateObjective, layers.length - 1),
        );
        const session = createSession(
          initialSession,
          layers,
          (candidateObjective) => [getInputPass(candidateObjective).graph],
          true,
        );
        const pass = getInputPass(session.objective);
        return yield* selectBestPairs(
          candidates,
          yield* computeMoments(session, pass, training, candidates.length),
          yield* computeMoments(session, pass, validation, candidates.length),
        );
      }

      function* runEpochs(): Generator<WorkUnit, number> {
        let survivors = yield* growLayer([]);
        for (;;) {
          grownSession = createSession(initialSession, collectRequiredLayers([survivors[0]]));
          const { meanLoss } = yield* grownSession.evaluateInChunks(training);
          const nextSurvivors = yield* growLayer(survivors);
          if (!(nextSurvivors[0].error < (1 - MIN_RELATIVE_IMPROVEMENT) * survivors[0].error))
            return meanLoss;
          yield { meanLoss };
          survivors = nextSurvivors;
        }
      }
      return createOptimizerFromGenerator(runEpochs(), { getGrownSession: () => grownSession });
    },
  }),
};
