import assert from 'node:assert/strict';
import { WasmRuntime } from '../../../src/engine/runtime';
import { activations, type Activation } from '../../../src/ir/activations';
import { backpropagate } from '../../../src/ir/backpropagate';
import {
  abs,
  add,
  buildDropoutMask,
  cos,
  div,
  exp,
  expm1,
  floor,
  flushToZero,
  ifLess,
  log,
  log1p,
  max,
  min,
  mul,
  sin,
  sqrt,
  sub,
  tanh,
  type Expr,
} from '../../../src/ir/expression';
import { Graph, toOperand, transposeOperand } from '../../../src/ir/graph';
import { createTensor, getMaxRowCount, SCALAR_SHAPE, type Shape, type Tensor } from '../../../src/ir/tensor';
import { Random } from '../../../src/util/random';

const BATCH_CAPACITY = 5;
/** Less than BATCH_CAPACITY, so that a gradient that sums over stale rows fails. */
const BATCH_ROW_COUNT = 3;
const EPSILON = 1e-6;
const TOLERANCE = 1e-7;

type BuildOutput = (graph: Graph, ...inputs: Tensor[]) => Tensor;
type GetInputValue = (inputIndex: number, row: number, column: number) => number;

const createInput = (rows: Shape['rows'], columns: number): Tensor =>
  createTensor({ rows, columns }, 'state');

/** Views of the elements of `source`, in row-major order, for a batch of `batchRowCount` rows. */
function listElements(runtime: WasmRuntime, source: Tensor, batchRowCount = BATCH_ROW_COUNT) {
  const view = runtime.getMatrixView(source);
  return Array.from({ length: getMaxRowCount(source.rows, batchRowCount) * source.columns }, (_, index) => {
    const [row, column] = [Math.floor(index / source.columns), index % source.columns];
    return { row, column, cell: view.values.subarray(view.getIndex(row, column)) };
  });
}

/** Compiles `output` and its backward pass in f64. The loss is Σ `output` ⊙ a random matrix. */
function compileLoss(graph: Graph, output: Tensor, parameters: Tensor[]) {
  const outputGradient = createTensor(output, 'state');
  const outputCopy = graph.addOutput(output);
  const gradients = backpropagate(graph, output, outputGradient, parameters);
  const gradientCopies = parameters.map((parameter) => graph.addOutput(gradients.get(parameter) as Tensor));
  const runtime = new WasmRuntime([graph], [], 'f64');
  const random = new Random(1, 'output gradient');
  for (const { cell } of listElements(runtime, outputGradient, BATCH_CAPACITY)) cell[0] = random.nextNormal();
  const [factors, outputs] = [outputGradient, outputCopy].map((source) => listElements(runtime, source));
  const runGraph = runtime.getCompiledFunction(graph);
  return {
    runtime,
    computeLoss(): number {
      runGraph(0, BATCH_ROW_COUNT);
      return outputs.reduce((sum, { cell }, index) => sum + cell[0] * factors[index].cell[0], 0);
    },
    computeGradients(): number[][] {
      runGraph(0, BATCH_CAPACITY);
      runGraph(0, BATCH_ROW_COUNT);
      return gradientCopies.map((copy) => listElements(runtime, copy).map(({ cell }) => cell[0]));
    },
  };
}

/** The central difference of `computeLoss` with respect to `cell[0]`. */
function estimateDerivative(computeLoss: () => number, cell: { [index: number]: number }): number {
  const original = cell[0];
  const [lossAbove, lossBelow] = [EPSILON, -EPSILON].map((step) => {
    cell[0] = original + step;
    return computeLoss();
  });
  cell[0] = original;
  return (lossAbove - lossBelow) / (2 * EPSILON);
}

function assertClose(actual: number, expected: number, label: string): void {
  const isClose = Math.abs(actual - expected) <= TOLERANCE * Math.max(1, Math.abs(expected));
  assert.ok(isClose, `${label}: expected ${expected}, got ${actual}`);
}

