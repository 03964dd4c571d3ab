import assert from 'node:assert/strict';
import {
  assertClose,
  createArray,
  createTempDirectory,
  evaluateInProcess,
  predictInProcess,
  toCsvText,
} from '../../support/core';
import { createTestEditor, PENGUINS_CSV, penguinsDirectory } from '../../support/editor-session';
import { createTestDocument } from '../../support/networks';
import { openTestEditor } from '../../support/view-fixtures';

describe('queries on a trained model', () => {
  const testEditor = createTestEditor();
  const data = { file: 'penguins.csv', targets: ['sex'], validation: 0.3 };
  let trained;
  before(
    async () =>
      (trained = await testEditor.train(
        createTestDocument(data, [{ units: 4, activation: 'tanh' }, {}], { epochs: 30 }),
      )),
  );

  const predictRows = async (rows) =>
    predictInProcess(
      trained,
      createTempDirectory({
        'new.csv': toCsvText([trained.fitted.inputs.map(({ column }) => column), ...rows]),
      }),
      'new.csv',
    );

  it('predicts a row as `predict` does', async () => {
    const {
      cells,
      classes,
      predicted: predictedLabels,
      flags,
    } = await testEditor.sendQuery('rowPrediction', {
      cells: [
        ['body_mass_g', '9000'],
        ['island', 'Dream'],
      ],
    });
    const expected = await predictRows([cells]);
    assert.ok(cells.includes('9000') && cells.includes('Dream'));
    assertClose(
      classes.map(({ output }) => output),
      expected.probabilities[0],
      1e-6,
    );
    assert.deepEqual(predictedLabels, expected.predictions);
    assert.match(flags.join(), /^body_mass_g: out of range\. The training rows have \d+ to \d+\.$/);
  });

  it('returns the cells of the selected table row', async () => {
    const { cells, row } = await testEditor.sendQuery('rowPrediction', {
      row: { split: 'validation', index: 5 },
      cells: [],
    });
    const line = PENGUINS_CSV.split('\n')[Number(/line (\d+)/.exec(row.sourceLocation)[1]) - 1].split(',');
    assert.deepEqual(
      [...cells, ...row.actual].sort(),
      line.map((cell) => (Number.isNaN(Number(cell)) ? cell : String(Number(cell)))).sort(),
    );
  });

  it('computes a response surface that matches `predict`', async () => {
    const { cells } = await testEditor.sendQuery('rowPrediction', { cells: [] });
    const inputIndices = ['island', 'body_mass_g'].map((name) =>
      trained.fitted.inputs.findIndex(({ column }) => column === name),
    );
    const { axes, stepCount, values, classes, points } = await testEditor.sendQuery('responseSurface', {
      inputIndices,
      fixedInputs: { cells: [] },
      targetIndex: 0,
    });
    const [xStep, yStep] = [stepCount - 1, 10];
    const mass = axes[1].min + ((yStep + 0.5) * (axes[1].max - axes[1].min)) / stepCount;
    const { probabilities } = await predictRows([
      cells.with(inputIndices[0], 'Torgersen').with(inputIndices[1], mass),
    ]);
    assertClose(
      values[yStep * stepCount + xStep],
      probabilities[0][classes[yStep * stepCount + xStep]],
      1e-6,
    );
    assert.deepEqual(
      points.map(({ split }) => split),
      ['train', 'validation'],
    );
  });

  it('returns the metrics of `evaluate`, on the validation split by default', async () => {
    const { metrics } = await evaluateInProcess(trained, penguinsDirectory);
    for (const split of [undefined, 'test']) {
      const expected = metrics[split ?? 'validation'];
      const evaluation = await testEditor.sendQuery('evaluation', { split, targetIndex: 0 });
      const { scores } = await testEditor.sendQuery('scores', {});
      assert.deepEqual([evaluation.rowCount, scores.metrics[evaluation.split]], [expected.rows, expected]);
      const { x, y } = evaluation.curves[0].roc;
      assertClose(
        x
          .slice(1)
          .reduce((area, right, index) => area + ((right - x[index]) * (y[index] + y[index + 1])) / 2, 0),
        expected.auc,
        1e-9,
      );
    }
  });

  it('lists the rows of a confusion matrix cell', async () => {
    const metrics = (await testEditor.sendQuery('scores', {})).scores.metrics.validation;
    const { worstRows } = await testEditor.sendQuery('evaluation', {
      targetIndex: 0,
      confusionCell: [0, 1],
    });
    assert.ok(worstRows.length > 0);
    assert.deepEqual(
      worstRows.map((row) => [row.actual, row.predicted]),
      createArray(metrics.confusion[0][1], () => ['female', 'male']),
    );
  });
});

describe('queries on a regression model', () => {
  const rows = createArray(200, (row) => [
    row % 17,
    (row * 7) % 13,
    'pqr'[row % 3],
    3 * (row % 17) + Number(row === 40) * 9,
  ]);
  const data = { columns: ['used', 'unused', 'letter', 'y'], rows, targets: ['y'], task: 'regression' };
  const manualDocument = createTestDocument(data, [{ weights: [[3, 0, 0, 0, 0]] }]);

  it('sorts rows by residual, and gives only the used column a permutation importance', async () => {
    const { sendQuery } = await openTestEditor(manualDocument);
    const { worstRows } = await sendQuery('evaluation', { targetIndex: 0 });
    assert.deepEqual(
      [worstRows[0].sourceLocation, worstRows[0].score, worstRows[1].score],
      ['row 41', -9, 0],
    );
    const [first, ...others] = (await sendQuery('importance', { targetIndex: 0 })).columns;
    // After shuffling, the residual is the difference of two samples: twice the variance of 3 × (0 … 16).
    assert.equal(first.column, 'used');
    assertClose(first.importance, Math.sqrt(2 * 9 * 24), 0.08);
    assertClose(
      others.map(({ importance }) => importance),
      [0, 0],
      1e-9,
    );
  });
});
