import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyTrialConfig } from '../../../src/tuning/apply-trial';
import { applyTextUpdate } from '../../../src/worker/document-mirror';
import { createWorkerMethods } from '../../../src/worker/handlers';
import { WorkerSession } from '../../../src/worker/worker-session';
import { createTempDirectory, roundTripDocument, trainInProcess } from '../../support/core';
import { createMoonsSpec, createTestDocument } from '../../support/networks';
import { waitUntil } from '../../support/wait-until';

describe('applying a trial in the editor', () => {
  const trial = {
    origin: 'drawn',
    layers: [{ units: 5, activation: 'tanh' }, {}],
    training: { algorithm: 'adam', learningRate: 0.05, epochs: 6 },
  };
  let original, session, request;

  const applyEdit = (edit) => parseDocument((session.text = applyTextUpdate(session.text, [edit])));
  const getHiddenUnits = async () => (await request('loadView')).view.layers.map(({ units }) => units).at(-2);

  /** Returns the pending outcome of a run that is paused after one epoch. */
  async function pauseTrial() {
    await request('setThrottle', { seconds: 0, paused: true });
    const outcome = request('train', { fromScratch: true, trial });
    await request('stepEpoch');
    await waitUntil(async () => {
      const { revision } = (await request('loadView')).view;
      return (await session.editor.handleQuery({ type: 'progress', revision })).result?.epoch === 1;
    }, 'epoch 1');
    return { outcome };
  }

  before(async () => {
    const document = createTestDocument(createMoonsSpec(40), [{ units: 2 }, {}], {
      learningRate: 0.001,
      epochs: 2,
    });
    original = roundTripDocument((await trainInProcess(document)).document);
  });
  beforeEach(() => {
    const directory = createTempDirectory();
    const context = {
      location: { documentPath: join(directory, 'network.mlp.json') },
      backupDirectory: directory,
    };
    session = new WorkerSession(() => undefined, undefined, undefined);
    const methods = createWorkerMethods(session);
    session.text = serializeDocument('', original);
    request = (method, params = {}) => methods[method](params, context, true);
  });
  afterEach(() => request('stopTraining'));

  it('shows the trial during its run, writes it in one edit, and resets to the previous network', async () => {
    const { outcome } = await pauseTrial();
    assert.equal(await getHiddenUnits(), 5);
    await request('setThrottle', { seconds: 0, paused: false });
    const { resultId } = await outcome;
    const expected = (await trainInProcess(applyTrialConfig(original, trial), { fresh: true })).document;
    assert.deepEqual(
      applyEdit(await request('computeResultEdit', { resultId })),
      roundTripDocument(expected),
    );
    assert.deepEqual(applyEdit(await request('computeResetEdit', { resultId })), original);
  });

  it('keeps a setting that was edited after the trial when it resets the weights', async () => {
    await request('setThrottle', { seconds: 0, paused: false });
    const { resultId } = await request('train', { fromScratch: true, trial });
    const applied = applyEdit(await request('computeResultEdit', { resultId }));
    const training = { ...applied.training, epochs: 77 };
    session.text = serializeDocument('', { ...applied, training });
    assert.deepEqual(applyEdit(await request('computeResetEdit', { resultId })), { ...original, training });
  });

  it('writes the trial’s settings with the weights of a kept epoch', async () => {
    await pauseTrial();
    const { layers, training, fitted } = applyEdit((await request('computeEpochEdit', { epoch: 1 })).edit);
    assert.deepEqual([layers[0].units, training, fitted.bestEpoch], [5, trial.training, 1]);
    assert.equal((await request('loadView')).view.status, 'trained');
  });

  it('does not overwrite a setting that is edited during the run', async () => {
    const { outcome } = await pauseTrial();
    session.text = serializeDocument(session.text, { ...original, training: { learningRate: 0.3 } });
    assert.equal(await getHiddenUnits(), 2);
    await request('stopTraining');
    const { resultId } = await outcome;
    assert.equal(await request('computeResultEdit', { resultId }), undefined);
    const { training, fitted } = applyEdit(await request('computeResultEdit', { resultId, overwrite: true }));
    assert.deepEqual([training, fitted.training.learningRate], [trial.training, 0.05]);
  });

  it('shows the document’s own network after a trial that diverges', async () => {
    const training = { algorithm: 'sgd', learningRate: 1e30, epochs: 5 };
    await request('setThrottle', { seconds: 0, paused: false });
    await assert.rejects(
      request('train', {
        fromScratch: true,
        trial: { ...trial, layers: [{ units: 5 }, { units: 5 }, {}], training },
      }),
      ({ diagnostic }) => diagnostic.code === 'diverged',
    );
    assert.equal(await getHiddenUnits(), 2);
    assert.equal((await request('loadView')).view.status, 'trained');
  });
});
