import { add, mul } from '../../ir/expression';
import { createDecayingSum, defineGradientDescent } from './gradient-descent';

export const sgd = defineGradientDescent({
  defaults: { learningRate: 0.05 },
  ignoredSettings: ['beta1', 'beta2', 'pseudoInverse'],
  rule:
    ({ learningRate, settings: { momentum, nesterov } }) =>
    (gradient, declareState) => {
      if (momentum === 0) return mul(learningRate, gradient);
      const velocity = declareState(createDecayingSum(momentum, gradient));
      return mul(learningRate, nesterov ? add(gradient, mul(momentum, velocity)) : velocity);
    },
});
