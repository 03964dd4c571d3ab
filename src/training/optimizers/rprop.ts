import { clamp, ifLess, mul, sign } from '../../ir/expression';
import { defineGradientDescent } from './gradient-descent';

const STEP_INCREASE_FACTOR = 1.2;
const STEP_DECREASE_FACTOR = 0.5;
const MIN_STEP_SIZE = 1e-6;
const MAX_STEP_SIZE = 50;

/** Each weight has its own step size, which increases while the sign of its gradient is unchanged. */
export const rprop = defineGradientDescent({
  defaults: { learningRate: 0.01, batchSize: 'full' },
  ignoredSettings: ['momentum', 'nesterov', 'schedule', 'beta1', 'beta2', 'pseudoInverse'],
  rule:
    ({ settings }) =>
    (gradient, declareState, materialize) => {
      let signProduct = gradient;
      const direction = declareState((previous) => {
        signProduct = materialize(mul(sign(gradient), previous));
        return ifLess(signProduct, 0, 0, sign(gradient));
      });
      const factor = ifLess(
        0,
        signProduct,
        STEP_INCREASE_FACTOR,
        ifLess(signProduct, 0, STEP_DECREASE_FACTOR, 1),
      );
      const stepSize = declareState(
        (previous) => clamp(mul(previous, factor), MIN_STEP_SIZE, MAX_STEP_SIZE),
        settings.learningRate,
      );
      return mul(direction, stepSize);
    },
});
