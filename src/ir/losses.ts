import { lowerSoftmax, softplus, type ActivationName } from './activations';
import { abs, clamp, ifLess, log, mul, sign, square, sub, type Expr } from './expression';
import type { Graph } from './graph';
import type { Tensor } from './tensor';

/** A layer's values before and after its activation. */
export interface LayerOutput {
  readonly activation: ActivationName;
  readonly preActivation: Tensor;
  readonly output: Tensor;
}

/** One element's term of the row loss, and the row loss's gradient with respect to `withRespectTo`. */
interface LossTerm {
  readonly value: Expr;
  readonly gradient: Expr;
  readonly withRespectTo: Tensor;
}

export interface LossDefinition {
  readonly description: string;
  /** How the row losses are reduced to the batch loss. */
  readonly reduction: 'mean' | 'sum';
  /** The supported output activations. Undefined means all. */
  readonly requiredActivations?: readonly ActivationName[];
  readonly lower: (graph: Graph, prediction: LayerOutput, target: Expr) => LossTerm;
}

type ErrorFunction = (error: Expr) => Expr;

function defineMeanLoss(
  description: string,
  value: ErrorFunction,
  derivative: ErrorFunction,
): LossDefinition {
  return {
    description,
    reduction: 'mean',
    lower: (_, { output }, target) => {
      const error = sub(output, target);
      const scale = 1 / output.columns;
      return {
        value: mul(scale, value(error)),
        gradient: mul(scale, derivative(error)),
        withRespectTo: output,
      };
    },
  };
}

export const losses = {
  mse: defineMeanLoss('Mean squared error', square, (error) => mul(2, error)),
  mae: defineMeanLoss('Mean absolute error', abs, sign),
  huber: defineMeanLoss(
    'Quadratic for an absolute error below 1, and linear above it',
    (error) => ifLess(abs(error), 1, mul(0.5, square(error)), sub(abs(error), 0.5)),
    (error) => clamp(error, -1, 1),
  ),
  sse: {
    description: '½ Σ e² over the batch, as in textbooks',
    reduction: 'sum',
    lower: (_, { output }, target) => {
      const error = sub(output, target);
      return { value: mul(0.5, square(error)), gradient: error, withRespectTo: output };
    },
  },
  perceptron: {
    description: 'As sse, with the derivative of the step function taken as 1, which gives Rosenblatt’s rule',
    reduction: 'sum',
    requiredActivations: ['step'],
    lower: (_, { preActivation, output }, target) => {
      const error = sub(output, target);
      return { value: mul(0.5, square(error)), gradient: error, withRespectTo: preActivation };
    },
  },
  crossEntropy: {
    description: 'Mean negative log-likelihood, for a softmax or sigmoid output',
    reduction: 'mean',
    requiredActivations: ['softmax', 'sigmoid'],
    // Computed from the logits, so that it stays finite when a probability rounds to 0.
    lower: (graph, { activation, preActivation, output }, target) => {
      if (activation === 'softmax') {
        const softmax = lowerSoftmax(graph, preActivation);
        const value = mul(target, sub(graph.compute(log(softmax.expSum)), softmax.shifted));
        return { value, gradient: sub(softmax.output, target), withRespectTo: preActivation };
      }
      const scale = 1 / preActivation.columns;
      const value = sub(softplus(preActivation), mul(target, preActivation));
      return {
        value: mul(scale, value),
        gradient: mul(scale, sub(output, target)),
        withRespectTo: preActivation,
      };
    },
  },
} satisfies Record<string, LossDefinition>;
