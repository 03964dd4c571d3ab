import { collectTensors, estimateDensity, type Expr } from './expression';
import {
  createTensor,
  getBatchMultiplier,
  isSameShape,
  toBatchDimension,
  type Shape,
  type Tensor,
} from './tensor';

export interface MatMulOperand {
  readonly tensor: Tensor;
  readonly isTransposed: boolean;
}

export interface ColumnSlice {
  readonly source: Tensor;
  readonly start: number;
  readonly count: number;
}

export interface Elementwise {
  readonly kind: 'elementwise';
  readonly out: Tensor;
  readonly value: Expr;
}

export interface MatMul {
  readonly kind: 'matMul';
  readonly out: Tensor;
  /** Undefined means a row of ones, which sums the rows of `right`. */
  readonly left?: MatMulOperand;
  readonly right: MatMulOperand;
}

/** Reduces each row of `source` to one value. */
export interface Reduce {
  readonly kind: 'reduce';
  readonly out: Tensor;
  readonly source: Tensor;
  readonly reduction: 'add' | 'max';
  /** If true, `backpropagate` treats `out` as a constant. */
  readonly isDetached: boolean;
}

/** Row i of `out` is row `rowOrder[batchStart + i]` of `source`. */
export interface Gather {
  readonly kind: 'gather';
  readonly out: Tensor;
  readonly source: Tensor;
  readonly rowOrder: Tensor;
}

/** Concatenates column slices. */
export interface ConcatSlices {
  readonly kind: 'concatSlices';
  readonly out: Tensor;
  readonly slices: readonly ColumnSlice[];
}

/**
 * For each sample of the batch, `out[targetIndices[i]] += source[sourceIndices[i]]`, with row-major indices.
 */
export interface IndexAdd {
  readonly kind: 'indexAdd';
  readonly out: Tensor;
  readonly source: Tensor;
  readonly targetIndices: Int32Array;
  readonly sourceIndices: Int32Array;
}

/**
 * An embedding lookup: each row of `out` concatenates the entries of `table` that its row of `indices` selects.
 * An entry is a row of the parameter, and therefore a column of its transposed tensor.
 */
export interface Lookup {
  readonly kind: 'lookup';
  readonly out: Tensor;
  readonly table: Tensor;
  /** Whole numbers, stored as floats. They have no gradient. */
  readonly indices: Tensor;
}

/** The reverse of `Lookup`: adds or assigns `source` to the selected entries of `out`, in place and in row order. */
export interface Scatter {
  readonly kind: 'scatter';
  readonly out: Tensor;
  readonly source: Tensor;
  readonly indices: Tensor;
  readonly mode: 'add' | 'assign';
}

/**
 * Piecewise-linear functions of each column c of `source`. `out` has w rows per batch row, and
 * `out[row × w + j][c]` = Σₖ `weight[k × w + j][c]` × rampₖ(`source[row][c]`). Ramp k rises from −½ at
 * `edges[k][c]` to ½ at `edges[k + 1][c]`, and is constant outside. It is 0 unless the edges increase.
 */
export interface PiecewiseLinear {
  readonly kind: 'piecewiseLinear';
  readonly out: Tensor;
  readonly source: Tensor;
  /** Has no gradient. */
  readonly edges: Tensor;
  readonly weight: Tensor;
}

/** The gradient of an operand of `forward`, given the `gradient` of its result. */
export interface PiecewiseLinearGradient {
  readonly kind: 'piecewiseLinearGradient';
  readonly out: Tensor;
  readonly forward: PiecewiseLinear;
  readonly gradient: Tensor;
  readonly withRespectTo: 'source' | 'weight';
}

export type Operation =
  | Elementwise
  | MatMul
  | Reduce
  | Gather
  | ConcatSlices
  | IndexAdd
  | Lookup
  | Scatter
  | PiecewiseLinear
  | PiecewiseLinearGradient;

export const toOperand = (tensor: Tensor): MatMulOperand => ({ tensor, isTransposed: false });
export const transposeOperand = ({ tensor, isTransposed }: MatMulOperand): MatMulOperand => ({
  tensor,
  isTransposed: !isTransposed,
});

export function getOperationInputs(operation: Operation): Tensor[] {
  switch (operation.kind) {
    case 'elementwise':
      return collectTensors(operation.value);
    case 'matMul':
      return [operation.left?.tensor ?? [], operation.right.tensor].flat();
    case 'concatSlices':
      return operation.slices.map((slice) => slice.source);
    case 'lookup':
      return [operation.table, operation.indices];
    case 'scatter':
      return [operation.out, operation.source, operation.indices];
    case 'piecewiseLinear':
      return [operation.source, operation.edges, operation.weight];
    case 'piecewiseLinearGradient':
      return [...getOperationInputs(operation.forward), operation.gradient];
    default:
      return [operation.source];
  }
}

/** Returns the last lookup in `table`. Throws if there is none. */
export function findLookup({ operations }: Graph, table: Tensor): Lookup {
  const lookup = operations.findLast(
    (operation): operation is Lookup => operation.kind === 'lookup' && operation.table === table,
  );
  if (!lookup) throw new Error('The graph has no lookup in this table.');
  return lookup;
}

function broadcastShapes(shapes: Shape[]): Shape {
  return {
    rows: shapes.find((shape) => shape.rows !== 1)?.rows ?? 1,
    columns: Math.max(1, ...shapes.map((shape) => shape.columns)),
  };
}

