// Reverse-mode automatic differentiation of a Graph.

import { add, collectTensors, div, ifLess, mul, neg, type Expr } from './expression';
import {
  getOperationInputs,
  toOperand,
  transposeOperand,
  type Graph,
  type MatMulOperand,
  type Operation,
  type Reduce,
} from './graph';
import type { Tensor } from './tensor';

/**
 * Appends the backward pass to `graph`, given `outputGradient` = ∂loss/∂`output`.
 * Returns ∂loss/∂t for each t in `parameters`, and for each tensor between them and `output`.
 * Throws if the gradient would pass through an operation that cannot be differentiated.
 * @param firstOperationIndex Start of the forward pass. Results of earlier operations are constants.
 */
export function backpropagate(
  graph: Graph,
  output: Tensor,
  outputGradient: Expr,
  parameters: readonly Tensor[],
  firstOperationIndex = 0,
): Map<Tensor, Tensor> {
  const forwardOperations = graph.operations.slice(firstOperationIndex);
  const requiresGradient = findDependentTensors(forwardOperations, parameters);
  const overwrittenOperations = findOverwrittenOperations(forwardOperations);
  const pendingGradients = new Map<Tensor, Expr>([[output, outputGradient]]);
  const gradients = new Map<Tensor, Tensor>();

  function accumulateGradient(target: Tensor, buildGradient: () => Expr): void {
    if (requiresGradient.has(target))
      pendingGradients.set(target, add(pendingGradients.get(target) ?? 0, buildGradient()));
  }

  function finalizeGradient(target: Tensor): Tensor {
    const gradient = graph.compute(pendingGradients.get(target) ?? 0, target);
    gradients.set(target, gradient);
    return gradient;
  }

  function backpropagateExpression(expr: Expr, value: Expr, gradient: Expr, out: Tensor): void {
    if (typeof expr === 'number' || !collectTensors(expr).some((input) => requiresGradient.has(input)))
      return;
    if (expr.op === 'tensor') {
      accumulateGradient(expr, () => sumOverBroadcastAxes(graph, gradient, expr, out));
      return;
    }
    buildPartialDerivatives(expr, value).forEach((partial, index) => {
      backpropagateExpression(expr.args[index], expr.args[index], mul(gradient, partial), out);
    });
  }

  /** The gradient with respect to `operand` is `left` × `right`. */
  function backpropagateOperand(operand: MatMulOperand, left: MatMulOperand, right: MatMulOperand): void {
    accumulateGradient(operand.tensor, () =>
      operand.isTransposed
        ? graph.matMul(transposeOperand(right), transposeOperand(left))
        : graph.matMul(left, right),
    );
  }

  function backpropagateOperation(operation: Operation, gradient: Tensor): void {
    switch (operation.kind) {
      case 'elementwise':
        backpropagateExpression(operation.value, operation.out, gradient, operation.out);
        return;
      case 'matMul': {
        const { left, right } = operation;
        if (!left) {
          accumulateGradient(right.tensor, () => gradient);
          return;
        }
        // `left` first: its gradient reads the weights, whose update is fused into their own gradient.
        backpropagateOperand(left, toOperand(gradient), transposeOperand(right));
        backpropagateOperand(right, transposeOperand(left), toOperand(gradient));
        return;
      }
      case 'reduce':
        accumulateGradient(operation.source, () => buildReduceGradient(graph, operation, gradient));
        return;
      case 'concatSlices': {
        let outputColumn = 0;
        for (const { source, start, count } of operation.slices) {
          accumulateGradient(source, () => {
            const trailingCount = source.columns - start - count;
            const sliceGradient = { source: gradient, start: outputColumn, count };
            if (start === 0 && trailingCount === 0) return graph.concatSlices([sliceGradient]);
            const zeros = graph.compute(0, source);
            return graph.concatSlices([
              { source: zeros, start: 0, count: start },
              sliceGradient,
              { source: zeros, start: 0, count: trailingCount },
            ]);
          });
          outputColumn += count;
        }
        return;
      }
      case 'indexAdd':
        accumulateGradient(operation.source, () =>
          graph.indexAdd(gradient, operation.source, operation.sourceIndices, operation.targetIndices),
        );
        return;
      case 'lookup':
        accumulateGradient(operation.table, () =>
          graph.scatter('add', graph.compute(0, operation.table), operation.indices, gradient),
        );
        return;
      case 'piecewiseLinear':
        for (const operand of ['source', 'weight'] as const)
          accumulateGradient(operation[operand], () =>
            graph.piecewiseLinearGradient(operation, gradient, operand),
          );
        return;
      case 'scatter':
      case 'piecewiseLinearGradient':
        throw new Error(`Cannot differentiate a ${operation.kind}.`);
      case 'gather':
        if (requiresGradient.has(operation.source))
          throw new Error('Cannot differentiate a gather with respect to its source table.');
    }
  }

  for (const operation of forwardOperations.toReversed()) {
    if (!pendingGradients.has(operation.out)) continue;
    if (requiresGradient.has(operation.out) && overwrittenOperations.has(operation))
      throw new Error(
        `Cannot differentiate a "${operation.kind}" operation whose input or output is overwritten.`,
      );
    backpropagateOperation(operation, finalizeGradient(operation.out));
  }
  parameters.forEach(finalizeGradient);
  return gradients;
}

