import { InputError } from '../../util/errors';
import { quoteString } from '../../util/text';
import type { TrainingAlgorithm } from '../optimizer';
import { listSettingsExcept, requireLoss } from './requirements';
import { sgd } from './sgd';

/**
 * Rosenblatt's rule, w ← w + η (t − y) x, as SGD on the loss "perceptron". It converges after an epoch with
 * no misclassified row.
 */
export const perceptron: TrainingAlgorithm = {
  needsGradients: false,
  defaults: { learningRate: 1, loss: 'perceptron', batchSize: 1 },
  ignoredSettings: listSettingsExcept(
    'learningRate',
    'schedule',
    'batchSize',
    'epochs',
    'patience',
    'shuffle',
    'classWeights',
    'restarts',
  ),
  defaultLayers: { outputActivation: 'step' },
  nonConvergenceMessage:
    'The perceptron did not converge: it misclassified rows in the last epoch. It converges only if the classes are linearly separable.',
  validate({ layers, output }, settings) {
    if (output.activation !== 'step')
      throw new InputError(
        'unsupported-algorithm',
        `perceptron requires the output activation "step", not ${quoteString(output.activation)}.`,
        ['layers', layers.length - 1, 'activation'],
      );
    const trainableHiddenIndex = layers
      .slice(0, -1)
      .findIndex(({ frozen, weightRowCount }) => !frozen && weightRowCount > 0);
    if (trainableHiddenIndex >= 0)
      throw new InputError(
        'unsupported-algorithm',
        'perceptron trains only the output layer. Remove this layer, or freeze it.',
        ['layers', trainableHiddenIndex],
      );
    requireLoss(settings, 'perceptron');
  },
  createPlan(...planArguments) {
    const plan = sgd.createPlan(...planArguments);
    return {
      graphs: plan.graphs,
      createOptimizer(...optimizerArguments) {
        const optimizer = plan.createOptimizer(...optimizerArguments);
        return { ...optimizer, hasConverged: () => optimizer.getMeanLoss() === 0 };
      },
    };
  },
};
