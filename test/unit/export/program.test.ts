import assert from 'node:assert/strict';
import { toExportStep } from '../../../src/export/program';
import { Graph, toOperand, transposeOperand } from '../../../src/ir/graph';
import { createTensor } from '../../../src/ir/tensor';

const matrix = createTensor({ rows: 2, columns: 2 }, 'state');

function exportOperation(addOperation) {
  const graph = new Graph(1);
  addOperation(graph);
  return toExportStep(graph.operations[0]);
}

describe('toExportStep', () => {
  it('exports a sum, and throws for any other reduction', () => {
    assert.equal(exportOperation((graph) => graph.reduceColumns('add', matrix)).kind, 'sum');
    assert.throws(() => exportOperation((graph) => graph.reduceColumns('max', matrix)), /reduction max/);
  });

  it('throws for a matrix multiplication with a transposed operand', () => {
    const operand = toOperand(matrix);
    const transposed = transposeOperand(operand);
    assert.equal(exportOperation((graph) => graph.matMul(operand, operand)).kind, 'linear');
    assert.throws(() => exportOperation((graph) => graph.matMul(transposed, operand)), /transposed/);
    assert.throws(() => exportOperation((graph) => graph.matMul(operand, transposed)), /transposed/);
  });
});
