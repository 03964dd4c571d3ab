import assert from 'node:assert/strict';
import { crossValidateModel, tuneModel } from '../../../src';
import { diffModels } from '../../../src/diff/diff-models';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { GraphDescription } from '../../../src/graph/description';
import { resolveArchitecture } from '../../../src/model/architecture';
import { replaceMembers } from '../../../src/model/ensemble';
import { loadModel } from '../../../src/model/load-model';
import { remapWeights } from '../../../src/model/remap-weights';
import { getModelStatus } from '../../../src/model/status';
import { initializeMissingWeights } from '../../../src/model/weights';
import { Tracer } from '../../../src/trace/tracer';
import { transferRunWeights } from '../../../src/training/apply-result';
import { createTownData } from '../../support/categories';
import {
  assertClose,
  createTestContext,
  predictInProcess,
  roundTripDocument,
  trainInProcess,
} from '../../support/core';
import { createTestDocument } from '../../support/networks';

const DATA = createTownData(40, 400);
const EMBEDDING = { name: 'embedding', kind: 'embedding', width: 3 };
const LAYERS = [EMBEDDING, { name: 'hidden', units: 5, activation: 'tanh' }, { name: 'output' }];
const TRAINING = { algorithm: 'adam', learningRate: 0.02, epochs: 5 };

const loadDocument = (document) => loadModel(roundTripDocument(document), createTestContext());
const trainLayers = async (layers, training = TRAINING) =>
  (await trainInProcess(createTestDocument(DATA, layers, training))).document;
const applyEdits = async (document, ...edits) =>
  parseDocument((await applyEditCommand(serializeDocument('', document), edits, createTestContext())).text);

