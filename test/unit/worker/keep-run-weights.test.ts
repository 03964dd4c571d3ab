import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyTextUpdate } from '../../../src/worker/document-mirror';
import { createWorkerMethods } from '../../../src/worker/handlers';
import { WorkerSession } from '../../../src/worker/worker-session';
import { createArray, createTempDirectory, trainInProcess } from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';
import { createConnectionRef, createEndpoint } from '../../support/view-fixtures';
import { waitUntil } from '../../support/wait-until';

/** Calls the request handlers of a worker in this thread, and applies the edits that they return. */
function createTestWorker(document) {
  const directory = createTempDirectory();
  const context = {
    location: { documentPath: join(directory, 'network.mlp.json') },
    backupDirectory: createTempDirectory(),
  };
  const session = new WorkerSession(() => undefined, undefined, undefined);
  const methods = createWorkerMethods(session);
  session.text = serializeDocument('', document);
  const request = (method, params = {}) => methods[method](params, context, true);
  const applyEdit = (edit) => parseDocument((session.text = applyTextUpdate(session.text, [edit])));
  async function sendQuery(type, params?, overrides = {}) {
    const { revision } = (await request('loadView')).view;
    return (await session.editor.handleQuery({ type, params, revision, ...overrides })).result;
  }
  async function stepTo(epoch) {
    const getEpoch = async () => (await sendQuery('progress'))?.epoch ?? 0;
    for (let count = epoch - (await getEpoch()); count > 0; count--) await request('stepEpoch');
    await waitUntil(async () => (await getEpoch()) === epoch, `epoch ${epoch}`);
  }
  return {
    directory,
    session,
    request,
    applyEdit,
    sendQuery,
    stepTo,
    async pauseAt(epoch) {
      await request('setThrottle', { seconds: 0, paused: true });
      void request('train');
      await stepTo(epoch);
    },
    keepEpoch: async (epoch) => applyEdit((await request('computeEpochEdit', { epoch })).edit),
    applyCommand: async (command, epoch?) =>
      applyEdit((await request('computeCommandEdit', { command, epoch })).edit),
  };
}

describe('keeping the displayed weights of a run', () => {
  const document = createTestDocument(
    XOR,
    [{ name: 'hidden', units: 3, activation: 'tanh' }, { name: 'output' }],
    {
      algorithm: 'sgd',
      learningRate: 0.5,
      epochs: 1000,
    },
  );
  const setBias = [{ kind: 'setBias', layer: 'hidden', unit: 0, value: 7, member: 0 }];
  const trainFor = async (epochs) =>
    (await trainInProcess({ ...document, training: { ...document.training, epochs } })).document;
  let worker;

  afterEach(() => worker.request('stopTraining'));

  it('retains a displayed epoch when the timeline drops snapshots, and writes no other in place of one', async () => {
    worker = createTestWorker(document);
    await worker.pauseAt(6);
    await worker.sendQuery('progress', undefined, { epoch: 3 });
    await worker.stepTo(600);
    assert.deepEqual([...(await worker.sendQuery('progress')).snapshotEpochs.slice(0, 4)], [0, 3, 4, 8]);
    await assert.rejects(worker.keepEpoch(6), /no longer has the weights of epoch 6/);
    const { layers, fitted } = await worker.keepEpoch(3);
    assert.deepEqual([layers, fitted.bestEpoch, fitted.epochs], [(await trainFor(3)).layers, 3, 600]);
  });

  for (const [name, command] of Object.entries({
    'a typed bias': setBias,
    pruning: [{ kind: 'prune', threshold: 0.3 }],
    'a new shape': [{ kind: 'setShape', shape: '2-5-1' }],
    'a gradient step': { kind: 'applyGradientStep', row: 0, scope: 'all', rate: 0.1 },
  }))
    it(`applies ${name} to an earlier epoch, or to the weights of a paused run`, async () => {
      const expected = await createTestWorker(await trainFor(2)).applyCommand(command);
      for (const [pausedEpoch, displayedEpoch] of [[5, 2], [2]]) {
        worker = createTestWorker(document);
        await worker.pauseAt(pausedEpoch);
        assert.deepEqual((await worker.applyCommand(command, displayedEpoch)).layers, expected.layers);
        assert.ok(worker.session.latestRun.abortController.signal.aborted);
      }
    });

  it('leaves a run paused after a change of a setting, and after an invalid edit', async () => {
    worker = createTestWorker(document);
    await worker.pauseAt(2);
    await assert.rejects(worker.applyCommand([{ kind: 'setShape', shape: '3-1' }]), /must begin with 2/);
    const setLearningRate = { kind: 'setSetting', path: ['training', 'learningRate'], value: 0.1 };
    assert.equal((await worker.applyCommand(setLearningRate, 1)).fitted, undefined);
    await worker.stepTo(3);
  });

  it('changes no other displayed weight of an ensemble, whose output layer calibration would rescale', async () => {
    worker = createTestWorker(
      createTestDocument(createMoonsSpec(60, { validation: 0 }), document.layers, {
        ensemble: 2,
        epochs: 50,
      }),
    );
    await worker.pauseAt(4);
    const connection = createConnectionRef(createEndpoint('hidden', 1), createEndpoint('output', 0));
    const { weight } = await worker.sendQuery('elementDetails', connection, { epoch: 2, member: 1 });
    const { layers } = await worker.applyCommand([{ ...setBias[0], member: 1 }], 2);
    assert.equal(Math.fround(layers[1].members[0].weights[0][1]), weight.value);
    assert.deepEqual([layers[0].members[0].bias[0], layers[0].bias[0] === 7], [7, false]);
  });

  it('edits weights in a file of their own, and writes no file to validate the edit', async () => {
    worker = createTestWorker({
      ...document,
      layers: [{ name: 'hidden', units: 2600 }, {}],
      training: { epochs: 9, ensemble: 1 },
    });
    await worker.pauseAt(1);
    await assert.rejects(worker.applyCommand([{ ...setBias[0], unit: 2600 }]), /no bias/);
    assert.deepEqual(readdirSync(worker.directory), []);
    await worker.applyCommand(setBias);
    const neuron = { kind: 'neuron', layer: 'hidden', unit: 0 };
    assert.equal((await worker.sendQuery('elementDetails', neuron)).bias.value, 7);
  });

  it('keeps the layers that a paused run has grown', async () => {
    const rows = createArray(60, (row) => [Math.sin(row), Math.sin(2.3 * row), Math.sin(5.1 * row)]).map(
      ([a, b, c]) => [a, b, c, a * b * c + a ** 4],
    );
    const data = { columns: ['a', 'b', 'c', 'y'], rows, targets: ['y'], validation: 0.3 };
    worker = createTestWorker(createTestDocument(data, undefined, { algorithm: 'gmdh' }));
    await worker.pauseAt(2);
    assert.equal((await worker.keepEpoch(2)).layers.length, 2);
  });

  it('can reset the result or a kept epoch, but not an edit of them', async () => {
    worker = createTestWorker({ ...document, training: { ...document.training, epochs: 5 } });
    const { resultId } = await worker.request('train');
    async function canReset() {
      await worker.request('loadView');
      return (await worker.request('getResultState', { resultId })).canReset;
    }
    assert.equal(await canReset(), false);
    worker.applyEdit(await worker.request('computeResultEdit', { resultId }));
    const trainedText = worker.session.text;
    await worker.keepEpoch(2);
    assert.equal(await canReset(), true);
    await worker.applyCommand(setBias);
    assert.equal(await canReset(), false);
    worker.session.text = trainedText;
    assert.equal(await canReset(), true);
  });
});
