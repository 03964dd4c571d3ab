// The p-delta rule of Auer, Burgsteiner and Maass (2008), for one layer of threshold units that vote.

import { abs, add, div, ifLess, max, mul, sqrt, square, sub } from '../../ir/expression';
import { Graph } from '../../ir/graph';
import { createTensor, SCALAR_SHAPE, type Tensor } from '../../ir/tensor';
import type { Architecture } from '../../model/architecture';
import { isAffineLayer } from '../../model/layers';
import { toVector } from '../../model/weights';
import { InputError } from '../../util/errors';
import { Random } from '../../util/random';
import type { Objective } from '../objective';
import type { TrainingAlgorithm } from '../optimizer';
import { GradientPass, runInChunks } from '../passes';
import { createOptimizerFromGenerator, type WorkUnit } from './generator-adapter';
import { listSettingsExcept } from './requirements';

const MARGIN = 0.05;
const MARGIN_WEIGHT = 1;
const RATE_FACTORS = { onLossDecrease: 1.1, onLossIncrease: 0.5 };
/**
 * The learning rate stays within this factor of its initial value. The loss is discontinuous, so the halvings
 * would otherwise drive the rate to zero.
 */
const MAX_RATE_RATIO = 3;
const DEFAULT_VOTER_COUNTS = { classes: 9, numbers: 21 };

/** Each vote has weight 1 / ρ for regression, and 1 (majority vote) for classification. */
const getVoteWeight = ({ layers: [voters], classLevels }: Architecture): number =>
  classLevels ? 1 : 1 / Math.ceil(voters.units / 2);

/** Builds a pass that accumulates each voter's p-delta correction as a pseudo-gradient. */
function lowerCorrections(objective: Objective, batchRowCount: number, tolerance: Tensor): GradientPass {
  return new GradientPass(
    objective,
    objective.getChunkRowCount(batchRowCount),
    (index) => index === 0,
    (graph, [{ preActivation }, { output }]) => {
      const residual = graph.compute(sub(output, objective.lowerTargets(graph)));
      // A voter whose sign matches the residual is pushed across 0. Any other within MARGIN is pushed away
      // from 0.
      const buildCorrection = (side: number) =>
        ifLess(
          tolerance,
          mul(side, residual),
          side,
          ifLess(abs(preActivation), MARGIN, -side * MARGIN_WEIGHT, 0),
        );
      return {
        withRespectTo: preActivation,
        gradient: ifLess(preActivation, 0, buildCorrection(-1), buildCorrection(1)),
      };
    },
  );
}

/** Builds the graph that applies the update and normalizes each voter's weights and bias to unit length. */
function lowerUpdate(
  { parameters: [{ weight, bias }], masks: [{ weight: mask }] }: Objective,
  { gradientSums: [sums] }: GradientPass,
  rateTensor: Tensor,
): Graph {
  const graph = new Graph(1);
  if (!weight || !bias || !sums.weight || !sums.bias)
    throw new Error('The hidden layer of pDelta must have trainable weights and biases.');
  const weights = graph.compute(mul(sub(weight, mul(rateTensor, sums.weight)), mask ?? 1));
  const biases = graph.compute(sub(bias, mul(rateTensor, sums.bias)));
  const norm = graph.compute(
    max(sqrt(add(graph.sumRows(graph.compute(square(weights))), square(biases))), 1e-30),
  );
  graph.assign(weight, div(weights, norm));
  graph.assign(bias, div(biases, norm));
  for (const sum of [sums.weight, sums.bias]) graph.assign(sum, 0);
  return graph;
}

