import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../src/document/parse';
import { ROOT, trainInProcess } from '../support/core';
import { createTestDocument, XOR } from '../support/networks';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

const EXAMPLES_DIRECTORY = join(ROOT, 'examples');
const readExample = (name) => readFileSync(join(EXAMPLES_DIRECTORY, name), 'utf8');
const STEPPED_DOCUMENT = createTestDocument(
  XOR,
  [{ activation: 'linear', weights: [[0.5, 0.25]], bias: [0] }],
  {
    algorithm: 'sgd',
    loss: 'sse',
    learningRate: 0.125,
    batchSize: 1,
  },
);

describe('the docked panels in VS Code', () => {
  let vscode, page, editor;

  before(async () => {
    const hopfield = parseDocument(readExample('hopfield.mlp.json'));
    vscode = await acquireSharedWorkbench({
      'letters.csv': readExample('letters.csv'),
      'recall.mlp.json': (await trainInProcess(hopfield, { directory: EXAMPLES_DIRECTORY })).document,
      'stepped.mlp.json': STEPPED_DOCUMENT,
    });
    ({ page, editor } = vscode);
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('draws on an input image with the pointer and the keyboard, and shows the output as an image', async () => {
    const waitForImage = (name, expected) =>
      waitUntil(async () => {
        const pixels = await editor.getByRole('img', { name }).evaluate((canvas) => {
          const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
          return Array.from(
            data.filter((_, index) => index % 4 === 3),
            (alpha) => (alpha ? '#' : '.'),
          ).join('');
        });
        return pixels === expected.replaceAll(' ', '');
      }, `${name}: ${expected}`);
    const waitForInput = (expected) => waitForImage('The inputs as an image', expected);
    const pad = editor.locator('.drawing-pad');
    async function dragOverPixels(...pixels) {
      const { x, y, width } = await pad.boundingBox();
      for (const [index, [column, row]] of pixels.entries()) {
        await page.mouse.move(x + (width * (column + 0.5)) / 5, y + (width * (row + 0.5)) / 5);
        if (index === 0) await page.mouse.down();
      }
      await page.mouse.up();
    }

    await vscode.openFile('recall.mlp.json');
    await vscode.showTab('Try it');
    await dragOverPixels([0, 0], [4, 0]);
    await dragOverPixels([2, 1]);
    await vscode.pressKeys('Shift+ArrowDown', 'Shift+ArrowDown', 'ArrowLeft', 'Space');
    await waitForInput('##### ..#.. ..#.. .##.. .....');
    await waitForImage('The predicted image', '##### ..#.. ..#.. ..#.. ..#..');
    assert.equal(await editor.locator('.panel input[type="range"]').count(), 0);

    await vscode.getButton('Erase').click();
    await dragOverPixels([0, 1], [4, 1]);
    await waitForInput('##### ..... ..#.. .##.. .....');
    await editor.locator('.panel').getByText('Clear').click();
    await waitForInput('.'.repeat(25));
    await vscode.getButton('Next row').click();
    for (const name of ['The inputs as an image', 'The predicted image', 'The actual image'])
      await waitForImage(name, '.###. #...# ##### #...# #...#');
  });

  it('takes one numbered step per double-click on Apply, and saves the keys of both steps', async () => {
    async function waitForStep(stepNumber, rowNumber) {
      await editor.getByRole('heading', { name: `Step ${stepNumber}`, exact: true }).waitFor();
      await editor.locator('.step-panel .panel-bar').getByText(`row ${rowNumber}`).waitFor();
    }
    async function saveAnswerKey(button, fileName) {
      await button.click();
      await page.getByRole('button', { name: 'OK', exact: true }).click();
      await page.locator('.tab.active', { hasText: `Preview ${fileName}` }).waitFor();
      await vscode.runCommand('View: Close Editor');
      return readFileSync(join(directory, fileName), 'utf8');
    }

    await vscode.openFile('stepped.mlp.json');
    await vscode.showTab('Step through');
    await waitForStep(1, 4);
    await editor.getByRole('combobox', { name: 'Phase' }).click();
    await editor.getByRole('option', { name: 'Update' }).click();
    await editor.getByText('Apply to All Layers').dblclick();
    await waitForStep(2, 1);
    await vscode.saveFile();
    const { layers } = JSON.parse(readFileSync(join(directory, 'stepped.mlp.json'), 'utf8'));
    assert.deepEqual([layers[0].weights, layers[0].bias], [[[0.40625, 0.15625]], [-0.09375]]);

    assert.match(
      await saveAnswerKey(editor.getByText('Save the answer key of step 1'), 'stepped-answer-key.md'),
      /^# Step 1: .*row 4\n[^]* = 0\.40625 /,
    );
    assert.match(
      await saveAnswerKey(vscode.getButton('Save this step as an answer key'), 'stepped-answer-key-2.md'),
      /^# Step 2: .*row 1\n/,
    );
    await vscode.runCommand('Undo');
    await waitForStep(1, 4);
    await vscode.runCommand('Redo');
    await waitForStep(2, 1);
  });
});