/** Matrix operations in execution order. */
export class Graph {
  readonly operations: Operation[] = [];

  /** @param batchCapacity The maximum batch row count of one run. */
  constructor(readonly batchCapacity: number) {}

  /** Evaluates `value` for every element of `shape`. */
  compute(value: Expr, shape = broadcastShapes(collectTensors(value))): Tensor {
    if (typeof value !== 'number' && value.op === 'tensor' && isSameShape(value, shape)) return value;
    return this.assign(createTensor(shape, 'temporary', estimateDensity(value)), value);
  }

  assign(out: Tensor, value: Expr): Tensor {
    return this.append({ kind: 'elementwise', out, value });
  }

  /** Copies `source` to a `state` tensor, which can be read after a run. */
  addOutput(source: Tensor): Tensor {
    return this.assign(createTensor(source, 'state'), source);
  }

  matMul(left: MatMulOperand, right: MatMulOperand): Tensor {
    const rows = left.isTransposed ? left.tensor.columns : left.tensor.rows;
    const columns = right.isTransposed ? right.tensor.rows : right.tensor.columns;
    if (typeof columns === 'string')
      throw new Error('The batch dimension cannot be the columns of a matMul result.');
    return this.append({ kind: 'matMul', out: createTensor({ rows, columns }, 'temporary'), left, right });
  }

  sumRows(source: Tensor): Tensor {
    const out = createTensor({ rows: 1, columns: source.columns }, 'temporary');
    return this.append({ kind: 'matMul', out, right: toOperand(source) });
  }

  reduceColumns(reduction: Reduce['reduction'], source: Tensor, { isDetached = false } = {}): Tensor {
    const out = createTensor({ rows: source.rows, columns: 1 }, 'temporary');
    return this.append({ kind: 'reduce', out, source, reduction, isDetached });
  }

  gatherRows(source: Tensor, rowOrder: Tensor): Tensor {
    const out = createTensor({ rows: 'batch', columns: source.columns }, 'temporary', source.density);
    return this.append({ kind: 'gather', out, source, rowOrder });
  }

  lookUp(table: Tensor, indices: Tensor): Tensor {
    const shape = { rows: indices.rows, columns: indices.columns * Number(table.rows) };
    return this.append({ kind: 'lookup', out: createTensor(shape, 'temporary'), table, indices });
  }

  scatter(mode: Scatter['mode'], table: Tensor, indices: Tensor, source: Tensor): Tensor {
    return this.append({ kind: 'scatter', out: table, source, indices, mode });
  }

  piecewiseLinear(source: Tensor, edges: Tensor, weight: Tensor): Tensor {
    const rows = toBatchDimension(Number(weight.rows) / (Number(edges.rows) - 1));
    const out = createTensor({ rows, columns: source.columns }, 'temporary');
    return this.append({ kind: 'piecewiseLinear', out, source, edges, weight });
  }

  piecewiseLinearGradient(
    forward: PiecewiseLinear,
    gradient: Tensor,
    withRespectTo: PiecewiseLinearGradient['withRespectTo'],
  ): Tensor {
    const out = createTensor(forward[withRespectTo], 'temporary');
    return this.append({ kind: 'piecewiseLinearGradient', out, forward, gradient, withRespectTo });
  }

  concatenate(sources: readonly Tensor[]): Tensor {
    return this.concatSlices(sources.map((source) => ({ source, start: 0, count: source.columns })));
  }

  concatSlices(slices: readonly ColumnSlice[]): Tensor {
    const { source, count } = slices[0];
    if (slices.length === 1 && count === source.columns) return source;
    const columns = slices.reduce((sum, slice) => sum + slice.count, 0);
    const nonZeroCount = slices.reduce((sum, slice) => sum + slice.count * slice.source.density, 0);
    const out = createTensor({ rows: source.rows, columns }, 'temporary', nonZeroCount / columns);
    return this.append({ kind: 'concatSlices', out, slices });
  }

  /** Each output element is the sum of the source elements that `indexMaps` return for it, or 0 if none. */
  selectElements(
    source: Tensor,
    shape: Shape,
    ...indexMaps: ((elementIndex: number) => number | undefined)[]
  ): Tensor {
    const [targetIndices, sourceIndices]: number[][] = [[], []];
    const elementCount = getBatchMultiplier(shape.rows) * shape.columns;
    for (const getSourceIndex of indexMaps) {
      for (let elementIndex = 0; elementIndex < elementCount; elementIndex++) {
        const sourceIndex = getSourceIndex(elementIndex);
        if (sourceIndex === undefined) continue;
        targetIndices.push(elementIndex);
        sourceIndices.push(sourceIndex);
      }
    }
    return this.indexAdd(source, shape, Int32Array.from(targetIndices), Int32Array.from(sourceIndices));
  }

  selectColumns(source: Tensor, columns: readonly number[]): Tensor {
    return this.selectElements(
      source,
      { rows: 'batch', columns: columns.length },
      (elementIndex) => columns[elementIndex],
    );
  }

  indexAdd(source: Tensor, shape: Shape, targetIndices: Int32Array, sourceIndices: Int32Array): Tensor {
    return this.append({
      kind: 'indexAdd',
      out: createTensor(shape, 'temporary'),
      source,
      targetIndices,
      sourceIndices,
    });
  }

  private append(operation: Operation): Tensor {
    this.operations.push(operation);
    return operation.out;
  }
}
