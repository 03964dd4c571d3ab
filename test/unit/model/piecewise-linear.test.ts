import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { piecewiseLinearLayer } from '../../../src/model/layers/piecewise-linear';
import { runSearch } from '../../../src/tuning/search';
import { BAND_CSV } from '../../support/band-table';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  trainInProcess,
} from '../../support/core';
import { createInlineExecutor } from '../../support/executors';
import { createTestDocument } from '../../support/networks';

describe('a piecewise-linear layer', () => {
  const directory = createTempDirectory({ 't.csv': BAND_CSV });
  const data = { file: 't.csv', targets: ['y'], inputs: [...'abcd'] };
  const getLayerKinds = ({ layers }) => layers.map(({ kind = 'dense' }) => kind);
  const predictOutputs = async (document) => (await predictInProcess(document, directory)).outputs;
  const applyEdits = async (document, ...edits) =>
    parseDocument(
      (await applyEditCommand(serializeDocument('', document), edits, createTestContext(directory))).text,
    );
  let trained;
  before(async () => {
    const layers = [{ name: 'curves', kind: 'curve' }, { name: 'hidden', units: 6 }, { name: 'output' }];
    ({ document: trained } = await trainInProcess(createTestDocument(data, layers, { epochs: 20 }), {
      directory,
    }));
  });

  it('lets one neuron separate an interval of a feature from both tails', async () => {
    const training = { algorithm: 'adam', learningRate: 0.05, epochs: 60 };
    const measureAccuracy = async (layers) =>
      (await trainInProcess(createTestDocument(data, layers, training), { directory })).report.metrics.train
        .accuracy;
    assert.ok((await measureAccuracy([{ kind: 'curve' }, {}])) > 0.95);
    // A linear boundary misclassifies one tail, which is a quarter of the rows.
    assert.ok((await measureAccuracy([{}])) < 0.8);
  });

  it('computes the plotted function, and extrapolates linearly', async () => {
    const weights = [0.5, -1, -2, 0, 3, 0.25];
    const { halfRange, knotValues } = piecewiseLinearLayer.getPiecewiseLinearFunction(weights);
    const points = [-halfRange - 1, ...createArray(7, (knot) => (knot / 3 - 1) * halfRange), halfRange + 2];
    const table = {
      columns: ['x', 'y'],
      rows: points.map((x) => [x, 0]),
      targets: ['y'],
      task: 'regression',
    };
    const { outputs } = await predictInProcess(
      createTestDocument(table, [{ kind: 'curve', weights: [weights], bias: false }]),
    );
    assertClose(outputs.flat(), [knotValues[0] - 1, ...knotValues, knotValues[6] + 2], 1e-6);
  });

  it('remaps its weights by input name', async () => {
    const negligibleTraining = { algorithm: 'sgd', learningRate: 1e-30, epochs: 1 };
    const changed = { ...trained, data: { ...data, inputs: [...'edcba'] }, training: negligibleTraining };
    const { document } = await trainInProcess(changed, { directory });
    assertClose(await predictOutputs(document), await predictOutputs(trained), 1e-6);
  });

  it('remaps its weights when its source layer gains or loses neurons', async () => {
    const layers = [{ name: 'first', units: 3 }, { kind: 'curve' }, {}];
    const { document } = await trainInProcess(createTestDocument(data, layers, { epochs: 5 }), {
      directory,
    });
    const grown = await applyEdits(document, { kind: 'changeUnitCount', layer: 'first', delta: 2 });
    assertClose(await predictOutputs(grown), await predictOutputs(document), 1e-6);
    const { layers: shrunkLayers } = await applyEdits(document, {
      kind: 'removeNeurons',
      layer: 'first',
      units: [0],
    });
    assert.deepEqual(shrunkLayers[1].weights, document.layers[1].weights.slice(1));
    assert.deepEqual(shrunkLayers[2].weights, [document.layers[2].weights[0].slice(1)]);
  });

  it('can be removed without changing other layers, and is excluded from pruning', async () => {
    const removed = await applyEdits(trained, { kind: 'removeLayer', layer: 'curves' });
    assert.deepEqual(removed.layers, trained.layers.slice(1));
    const pruned = await applyEdits(trained, { kind: 'prune', threshold: 0.05 });
    assert.deepEqual(pruned.layers[0], trained.layers[0]);
  });

  it('is retained by setShape only if the shape has its width', async () => {
    const getKindsForShape = async (shape) =>
      getLayerKinds(await applyEdits(trained, { kind: 'setShape', shape }));
    assert.deepEqual(await getKindsForShape('4-4-8-1'), ['curve', 'dense', 'dense']);
    assert.deepEqual(await getKindsForShape('4-8-1'), ['dense', 'dense']);
  });

  it('is the first layer of each trial, also if the search constrains the layers', async () => {
    async function getFirstLayerKinds(search) {
      const document = { ...trained, search: { trials: 4, folds: 2, epochs: 2, ...search } };
      const { trials } = await runSearch(document, createTestContext(directory), {
        createExecutor: createInlineExecutor,
      });
      return new Set(
        trials
          .filter(({ origin }) => origin !== 'document' && origin !== 'defaults')
          .map((trial) => getLayerKinds(trial)[0]),
      );
    }
    assert.deepEqual(await getFirstLayerKinds({}), new Set(['curve']));
    assert.deepEqual(await getFirstLayerKinds({ width: [4, 8] }), new Set(['curve']));
  });
});
