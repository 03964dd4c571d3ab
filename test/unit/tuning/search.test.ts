import assert from 'node:assert/strict';
import { loadDataset } from '../../../src/data/dataset';
import { applyTrialConfig } from '../../../src/tuning/apply-trial';
import { selectBestTrials } from '../../../src/tuning/leaderboard';
import { runSearch } from '../../../src/tuning/search';
import { createThreadPoolFactory } from '../../../src/tuning/thread-pool';
import {
  createTempDirectory,
  createTestContext,
  createTestThreadOptions,
  roundTripDocument,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createInlineExecutor, createRecordingExecutor } from '../../support/executors';
import { XOR } from '../../support/networks';
import {
  CIRCLES_COLUMNS,
  CIRCLES_CSV,
  CIRCLES_DATA,
  CIRCLES_ROWS,
  createSearchDocument,
  UNDERFIT_DOCUMENT,
} from './fixtures';

describe('runSearch', () => {
  const directory = createTempDirectory({ 't.csv': CIRCLES_CSV });
  const searchInProcess = (document, options = {}) =>
    runSearch(roundTripDocument(document), createTestContext(directory), {
      createExecutor: createInlineExecutor,
      ...options,
    });

  it('improves on an underfitting document with the default space', async () => {
    const { trials } = await searchInProcess(UNDERFIT_DOCUMENT, {
      overrides: { trials: 6, folds: 2 },
      createExecutor: createThreadPoolFactory(createTestThreadOptions(2)),
    });
    const documentTrial = trials.find(({ origin }) => origin === 'document');
    assert.equal(trials.length, 6);
    assert.ok(documentTrial.scores.accuracy < 0.7 && trials[0].error < documentTrial.error / 2);
    const { report } = await trainInProcess(applyTrialConfig(UNDERFIT_DOCUMENT, trials[0]), {
      directory,
      fresh: true,
    });
    assert.ok(report.metrics.test.accuracy >= 0.9);
    assert.equal(report.parameters, trials[0].parameters);
  });

  it('returns the same result for any thread count, and different trials for another seed', async () => {
    const result = await searchInProcess(createSearchDocument());
    for (const threadCount of [1, 3])
      assert.deepEqual(
        await searchInProcess(createSearchDocument(), {
          createExecutor: createThreadPoolFactory(createTestThreadOptions(threadCount)),
        }),
        result,
      );
    assert.notDeepEqual((await searchInProcess(createSearchDocument({ seed: 2 }))).trials, result.trials);
  });

  it('samples only within the document’s search space', async () => {
    const space = {
      depth: 2,
      width: { min: 3, max: 5 },
      activation: ['elu'],
      dropout: 0.25,
      batchSize: [16, 50],
    };
    const learningRate = { min: 0.01, max: 0.02 };
    const { trials } = await searchInProcess(
      createSearchDocument({ ...space, learningRate, weightDecay: 0, epochs: 4 }),
    );
    const getDistinctValues = (getValue) => [...new Set(trials.map(getValue))].sort();
    assert.deepEqual(
      getDistinctValues(({ hidden }) => hidden.join()),
      ['3,3', '4,4', '5,5'],
    );
    assert.deepEqual(
      getDistinctValues(({ layers }) => `${layers[1].activation} ${layers[1].dropout}`),
      ['elu 0.25'],
    );
    assert.deepEqual(
      getDistinctValues(({ training }) => `${training.batchSize} ${training.weightDecay}`),
      ['16 0', '50 0'],
    );
    assert.ok(trials.every(({ training }) => training.learningRate >= 0.01 && training.learningRate <= 0.02));
  });

  it('prunes most trials, and runs the best on all folds', async () => {
    const { createExecutor, jobs } = createRecordingExecutor();
    const { trials } = await searchInProcess(createSearchDocument({ trials: 16, folds: 5 }), {
      createExecutor,
    });
    const epochs = jobs.reduce((sum, { config }) => sum + config.training.epochs, 0);
    assert.ok(epochs < 0.35 * 16 * 5 * 40, String(epochs));
    assert.ok(trials.filter(({ status }) => status === 'pruned').length >= 14);
    const completeTrials = trials.filter(({ status }) => status === 'complete');
    assert.ok(completeTrials.length > 0 && completeTrials.every(({ folds }) => folds === 5));
    const lowestPrunedError = Math.min(
      ...trials.filter(({ folds }) => folds === 2).map(({ error }) => error),
    );
    assert.ok(trials[0].error < lowestPrunedError);
  });

  it('excludes the test rows from every fold', async () => {
    const { test } = await loadDataset({ ...CIRCLES_DATA, test: 0.3 }, createTestContext(directory));
    for (const folds of [1, 3]) {
      const { createExecutor, studies } = createRecordingExecutor();
      await searchInProcess(
        createSearchDocument({ folds, trials: 1 }, { data: { ...CIRCLES_DATA, test: 0.3, validation: 0.1 } }),
        {
          createExecutor,
        },
      );
      const usedRows = new Set(
        studies[0].folds.flatMap((fold) => Object.values(fold).flatMap((subset) => [...subset.rows])),
      );
      assert.equal(usedRows.size, 150 - test.rows.length);
      assert.ok(test.rows.length > 0 && test.rows.every((row) => !usedRows.has(row)));
    }
  });

  it('scores on the validation file, independent of the test file', async () => {
    const formatRowRange = (start, end, flip = 0) =>
      toCsvText([
        CIRCLES_COLUMNS,
        ...CIRCLES_ROWS.slice(start, end).map(([x1, x2, label]) => [x1, x2, label ^ flip]),
      ]);
    const [original, flipped] = await Promise.all(
      [0, 1].map((flip) => {
        const splitDirectory = createTempDirectory({
          't.csv': formatRowRange(0, 90),
          'v.csv': formatRowRange(90, 130),
          'test.csv': formatRowRange(130, 150, flip),
        });
        const document = createSearchDocument(
          { folds: undefined },
          { data: { ...CIRCLES_DATA, validation: 'v.csv', test: 'test.csv' } },
        );
        return runSearch(roundTripDocument(document), createTestContext(splitDirectory), {
          createExecutor: createInlineExecutor,
        });
      }),
    );
    assert.deepEqual([original.foldCount, original.rowCount], [1, 40]);
    assert.deepEqual(flipped, original);
  });

  it('records a diverged or oversized trial without failing', async () => {
    const data = { ...CIRCLES_DATA, targets: ['x1'] };
    const { trials } = await searchInProcess(
      createSearchDocument({ learningRate: [0.01, 1e30], width: [4, 4, 1e8], depth: 1 }, { data }),
    );
    assert.match(trials.find(({ status }) => status === 'diverged').failure, /epoch \d/);
    assert.match(trials.find(({ status }) => status === 'failed').failure, /20 million parameters/);
    assert.equal(selectBestTrials(trials).best.training.learningRate, 0.01);
  });

  it('returns the scored trials when aborted or timed out', async () => {
    const controller = new AbortController();
    const onProgress = ({ trials }) => trials[0].error && controller.abort();
    const createExecutor = createThreadPoolFactory(createTestThreadOptions(1));
    const { trials } = await searchInProcess(createSearchDocument({ trials: 5000 }), {
      createExecutor,
      signal: controller.signal,
      onProgress,
    });
    assert.ok(trials.length > 0 && trials.length < 5000);
    assert.ok(trials.every(({ status, error }) => status !== 'running' && error > 0));

    const endlessDocument = createSearchDocument({ epochs: 1e9 });
    assert.deepEqual(
      (await searchInProcess(endlessDocument, { createExecutor, overrides: { seconds: 0.2 } })).trials,
      [],
    );
  });

  it('preserves layers that are not a plain dense stack', async () => {
    const layers = [{ name: 'a', units: 6 }, { from: ['a', 'input'] }];
    const document = { version: 1, data: CIRCLES_DATA, layers, search: { epochs: 8, trials: 3 } };
    const result = await searchInProcess(document);
    assert.match(result.diagnostics.find(({ code }) => code === 'fixed-layers').message, /"output"/);
    assert.deepEqual(applyTrialConfig(document, result.trials[0]).layers, layers);
    await assert.rejects(searchInProcess({ ...document, search: { depth: 1 } }), {
      code: 'conflicting-keys',
      path: ['search', 'depth'],
    });
  });

  it('scores a truth table on its training rows, and rejects fixed step activations', async () => {
    const result = await searchInProcess({ version: 1, data: XOR, search: { trials: 4 } });
    assert.deepEqual([result.heldOut, result.rowCount, result.trials[0].scores.accuracy], [false, 4, 1]);
    const layers = [{ units: 2, activation: 'step' }, { from: ['hidden1', 'input'] }];
    await assert.rejects(searchInProcess({ version: 1, data: XOR, layers }), {
      code: 'unsupported-model',
      message: /"hidden1".*"step"/,
    });
  });

  it('completes the first round before sampling the next', async () => {
    const { createExecutor, jobs } = createRecordingExecutor();
    const { trials } = await searchInProcess(createSearchDocument({ trials: 65, epochs: 4, folds: 1 }), {
      createExecutor,
    });
    assert.equal(trials.length, 65);
    assert.ok(jobs.slice(0, 32).some(({ config }) => config.training.epochs === 4));
  });
});