describe('the embedding layer', () => {
  let trained;
  before(async () => (trained = await trainLayers(LAYERS)));

  it('stores a row for each value and one for the bucket, and reloads as trained', async () => {
    const { table } = trained.layers[0].parameters;
    assert.deepEqual([table.length, table[0].length], [41, 3]);
    const model = await loadDocument(trained);
    assert.equal(getModelStatus(model).status, 'trained');
    assert.deepEqual(
      new GraphDescription(model).layers.map(({ units }) => units),
      [2, 4, 5, 1],
    );
  });

  it('is a default only without layers, and for an algorithm that can train it', async () => {
    const getInputCount = async (layers, training) =>
      (await loadDocument(createTestDocument(DATA, layers, training))).architecture.inputCount;
    assert.equal(await getInputCount(undefined, undefined), 2);
    assert.equal(await getInputCount(undefined, { algorithm: 'sgd' }), 2);
    assert.ok((await getInputCount(undefined, { algorithm: 'leastSquares' })) > 40);
    assert.ok((await getInputCount(LAYERS.slice(1), undefined)) > 40);
  });

  it('has a gradient that matches finite differences', async () => {
    const model = await loadDocument(trained);
    const tracer = await Tracer.start(model, model.dataset);
    tracer.selectRow(tracer.trainingRows[0]);
    const { gradients } = tracer.traceRow();
    const { table } = model.weights[0];
    const computeLoss = (index, offset) => {
      const values = table.values.with(index, table.values[index] + offset);
      tracer.weights = model.weights.with(0, { table: { ...table, values } });
      return tracer.traceRow().loss;
    };
    const expected = Array.from(
      table.values,
      (_, index) => (computeLoss(index, 1e-6) - computeLoss(index, -1e-6)) / 2e-6,
    );
    assert.equal(expected.filter((gradient) => gradient !== 0).length, 3);
    const actual = expected.map((_, index) =>
      gradients.getElement(0, 'table', Math.floor(index / 3), index % 3),
    );
    assertClose(actual, expected, 1e-8);
  });

  it('is updated by a traced step, which the diff reports', async () => {
    const model = await loadDocument(trained);
    const tracer = await Tracer.start(model, model.dataset);
    tracer.selectRow(tracer.trainingRows[0]);
    const weights = model.weights.with(0, tracer.computeUpdatedWeights('row', 0.1)[0]);
    const { identical, layers } = diffModels(model, replaceMembers(model, [weights]));
    assert.deepEqual([identical, layers[0].status, layers[0].parameters.table.moved], [false, 'changed', 3]);
    assert.equal(diffModels(model, model).identical, true);
  });

  it('trains when every other layer is frozen', async () => {
    const { layers } = await trainLayers([EMBEDDING, { frozen: true }]);
    assert.ok(layers[0].parameters.table.flat().some((value) => Math.abs(value) > 0.1));
  });

  it('is rejected by an algorithm without a sparse update, unless it is frozen', async () => {
    const training = { algorithm: 'lbfgs', epochs: 2 };
    await assert.rejects(trainLayers(LAYERS, training), { code: 'unsupported-algorithm' });
    const layers = trained.layers.with(0, { ...trained.layers[0], frozen: true });
    const { document } = await trainInProcess({ ...trained, layers, training });
    assert.deepEqual(document.layers[0].parameters, trained.layers[0].parameters);
  });

  it('must be the only layer that reads the input, and read nothing else', async () => {
    await assert.rejects(trainLayers([EMBEDDING, { from: ['embedding', 'input'] }]), {
      code: 'index-as-number',
    });
    await assert.rejects(trainLayers([{ units: 2 }, EMBEDDING, {}]), { code: 'invalid-layer' });
  });

  it('blocks prediction when it is removed from trained weights, until training with one-hot inputs', async () => {
    const document = { ...trained, layers: trained.layers.slice(1) };
    await assert.rejects(predictInProcess(document), { code: 'index-as-number' });
    const retrained = await trainInProcess(document, { fresh: true });
    assert.ok(retrained.document.layers[0].weights[0].length > 40);
  });

  it('is replaced by one-hot inputs with weights of 0 when the editor removes it', async () => {
    const edited = await applyEdits(trained, { kind: 'removeLayer', layer: 'embedding' });
    const [numberWeight, ...townWeights] = edited.layers[0].weights[0];
    assert.equal(numberWeight, trained.layers[1].weights[0][0]);
    assert.ok(townWeights.length >= 40 && townWeights.every((weight) => weight === 0), `${townWeights}`);
    assert.ok((await predictInProcess(edited)).predictions.every(Number.isFinite));
    assert.ok((await trainInProcess(edited)).document.layers[0].weights[0].slice(1).some(Boolean));
  });

  it('passes the one-hot inputs of trained weights through, until the next training run', async () => {
    const oneHot = await trainLayers(LAYERS.slice(1));
    const document = { ...oneHot, layers: [EMBEDDING, ...oneHot.layers] };
    assert.deepEqual((await predictInProcess(document)).outputs, (await predictInProcess(oneHot)).outputs);
    for (const fresh of [false, true]) {
      const retrained = await trainInProcess(document, { fresh });
      assert.equal(retrained.document.layers[0].parameters.table.length, 41);
    }
  });

  it('keeps the outputs when it is widened, and stays first when the network is reshaped', async () => {
    const widened = await applyEdits(trained, {
      kind: 'changeLayer',
      layer: 'embedding',
      patch: { width: 5 },
    });
    assert.equal(widened.layers[0].parameters.table[0].length, 5);
    assertClose((await predictInProcess(widened)).outputs, (await predictInProcess(trained)).outputs, 1e-6);
    for (const shape of ['2-7-1', '2-4-7-1']) {
      const { layers } = await applyEdits(trained, { kind: 'setShape', shape });
      assert.deepEqual([layers.length, layers[0], layers[1].units], [3, trained.layers[0], 7]);
    }
  });

  it('keeps its table when another column is removed', async () => {
    const { weights } = await loadDocument({ ...trained, data: { ...DATA, ignore: ['x'] } });
    assertClose([...weights[0].table.values], trained.layers[0].parameters.table.flat(), 1e-7);
    assertClose(
      [...weights[1].weight.values],
      trained.layers[1].weights.flatMap((row) => row.slice(1)),
      1e-7,
    );
  });

  it('remaps its rows by label', () => {
    const createNetwork = (labels) => ({
      features: ['town'],
      architecture: resolveArchitecture(
        [{ ...EMBEDDING, width: 1 }, {}],
        1,
        { kind: 'numbers', count: 1 },
        {
          indexInputs: [{ featureIndex: 0, column: 'town', labels, count: labels.length + 1 }],
        },
      ),
    });
    const before = createNetwork(['a', 'b', 'c']);
    const weights = initializeMissingWeights(before.architecture, [{}, {}], 1);
    const [bucket, a, , c] = weights[0].table.values;
    const [{ table }] = remapWeights(before, weights, createNetwork(['c', 'a']), 1);
    assert.deepEqual([...table.values], [bucket, c, a]);
  });

  it('takes a run’s weights only if the table has the same shape', async () => {
    // Pooling reduces either width to one value, so the table is the only parameter that differs.
    const createLayers = (width) => [
      { ...EMBEDDING, width },
      { kind: 'pooling', inputShape: [1, width + 1, 1], window: [width + 1] },
      {},
    ];
    const result = await trainLayers(createLayers(3));
    const transferTo = (layers) => transferRunWeights({ ...result, layers }, result, createTestContext());
    assert.ok(await transferTo(createLayers(3)));
    assert.equal(await transferTo(createLayers(2)), undefined);
  });

  it('is cross-validated and tuned', async () => {
    const document = { version: 1, data: DATA, search: { trials: 3, folds: 2, epochs: 30, depth: 1 } };
    const { mean } = await crossValidateModel(document, { folds: 2, threads: 1 });
    assert.ok(mean.rmse < 1, String(mean.rmse));
    const tuned = await tuneModel(document, { threads: 1 });
    assert.equal(tuned.document.layers[0].kind, 'embedding');
  });
});
