import { add, div, mul, sqrt } from '../../ir/expression';
import { createDecayingSquareSum, createDecayingSum, defineGradientDescent } from './gradient-descent';

const EPSILON = 1e-8;

export const adam = defineGradientDescent({
  defaults: { learningRate: 0.001 },
  ignoredSettings: ['momentum', 'nesterov', 'pseudoInverse'],
  rule: ({ learningRate, graph, settings: { beta1, beta2 }, declareState: declareScalarState }) => {
    // Bias correction: each decaying sum is divided by the same decaying sum of the constant 1.
    const firstMomentCorrection = declareScalarState(createDecayingSum(beta1, 1));
    const secondMomentCorrection = sqrt(declareScalarState(createDecayingSum(beta2, 1)));
    const stepSize = graph.compute(div(mul(learningRate, secondMomentCorrection), firstMomentCorrection));
    const epsilon = graph.compute(mul(EPSILON, secondMomentCorrection));
    return (gradient, declareState) => {
      const firstMoment = declareState(createDecayingSum(beta1, gradient));
      const secondMoment = declareState(createDecayingSquareSum(beta2, gradient));
      return div(mul(stepSize, firstMoment), add(sqrt(secondMoment), epsilon));
    };
  },
});
