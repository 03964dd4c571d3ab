import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getFeatureNames } from '../../src/data/encoding/encode';
import { exportNetwork } from '../../src/export';
import { formatNumber, formatPercent } from '../../src/util/format';
import {
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  loadInProcess,
  predictInProcess,
  ROOT,
  toCsvText,
  trainInProcess,
} from '../support/core';
import { createTestDocument, XOR } from '../support/networks';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

const MARKUP = '<img src=x> **b**';
const DOCUMENT = createTestDocument(
  { file: 'penguins.csv', targets: ['sex'], validation: 0.3 },
  [{ units: 3, activation: 'tanh' }, {}],
  { algorithm: 'adam', learningRate: 0.01, epochs: 60 },
);

describe('inspection in VS Code', () => {
  const files = {
    'penguins.csv': readFileSync(join(ROOT, 'examples/penguins.csv'), 'utf8').replace('body_mass_g', MARKUP),
    'net.mlp.json': DOCUMENT,
    'long-headings.mlp.json': createTestDocument(XOR, [
      { units: 2, activation: 'exactGelu' },
      {
        units: 2,
        activation: 'leakyRelu',
        frozen: true,
        weights: [
          [1, 0],
          [0, 1],
        ],
      },
      {},
    ]),
    'plateau.mlp.json': createTestDocument({ generate: { name: 'circles' }, targets: ['class'] }, [{}], {
      algorithm: 'sgd',
      epochs: 40,
    }),
  };
  let vscode, page, editor, trained, initialWeight;
  const saveAndRead = async (name = 'net') => {
    await vscode.saveFile();
    return JSON.parse(readFileSync(join(directory, `${name}.mlp.json`), 'utf8'));
  };
  const showPanel = (name) => vscode.showTab(name);
  const selectOption = async (name, option) => {
    await editor.getByRole('combobox', { name }).click();
    await editor.getByRole('option', { name: option }).filter({ visible: true }).click();
  };
  const getPinnedWeight = () => editor.locator('.pinned').getByLabel('weight', { exact: true }).innerText();
  const getFirstEdgePoint = () => vscode.getEdgePoint(['input', 0], ['hidden1', 0]);

  before(async () => {
    vscode = await acquireSharedWorkbench(files);
    ({ page, editor } = vscode);
    await vscode.openFile('net.mlp.json');
  });
  afterEach(async () => {
    assert.deepEqual(vscode.pageErrors, []);
    assert.equal(await editor.locator('img').count(), 0);
  });

  it('updates a pinned connection during a run, up to the saved weight', async () => {
    await vscode.click(await getFirstEdgePoint(), { clickCount: 2 });
    initialWeight = await getPinnedWeight();
    await editor.locator('.throttle input').fill('0');
    await vscode.runCommand('MLP: Train');
    await waitUntil(async () => (await getPinnedWeight()) !== initialWeight, 'the weight to move');
    await vscode.waitForBadge('training');
    await editor.locator('.throttle input').fill('5');
    await vscode.waitForBadge('trained');
    trained = await saveAndRead();
    const weight = trained.layers[0].weights[0][0];
    await waitUntil(async () => (await getPinnedWeight()) === formatNumber(weight, 4), 'the last weight');
    const change = Number(await editor.locator('.pinned').getByLabel('change').innerText());
    assert.ok(Math.abs(change - (weight - Number(initialWeight))) < 0.01, `change ${change}`);
    assert.equal(
      await editor.locator('.pinned .history polyline').evaluate(({ points }) => points.length),
      61,
    );
  });

  it('drops a pinned card’s history when the run is undone, and restores it on redo', async () => {
    const history = editor.locator('.pinned .history');
    await vscode.graphContainer.focus();
    await page.keyboard.press('ControlOrMeta+z');
    await vscode.waitForBadge('untrained');
    await history.waitFor({ state: 'detached' });
    assert.equal(await getPinnedWeight(), initialWeight);
    await page.keyboard.press('ControlOrMeta+Shift+z');
    await history.waitFor();
  });

  it('shows an earlier epoch from the timeline, and applies its weights as one undoable edit', async () => {
    const early = (
      await trainInProcess({ ...DOCUMENT, training: { ...DOCUMENT.training, epochs: 6 } }, { directory })
    ).document;
    assert.equal(early.fitted.bestEpoch, 6);
    const curve = await editor.locator('.u-over').boundingBox();
    await page.mouse.move(curve.x + curve.width / 2, curve.y + 20);
    await page.mouse.down();
    await page.mouse.move(curve.x + curve.width / 10, curve.y + 20, { steps: 5 });
    await page.mouse.up();
    await editor.getByText('at epoch 6').waitFor();
    await waitUntil(
      async () => (await getPinnedWeight()) === formatNumber(early.layers[0].weights[0][0], 4),
      'the early weight',
    );
    await editor.getByText('Keep These Weights').click();
    const applied = await saveAndRead();
    assert.deepEqual(applied.layers, early.layers);
    assert.equal(applied.fitted.bestEpoch, 6);
    await page.keyboard.press('ControlOrMeta+z');
    assert.deepEqual(await saveAndRead(), trained);
    await editor.locator('.pinned vscode-button').click();
  });

  it('shows a neuron’s strongest input and a layer’s shape on hover', async () => {
    const names = getFeatureNames(trained.fitted);
    const { weights, bias } = trained.layers[0];
    const magnitudes = weights[1].map(Math.abs);
    const strongest = magnitudes.indexOf(Math.max(...magnitudes));
    const text = await vscode.hover(await vscode.getNodePoint(['hidden1', 1]));
    assert.ok(text.startsWith(`hidden1 #2 bias ${formatNumber(bias[1], 4)} gradient`), text);
    assert.ok(
      text.includes(`Strongest inputs ${names[strongest]} ${formatNumber(weights[1][strongest])}`),
      text,
    );
    assert.match(
      await vscode.hover(await vscode.getNodePoint(['hidden1'])),
      new RegExp(`shape 3 × ${names.length} parameters ${3 * names.length + 3} gradient RMS`),
    );
  });

  it('evaluates the validation split until the test split is selected', async () => {
    const { metrics } = await evaluateInProcess(trained, directory);
    const getConfusionCells = async () => (await editor.locator('.confusion button').allInnerTexts()).join();
    await showPanel('Evaluate');
    await waitUntil(
      async () => (await getConfusionCells()) === metrics.validation.confusion.join(),
      'the validation rows',
    );
    await editor
      .locator('.scores', { hasText: `accuracy ${formatPercent(metrics.validation.accuracy)}` })
      .waitFor();
    await editor.getByRole('figure', { name: 'Importance' }).getByText(MARKUP).waitFor();
    assert.equal(await editor.locator('.marks .curve').count(), 2);
    await selectOption('Rows to show', 'test rows');
    await waitUntil(
      async () => (await getConfusionCells()) === metrics.test.confusion.join(),
      'the test rows',
    );
    await selectOption('Rows to show', 'validation rows');
    await waitUntil(
      async () => (await getConfusionCells()) === metrics.validation.confusion.join(),
      'the validation rows',
    );
    await editor.locator('.confusion button').nth(1).click();
    const rows = editor.getByRole('figure', { name: 'female predicted as male' }).locator('tbody tr');
    await waitUntil(
      async () => (await rows.count()) === metrics.validation.confusion[0][1],
      'the cell’s rows',
    );
  });

  it('opens a listed row in Try it, which matches `predict` and overlays activations on the graph', async () => {
    const link = editor.locator('.rows .link').first();
    const line = Number((await link.innerText()).replace('line ', ''));
    await link.click();
    const waitForProbability = (probability) =>
      editor.locator('.prediction .ranking-row', { hasText: formatPercent(probability) }).waitFor();
    await waitForProbability((await predictInProcess(trained, directory)).probabilities[line - 2][1]);
    assert.match(await vscode.hover(await vscode.getNodePoint(['hidden1', 0])), /output here/);
    const rowImage = await vscode.getWeightsImage();

    const [header, ...rows] = readFileSync(join(directory, 'penguins.csv'), 'utf8')
      .split('\n')
      .map((text) => text.split(','));
    const changed = createTempDirectory({
      'row.csv': toCsvText([header, rows[line - 2].with(header.indexOf(MARKUP), '3333')]),
    });
    await vscode.fillField(MARKUP, 3333);
    await waitForProbability((await predictInProcess(trained, changed, 'row.csv')).probabilities[0][1]);
    await waitUntil(async () => (await vscode.getWeightsImage()) !== rowImage, 'the activation overlay');
  });

  it('plots the response over the selected inputs', async () => {
    await showPanel('Response');
    await selectOption('Input on the x axis', MARKUP);
    await selectOption('Input on the y axis', '(one input only)');
    await waitUntil(
      async () =>
        (await editor.locator('.response-plot .title').allTextContents()).join() ===
        `${MARKUP},output for the class`,
      'the axes',
    );
    assert.equal(await editor.locator('.response-plot .curve').count(), 2);
  });

  it('opens a copy of an example, and steps through to an undoable update', async () => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.runCommand('MLP: Open Example');
    await vscode.selectQuickPick('backprop-by-hand');
    const waitForFormula = (text) =>
      editor.locator('.formula .katex-html', { hasText: text }).first().waitFor();
    await waitForFormula('0.320821');
    assert.deepEqual(await editor.locator('.step-inputs li').allInnerTexts(), [
      'p: x1 = 1',
      't: t1 = 1.707107',
    ]);
    const hoverSecondNeuron = async () => vscode.hover(await vscode.getNodePoint(['hidden', 1]));
    assert.match(await hoverSecondNeuron(), /output here 0\.368188 bias -0\.13 gradient 0\.0997 on 1 row /);
    const forward = await vscode.getWeightsImage();
    for (const expected of ['0.446282', '1.589679', '−2.52165', '−0.049451']) {
      await vscode.getButton('Step forward').click();
      await waitForFormula(expected);
    }
    assert.notEqual(await vscode.getWeightsImage(), forward);
    assert.match(await hoverSecondNeuron(), /delta here 0\.099722 /);
    await vscode.click(await vscode.getEdgePoint(['input', 0], ['hidden', 1]));
    await editor.locator('.formulas h3', { hasText: 'p → hidden #2' }).waitFor();
    await editor.getByText('Check by Finite Differences').click();
    await waitForFormula(/=0\.099722\s*difference/);
    assert.equal(await editor.locator('.katex-error').count(), 0);

    await vscode.getButton('Step forward').click();
    await editor.getByText('Apply to All Layers').click();
    const name = 'mlp-examples/backprop-by-hand';
    assert.equal((await saveAndRead(name)).layers[0].weights[1][0].toFixed(6), '-0.419972');
    await page.keyboard.press('ControlOrMeta+z');
    assert.deepEqual(
      await saveAndRead(name),
      JSON.parse(readFileSync(join(ROOT, 'examples/backprop-by-hand.mlp.json'), 'utf8')),
    );

    await vscode.getButton('Save this step as an answer key').click();
    await page.getByRole('button', { name: 'OK', exact: true }).click();
    await page.locator('.tab', { hasText: 'Preview backprop-by-hand-answer-key.md' }).waitFor();
    assert.match(
      readFileSync(join(directory, `${name}-answer-key.md`), 'utf8'),
      /## Given[^]* = -0\.419972 /,
    );
  });

  it('keeps the selected value, the formula and the layer headers visible in a narrow editor', async () => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.openFile('long-headings.mlp.json');
    await vscode.runCommand('View: Split Editor Right');
    await waitUntil(
      async () => (await page.locator('iframe.webview.ready:visible').count()) === 2,
      'two graphs',
    );
    await showPanel('Step through');
    await vscode.click(await vscode.getNodePoint(['hidden1', 1]));
    const subject = editor.locator('.formulas h3', { hasText: 'hidden1 #2' });
    for (const locator of [subject, editor.getByRole('textbox', { name: 'bias' })])
      assert.ok(await locator.evaluate((element) => element.getBoundingClientRect().bottom < innerHeight));
    const headings = await editor.locator('.layer-name').evaluateAll((elements) =>
      elements.map((element) => ({
        ...element.getBoundingClientRect().toJSON(),
        overflow: element.scrollWidth - element.clientWidth,
      })),
    );
    assert.deepEqual(
      headings.map(({ overflow }) => overflow),
      [0, 0, 0, 0],
    );
    assert.ok(headings.slice(1).every(({ left }, index) => left >= headings[index].right));
  });

  it('adds GMDH layers to the graph epoch by epoch', async () => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.runCommand('MLP: Open Example');
    await page.getByPlaceholder('Which example?').fill('gmdh');
    await vscode.selectQuickPick('gmdh');
    await vscode.getButton('Train one epoch').click();
    await editor.locator('.readout', { hasText: 'epoch 1 ' }).waitFor();
    assert.equal(await editor.locator('.layer-header').count(), 2);
    await vscode.getButton('Train one epoch').click();
    await editor.getByRole('button', { name: 'Layer layer1' }).waitFor();
    await vscode.runCommand('MLP: Train');
    await vscode.waitForBadge('trained');
    assert.equal(
      await editor.locator('.layer-header').count(),
      1 + (await saveAndRead('mlp-examples/gmdh')).layers.length,
    );
  });

  it('selects an algorithm in the inspector, and applies its default layers', async () => {
    await selectOption('algorithm', 'p-delta');
    await editor.getByText('Use Layers That Fit').click();
    await editor.getByRole('button', { name: 'Layer voters' }).waitFor();
    assert.equal((await saveAndRead('mlp-examples/gmdh')).training.algorithm, 'pDelta');
  });

  it('exports the network from the toolbar', async () => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.openFile('net.mlp.json');
    await vscode.getButton('Export').click();
    await vscode.selectQuickPick('ONNX');
    await page.getByRole('button', { name: 'OK', exact: true }).click();
    await page.locator('.notification-toast', { hasText: 'Wrote net.onnx.' }).waitFor();
    const document = JSON.parse(readFileSync(join(directory, 'net.mlp.json'), 'utf8'));
    const { files: exportedFiles } = await exportNetwork(
      (await loadInProcess(document, directory)).model,
      createTestContext(directory),
      {
        format: 'onnx',
        path: 'net.onnx',
      },
    );
    assert.deepEqual(readFileSync(join(directory, 'net.onnx')), Buffer.from(exportedFiles[0].contents));
    await vscode.runCommand('Notifications: Clear All Notifications');
  });

  it('shows a hint for a loss plateau, and applies its quick fix', async () => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.openFile('plateau.mlp.json');
    await editor.locator('.throttle input').fill('5');
    await showPanel('Loss');
    await vscode.runCommand('MLP: Train');
    await vscode.waitForBadge('trained');
    const quickFix = editor.locator('.hint[data-code="loss-plateau"] .link');
    const learningRate = Number(/learning rate to (.*)/.exec(await quickFix.innerText())[1]);
    await quickFix.click();
    await vscode.waitForBadge('stale');
    await quickFix.waitFor({ state: 'detached' });
    assert.equal((await saveAndRead('plateau')).training.learningRate, learningRate);
  });
});
