import assert from 'node:assert/strict';
import { BAND_CSV } from '../support/band-table';
import { createTempDirectory, trainInProcess } from '../support/core';
import { createTestDocument } from '../support/networks';
import { acquireSharedWorkbench } from '../support/shared-workbench';
import { VIEWPORT } from '../support/workbench';

describe('the layer palette in VS Code', () => {
  let vscode, editor, page;
  const getLayerButton = (name) => editor.getByRole('button', { name: `Layer ${name}`, exact: true });
  const getTypeButton = (type) => editor.locator(`.palette [data-type="${type}"]`);
  const waitForActiveTarget = (hasText) =>
    editor.locator('.drop-target[aria-current="true"]', { hasText }).waitFor({ state: 'attached' });

  /** Leaves the mouse button down. */
  async function dragType(type, nextLayer) {
    await getTypeButton(type).hover();
    await page.mouse.down();
    const { x, y, width } = await editor
      .locator(`.insert-layer[data-next-layer="${nextLayer}"]`)
      .boundingBox();
    await page.mouse.move(x + width / 2, y + 100, { steps: 3 });
  }

  before(async () => {
    const tables = { 'band.csv': BAND_CSV };
    const { document } = await trainInProcess(
      createTestDocument({ file: 'band.csv', targets: ['y'] }, undefined, { epochs: 1, ensemble: 2 }),
      { directory: createTempDirectory(tables) },
    );
    vscode = await acquireSharedWorkbench({ ...tables, 'palette.mlp.json': document });
    ({ editor, page } = vscode);
    await vscode.openFile('palette.mlp.json');
    await vscode.waitForBadge('trained');
  });

  it('shows why a dragged type does not fit, or what it discards, and Escape cancels', async () => {
    await dragType('embedding', 'hidden2');
    await waitForActiveTarget('An embedding must be the first layer.');
    await page.mouse.up();
    await editor.getByText('An embedding must be the first layer.').waitFor();
    await dragType('pooling', 'hidden2');
    await waitForActiveTarget(/32 → 16×1.*discards all weights of "hidden2"/);
    await page.keyboard.press('Escape');
    await editor.locator('.drop-targets').waitFor({ state: 'detached' });
    await page.mouse.up();
    assert.equal(await page.locator('.tab.dirty').count(), 0);
  });

  it('inserts a dropped residual block as one undo step', async () => {
    await dragType('add', 'hidden2');
    await waitForActiveTarget(/32 → 32.*Outputs unchanged/);
    await page.mouse.up();
    await getLayerButton('add1').waitFor();
    await vscode.runCommand('Undo');
    await getLayerButton('branch1').waitFor({ state: 'detached' });
    await vscode.waitForBadge('trained');
  });

  it('says that shrinking a trained layer discards weights', async () => {
    await vscode.getButton('Remove a neuron from hidden2').click();
    await editor
      .getByText('This discards 33 of the 1,056 weights of "hidden2" and 1 of the 33 weights of "output".')
      .waitFor();
  });

  it('inserts by key and by click', async () => {
    await vscode.graphContainer.focus();
    await vscode.pressKeys('Escape', 't');
    await getTypeButton('add').and(editor.locator(':focus')).waitFor();
    await vscode.pressKeys('ArrowUp');
    await waitForActiveTarget('31 → 31');
    await vscode.pressKeys('ArrowLeft');
    await waitForActiveTarget('32 → 32');
    await vscode.pressKeys('Enter');
    await getLayerButton('layerNorm1').waitFor();
    await getTypeButton('curve').click();
    await getLayerButton('curve1').waitFor();
    const nextLayers = await editor
      .locator('.insert-layer')
      .evaluateAll((buttons) => buttons.map(({ dataset }) => dataset.nextLayer));
    assert.deepEqual(nextLayers.slice(-4), ['layerNorm1', 'curve1', 'hidden2', 'output']);
  });

  it('scrolls a wide graph while a type is held at its side', async () => {
    await page.setViewportSize({ ...VIEWPORT, width: 800 });
    await editor.locator('.scrollbar.horizontal').waitFor();
    await getTypeButton('dense').hover();
    await page.mouse.down();
    const { x, y, width } = await vscode.graphContainer.boundingBox();
    await page.mouse.move(x + width - 20, y + 100, { steps: 3 });
    await editor
      .locator('.drop-target[data-next-layer="output"][aria-current="true"]')
      .waitFor({ state: 'attached' });
    await page.mouse.up();
    await getLayerButton('hidden3').waitFor();
  });
});