/** Compares every element of every input's gradient with its central difference. */
function checkGradients(inputs: Tensor[], buildOutput: BuildOutput, getValue?: GetInputValue): void {
  const graph = new Graph(BATCH_CAPACITY);
  const { runtime, computeLoss, computeGradients } = compileLoss(
    graph,
    buildOutput(graph, ...inputs),
    inputs,
  );
  const random = new Random(1, 'inputs');
  inputs.forEach((input, inputIndex) => {
    for (const { row, column, cell } of listElements(runtime, input, BATCH_CAPACITY))
      cell[0] = getValue?.(inputIndex, row, column) ?? random.nextNormal();
  });
  computeGradients().forEach((gradient, inputIndex) => {
    listElements(runtime, inputs[inputIndex]).forEach(({ row, column, cell }, index) => {
      const label = `input ${inputIndex} [${row}, ${column}]`;
      assertClose(gradient[index], estimateDerivative(computeLoss, cell), label);
    });
  });
}

/** A fixed row count, the batch, and a multiple of the batch. */
const ROW_DIMENSIONS: Shape['rows'][] = [1, 4, 'batch', 'batch×2'];

describe('backpropagate', () => {
  describe('elementwise', () => {
    const binaryOps: Record<string, (a: Expr, b: Expr) => Expr> = {
      add,
      sub,
      mul,
      max,
      div: (a, b) => div(a, add(5, b)),
      'nested exp': (a, b) => mul(a, exp(mul(a, b))),
    };
    for (const [name, buildExpression] of Object.entries(binaryOps)) {
      it(`differentiates ${name} under every broadcast of its operands`, () => {
        for (const rows of [4, 'batch'] as const) {
          const shapes = [rows, 1].flatMap((rowDimension) => [5, 1].map((width) => [rowDimension, width]));
          for (const [rowsA, columnsA] of shapes as [Shape['rows'], number][])
            for (const [rowsB, columnsB] of shapes as [Shape['rows'], number][])
              checkGradients([createInput(rowsA, columnsA), createInput(rowsB, columnsB)], (graph, a, b) =>
                graph.compute(buildExpression(a, b)),
              );
        }
      });
    }

    it('sums the gradient of an input that is broadcast to an explicit shape', () => {
      for (const input of [createInput(1, 1), createInput(1, 3), createInput('batch', 1)])
        checkGradients([input], (graph, x) => graph.compute(exp(x), { rows: 'batch', columns: 3 }));
    });

    for (const [name, activation] of Object.entries<Activation>(activations)) {
      if (!activation.isDifferentiable) continue;
      it(`differentiates the activation ${name}`, () => {
        checkGradients([createInput('batch', 7)], activation.lower);
      });
    }

    it('uses the dropout mask of the forward pass, also for a broadcast input', () => {
      for (const input of [createInput('batch', 7), createInput(1, 7), createInput('batch', 1)])
        checkGradients([input], (graph, x) =>
          graph.compute(mul(x, buildDropoutMask(0.5, createTensor(SCALAR_SHAPE, 'int32'), 0)), {
            rows: 'batch',
            columns: 7,
          }),
        );
    });

    it('counts a tie in max(a, b) once', () => {
      checkGradients([createInput('batch', 3)], (graph, x) =>
        graph.compute(max(graph.compute(mul(2, x)), graph.compute(add(x, x)))),
      );
    });

    it('throws for an operator that has no derivative', () => {
      const unaryOps = [abs, sqrt, floor, expm1, log, log1p, tanh, sin, cos, flushToZero];
      for (const buildExpression of [...unaryOps, (x: Expr) => min(x, 0), (x: Expr) => ifLess(x, 0, x, 1)])
        assert.throws(
          () => checkGradients([createInput('batch', 2)], (graph, x) => graph.compute(buildExpression(x))),
          /has no derivative/,
        );
    });

    it('throws for an input that cannot be broadcast to the output', () => {
      for (const input of [createInput('batch', 2), createInput('batch×2', 3)])
        assert.throws(
          () => checkGradients([createInput('batch', 3), input], (graph, a, b) => graph.compute(add(a, b))),
          /cannot be broadcast/,
        );
    });
  });

  describe('matrix multiplication', () => {
    const createOperand = (source: Tensor, isTransposed: boolean) =>
      isTransposed ? transposeOperand(toOperand(source)) : toOperand(source);
    for (const transposesLeft of [false, true]) {
      for (const transposesRight of [false, true]) {
        it(`differentiates A${transposesLeft ? 'ᵀ' : ''} B${transposesRight ? 'ᵀ' : ''}`, () => {
          const left = transposesLeft ? createInput(5, 3) : createInput(3, 5);
          const right = transposesRight ? createInput(7, 5) : createInput(5, 7);
          checkGradients([left, right], (graph, a, b) =>
            graph.matMul(createOperand(a, transposesLeft), createOperand(b, transposesRight)),
          );
        });
      }
    }

    it('differentiates with the batch as the rows', () => {
      for (const rows of ['batch', 'batch×2'] as const)
        for (const isTransposed of [false, true])
          checkGradients([createInput(rows, 3), createInput(3, 3)], (graph, a, b) =>
            graph.matMul(toOperand(a), createOperand(b, isTransposed)),
          );
    });

    it('differentiates Xᵀ X, which sums over the batch', () => {
      checkGradients([createInput('batch', 3)], (graph, x) =>
        graph.matMul(transposeOperand(toOperand(x)), toOperand(x)),
      );
    });
  });

  describe('reductions', () => {
    const reductions: Record<string, BuildOutput> = {
      'the sum over rows': (graph, x) => graph.sumRows(x),
      'the sum over columns': (graph, x) => graph.reduceColumns('add', x),
      'the maximum over columns': (graph, x) => graph.reduceColumns('max', x),
      'a row minus its maximum': (graph, x) => graph.compute(sub(x, graph.reduceColumns('max', x))),
      'the sum over both axes': (graph, x) => graph.reduceColumns('add', graph.sumRows(x)),
    };
    for (const [name, buildOutput] of Object.entries(reductions)) {
      it(`differentiates ${name}`, () => {
        for (const rows of ROW_DIMENSIONS)
          for (const columnCount of [1, 2, 7]) checkGradients([createInput(rows, columnCount)], buildOutput);
      });
    }

    it('splits the gradient equally between two tied maxima', () => {
      checkGradients(
        [createInput('batch', 5)],
        reductions['the maximum over columns'],
        (_, row, column) => -Math.floor(((row + column) % 5) / 2),
      );
    });

    it('counts a maximum that occurs three times once', () => {
      checkGradients([createInput('batch', 3)], (graph, x) =>
        graph.reduceColumns('max', graph.concatenate([x, x, x])),
      );
    });

    it('appends no backward pass for the maximum that stabilizes softmax', () => {
      const graph = new Graph(BATCH_CAPACITY);
      const logits = createInput('batch', 3);
      const probabilities = activations.softmax.lower(graph, logits);
      const maximum = graph.operations.find(
        (operation) => operation.kind === 'reduce' && operation.reduction === 'max',
      );
      assert.ok(maximum);
      assert.equal(backpropagate(graph, probabilities, 1, [logits]).has(maximum.out), false);
    });
  });

  describe('column slices', () => {
    const cases: Record<string, [inputIndex: number, start: number, count: number][]> = {
      'a prefix': [[0, 0, 3]],
      'a suffix': [[0, 4, 3]],
      'an interior slice': [[0, 1, 5]],
      'a single column': [[0, 3, 1]],
      'whole inputs': [
        [0, 0, 7],
        [1, 0, 4],
      ],
      'reordered slices of two inputs': [
        [0, 5, 2],
        [1, 1, 2],
        [0, 0, 3],
      ],
      'overlapping slices': [
        [0, 0, 5],
        [0, 2, 5],
      ],
      'a repeated slice': [
        [0, 2, 3],
        [0, 2, 3],
      ],
      'a repeated input': [
        [1, 0, 4],
        [1, 0, 4],
      ],
      'an empty slice': [
        [0, 2, 0],
        [1, 0, 4],
      ],
    };
    for (const [name, sliceSpecs] of Object.entries(cases)) {
      it(`differentiates ${name}`, () => {
        for (const rows of ROW_DIMENSIONS)
          checkGradients([createInput(rows, 7), createInput(rows, 4)], (graph, ...inputs) =>
            graph.concatSlices(
              sliceSpecs.map(([index, start, count]) => ({ source: inputs[index], start, count })),
            ),
          );
      });
    }

    it('throws for sources with different rows, or in panel layout', () => {
      const concatenate: BuildOutput = (graph, ...inputs) => graph.concatenate(inputs);
      assert.throws(() => checkGradients([createInput('batch', 2), createInput(1, 2)], concatenate), /rows/);
      assert.throws(() => checkGradients([createInput(2, 3), createInput(2, 70)], concatenate), /panel/);
    });
  });

  describe('indexed selection', () => {
    const cases: Record<string, BuildOutput> = {
      'a permutation': (graph, x) => graph.selectColumns(x, [5, 3, 4, 0, 1, 2]),
      'repeated and omitted columns': (graph, x) => graph.selectColumns(x, [1, 2, 1, 2, 2]),
      'sums and zero padding': (graph, x) =>
        graph.selectElements(
          x,
          { rows: 'batch', columns: 7 },
          (index) => (index < 5 ? index : undefined),
          (index) => (index < 5 ? index + 1 : undefined),
        ),
      'overlapping windows as rows': (graph, x) =>
        graph.selectElements(
          x,
          { rows: 'batch×4', columns: 3 },
          (index) => Math.floor(index / 3) + (index % 3),
        ),
    };
    for (const [name, buildOutput] of Object.entries(cases)) {
      it(`differentiates ${name}`, () => {
        checkGradients([createInput('batch', 6)], buildOutput);
        checkGradients([createInput('batch×2', 3)], buildOutput);
      });
    }

    it('throws for a source without a batch dimension', () => {
      assert.throws(() => checkGradients([createInput(2, 6)], cases['a permutation']), /batch/);
    });
  });

  describe('gather', () => {
    const createGather = () => {
      const graph = new Graph(BATCH_CAPACITY);
      const table = createTensor({ rows: BATCH_CAPACITY, columns: 3 }, 'table');
      const permutation = createTensor({ rows: BATCH_CAPACITY, columns: 1 }, 'int32');
      const batch = graph.gatherRows(table, permutation);
      return { graph, table, permutation, batch, output: graph.compute(exp(batch)) };
    };

    it('differentiates with respect to the gathered rows', () => {
      const { graph, table, permutation, batch, output } = createGather();
      const { runtime, computeLoss, computeGradients } = compileLoss(graph, output, [batch]);
      const tableRows = [4, 0, 2, 1, 3];
      runtime.getInt32View(permutation).set(tableRows);
      const elements = listElements(runtime, table);
      elements.forEach(({ cell }, index) => (cell[0] = Math.sin(index)));
      const [gradient] = computeGradients();
      gradient.forEach((actual, index) => {
        const { cell } = elements[tableRows[Math.floor(index / 3)] * 3 + (index % 3)];
        assertClose(actual, estimateDerivative(computeLoss, cell), `element ${index}`);
      });
    });

    it('throws for the gradient with respect to the table', () => {
      const { graph, table, output } = createGather();
      assert.throws(() => backpropagate(graph, output, 1, [table]), /gather/);
    });
  });

  describe('graph structure', () => {
    it('sums the gradients of a tensor that several operations read', () => {
      checkGradients([createInput('batch', 3), createInput(3, 3)], (graph, x, weights) => {
        const hidden = graph.matMul(toOperand(x), toOperand(weights));
        const tied = graph.matMul(toOperand(hidden), transposeOperand(toOperand(weights)));
        return graph.compute(add(mul(tied, hidden, hidden), graph.reduceColumns('max', hidden), x));
      });
    });

    it('returns zeros for an input that the output does not depend on', () => {
      checkGradients([createInput('batch', 3), createInput(2, 2)], (graph, x) => graph.compute(exp(x)));
    });

    it('treats results from before firstOperationIndex as constants', () => {
      const graph = new Graph(1);
      const x = createInput(1, 1);
      const constantFactor = graph.compute(mul(3, x));
      const output = graph.compute(mul(constantFactor, x));
      const gradient = graph.addOutput(backpropagate(graph, output, 1, [x], 1).get(x) as Tensor);
      const runtime = new WasmRuntime([graph], [], 'f64');
      runtime.getMatrixView(x).values[0] = 2;
      runtime.getCompiledFunction(graph)(0, 1);
      assert.equal(runtime.getMatrixView(gradient).values[0], 6);
    });

    const overwrites: Record<string, BuildOutput> = {
      'an in-place update': (graph, x) => graph.assign(x, mul(x, x)),
      'a tensor that is assigned twice': (graph, x) => {
        const output = createTensor(x, 'state');
        graph.assign(output, exp(x));
        return graph.assign(output, mul(x, x));
      },
      'an operand that is overwritten after it is read': (graph, x) => {
        const factor = createTensor(x, 'state');
        const output = graph.compute(mul(x, factor));
        graph.assign(factor, 2);
        return output;
      },
    };
    for (const [name, buildOutput] of Object.entries(overwrites)) {
      it(`throws for ${name}`, () => {
        assert.throws(() => checkGradients([createInput('batch', 3)], buildOutput), /overwritten/);
      });
    }
  });
});
