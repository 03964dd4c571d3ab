import type { Architecture } from '../../model/architecture';
import { isAffineLayer } from '../../model/layers';
import { InputError } from '../../util/errors';
import { quoteString } from '../../util/text';
import { addScaled } from '../linear-algebra/vector';
import type { TrainingAlgorithm } from '../optimizer';
import { LayerSolver } from './layer-solver';
import { MAX_SOLVER_COLUMNS } from './least-squares';
import { listSettingsExcept } from './requirements';

const findTrainableLayerIndices = ({ layers }: Architecture): number[] =>
  [...layers.keys()].filter(
    (index) =>
      !layers[index].frozen && layers[index].weightRowCount > 0 && layers[index].tiedTo === undefined,
  );

/** W = T Pᵀ, or T P⁺ with `pseudoInverse`. Later layers may be tied to the trained one (Hopfield recall). */
export const hebb: TrainingAlgorithm = {
  needsGradients: false,
  defaults: { learningRate: 1, loss: 'mse', epochs: 1, batchSize: 'full', precision: 'f64' },
  ignoredSettings: listSettingsExcept('learningRate', 'pseudoInverse'),
  defaultLayers: { outputActivation: 'linear', outputOverrides: { bias: false } },
  validate(architecture, { pseudoInverse }) {
    const [index, secondIndex] = findTrainableLayerIndices(architecture) as (number | undefined)[];
    if (index === undefined)
      throw new InputError(
        'unsupported-algorithm',
        'hebb requires a layer with weights that is neither frozen nor tied.',
        ['layers'],
      );
    const { name, units, weightColumnCount } = architecture.layers[index];
    if (secondIndex !== undefined)
      throw new InputError(
        'unsupported-algorithm',
        `hebb sets the weights of one layer. Remove or freeze all others, or tie them to ${quoteString(name)}.`,
        ['layers', secondIndex],
      );
    if (!isAffineLayer(architecture.layers[index]) || units !== architecture.output.units)
      throw new InputError(
        'unsupported-algorithm',
        `hebb requires a dense layer with as many units as the output layer (${architecture.output.units}), and this ${architecture.layers[index].kind} layer has ${units}.`,
        ['layers', index, 'units'],
      );
    if (pseudoInverse && weightColumnCount > MAX_SOLVER_COLUMNS)
      throw new InputError(
        'unsupported-algorithm',
        `The pseudo-inverse supports at most ${MAX_SOLVER_COLUMNS} layer inputs, and ${quoteString(name)} has ${weightColumnCount}.`,
        ['training', 'pseudoInverse'],
      );
  },
  createPlan(objective, { learningRate, pseudoInverse }, trainingRowCount) {
    const solver = new LayerSolver(objective, findTrainableLayerIndices(objective.architecture)[0], {
      start: 0,
      count: trainingRowCount,
    });
    return solver.createPlan(function* (session) {
      if (pseudoInverse) {
        yield* solver.solve(session, 0, true);
        return;
      }
      // With all weights 0, the gradient of the squared error is −T Pᵀ.
      const gradients = yield* solver.computeGradients(session);
      solver.unitWeights.forEach((weights, row) => addScaled(weights, -learningRate, gradients[row]));
    });
  },
};
