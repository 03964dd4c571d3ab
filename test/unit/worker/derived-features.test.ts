import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { formatElementName } from '../../../src/graph/element-names';
import { DEFAULT_NOTATION } from '../../../src/trace/trace-context';
import { provideCompletions } from '../../../src/worker/language-features/completion';
import { provideHover } from '../../../src/worker/language-features/hover';
import { provideQuickFixes } from '../../../src/worker/language-features/quick-fixes';
import { assertClose, createTempDirectory, createTestContext, predictInProcess } from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createVisitsCsv, VISITS_DATA } from '../../support/visits';

describe('the editor on columns with derived features', () => {
  const directory = createTempDirectory({
    'visits.csv': createVisitsCsv(),
    'large.csv': createVisitsCsv(5000, 20_000),
    'row.csv': 'visited,zip,product,note,age\n2024-03-05 17:30,02134,item7,Broken box!,-999\n',
  });
  const untrained = { version: 1, data: VISITS_DATA, training: { epochs: 10, ensemble: 2 } };
  const context = createTestContext(directory);
  const editor = createTestEditor(directory);
  const applyEdit = async (document, command) =>
    parseDocument((await applyEditCommand(serializeDocument('', document), command, context)).text);
  const getColumn = ({ data }, name) => data.columns.find((column) => column.name === name);
  const getInputNames = ({ inputs }) => inputs.map(({ column }) => column);
  const getResponse = (client, inputIndices) =>
    client.sendQuery('responseSurface', { inputIndices, fixedInputs: { cells: [] }, targetIndex: 0 });
  let trained, view;

  before(async () => (trained = await editor.train(untrained)));
  beforeEach(async () => (view = await editor.showDocument(trained)));

  it('reports the type, evidence, encoding and missing codes of each column', () => {
    assert.deepEqual(getInputNames(view), ['visited', 'zip', 'product', 'note', 'age']);
    assert.deepEqual(
      ['zip', 'note'].map((name) => [getColumn(view, name).type, getColumn(view, name).typeEvidence]),
      [
        ['category', 'leading zeros'],
        ['text', 'several words per cell'],
      ],
    );
    assert.match(getColumn(view, 'visited').encodingSummary, /^hour, weekday, day of year, trend/);
    assert.match(getColumn(view, 'product').encodingSummary, /^embedding of 300 values/);
    assert.deepEqual(getColumn(view, 'age').missingCodes, ['-999']);
    assert.match(view.data.split.description, /"patient_id"/);
  });

  it('predicts typed cells as it predicts a file', async () => {
    const cells = {
      visited: '2024-03-05 17:30',
      zip: '02134',
      product: 'item7',
      note: 'Broken box!',
      age: '-999',
    };
    const { classes } = await editor.sendQuery('rowPrediction', { cells: Object.entries(cells) });
    const { probabilities } = await predictInProcess(trained, directory, 'row.csv');
    assertClose(
      classes.map(({ output }) => output),
      Object.values(probabilities[0]),
      1e-5,
    );
  });

  it('uses index 0 for an unseen or missing category', async () => {
    const featureIndex = view.layers[0].labels.indexOf('product (index)');
    for (const cell of ['unknown', '', '2.5']) {
      const { overlay } = await editor.sendQuery('rowPrediction', { cells: [['product', cell]] });
      assert.equal(overlay.values[0][featureIndex], 0);
    }
  });

  it('ranks columns by importance, and plots the response over each', async () => {
    const { columns } = await editor.sendQuery('importance', { targetIndex: 0 });
    assert.deepEqual(columns.map(({ column }) => column).sort(), getInputNames(view).sort());
    assert.equal(columns[0].column, 'note');
    for (const inputIndices of [[0], [2], [3], [0, 2], [3, 4]])
      assert.ok(
        (await getResponse(editor, inputIndices)).values.every(Number.isFinite),
        String(inputIndices),
      );
  });

  it('names the column of each embedding neuron, and the size of the table', async () => {
    const { name: layer, sourceLabels } = view.layers[1];
    const element = { kind: 'neuron', layer, unit: sourceLabels.indexOf('product[0]') };
    const title = `product[0] in ${layer}`;
    assert.deepEqual(
      [formatElementName(view, element), (await editor.sendQuery('elementDetails', element)).title],
      [title, title],
    );
    const { name: nextLayer, sourceLabels: nextLabels } = view.layers[2];
    assert.equal(
      formatElementName(view, { kind: 'neuron', layer: nextLayer, unit: nextLabels.indexOf('product[0]') }),
      `product[0] in ${nextLayer}`,
    );
    const text = serializeDocument('', trained);
    assert.match((await provideHover(text, text.indexOf('"kind"') + 1, context)).lines[0], /table 301 × 8/);
  });

  it('traces every phase, and gives no hint about the embedding layer', async () => {
    const params = { phaseIndex: 0, learningRate: 0.1, batchSize: 32, checksGradient: true };
    for (const form of ['scalar', 'matrix']) {
      const notation = { ...DEFAULT_NOTATION, form };
      const { phases } = await editor.sendQuery('traceStep', { ...params, notation });
      for (const phaseIndex of phases.keys()) {
        const step = await editor.sendQuery('traceStep', { ...params, notation, phaseIndex });
        assert.doesNotMatch(JSON.stringify(step.formulas), /NaN|undefined/, phases[phaseIndex].title);
      }
    }
    const hints = await editor.sendQuery('trainingHints');
    assert.ok(!JSON.stringify(hints).includes(view.layers[1].name));
  });

  it('scores and plots the positive class', async () => {
    for (const [value, expected] of [
      [undefined, 'complaint'],
      ['satisfied', 'satisfied'],
    ]) {
      const edit = { kind: 'setSetting', path: ['data', 'positiveClass'], value };
      const { classes, data } = await editor.showDocument(await applyEdit(trained, edit));
      const metrics = (await editor.sendQuery('scores', {})).scores.metrics.test;
      const { curves } = await editor.sendQuery('evaluation', { split: 'test', targetIndex: 0 });
      assert.deepEqual(
        [metrics.positiveClass, classes[curves[0].classIndex], classes[data.positiveClass.index]],
        [expected, expected, expected],
      );
    }
  });

  it('removes data.positiveClass when the target changes', async () => {
    const document = { ...untrained, data: { ...VISITS_DATA, positiveClass: 'satisfied' } };
    for (const edit of [
      { kind: 'setRole', column: 'age', role: 'target' },
      { kind: 'setSetting', path: ['data', 'targets'], value: ['age'] },
    ])
      assert.equal((await applyEdit(document, edit)).data.positiveClass, undefined);
  });

  it('restores the inferred type, also after training with another', async () => {
    const changed = await applyEdit(trained, { kind: 'setType', column: 'zip', type: 'number' });
    assert.equal(getColumn(await editor.showDocument(changed), 'zip').inferredType, 'category');
    const reset = { kind: 'setType', column: 'zip' };
    assert.deepEqual(await applyEdit(changed, reset), trained);
    const otherEditor = createTestEditor(directory);
    const restored = await applyEdit(await otherEditor.train(changed), reset);
    assert.equal(getColumn(await otherEditor.showDocument(restored), 'zip').type, 'category');
  });

  it('turns the split off and on', async () => {
    const random = await applyEdit(trained, { kind: 'setSplit', group: false, time: false });
    const randomView = await editor.showDocument(random);
    assert.deepEqual([randomView.status, randomView.data.split.group], ['stale', false]);
    assert.deepEqual(await applyEdit(random, { kind: 'setSplit' }), trained);
  });

  it('makes the group column an input', async () => {
    const document = await applyEdit(untrained, { kind: 'setRole', column: 'patient_id', role: 'input' });
    assert.equal(getColumn(await editor.showDocument(document), 'patient_id').role, 'input');
  });

  it('falls back to one-hot features when the embedding layer is deleted', async () => {
    const edit = [{ kind: 'removeLayer', layer: view.layers[1].name }];
    for (const document of [untrained, trained]) {
      const editedView = await editor.showDocument(await applyEdit(document, edit));
      assert.match(getColumn(editedView, 'product').encodingSummary, /^one-hot/);
      assert.equal((await editor.sendQuery('rowPrediction', { cells: [] })).predicted.length, 1);
    }
  });

  it('keeps the messages small for 5,000 categories', async () => {
    const client = createTestEditor(directory);
    const { inputs, layers, data } = await client.showDocument({
      version: 1,
      data: { ...VISITS_DATA, file: 'large.csv' },
    });
    assert.ok(inputs[2].labelCount > 4000);
    assert.ok(JSON.stringify([inputs, layers, data]).length < 30_000);
    assert.equal((await getResponse(client, [2])).axes[0].labels.length, 24);
  });

  it('completes the positive class, and fixes the new settings', async () => {
    const createText = (settings) => JSON.stringify({ version: 1, data: { ...VISITS_DATA, ...settings } });
    const text = createText({ positiveClass: '' });
    const { names } = await provideCompletions(text, text.indexOf('""') + 1, context);
    assert.deepEqual(names, ['complaint', 'satisfied']);
    for (const [settings, expected] of [
      [{ positiveClass: 'complain' }, { positiveClass: 'complaint' }],
      [{ types: { note: 'txt' } }, { types: { note: 'text' } }],
      [{ types: { notes: 'text' } }, { types: { note: 'text' } }],
      [{ group: 'false' }, { group: false }],
    ]) {
      const invalid = createText(settings);
      const results = (await provideQuickFixes(invalid, context)).fixes.map(({ edit }) =>
        JSON.stringify(
          JSON.parse(invalid.slice(0, edit.offset) + edit.content + invalid.slice(edit.offset + edit.length)),
        ),
      );
      assert.ok(results.includes(createText(expected)), JSON.stringify(settings));
    }
  });
});
