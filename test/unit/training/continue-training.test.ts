import assert from 'node:assert/strict';
import {
  assertClose,
  createArray,
  createTempDirectory,
  evaluateInProcess,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createTestDocument } from '../../support/networks';

describe('continued training', () => {
  const rows = createArray(120, (row) => [
    Math.sin(row),
    Math.cos(3 * row),
    'uvw'[row % 3],
    Math.sin(7 * row),
    Number(Math.sin(row) > Math.cos(3 * row)),
  ]);
  const formatTable = (dataRows) => toCsvText([['a', 'b', 'kind', 'c', 'y'], ...dataRows]);
  const directory = createTempDirectory({
    't.csv': formatTable(rows),
    'fewer.csv': formatTable(rows.slice(20)),
  });
  const data = { file: 't.csv', targets: ['y'], inputs: ['a', 'kind', 'b'] };
  const NO_OP_TRAINING = { algorithm: 'sgd', learningRate: 1e-30, epochs: 1 };
  let trainedDocument;
  before(
    async () =>
      ({ document: trainedDocument } = await trainInProcess(
        createTestDocument(data, [{ units: 5 }, {}], { algorithm: 'adam', epochs: 30 }),
        { directory },
      )),
  );

  it('starts from the document’s weights and encoding, and reports it', async () => {
    const { document, report } = await trainInProcess(
      { ...trainedDocument, training: NO_OP_TRAINING },
      { directory },
    );
    assert.deepEqual(document.layers, trainedDocument.layers);
    assert.deepEqual(document.fitted.inputs, trainedDocument.fitted.inputs);
    assert.ok(report.diagnostics.some(({ code }) => code === 'continued'));
    assert.equal(report.heldOut, true);
  });

  it('remaps weights by name when the inputs change', async () => {
    const { document } = await trainInProcess(
      { ...trainedDocument, data: { ...data, inputs: ['c', 'b', 'kind', 'a'] }, training: NO_OP_TRAINING },
      { directory },
    );
    assertClose(
      (await predictInProcess(document, directory)).outputs,
      (await predictInProcess(trainedDocument, directory)).outputs,
      1e-6,
    );
  });

  it('marks scores as not held out once the split has changed, until training from scratch', async () => {
    for (const dataOverrides of [{ seed: 2 }, { file: 'fewer.csv' }]) {
      const resplitResult = await trainInProcess(
        { ...trainedDocument, data: { ...data, ...dataOverrides } },
        { directory },
      );
      assert.equal(resplitResult.report.heldOut, false);
      assert.ok(resplitResult.report.diagnostics.some(({ code }) => code === 'not-held-out'));
      assert.equal((await trainInProcess(resplitResult.document, { directory })).report.heldOut, false);
      assert.equal((await evaluateInProcess(resplitResult.document, directory)).heldOut, false);
      assert.equal(
        (await trainInProcess(resplitResult.document, { directory, fresh: true })).report.heldOut,
        true,
      );
    }
  });

  it('reinitializes the output layer when the target changes', async () => {
    const { document } = await trainInProcess(
      { ...trainedDocument, data: { file: 't.csv', targets: ['kind'] } },
      { directory },
    );
    assert.deepEqual([document.layers[1].units, document.layers[1].activation], [3, 'softmax']);
  });

  it('from scratch reproduces a first run, and preserves frozen layers and pruned connections', async () => {
    assert.deepEqual(
      (await trainInProcess(trainedDocument, { directory, fresh: true })).document,
      trainedDocument,
    );

    const layers = structuredClone(trainedDocument.layers);
    layers[0].weights[1][2] = null;
    layers[1] = { ...layers[1], frozen: true, bias: [0.123456789012] };
    const { document } = await trainInProcess({ ...trainedDocument, layers }, { directory, fresh: true });
    assert.equal(document.layers[0].weights[1][2], null);
    assert.notDeepEqual(document.layers[0].weights[0], layers[0].weights[0]);
    assert.deepEqual(document.layers[1], layers[1]);
  });

  it('from scratch excludes an identifier column that manual weights read, unless they are frozen', async () => {
    const identifierDirectory = createTempDirectory({
      't.csv': toCsvText([['id', 'a', 'b', 'y'], ...rows.map(([a, b, , , y], row) => [row, a, b, y])]),
    });
    const listInputsAfterRetraining = async (frozen) => {
      const manualDocument = createTestDocument(
        { file: 't.csv', targets: ['y'] },
        [{ units: 1, weights: [[1, 2, null]], frozen }, {}],
        NO_OP_TRAINING,
      );
      const { document } = await trainInProcess(manualDocument, {
        directory: identifierDirectory,
        fresh: true,
      });
      return document.fitted.inputs.map(({ column }, index) => [
        column,
        document.layers[0].weights[0][index] !== null,
      ]);
    };
    assert.deepEqual(await listInputsAfterRetraining(false), [
      ['a', true],
      ['b', false],
    ]);
    assert.deepEqual(await listInputsAfterRetraining(true), [
      ['id', true],
      ['a', true],
      ['b', false],
    ]);
  });

  it('rejects weights of the wrong shape, which training from scratch replaces', async () => {
    const resizedDocument = {
      ...trainedDocument,
      layers: [{ ...trainedDocument.layers[0], units: 7 }, trainedDocument.layers[1]],
    };
    await assert.rejects(trainInProcess(resizedDocument, { directory }), {
      code: 'shape-mismatch',
      path: ['layers', 0, 'weights'],
      message: /\b5\b.*\b7\b/,
    });
    assert.equal(
      (await trainInProcess(resizedDocument, { directory, fresh: true })).document.layers[0].weights.length,
      7,
    );
  });

  it('does not scale the data by default for manual weights', async () => {
    const manualDocument = createTestDocument(
      { ...data, inputs: ['a', 'b'], task: 'regression' },
      [{ weights: [[2, -1]], bias: [10] }],
      { ...NO_OP_TRAINING, precision: 'f64' },
    );
    const { document } = await trainInProcess(manualDocument, { directory });
    assertClose(
      (await predictInProcess(document, directory)).predictions,
      rows.map(([a, b]) => 2 * a - b + 10),
      1e-12,
    );
  });
});
