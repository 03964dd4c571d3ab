import assert from 'node:assert/strict';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { ComparisonBaseline } from '../../../src/diff/comparison-baseline';
import { loadModel } from '../../../src/model/load-model';
import { provideHover } from '../../../src/worker/language-features/hover';
import { assertClose, createTestContext, evaluateInProcess, roundTripDocument } from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createTestDocument } from '../../support/networks';
import { createConnectionRef, createEndpoint } from '../../support/view-fixtures';

describe('an ensemble in the editor', () => {
  const untrained = createTestDocument(
    { generate: { name: 'curve', rows: 100 }, targets: ['y'], validation: 0, test: 0.2 },
    [
      { kind: 'numericEmbedding' },
      { kind: 'scale' },
      { name: 'hidden', units: 6, activation: 'tanh' },
      { name: 'output' },
    ],
    { ensemble: 3, epochs: 20, learningRate: 0.02 },
  );
  const connection = createConnectionRef(createEndpoint('hidden', 1), createEndpoint('output', 0));
  const editor = createTestEditor();
  let trained;
  const getStoredWeight = ({ layers }, member) =>
    Math.fround([layers[3], ...layers[3].members][member].weights[0][1]);
  const getWeight = async (overrides, testEditor = editor) =>
    (await testEditor.sendQuery('elementDetails', connection, overrides)).weight;
  const getRmse = async (split, overrides = {}, testEditor = editor) =>
    (await testEditor.sendQuery('scores', {}, overrides)).scores.metrics[split].rmse;
  const applyEdit = async (document, command) =>
    JSON.parse((await applyEditCommand(serializeDocument('', document), command, createTestContext())).text);

  before(async () => (trained = await editor.train(untrained)));
  beforeEach(() => editor.showDocument(trained));

  it('displays the weights and history of the selected member, clamped to the member count', async () => {
    for (const member of [0, 2, 1, 7]) {
      const { value, history } = await getWeight({ member });
      assert.equal(value, getStoredWeight(trained, Math.min(member, 2)));
      assert.equal((await getWeight({ member, epoch: 3 })).value, history[3]);
    }
  });

  it('scores all members together, whichever is displayed', async () => {
    const { metrics } = await evaluateInProcess(trained);
    for (const member of [0, 2]) assertClose(await getRmse('test', { member }), metrics.test.rmse, 1e-6);
  });

  it('defaults to the out-of-fold rows, with the score of the run', async () => {
    const view = await editor.showDocument(trained);
    const { rmse } = trained.fitted.scores.outOfFold;
    assert.deepEqual(
      [view.memberCount, view.outOfFoldRowCount, view.lastRun.score.split],
      [3, 80, 'outOfFold'],
    );
    assertClose(await getRmse('outOfFold', { member: 1 }), rmse, 1e-6);
    assert.equal((await getWeight({ member: 1 })).value, getStoredWeight(trained, 1));
    const split = 'outOfFold';
    const [row] = (await editor.sendQuery('evaluation', { targetIndex: 0 })).worstRows;
    const prediction = await editor.sendQuery('rowPrediction', {
      row: { split, index: row.index },
      cells: [],
    });
    assert.deepEqual(prediction.outOfFoldPredicted, [row.predicted]);
  });

  it('previews a dragged weight of one member as its edit does, also in a frozen layer', async () => {
    const frozen = await applyEdit(trained, [
      { kind: 'changeLayer', layer: 'output', patch: { frozen: true } },
    ]);
    const getScores = async (overrides = {}) => [
      await getRmse('test', overrides),
      await getRmse('outOfFold', overrides),
    ];
    const originalScores = await getScores();
    await editor.showDocument(frozen);
    const draggedScores = await getScores({ member: 1, dragged: { element: connection, value: 5 } });
    assert.deepEqual(await getScores(), originalScores);
    const edited = await applyEdit(frozen, [{ ...connection, kind: 'setWeight', value: 5, member: 1 }]);
    await editor.showDocument(edited);
    assert.equal(await getRmse('test'), draggedScores[0]);
    // Edited weights have no out-of-fold score. Dragging one to its stored value evaluates the same members.
    assert.equal((await editor.sendQuery('scores', {})).scores.metrics.outOfFold, undefined);
    assert.deepEqual(
      await getScores({ member: 1, dragged: { element: connection, value: 5 } }),
      draggedScores,
    );
    assert.notDeepEqual(draggedScores, originalScores);
  });

  it('keeps the weights of all members at an epoch, with the score of the metric curve', async () => {
    const { split, epochs, values } = await editor.sendQuery('metricCurve');
    const { trackedRun, snapshot } = editor.session.getEpochWeights(3);
    const { changes } = await trackedRun.run.finish(snapshot);
    assert.equal(split, 'outOfFold');
    assertClose(values[epochs.indexOf(3)], changes.fitted.scores.outOfFold.rmse, 1e-6);
    assert.equal(
      getStoredWeight(roundTripDocument({ ...trained, ...changes }), 2),
      (await getWeight({ member: 2, epoch: 3 })).value,
    );
  });

  it('follows a run from its first epoch', async () => {
    const liveEditor = createTestEditor();
    await liveEditor.train(untrained, async ({ loop }) => {
      assert.equal((await liveEditor.showDocument(untrained)).memberCount, 3);
      loop.advanceFor(Infinity, 1);
      const { curve, validationLabel, score } = await liveEditor.sendQuery('progress');
      assert.deepEqual([curve.validation.length, validationLabel], [1, 'held-out']);
      assertClose(await getRmse('outOfFold', {}, liveEditor), score.rmse, 1e-6);
      assert.equal(
        (await getWeight({ member: 2 }, liveEditor)).value,
        (await getWeight({ member: 2, epoch: 1 })).value,
      );
    });
  });

  it('has no out-of-fold rows if a member may have trained on its fold', async () => {
    const fingerprint = { ...trained.fitted.fingerprint, folds: undefined };
    const view = await editor.showDocument({ ...trained, fitted: { ...trained.fitted, fingerprint } });
    assert.equal(view.outOfFoldRowCount, 0);
    assert.equal(
      (await editor.sendQuery('evaluation', { split: 'outOfFold', targetIndex: 0 })).split,
      'train',
    );
  });

  it('compares each member with the same member of the baseline', async () => {
    editor.session.baseline = new ComparisonBaseline('', await loadModel(trained, createTestContext()));
    const { links } = await editor.sendQuery('weightDeltas', undefined, { member: 2 });
    assert.deepEqual([...links.at(-1).levels], [0, 0, 0, 0, 0, 0]);
    editor.session.baseline = undefined;
  });

  it('names the member in a hover of the text', async () => {
    const text = serializeDocument('', trained);
    const offset = text.lastIndexOf(String(trained.layers[3].members[1].weights[0][1]));
    assert.match((await provideHover(text, offset + 1, createTestContext())).title, /→ .*\(member 3 of 3\)$/);
  });

  it('gives no hint about the constant outputs of feature layers', async () => {
    const constantEditor = createTestEditor();
    const layers = untrained.layers.with(1, { kind: 'scale', frozen: true, weights: [[0], [0], [0], [1]] });
    await constantEditor.train({ ...untrained, layers });
    const hints = await constantEditor.sendQuery('trainingHints');
    assert.deepEqual(
      hints.filter(({ code }) => code === 'dead-neurons'),
      [],
    );
  });
});