/** Returns `parameters` and every tensor computed from them, except through a detached reduction. */
function findDependentTensors(operations: readonly Operation[], parameters: readonly Tensor[]): Set<Tensor> {
  const dependents = new Set(parameters);
  for (const operation of operations) {
    if (operation.kind === 'reduce' && operation.isDetached) continue;
    if (getOperationInputs(operation).some((input) => dependents.has(input))) dependents.add(operation.out);
  }
  return dependents;
}

/** Returns the operations whose input or output values no longer exist when the backward pass runs. */
function findOverwrittenOperations(operations: readonly Operation[]): Set<Operation> {
  const lastWriteIndices = new Map(operations.map(({ out }, index) => [out, index]));
  const getLastWriteIndex = (target: Tensor) => lastWriteIndices.get(target) ?? -1;
  return new Set(
    operations.filter(
      (operation, index) =>
        getLastWriteIndex(operation.out) > index ||
        getOperationInputs(operation).some((input) => getLastWriteIndex(input) >= index),
    ),
  );
}

/** Sums `gradient`, which has the shape of `out`, over each axis along which `input` was broadcast. */
function sumOverBroadcastAxes(graph: Graph, gradient: Expr, input: Tensor, out: Tensor): Expr {
  if (![1, out.rows].includes(input.rows) || ![1, out.columns].includes(input.columns))
    throw new Error(
      `Shape [${input.rows}, ${input.columns}] cannot be broadcast to [${out.rows}, ${out.columns}].`,
    );
  let sum = gradient;
  if (input.columns !== out.columns) sum = graph.reduceColumns('add', graph.compute(sum, out));
  if (input.rows !== out.rows) sum = graph.sumRows(graph.compute(sum));
  return sum;
}

/** The gradient with respect to `source`. Tied maxima get equal parts, as in `torch.amax`. */
function buildReduceGradient(graph: Graph, { reduction, source, out }: Reduce, gradient: Tensor): Expr {
  switch (reduction) {
    case 'add':
      return gradient;
    case 'max': {
      const isMaximum = graph.compute(ifLess(source, out, 0, 1));
      return mul(isMaximum, graph.compute(div(gradient, graph.reduceColumns('add', isMaximum))));
    }
  }
}

/** The derivative of `expr`, whose result is `value`, with respect to each of its arguments. */
function buildPartialDerivatives(expr: Exclude<Expr, number | Tensor>, value: Expr): Expr[] {
  switch (expr.op) {
    case 'apply':
      return [expr.fn.derivative(expr.args[0], value)];
    case 'exp':
      return [value];
    case 'add':
      return [1, 1];
    case 'sub':
      return [1, -1];
    case 'mul':
      return [expr.args[1], expr.args[0]];
    // In a tie the first argument gets the gradient, as in PyTorch's max pooling.
    case 'max':
      return [ifLess(...expr.args, 0, 1), ifLess(...expr.args, 1, 0)];
    case 'div':
      return [div(1, expr.args[1]), neg(div(value, expr.args[1]))];
    default:
      throw new Error(`Operator "${expr.op}" has no derivative: supply one with applyFunction().`);
  }
}
