import assert from 'node:assert/strict';
import { createDocument } from '../../src/document/templates';
import { createTempDirectory, trainInProcess } from '../support/core';
import { PENGUINS_CSV } from '../support/editor-session';
import { acquireSharedWorkbench } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

/** Returns the smallest font size on the screen, in pixels, among the visible text of the page. */
function findMinFontSize(body) {
  const elements = [...body.querySelectorAll('*')].filter(
    (element) =>
      [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()) &&
      element.checkVisibility({ visibilityProperty: true }),
  );
  const sizes = elements.map((element) => {
    const scale = element.offsetWidth > 20 ? element.getBoundingClientRect().width / element.offsetWidth : 1;
    return scale * parseFloat(getComputedStyle(element).fontSize);
  });
  return Math.round(Math.min(...sizes));
}

const intersects = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

describe('the graph in VS Code', () => {
  let vscode, page, editor;

  before(async () => {
    const files = { 'penguins.csv': PENGUINS_CSV };
    const { document } = await trainInProcess(
      {
        version: 1,
        data: { file: 'penguins.csv', targets: ['species'] },
        training: { ensemble: 2, epochs: 3 },
      },
      { directory: createTempDirectory(files) },
    );
    vscode = await acquireSharedWorkbench({
      ...files,
      'columns-graph.mlp.json': document,
      'deep.mlp.json': createDocument(`2-${'3-'.repeat(20)}1`),
    });
    ({ page, editor } = vscode);
    await vscode.openFile('columns-graph.mlp.json');
    await vscode.waitForBadge('trained');
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('has 60 % of the height, also under a banner, which no hover covers', async () => {
    await vscode.getButton('Remove a neuron from hidden2').click();
    const banner = await editor.locator('.banners .banner').first().boundingBox();
    const [graph, body] = [
      await editor.locator('.graph').boundingBox(),
      await editor.locator('body').boundingBox(),
    ];
    assert.ok(graph.height >= 0.6 * body.height, `${graph.height} of ${body.height}`);
    const block = (await vscode.getNodes()).find(({ layer }) => layer === 'hidden1');
    await vscode.hover({ x: block.x, y: block.y + block.height / 2 - 2 });
    const [hover, legend] = [
      await editor.locator('.hover').boundingBox(),
      await editor.locator('.graph-footer').boundingBox(),
    ];
    assert.deepEqual(
      [intersects(hover, legend), intersects(hover, banner), intersects(banner, legend)],
      [false, false, false],
    );
    await page.keyboard.press('ControlOrMeta+z');
    await vscode.waitForBadge('trained');
  });

  it('expands a column by its label, and folds it by key', async () => {
    const foldedLabels = await vscode.getNodeLabels('input');
    assert.deepEqual(foldedLabels.slice(0, 2), ['island', 'bill_length_mm']);
    await editor.getByTitle('Expand island').click();
    await editor.getByText('island=Dream').waitFor();
    assert.match(await vscode.hover(await vscode.getNodePoint(['input', 1])), /^island=Dream /);
    await vscode.click(await vscode.getNodePoint(['input', 1]));
    await vscode.pressKeys('e');
    await editor.getByTitle('Expand island').waitFor();
    assert.deepEqual(await vscode.getNodeLabels('input'), foldedLabels);
  });

  it('zooms to a weight, whose cell stays under the pointer when it is edited', async () => {
    const block = (await vscode.getNodes()).find(({ layer }) => layer === 'hidden2');
    await vscode.click({ x: block.x - 30, y: block.y });
    const title = await editor.locator('.inspector h2', { hasText: '→' }).innerText();
    await editor.getByText('Zoom to Weight').click();
    const { width, height } = await vscode.graphContainer.boundingBox();
    const hoverCenter = () => vscode.hover({ x: width / 2, y: height / 2 });
    assert.ok((await hoverCenter()).startsWith(`${title} `));
    await vscode.fillField('weight', 9);
    await waitUntil(async () => (await hoverCenter()).includes('weight 9 '), 'the edited weight');
    assert.ok((await hoverCenter()).startsWith(`${title} `));
    await vscode.getButton('Reset Zoom').click();
    assert.deepEqual(
      (await vscode.getNodes()).find(({ layer }) => layer === 'hidden2'),
      block,
    );
  });

  it('has no text under 11 px on any page', async () => {
    for (const name of ['Try it', 'Data', 'Evaluate', 'Runs', 'Tune']) {
      await vscode.showTab(name);
      await editor.getByRole('tabpanel', { name }).locator('> *').first().waitFor();
      assert.equal(await editor.locator('body').evaluate(findMinFontSize), 11, name);
    }
  });

  it('scrolls a deep network instead of shrinking its text', async () => {
    await vscode.openFile('deep.mlp.json');
    await vscode.waitForBadge('untrained');
    const getOutputX = async () => (await vscode.getNodes()).at(-1).x;
    const viewport = await vscode.graphContainer.boundingBox();
    assert.ok((await getOutputX()) > viewport.width);
    assert.equal(await editor.locator('.graph').evaluate(findMinFontSize), 11);
    const thumb = await editor.locator('.scrollbar.horizontal > div').boundingBox();
    const y = thumb.y - viewport.y + thumb.height / 2;
    await vscode.drag({ x: 20, y }, { x: viewport.width - 10, y });
    const outputX = await getOutputX();
    assert.ok(outputX < viewport.width && outputX > viewport.width - 150, `${outputX}`);
  });
});
