import assert from 'node:assert/strict';
import { computeOutOfFoldOutputs } from '../../../../src/evaluation/out-of-fold';
import { getMemberFolds, getTrainingSplitRule } from '../../../../src/training/ensemble/folds';
import { trainAndEvaluate } from '../../../../src/training/train-and-evaluate';
import { DiagnosticCollector } from '../../../../src/util/diagnostics';
import { assertClose, createTempDirectory, evaluateInProcess, trainInProcess } from '../../../support/core';
import {
  createEnsembleDocument,
  createNoisyDirectory,
  createNoisyRows,
  loadTrainedModel,
  toNoisyCsv,
} from '../../../support/noisy-table';

describe('the folds of an ensemble', () => {
  const rows = createNoisyRows(120);
  const directory = createNoisyDirectory(rows);
  const sum = (values) => values.reduce((total, value) => total + value, 0);

  async function trainAndLoad(document, tableDirectory = directory) {
    const result = await trainInProcess(document, { directory: tableDirectory });
    return { ...result, model: await loadTrainedModel(result.document, tableDirectory) };
  }

  it('partition the training rows, and keep each group in one fold', async () => {
    const { model } = await trainAndLoad(createEnsembleDocument({}, { group: 'site' }));
    const folds = getMemberFolds(model).map((fold) => [...fold.rows]);
    assert.deepEqual(folds.flat().sort(), [...model.dataset.train.rows].sort());
    assert.deepEqual(
      folds.map((fold) => new Set(fold.map((row) => rows[row][2])).size),
      [1, 1, 1],
    );
  });

  it('are contiguous in time, and only the last is scored', async () => {
    const { model, report } = await trainAndLoad(createEnsembleDocument({}, { time: 'day', test: 0 }));
    assert.deepEqual(
      getMemberFolds(model).map((fold) => [Math.min(...fold.rows), Math.max(...fold.rows), fold.isScored]),
      [
        [0, 39, false],
        [40, 79, false],
        [80, 119, true],
      ],
    );
    assert.equal(report.metrics.outOfFold.rows, 40);
  });

  it('are not trained on: a member cannot recall the random labels of its fold', async () => {
    const randomLabels = createNoisyRows(60, 2).map((row) => row[4]);
    const noise = createNoisyRows(60).map((row, index) => row.with(4, randomLabels[index]));
    const document = createEnsembleDocument({ epochs: 150 }, { test: 0 });
    const layers = [{ units: 32 }, { units: 32 }, {}];
    const { run } = await trainInProcess({ ...document, layers }, { directory: createNoisyDirectory(noise) });
    assert.ok(run.loop.trainLoss < 0.3 && run.loop.validationLoss > 1);
  });

  for (const [task, training, data] of [
    ['classification', {}, {}],
    ['weighted classes', { classWeights: 'balanced' }, {}],
    ['regression', {}, { targets: ['x'], inputs: ['y', 'label'], validation: 0.2 }],
  ])
    it(`give a loaded model the scores of its run, for ${task}`, async () => {
      const { document, report } = await trainAndLoad(createEnsembleDocument(training, data));
      const { metrics, members } = await evaluateInProcess(document, directory);
      assert.deepEqual([members, report.members, metrics.outOfFold.rows], [3, 3, report.rows.train]);
      for (const name of ['train', 'test', 'outOfFold']) {
        assertClose(metrics[name].loss, report.metrics[name].loss, 1e-6);
        assert.equal(document.fitted.scores[name].loss, report.metrics[name].loss);
      }
    });

  for (const output of [{}, { units: 2, activation: 'softmax' }])
    it(`calibrate a ${output.activation ?? 'sigmoid'} output, so that its probabilities sum to the positives`, async () => {
      const document = createEnsembleDocument({ epochs: 1, learningRate: 1e-4 });
      const { model } = await trainAndLoad({ ...document, layers: [document.layers[0], output] });
      const { outputs, labels, rows: tableRows } = await computeOutOfFoldOutputs(model);
      const probabilities = output.units ? outputs.filter((_, index) => index % 2 === 1) : outputs;
      const positiveCount = tableRows.filter((row) => rows[row][4] === 'yes').length;
      assert.equal(sum(labels[0]), positiveCount);
      assert.ok(Math.abs(positiveCount - tableRows.length / 2) > 5);
      assert.ok(Math.abs(sum(probabilities) - positiveCount) < 0.5);
    });

  it('are unknown once the split rule has changed', async () => {
    const { document } = await trainAndLoad(createEnsembleDocument({}, { test: 0 }));
    const regrouped = { ...document, data: { ...document.data, group: 'site' } };
    assert.equal((await evaluateInProcess(regrouped, directory)).metrics.outOfFold, undefined);
  });

  it('make the weights independent of the test and validation rows', async () => {
    const document = createEnsembleDocument({}, { test: 'test.csv', validation: 'validation.csv' });
    const trainWithSeed = (seed) =>
      trainInProcess(document, {
        directory: createTempDirectory({
          'rows.csv': toNoisyCsv(rows),
          'test.csv': toNoisyCsv(createNoisyRows(20 * seed, seed)),
          'validation.csv': toNoisyCsv(createNoisyRows(20 * seed, -seed)),
        }),
      });
    const [first, second] = [await trainWithSeed(2), await trainWithSeed(3)];
    assert.notEqual(first.report.metrics.test.loss, second.report.metrics.test.loss);
    assert.deepEqual(first.document.layers, second.document.layers);
  });

  it('are those of trainAndEvaluate', async () => {
    const config = createEnsembleDocument();
    const network = await loadTrainedModel(config, directory);
    const getSplitRule = () => getTrainingSplitRule(network.dataset);
    const job = { network, config, subsets: network.dataset, getSplitRule };
    const { evaluation } = await trainAndEvaluate(job, new DiagnosticCollector());
    assert.equal(evaluation.meanLoss, (await trainInProcess(config, { directory })).report.metrics.test.loss);
  });
});
