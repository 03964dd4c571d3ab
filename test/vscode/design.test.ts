import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDocument } from '../../src/document/templates';
import { loadWeights } from '../../src/model/load-weights';
import { createTestContext, predictInProcess } from '../support/core';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

describe('graph editing in VS Code', () => {
  const files = {
    'xor.mlp.json': '',
    'branches.mlp.json': '',
    'keys.mlp.json': createDocument('2-3-3-1'),
    'runs.mlp.json': { ...createDocument('2-3-3-1'), training: { algorithm: 'sgd', epochs: 500 } },
  };
  let vscode, page, editor;
  const saveAndRead = async (name) => {
    await vscode.saveFile();
    return JSON.parse(readFileSync(join(directory, `${name}.mlp.json`), 'utf8'));
  };
  const waitForHeading = (text) => editor.locator('.inspector h2', { hasText: text }).first().waitFor();
  const runContextMenuCommand = async (point, title) => {
    await vscode.click(point, { button: 'right' });
    await editor.getByRole('menuitem', { name: title }).click();
    await vscode.waitUntilIdle();
  };
  const getHeaderText = async () =>
    (await editor.locator('.layer-header').allInnerTexts()).join(' ').replace(/\s+/g, ' ');
  const openDocument = async (name) => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.openFile(`${name}.mlp.json`);
  };

  before(async () => {
    vscode = await acquireSharedWorkbench(files);
    ({ page, editor } = vscode);
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('builds XOR from an empty file, with manual weights', async () => {
    await vscode.openFile('xor.mlp.json');
    await vscode.fillField('shape', '2-2-1');
    for (const layer of ['hidden1', 'output']) {
      await vscode.click(await vscode.getNodePoint([layer]));
      await waitForHeading(layer);
      await editor.getByRole('combobox', { name: 'activation' }).click();
      assert.equal(
        await editor.locator('[role="option"] polyline').count(),
        await editor.locator('.picker-options [role="option"]').count(),
      );
      await editor.getByRole('option', { name: 'step' }).click();
    }
    const neurons = [
      ['hidden1', 0, 'input', [1, 1], -0.5],
      ['hidden1', 1, 'input', [-1, -1], 1.5],
      ['output', 0, 'hidden1', [1, 1], -1.5],
    ];
    for (const [layer, unit, source, weights, bias] of neurons) {
      for (const [column, weight] of weights.entries()) {
        await vscode.click(await vscode.getEdgePoint([source, column], [layer, unit], 0.3));
        await waitForHeading('→');
        await vscode.fillField('weight', weight);
      }
      await vscode.click(await vscode.getNodePoint([layer, unit]));
      await vscode.fillField('bias', bias);
    }
    await vscode.waitForBadge('manual');
    const document = await saveAndRead('xor');
    assert.deepEqual(
      document.layers.map(({ weights, bias }) => [weights, bias]),
      [
        [
          [
            [1, 1],
            [-1, -1],
          ],
          [-0.5, 1.5],
        ],
        [[[1, 1]], [-1.5]],
      ],
    );
    assert.deepEqual((await predictInProcess(document)).predictions, [0, 1, 1, 0]);
  });

  it('previews a dragged weight in the response plot, and commits it as one undoable edit', async () => {
    const original = readFileSync(join(directory, 'xor.mlp.json'), 'utf8');
    const getResponseImage = () => editor.locator('.plot-image').evaluate((canvas) => canvas.toDataURL());
    const [point, initialImage] = [
      await vscode.getEdgePoint(['input', 0], ['hidden1', 0]),
      await getResponseImage(),
    ];
    await vscode.click(point);
    await waitForHeading('a → hidden1 #1');
    await vscode.drag(point, { ...point, y: point.y + 90 }, async () => {
      await waitUntil(async () => (await getResponseImage()) !== initialImage, 'the response to follow');
      assert.equal(await page.locator('.tab.dirty').count(), 0);
    });
    assert.equal((await saveAndRead('xor')).layers[0].weights[0][0], 0.25);
    await page.keyboard.press('ControlOrMeta+z');
    await saveAndRead('xor');
    assert.equal(readFileSync(join(directory, 'xor.mlp.json'), 'utf8'), original);
  });

  it('synchronizes the text editor and two graph editors', async () => {
    await vscode.runCommand('MLP: Open as Text');
    await vscode.runCommand('View: Split Editor Right');
    await vscode.runCommand('MLP: Open as Graph');
    await vscode.waitForBadge('manual');
    await vscode.getButton('Add a neuron to hidden1').click();
    await page.locator('.view-lines', { hasText: /"units":\s3/ }).waitFor();
    await vscode.runCommand('View: Split Editor Down');
    const graphs = page.locator('iframe.webview.ready:visible');
    await waitUntil(async () => (await graphs.count()) === 2, 'two graphs');
    const getHiddenUnits = (index) =>
      graphs
        .nth(index)
        .contentFrame()
        .frameLocator('iframe#active-frame')
        .locator('.units')
        .nth(1)
        .innerText();
    await vscode.getButton('Add a neuron to hidden1').click();
    await waitUntil(
      async () => (await getHiddenUnits(0)) === '4' && (await getHiddenUnits(1)) === '4',
      'both graphs',
    );
    await vscode.saveFile();
  });

  it('does not change a focused dropdown on Ctrl+S', async () => {
    await openDocument('xor');
    const algorithm = editor.getByRole('combobox', { name: 'algorithm' });
    await algorithm.click();
    await editor.getByRole('option', { name: 'rmsprop' }).click();
    assert.equal((await saveAndRead('xor')).training.algorithm, 'rmsprop');
    assert.equal(await algorithm.evaluate(({ value }) => value), 'rmsprop');
  });

  it('keeps manual weights for an inline table, and warns when another table discards them', async () => {
    const chooseTable = async (name) => {
      await vscode.expandSection('data');
      await editor.locator('.inspector').getByText('Choose Table…').click();
      await vscode.selectQuickPick(name);
    };
    const getWeights = ({ layers }) => layers.map(({ weights }) => weights);
    const original = JSON.parse(readFileSync(join(directory, 'xor.mlp.json'), 'utf8'));
    await chooseTable('Rows that you type');
    await editor.getByText('a: x1 = 0').waitFor();
    assert.deepEqual(getWeights(await saveAndRead('xor')), getWeights(original));
    await chooseTable('Circles');
    await vscode.waitForBadge('untrained');
    await saveAndRead('xor');
    await editor.getByText('The weights were for the old table and were discarded.').waitFor();
  });

  it('creates two branches and a skip connection, and rejects a cycle during the drag', async () => {
    await openDocument('branches');
    await vscode.fillField('shape', '2-5-1');
    await runContextMenuCommand(await vscode.getNodePoint(['hidden1']), 'Duplicate as a Branch');
    await vscode.drag(await vscode.getNodePoint(['input']), await vscode.getNodePoint(['output']));
    await vscode.drag(await vscode.getNodePoint(['hidden1', 4]), await vscode.getNodePoint(['hidden2', 0]));
    const { layers } = await saveAndRead('branches');
    assert.deepEqual(
      layers.map(({ from }) => from),
      [undefined, ['input', 'hidden1'], ['hidden1', 'hidden2', 'input']],
    );
    assert.deepEqual(
      layers[1].weights.flatMap((row, unit) =>
        row.slice(2).flatMap((weight, source) => (weight === null ? [] : [[source, unit]])),
      ),
      [[4, 0]],
    );

    await vscode.drag(
      await vscode.getNodePoint(['hidden2', 1]),
      await vscode.getNodePoint(['hidden1', 1]),
      () => editor.locator('.interaction-hint', { hasText: 'would create a cycle' }).waitFor(),
    );
    await editor.locator('.banner.error', { hasText: 'cycle' }).waitFor();
    assert.equal(await page.locator('.tab.dirty').count(), 0);
  });

  it('deletes box-selected neurons in one edit, and zooms and resets the zoom', async () => {
    const [first, third] = [
      await vscode.getNodePoint(['hidden1', 0]),
      await vscode.getNodePoint(['hidden1', 2]),
    ];
    await vscode.pressKeys('Escape');
    await page.keyboard.down('Shift');
    await vscode.drag({ x: third.x - 60, y: third.y + 5 }, { x: first.x + 60, y: first.y });
    await page.keyboard.up('Shift');
    await waitForHeading('3 items selected');
    await vscode.pressKeys('Delete');
    assert.equal((await saveAndRead('branches')).layers[0].units, 2);
    await page.keyboard.press('ControlOrMeta+z');
    assert.equal((await saveAndRead('branches')).layers[0].units, 5);

    const getNodeWidth = async () => (await vscode.getNodes())[0].width;
    const fitted = await getNodeWidth();
    await vscode.getButton('Zoom In').click();
    assert.ok((await getNodeWidth()) > 1.2 * fitted);
    await vscode.getButton('Reset Zoom').click();
    assert.equal(await getNodeWidth(), fitted);
  });

  it('edits with the keyboard alone', async () => {
    await openDocument('keys');
    await vscode.getNodes();
    await vscode.graphContainer.focus();
    await vscode.pressKeys('ArrowRight', 'ArrowRight', '+', 'F2');
    await editor.locator('[data-field="name"]:focus').waitFor();
    await page.keyboard.type('first');
    await vscode.pressKeys('Enter', 'Escape', 'f', 'ArrowRight', 'i');
    assert.equal(
      await getHeaderText(),
      'input 2 first tanh 4 hidden1 tanh 4 hidden2 tanh 3 output sigmoid 1',
    );
    await vscode.pressKeys(
      'ArrowLeft',
      'Delete',
      'ArrowRight',
      'c',
      'ArrowRight',
      'ArrowRight',
      'Enter',
      'ArrowDown',
      'w',
      'ArrowRight',
      'Delete',
    );
    await vscode.pressKeys('ArrowRight', 'ArrowRight', 'Shift+F10');
    await editor.getByRole('menu').waitFor();
    await vscode.pressKeys('ArrowDown', 'Enter');
    const [first, second] = (await saveAndRead('keys')).layers;
    assert.deepEqual(
      [first.name, first.units, first.frozen, second.from],
      ['first', 3, true, ['first', 'input']],
    );
    assert.deepEqual(
      second.weights.map((row) => row.indexOf(null)),
      [1, -1, -1],
    );
  });

  it('creates 784-128-64-10 from the palette, and edits one heat map cell', async () => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.runCommand('MLP: New Network');
    await page.getByPlaceholder('Pick a template').fill('784-128-64-10');
    await vscode.selectQuickPick('784-128-64-10');
    assert.equal((await vscode.getNodes()).length, 13);
    assert.equal(await getHeaderText(), 'input 784 hidden1 relu 128 hidden2 relu 64 output softmax 10');

    const middle = await vscode.getEdgePoint(['input', 392], ['hidden1', 64]);
    assert.match(await vscode.hover(middle), /^x\d+ → hidden1 #\d+ weight/);
    await vscode.click(middle);
    await vscode.fillField('from neuron', 700);
    await vscode.fillField('to neuron', 3);
    await waitForHeading('x700 → hidden1 #3');
    await vscode.fillField('weight', '2.5');
    const [[{ weight }]] = await loadWeights(
      (await saveAndRead('784-128-64-10')).layers,
      createTestContext(directory).fileAccessor,
    );
    assert.equal(weight.values.indexOf(2.5), 2 * 784 + 699);

    await vscode.click(await vscode.getNodePoint(['hidden1', 2]));
    await waitForHeading('hidden1 #3');
    assert.match(await editor.locator('.inspector .ranking-row').first().innerText(), /^x700\s+2\.5$/);
  });

  async function startSlowRun() {
    await editor.locator('.throttle input').fill('0');
    await vscode.getButton('Train from scratch').click();
    await editor.locator('.readout', { hasText: /epoch [1-9]/ }).waitFor();
  }
  const finishRun = () => editor.locator('.throttle input').fill('5');

  it('changes the learning rate during a run, and continues after the tab is closed', async () => {
    await openDocument('runs');
    await startSlowRun();
    await vscode.fillField('learning rate', '0.2');
    await vscode.saveFile();
    await vscode.runCommand('View: Close All Editors');
    await page.locator('.notification-toast', { hasText: '500 epochs' }).waitFor();
    await vscode.openFile('runs.mlp.json');
    await vscode.waitForBadge('trained');
    assert.equal((await saveAndRead('runs')).fitted.training.learningRate, 0.2);
    await vscode.runCommand('Notifications: Clear All Notifications');
  });

  it('stops a run from the status bar', async () => {
    await startSlowRun();
    await page.locator('.statusbar-item', { hasText: /runs\.mlp\.json: epoch/ }).click();
    await editor.locator('.outcome', { hasText: 'until stopped' }).waitFor();
    assert.ok((await saveAndRead('runs')).fitted.epochs < 500);
  });

  it('keeps an edit made during a run, and holds the result until it is applied', async () => {
    await startSlowRun();
    await vscode.getButton('Add a neuron to hidden1').click();
    await vscode.waitUntilIdle();
    await finishRun();
    await editor.getByText('Apply Result').waitFor();
    assert.equal((await saveAndRead('runs')).layers[0].units, 4);
    await editor.getByText('Apply Result').click();
    await vscode.waitForBadge('trained');
    const { layers, fitted } = await saveAndRead('runs');
    assert.deepEqual([layers[0].units, fitted.epochs], [3, 500]);
  });

  it('trains after each edit in live mode', async () => {
    await vscode.getButton('Live mode: train again after each edit').click();
    await vscode.getButton('Add a neuron to hidden2').click();
    await vscode.getButton('Add a neuron to hidden2').click();
    await waitUntil(async () => (await getHeaderText()).includes('hidden2 tanh 5'), 'both edits');
    await vscode.waitForBadge('trained');
    assert.equal((await saveAndRead('runs')).layers[1].weights.length, 5);
    await vscode.getButton('Live mode: train again after each edit').click();
  });

  it('fits a window 500 pixels wide', async () => {
    await vscode.runCommand('View: Toggle Primary Side Bar Visibility');
    await page.setViewportSize({ width: 548, height: 860 });
    await waitUntil(
      async () => (await vscode.getNodes()).every(({ x, width }) => x + width / 2 < 500),
      'the graph to fit',
    );
    await vscode.click(await vscode.getNodePoint(['hidden1', 0]));
    await vscode.fillField('bias', '1,000');
    await waitUntil(
      async () => (await editor.getByRole('textbox', { name: 'bias' }).inputValue()) === '1000',
      'the bias',
    );
    const [inspectorBox, dockBox] = [
      await editor.locator('.inspector-content').boundingBox(),
      await editor.locator('.dock').boundingBox(),
    ];
    assert.ok(inspectorBox.y + inspectorBox.height <= dockBox.y);
    for (const name of ['Loss', 'Response', 'Evaluate', 'Try it', 'Step through', 'Data', 'Runs']) {
      await vscode.showTab(name);
      assert.ok(
        await editor
          .locator('.editor')
          .evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth && clientWidth <= 500),
        name,
      );
    }
  });
});
