// How an update reads and writes a parameter: whole, or only the table entries that the batch looks up.

import { div, square, type Expr } from '../../ir/expression';
import { findLookup, type Graph } from '../../ir/graph';
import { createTensor, type Shape, type Tensor } from '../../ir/tensor';

/** `read` and `write` accept the parameter, and any tensor of its shape such as optimizer state. */
export interface ParameterAccess {
  /** The shape of the values that are read and written. */
  readonly shape: Shape;
  read(tensor: Tensor): Tensor;
  /** Returns the written values. */
  write(tensor: Tensor, value: Expr): Tensor;
  /** Returns terms that sum to the squared L2 norm of `value` over the parameter. */
  buildSquaredNormTerms(value: Tensor): Expr;
}

export const createDenseAccess = (graph: Graph, shape: Shape): ParameterAccess => ({
  shape,
  read: (tensor) => tensor,
  write: (tensor, value) => graph.assign(tensor, value),
  buildSquaredNormTerms: square,
});

/**
 * Accesses the entries of `table` that `graph` looks up. An entry that occurs twice in the batch is read twice,
 * and gets the same result both times, so it is updated once.
 */
export function createSparseAccess(graph: Graph, table: Tensor): ParameterAccess {
  const { indices, out: shape } = findLookup(graph, table);
  const read = (tensor: Tensor) => graph.lookUp(tensor, indices);
  function write(tensor: Tensor, value: Expr): Tensor {
    const entries = graph.compute(value, shape);
    graph.scatter('assign', tensor, indices, entries);
    return entries;
  }
  return {
    shape,
    read,
    write,
    buildSquaredNormTerms(value) {
      const counts = graph.scatter('add', createTensor(table, 'state'), indices, graph.compute(1, shape));
      const occurrenceCounts = read(counts);
      write(counts, 0);
      return div(square(value), occurrenceCounts);
    },
  };
}
