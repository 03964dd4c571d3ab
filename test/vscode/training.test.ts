import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, trainInProcess } from '../support/core';
import { createTestDocument, XOR } from '../support/networks';
import { acquireSharedWorkbench, sharedDirectory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

describe('the run controls in VS Code', () => {
  const NAME = 'run-controls.mlp.json';
  const document = createTestDocument(XOR, [{ name: 'hidden', units: 3, activation: 'tanh' }, {}], {
    algorithm: 'sgd',
    learningRate: 0.5,
    epochs: 1e9,
  });
  let vscode, editor, page;
  const getTextButton = (text) => editor.locator('vscode-button', { hasText: text });
  const getDisabledTitles = () =>
    editor
      .locator('.toolbar vscode-button[disabled]')
      .evaluateAll((buttons) => buttons.map(({ title }) => title));
  const trainLayers = async (epochs) =>
    (await trainInProcess({ ...document, training: { ...document.training, epochs } })).document.layers;

  async function saveAndRead() {
    await vscode.saveFile();
    return JSON.parse(readFileSync(join(sharedDirectory, NAME), 'utf8'));
  }

  async function pauseAt(lastEpoch) {
    for (let epoch = 1; epoch <= lastEpoch; epoch++) {
      await vscode.getButton('Train one epoch').click();
      await editor.locator('.readout', { hasText: `epoch ${epoch} ` }).waitFor();
    }
  }

  async function selectEpoch(epoch) {
    await editor.getByRole('slider', { name: 'timeline' }).fill(String(epoch));
    await editor.getByText(`at epoch ${epoch}`).waitFor();
  }

  async function undoToUntrained() {
    await page.keyboard.press('ControlOrMeta+z');
    await vscode.waitForBadge('untrained');
  }

  before(async () => {
    ({ editor, page } = vscode = await acquireSharedWorkbench({
      [NAME]: document,
      'untrainable.mlp.json': readFileSync(join(ROOT, 'examples/xor-thresholds.mlp.json'), 'utf8'),
    }));
    await vscode.openFile(NAME);
    await vscode.waitForBadge('untrained');
    await vscode.showTab('Loss');
  });

  it('keeps the named epoch of a running run, after the timeline has dropped snapshots', async () => {
    await pauseAt(2);
    await selectEpoch(1);
    for (const title of await getDisabledTitles()) assert.match(title, /\nStop the run first$/);
    await getTextButton('Resume').click();
    await page.locator('.statusbar-item', { hasText: /epoch \d+,\d+/ }).waitFor();
    await editor.getByText('at epoch 1', { exact: true }).waitFor();
    await getTextButton('Keep These Weights').click();
    await vscode.waitForBadge('trained');
    assert.deepEqual((await saveAndRead()).layers, await trainLayers(1));
  });

  it('removes its messages and disables Reset on Undo, and restores the outcome on Redo', async () => {
    const message = editor.getByText('kept the weights of epoch 1.');
    await waitUntil(async () => (await message.count()) === 2, 'the banner and the outcome');
    await undoToUntrained();
    await waitUntil(async () => (await message.count()) === 0, 'the messages to be removed');
    assert.ok((await getDisabledTitles()).some((title) => /^Reset.*\nOnly the unedited/.test(title)));
    await page.keyboard.press('ControlOrMeta+Shift+z');
    await editor.locator('.outcome', { hasText: 'kept the weights of epoch 1.' }).waitFor();
    await undoToUntrained();
  });

  it('edits the weights of the displayed epoch, as one undo step', async () => {
    await pauseAt(2);
    await selectEpoch(1);
    await vscode.click(await vscode.getNodePoint(['hidden', 0]));
    await vscode.fillField('bias', 7);
    await vscode.waitForBadge('stale');
    const expected = await trainLayers(1);
    expected[0].bias[0] = 7;
    assert.deepEqual((await saveAndRead()).layers, expected);
    await undoToUntrained();
  });

  it('offers no Train for a network that cannot be trained', async () => {
    await vscode.openFile('untrainable.mlp.json');
    await editor.getByText('Not trainable').waitFor();
    assert.equal(await editor.getByRole('toolbar', { name: 'Training' }).count(), 0);
    assert.deepEqual(vscode.pageErrors, []);
  });
});
