import assert from 'node:assert/strict';
import { documentSchema } from '../../../src/document/schema';
import { loadModel } from '../../../src/model/load-model';
import { chooseDefaultLayers, chooseDefaultMemberCount } from '../../../src/training/defaults';
import { algorithms } from '../../../src/training/optimizers';
import { applyTrialConfig } from '../../../src/tuning/apply-trial';
import { resolveStudyMemberCount } from '../../../src/tuning/member-count';
import { runSearch } from '../../../src/tuning/search';
import { SearchSpace } from '../../../src/tuning/search-space';
import { splitLayerStack } from '../../../src/tuning/trial-layers';
import {
  createTempDirectory,
  createTestContext,
  roundTripDocument,
  trainInProcess,
} from '../../support/core';
import { createInlineExecutor, createRecordingExecutor } from '../../support/executors';
import { CIRCLES_CSV, CIRCLES_DATA } from './fixtures';

const VARIED_KEYS = ['learningRate', 'batchSize', 'weightDecay', 'epochs'];
const EXPLICIT_VALUES = {
  algorithm: 'sgd',
  loss: 'mse',
  schedule: 'constant',
  classWeights: 'balanced',
  precision: 'f64',
};

describe('SearchSpace', () => {
  const directory = createTempDirectory({ 't.csv': CIRCLES_CSV });
  const createDocument = (sections) => roundTripDocument({ version: 1, data: CIRCLES_DATA, ...sections });
  async function sampleDocuments(sections) {
    const [document, context] = [createDocument(sections), createTestContext(directory)];
    const model = await loadModel(document, context, { weights: 'reset' });
    const space = new SearchSpace(
      model,
      document.search ?? {},
      resolveStudyMemberCount(model),
      context.diagnostics,
    );
    const candidates = [...space.referenceCandidates, ...space.sampleCandidates(12)];
    return { model, documents: candidates.map((candidate) => applyTrialConfig(document, candidate)) };
  }

  it('keeps every key of training that it does not vary', async () => {
    const { shape } = documentSchema.shape.training.unwrap();
    for (const key of Object.keys(shape).filter((name) => !VARIED_KEYS.includes(name))) {
      const value =
        EXPLICIT_VALUES[key] ?? [0, false, 1].find((candidate) => shape[key].safeParse(candidate).success);
      assert.notEqual(value, undefined, key);
      const { documents } = await sampleDocuments({ training: { [key]: value } });
      for (const { training } of documents) assert.equal(training[key], value, key);
    }
  });

  it('keeps the layer settings that it does not vary', async () => {
    const features = [
      { name: 'bins', kind: 'numericEmbedding', bins: 3, width: 1 },
      { name: 'factors', kind: 'scale', dropout: 0.1 },
    ];
    const output = { name: 'hidden1', activation: 'tanh', bias: false, units: 1 };
    const { documents } = await sampleDocuments({
      layers: [...features, { name: 'hidden2', units: 3, bias: false }, { ...output, from: ['hidden2'] }],
    });
    for (const { layers } of documents.slice(2)) {
      const stack = splitLayerStack(layers);
      assert.deepEqual([stack.features, stack.output], [features, output]);
      assert.ok(stack.hidden.every(({ bias }) => bias === false));
      assert.equal(stack.hidden[0]?.name ?? 'hidden2', 'hidden2');
      assert.equal(new Set(layers.map(({ name }) => name)).size, layers.length);
    }
  });

  it('starts from the default model, and keeps its feature layers and member count', async () => {
    const { model, documents } = await sampleDocuments({});
    const { features, hidden } = splitLayerStack(chooseDefaultLayers(model.problemSize));
    assert.deepEqual(splitLayerStack(documents[0].layers).hidden, hidden);
    for (const { layers, training } of documents) {
      assert.deepEqual(splitLayerStack(layers).features, features);
      assert.equal(training?.ensemble ?? 1, chooseDefaultMemberCount(model.problemSize));
    }
  });

  it('keeps a drawn single network single', async () => {
    const { documents } = await sampleDocuments({ layers: [{ units: 3 }, {}] });
    assert.ok(documents.every(({ training }) => training?.ensemble === undefined));
  });

  it('scores one member per fold, and keeps the member count of stored weights', async () => {
    const data = { ...CIRCLES_DATA, validation: 0 };
    const sections = { data, layers: [{ units: 3 }, {}], training: { ensemble: 3, epochs: 2 } };
    const { document: trained } = await trainInProcess(createDocument(sections), { directory });
    const document = { ...trained, training: { epochs: 2 }, search: { trials: 3, epochs: 2, folds: 2 } };
    const { createExecutor, studies, jobs } = createRecordingExecutor();
    const { trials } = await runSearch(document, createTestContext(directory), { createExecutor });
    assert.ok(jobs.every(({ config }) => config.training.ensemble === 1));
    for (const { train, validation, test } of studies[0].folds) {
      assert.ok(Math.abs(train.rows.length - 2 * validation.rows.length) <= 3);
      assert.equal(
        new Set([...train.rows, ...validation.rows, ...test.rows]).size,
        trained.fitted.scores.train.rows,
      );
    }
    for (const trial of trials) {
      const { report } = await trainInProcess(applyTrialConfig(document, trial), { directory, fresh: true });
      assert.deepEqual([report.members, report.parameters], [3, trial.parameters]);
    }
  });

  it('varies only what the algorithm reads', async () => {
    for (const algorithm of ['rprop', 'lbfgs', 'levenbergMarquardt', 'leastSquares', 'perceptron', 'hebb']) {
      const search = {
        trials: 3,
        folds: 1,
        ...(!algorithms[algorithm].ignoredSettings.includes('epochs') && { epochs: 2 }),
      };
      const { trials } = await runSearch(
        createDocument({ training: { algorithm }, search }),
        createTestContext(directory),
        {
          createExecutor: createInlineExecutor,
        },
      );
      for (const { training, failure } of trials) {
        assert.deepEqual([training.algorithm, failure], [algorithm, undefined]);
        assert.ok(
          algorithms[algorithm].ignoredSettings.every((key) => key === 'algorithm' || !(key in training)),
          algorithm,
        );
      }
    }
    await assert.rejects(sampleDocuments({ training: { algorithm: 'lbfgs' }, search: { batchSize: 4 } }), {
      code: 'conflicting-keys',
      path: ['search', 'batchSize'],
    });
  });
});
