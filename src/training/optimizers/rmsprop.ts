import { add, div, mul, sqrt } from '../../ir/expression';
import { createDecayingSquareSum, defineGradientDescent } from './gradient-descent';

const ALPHA = 0.99;
const EPSILON = 1e-8;

export const rmsprop = defineGradientDescent({
  defaults: { learningRate: 0.001 },
  ignoredSettings: ['momentum', 'nesterov', 'beta1', 'beta2', 'pseudoInverse'],
  rule:
    ({ learningRate }) =>
    (gradient, declareState) => {
      const meanSquare = mul(1 - ALPHA, declareState(createDecayingSquareSum(ALPHA, gradient)));
      return div(mul(learningRate, gradient), add(sqrt(meanSquare), EPSILON));
    },
});