/** The objective has many local minima, so the defaults include restarts. */
export const pDelta: TrainingAlgorithm = {
  needsGradients: false,
  defaults: { learningRate: 0.01, loss: 'mse', batchSize: 1, epochs: 100, restarts: 4 },
  ignoredSettings: listSettingsExcept(
    'learningRate',
    'batchSize',
    'shuffle',
    'epochs',
    'patience',
    'restarts',
  ),
  defaultLayers: {
    createHiddenLayers: ({ outputs }) => [
      { name: 'voters', units: DEFAULT_VOTER_COUNTS[outputs.kind], activation: 'step', levels: [-1, 1] },
    ],
    outputActivation: 'hardTanh',
    outputOverrides: { bias: false, frozen: true },
  },
  validate({ layers, output }) {
    const [{ activation, settings, hasBias, frozen }] = layers;
    if (output.units !== 1)
      throw new InputError(
        'unsupported-algorithm',
        `pDelta supports one numeric target or two classes, and the output layer has ${output.units} units.`,
        ['data', 'targets'],
      );
    if (
      layers.length !== 2 ||
      !isAffineLayer(layers[0]) ||
      activation !== 'step' ||
      settings.levels?.join() !== '-1,1' ||
      settings.threshold !== undefined ||
      !hasBias ||
      frozen
    )
      throw new InputError(
        'unsupported-algorithm',
        'pDelta requires exactly one hidden layer: dense, not frozen, with a bias, the activation "step", the "levels" [-1, 1] and no "threshold".',
        ['layers', 0],
      );
    if (
      output.activation !== 'hardTanh' ||
      !output.frozen ||
      output.hasBias ||
      output.fanIn !== layers[0].units
    )
      throw new InputError(
        'unsupported-algorithm',
        'pDelta requires an output layer that only sums the votes: "hardTanh", frozen, and without bias.',
        ['layers', 1],
      );
  },
  prepareWeights(architecture, weights) {
    const { weightColumnCount } = architecture.output;
    const { values } = weights[1].weight ?? {};
    // A voter that was added to a trained network has the weight 0.
    if (values?.every((weight) => weight > 0 && weight === values[0])) return weights;
    return weights.with(1, {
      weight: {
        rowCount: 1,
        columnCount: weightColumnCount,
        values: new Float64Array(weightColumnCount).fill(getVoteWeight(architecture)),
      },
    });
  },
  createPlan(objective, { learningRate, batchSize, shuffle, seed }, trainingRowCount) {
    const [rateTensor, tolerance] = [
      createTensor(SCALAR_SHAPE, 'state'),
      createTensor(SCALAR_SHAPE, 'state'),
    ];
    const batchRowCount = Math.min(trainingRowCount, batchSize === 'full' ? trainingRowCount : batchSize);
    const pass = lowerCorrections(objective, batchRowCount, tolerance);
    const update = lowerUpdate(objective, pass, rateTensor);
    return {
      graphs: [pass.graph, update],
      createOptimizer(runtime, session) {
        const [rateValues, runUpdate] = [
          runtime.getMatrixView(rateTensor).values,
          runtime.getCompiledFunction(update),
        ];
        const [rowOrder, random] = [
          runtime.getInt32View(objective.rowOrder).subarray(0, trainingRowCount),
          new Random(seed, 'pDelta'),
        ];
        // Votes of ±1 change the output in steps of 2 / ρ, so it can come within 1 / ρ of any target.
        runtime.getMatrixView(tolerance).values[0] =
          (session.sourceWeights[1].weight?.values[0] ?? 1) / (objective.architecture.classLevels ? 2 : 1);
        // With all biases 0 the network is an odd function, a local minimum that the rule rarely escapes.
        const [voters] = session.sourceWeights;
        if (voters.bias?.values.every((bias) => bias === 0))
          session.setLayerWeights(0, {
            ...voters,
            bias: toVector(voters.bias.values.map(() => 2 * random.nextUniform() - 1)),
          });
        runUpdate(0, 0);
        rateValues[0] = learningRate;

        function* runEpochs(): Generator<WorkUnit, number> {
          for (let previousLoss = Infinity; ;) {
            if (shuffle) random.shuffle(rowOrder);
            pass.clear(session);
            for (let start = 0; start < trainingRowCount; start += batchRowCount) {
              yield* runInChunks(session, pass.graph, {
                start,
                count: Math.min(batchRowCount, trainingRowCount - start),
              });
              runUpdate(0, 0);
            }
            const meanLoss = pass.getTotalLoss(session) / trainingRowCount;
            if (meanLoss === 0) return 0;
            const nextRate =
              rateValues[0] *
              (meanLoss > previousLoss ? RATE_FACTORS.onLossIncrease : RATE_FACTORS.onLossDecrease);
            [rateValues[0], previousLoss] = [
              Math.max(learningRate / MAX_RATE_RATIO, Math.min(learningRate * MAX_RATE_RATIO, nextRate)),
              meanLoss,
            ];
            yield { meanLoss };
          }
        }
        return createOptimizerFromGenerator(runEpochs());
      },
    };
  },
};
