import assert from 'node:assert/strict';
import { crossValidate } from '../../../src/tuning/cross-validate';
import { createThreadPoolFactory } from '../../../src/tuning/thread-pool';
import { Random } from '../../../src/util/random';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  createTestThreadOptions,
  roundTripDocument,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createInlineExecutor, createRecordingExecutor } from '../../support/executors';

const runCrossValidation = (document, directory, createExecutor = createInlineExecutor, foldCount = 4) =>
  crossValidate(roundTripDocument(document), createTestContext(directory), {
    foldCount,
    createExecutor,
  });
const createDocument = (data = {}, sections = {}) => ({
  version: 1,
  data: { file: 't.csv', targets: ['y'], ...data },
  ...sections,
});
const getDiagnosticCodes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const SHORT_TRAINING = { layers: [{ units: 4 }, {}], training: { epochs: 10 } };

describe('crossValidate', () => {
  const random = new Random(1, 'test');
  const createNoiseRows = (rows, columns) =>
    createArray(rows, () => createArray(columns, () => random.nextNormal().toFixed(3)));
  const createHeader = (columns) => [...createArray(columns, (index) => `x${index}`), 'y'];
  const learnableRows = createNoiseRows(120, 4).map((row) => [...row, row[0] > 0 ? 'yes' : 'no']);
  const directory = createTempDirectory({ 't.csv': toCsvText([createHeader(4), ...learnableRows]) });

  it('returns the pooled mean and the standard deviation, independent of the executor', async () => {
    const document = createDocument({}, { layers: [{}], training: { learningRate: 0.1, epochs: 30 } });
    const result = await runCrossValidation(
      document,
      directory,
      createThreadPoolFactory(createTestThreadOptions(2)),
    );
    const accuracies = result.folds.map(({ accuracy }) => accuracy);
    const mean = accuracies.reduce((sum, accuracy) => sum + accuracy) / 4;
    const correctCount = result.folds.reduce(
      (sum, { rows, accuracy }) => sum + Math.round(rows * accuracy),
      0,
    );
    assert.deepEqual([result.rows, result.mean.accuracy], [120, correctCount / 120]);
    assert.equal(result.mean.auc, result.folds.reduce((sum, { auc }) => sum + auc, 0) / 4);
    assert.equal(
      result.deviation.accuracy,
      Math.sqrt(accuracies.reduce((sum, accuracy) => sum + (accuracy - mean) ** 2, 0) / 3),
    );
    assert.ok(mean > 0.9 && result.baseline.accuracy < 0.6);
    assert.deepEqual(await runCrossValidation(document, directory), result);
  });

  it('trains in each fold the calibrated ensemble that training gives on its rows', async () => {
    const sections = { layers: [{ units: 4 }, {}], training: { epochs: 4, ensemble: 3 } };
    const toCsv = (rows) => toCsvText([createHeader(4), ...rows]);
    for (const rule of [{}, { group: 'x3' }, { time: 'x3' }]) {
      const rows = learnableRows.map((row, index) => row.with(3, Math.floor(index / 4)));
      const data = { ...rule, inputs: ['x0', 'x1', 'x2'], test: 0 };
      const { createExecutor, studies } = createRecordingExecutor();
      const result = await runCrossValidation(
        createDocument(data, sections),
        createTempDirectory({ 't.csv': toCsv(rows) }),
        createExecutor,
        2,
      );
      const { train, test } = studies[0].folds[1];
      const selectRows = (subset) => toCsv([...subset.rows.toSorted()].map((row) => rows[row]));
      const { report } = await trainInProcess(createDocument({ ...data, test: 'test.csv' }, sections), {
        directory: createTempDirectory({ 't.csv': selectRows(train), 'test.csv': selectRows(test) }),
      });
      assert.deepEqual([result.members, result.parameters], [3, report.parameters]);
      assertClose(result.folds[1].loss, report.metrics.test.loss, 1e-6);
    }
  });

  describe('with labels that are independent of the inputs', () => {
    const noiseDirectory = createTempDirectory({
      't.csv': toCsvText([
        createHeader(20),
        ...createNoiseRows(300, 20).map((row, index) => [...row, index % 2 ? 'yes' : 'no']),
      ]),
    });
    const overfittingDocument = createDocument(
      { test: 0, validation: 0 },
      { layers: [{ units: 64 }, {}], training: { algorithm: 'adam', learningRate: 0.02, epochs: 60 } },
    );
    // For 300 Bernoulli trials, 0.1 is 3.5 standard deviations.
    const assertChanceAccuracy = ({ mean }) =>
      assert.ok(Math.abs(mean.accuracy - 0.5) < 0.1, String(mean.accuracy));
    let trained;
    before(async () => {
      const { document, report } = await trainInProcess(overfittingDocument, { directory: noiseDirectory });
      assert.equal(report.metrics.train.accuracy, 1);
      trained = document;
    });

    it('scores at chance level before and after the document overfits them', async () => {
      const untrainedResult = await runCrossValidation(overfittingDocument, noiseDirectory);
      assertChanceAccuracy(untrainedResult);
      assert.deepEqual((await runCrossValidation(trained, noiseDirectory)).folds, untrainedResult.folds);
    });

    it('scores at chance level if the overfitted layer is frozen', async () => {
      const [hidden, output] = trained.layers;
      const result = await runCrossValidation(
        { ...trained, layers: [{ ...hidden, frozen: true }, output] },
        noiseDirectory,
      );
      assertChanceAccuracy(result);
      assert.deepEqual(getDiagnosticCodes(result), ['weights-discarded']);
    });
  });

  it('fits each fold’s encoding without its test rows', async () => {
    // Scaled together with the outlier, the other rows would all be 0, and indistinguishable.
    const rows = createArray(60, (row) => [row === 0 ? 1e9 : random.nextNormal(), 0]).map(([x]) => [
      x,
      x > 0 ? 'yes' : 'no',
    ]);
    const outlierDirectory = createTempDirectory({ 't.csv': toCsvText([['x', 'y'], ...rows]) });
    const { folds } = await runCrossValidation(
      createDocument({ scale: 'minmax' }, { layers: [{}], training: { learningRate: 0.3 } }),
      outlierDirectory,
    );
    const accuracies = folds.map(({ accuracy }) => accuracy).sort();
    assert.ok(accuracies[3] > 0.85 && accuracies[2] < 0.7, String(accuracies));
  });

  it('preserves pruned connections and manual frozen weights', async () => {
    const crossValidateWithWeights = (weights, frozen?) =>
      runCrossValidation(
        createDocument({}, { layers: [{ weights: [weights], activation: 'linear', frozen }, {}] }),
        directory,
      );
    assert.ok((await crossValidateWithWeights([null, 1, 1, 1])).mean.accuracy < 0.65);
    assert.ok((await crossValidateWithWeights([0, 1, 1, 1], true)).mean.accuracy < 0.65);
    assert.ok((await crossValidateWithWeights([0, 1, 1, 1])).mean.accuracy > 0.9);
  });

  it('gives each fold a validation subset that respects data.group and data.time', async () => {
    const tableDirectory = createTempDirectory({
      't.csv': toCsvText([
        ['at', 'patient', ...createHeader(4)],
        ...learnableRows.map((row, index) => [index, `p${index % 12}`, ...row]),
      ]),
    });
    async function getFoldRows(data) {
      const { createExecutor, studies } = createRecordingExecutor();
      await runCrossValidation(
        createDocument({ inputs: ['x0', 'x1'], validation: 0.2, ...data }, SHORT_TRAINING),
        tableDirectory,
        createExecutor,
      );
      return studies[0].folds.map((fold) =>
        ['train', 'validation', 'test'].map((splitName) => [...fold[splitName].rows]),
      );
    }
    for (const subsets of await getFoldRows({ group: 'patient' })) {
      const patientCounts = subsets.map((rows) => new Set(rows.map((row) => row % 12)).size);
      assert.deepEqual(patientCounts, [7, 2, 3]);
    }
    for (const [train, validation, test] of await getFoldRows({ time: 'at' }))
      assert.ok(Math.max(...train) < Math.min(...validation) && Math.max(...validation) < Math.min(...test));
  });

  it('matches scikit-learn’s pooled scores for leave-one-out folds', async () => {
    const rows = [1.5, 1.25, 4, 3.5, 7, 5.5, 9.25, 8].map((y, x) => [x, y]);
    const linearDocument = {
      version: 1,
      data: { columns: ['x', 'y'], rows, targets: ['y'], scale: 'standard' },
      layers: [{}],
      training: { algorithm: 'leastSquares', precision: 'f64' },
    };
    const { mean, baseline } = await runCrossValidation(linearDocument, directory, createInlineExecutor, 8);
    // From cross_val_predict with LeaveOneOut, of LinearRegression and of DummyRegressor.
    assertClose(
      [mean.r2, mean.rmse, mean.mae, baseline.rmse],
      [0.7485855176, 1.3831511404, 1.3190563135, 3.1525823558],
      1e-9,
    );
  });

  it('pools AUC with a warning if a fold has only one class', async () => {
    const rows = createArray(40, (row) => [row < 3 ? 9 + row / 2 : Math.sin(row), row < 3 ? 'yes' : 'no']);
    const rareClassDirectory = createTempDirectory({ 't.csv': toCsvText([['x', 'y'], ...rows]) });
    const result = await runCrossValidation(
      createDocument({}, { layers: [{}], training: { learningRate: 0.3 } }),
      rareClassDirectory,
    );
    assert.deepEqual([result.mean.auc, result.mean.recall, result.mean.f1], [1, 1, 1]);
    assert.match(result.diagnostics.find(({ code }) => code === 'too-few-rows').message, /^1 fold /);
  });

  it('rejects more folds than rows, and names a fold that diverges', async () => {
    const threeRowDocument = {
      version: 1,
      data: {
        columns: ['a', 'y'],
        rows: [
          [0, 0],
          [1, 1],
          [2, 0],
        ],
        targets: ['y'],
      },
    };
    await assert.rejects(runCrossValidation(threeRowDocument, directory), {
      code: 'too-few-rows',
      message: /4 folds.* 3\b/,
    });
    const divergingDocument = createDocument(
      { targets: ['x0'] },
      { ...SHORT_TRAINING, training: { algorithm: 'sgd', learningRate: 1e6 } },
    );
    await assert.rejects(runCrossValidation(divergingDocument, directory), {
      code: 'diverged',
      message: /^Fold 1: /,
    });
  });
});
