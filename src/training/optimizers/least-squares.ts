import { isAffineLayer } from '../../model/layers';
import { InputError } from '../../util/errors';
import { quoteString } from '../../util/text';
import type { TrainingAlgorithm } from '../optimizer';
import { LayerSolver } from './layer-solver';
import { listSettingsExcept, requireLoss } from './requirements';

/** The solver's cost is cubic in the column count. */
export const MAX_SOLVER_COLUMNS = 4000;

/** Solves for the output layer's weights. Earlier layers are not changed. */
export const leastSquares: TrainingAlgorithm = {
  needsGradients: false,
  defaults: { learningRate: 1, loss: 'mse', epochs: 1, batchSize: 'full', precision: 'f64' },
  ignoredSettings: listSettingsExcept('l2', 'restarts'),
  defaultLayers: { outputActivation: 'linear' },
  validate({ layers, output }, settings) {
    const createError = (reason: string, key: string) =>
      new InputError('unsupported-algorithm', `leastSquares ${reason}.`, ['layers', layers.length - 1, key]);
    requireLoss(settings, 'mse', 'sse');
    if (output.activation !== 'linear')
      throw createError(
        `requires the output activation "linear", not ${quoteString(output.activation)}. Change it, or use lbfgs`,
        'activation',
      );
    if (!isAffineLayer(output) || output.frozen || output.tiedTo)
      throw createError('solves for the output layer, which must be dense, not frozen and not tied', 'kind');
    if (output.weightColumnCount > MAX_SOLVER_COLUMNS)
      throw createError(
        `supports at most ${MAX_SOLVER_COLUMNS} layer inputs, and this layer has ${output.weightColumnCount}. Use lbfgs`,
        'from',
      );
  },
  createPlan(objective, { l2, loss }, trainingRowCount) {
    const { layers, output } = objective.architecture;
    const solver = new LayerSolver(objective, layers.length - 1, { start: 0, count: trainingRowCount });
    const ridge = loss === 'sse' ? l2 : (l2 * trainingRowCount * output.units) / 2;
    return solver.createPlan((session) => solver.solve(session, ridge, false));
  },
};
