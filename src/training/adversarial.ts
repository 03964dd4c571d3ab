// Adversarial training: each input row is perturbed in the direction that increases its loss.

import { add, div, ifLess, max, mul, sqrt, sub } from '../ir/expression';
import { toOperand, transposeOperand, type Graph } from '../ir/graph';
import { losses, type LayerOutput } from '../ir/losses';
import { createConstant, type Tensor } from '../ir/tensor';

/** The weight of the identity matrix in the perturbation metric. The input covariance has the remainder. */
const ISOTROPIC_FRACTION = 0.1;
/** Prevents division by zero for a row whose gradient is zero. */
const MIN_SQUARED_NORM = 1e-30;

export interface AdversarialOptions {
  readonly distance: number;
  /** 1 / the row count of the current chunk. */
  readonly inverseRowCount: Tensor;
}

/**
 * Cross-entropy against the predicted class. A perturbation computed from the true label leaks that label,
 * and a network that learns to decode it fails on unperturbed rows.
 */
export function buildPseudoLabelLoss(graph: Graph, prediction: LayerOutput) {
  const { activation, output } = prediction;
  const threshold = activation === 'softmax' ? graph.reduceColumns('max', output) : 0.5;
  return losses.crossEntropy.lower(graph, prediction, ifLess(output, threshold, 0, 1));
}

/**
 * Returns `inputs` with each row moved by `distance` along `gradient`, the gradient of its loss.
 * `distance` is a Mahalanobis distance: an isotropic perturbation would erase the small differences between
 * correlated columns that often separate the classes.
 * @param indexColumns Columns that hold indices, and are left unchanged.
 */
export function perturbInputs(
  graph: Graph,
  inputs: Tensor,
  gradient: Tensor,
  { distance, inverseRowCount }: AdversarialOptions,
  indexColumns: readonly number[],
): Tensor {
  const mean = graph.compute(mul(inverseRowCount, graph.sumRows(inputs)));
  const centered = toOperand(graph.compute(sub(inputs, mean)));
  const scatterMatrix = graph.matMul(transposeOperand(centered), centered);
  const scatterGradient = graph.matMul(toOperand(gradient), toOperand(scatterMatrix));
  const direction = graph.compute(
    add(mul(1 - ISOTROPIC_FRACTION, inverseRowCount, scatterGradient), mul(ISOTROPIC_FRACTION, gradient)),
  );
  const squaredNorm = graph.reduceColumns('add', graph.compute(mul(direction, gradient)));
  const stepSize = graph.compute(div(distance, sqrt(max(squaredNorm, MIN_SQUARED_NORM))));
  const mask = Array.from({ length: inputs.columns }, (_, column) => Number(!indexColumns.includes(column)));
  return graph.compute(
    add(inputs, mul(stepSize, direction, indexColumns.length > 0 ? createConstant(mask) : 1)),
  );
}
