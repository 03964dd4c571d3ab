import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { trainModel } from '../../src';
import { listRuns } from '../../src/run-history/runs';
import { createArray } from '../support/core';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

const MARKUP = '[a](command:b) $(zap) <img src=x>';
const NAME = `${MARKUP}.mlp.json`;

describe('a document and its files in VS Code', () => {
  const rows = createArray(40, (row) => `${row},${row < 20 ? MARKUP : 'other'}\n`);
  const network = { version: 1, data: { file: 'table.csv', targets: ['class'] } };
  const files = {
    'table.csv': `${MARKUP},class\n${rows.join('')}`,
    'large.mlp.json': { ...network, layers: [{ units: 120 }, { units: 120 }, {}], training: { epochs: 2 } },
    [NAME]: {
      ...network,
      layers: [{ name: MARKUP, units: 2 }, {}],
      training: { algorithm: 'adam', epochs: 1e9 },
    },
    'copies/keep': '',
  };
  const readDocument = (name) => JSON.parse(readFileSync(join(directory, name), 'utf8'));
  const listWeightsFiles = (name) =>
    readdirSync(join(directory, name)).filter((fileName) => fileName.endsWith('.safetensors'));
  let vscode, page, editor;

  before(async () => {
    vscode = await acquireSharedWorkbench(files);
    ({ page, editor } = vscode);
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('keeps unsaved weights across a window reload', async () => {
    await vscode.openFile('large.mlp.json');
    await vscode.waitForBadge('untrained');
    await editor.getByRole('slider', { name: 'speed' }).press('End');
    await vscode.runCommand('MLP: Train');
    await vscode.waitForBadge('trained');
    const [weights] = listWeightsFiles('.');
    // Until the backup is written, the browser shows a beforeunload dialog. Dismiss it and retry.
    let isReloaded = false;
    page.once('load', () => (isReloaded = true));
    page.on('dialog', (dialog) => dialog.dismiss().then(() => vscode.runCommand('Developer: Reload Window')));
    await vscode.runCommand('Developer: Reload Window');
    await waitUntil(() => isReloaded, 'the reload');
    await vscode.waitUntilLoaded();
    await vscode.waitForBadge('trained');
    assert.equal(readDocument('large.mlp.json').fitted, undefined);
    await vscode.saveFile();
    assert.equal(readDocument('large.mlp.json').layers[0].weights, weights);
  });

  it('copies the weights file and updates the table path on Save As, and inherits no runs', async () => {
    // The deleted file had the same weights, so only the way in which the new one is created distinguishes them.
    const copyPath = join(directory, 'copies/copy.mlp.json');
    await trainModel(join(directory, 'large.mlp.json'), { out: copyPath, fresh: true });
    assert.equal((await listRuns(copyPath)).length, 1);
    for (const name of ['copy.mlp.json', ...listWeightsFiles('copies')])
      rmSync(join(directory, 'copies', name));

    await vscode.runCommand('File: Save As...');
    const input = page.locator('.quick-input-box input');
    await waitUntil(async () => (await input.inputValue()).endsWith('large.mlp.json'), 'the dialog');
    await input.fill(copyPath);
    await page.locator('.quick-input-list').getByText('keep').waitFor();
    await input.press('Enter');
    await page.locator('.tab.active', { hasText: 'copy.mlp.json' }).waitFor();
    await waitUntil(() => readFileSync(copyPath, 'utf8').includes('"../table.csv"'), 'the path');
    await vscode.waitForBadge('trained');
    assert.deepEqual(listWeightsFiles('copies'), listWeightsFiles('.'));
    assert.deepEqual(await listRuns(copyPath), []);
  });

  it('follows a table that is renamed in the Explorer, and follows it back on Undo', async () => {
    async function waitForTable(name) {
      const readTexts = () =>
        ['large.mlp.json', 'copies/copy.mlp.json'].map((path) => readFileSync(join(directory, path), 'utf8'));
      await waitUntil(() => readTexts().every((text) => text.includes(`${name}"`)), name);
      await page.locator('.tab.dirty').waitFor({ state: 'detached' });
    }
    // Unlike a left click, this focuses the item without opening it.
    await vscode.getExplorerItem('table.csv').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Rename' }).hover();
    await page.keyboard.press('Enter');
    await page.locator('.explorer-folders-view input').fill('renamed.csv');
    await page.keyboard.press('Enter');
    await waitForTable('renamed.csv');
    await vscode.runCommand('File: Focus on Files Explorer');
    await page.keyboard.press('ControlOrMeta+z');
    await waitForTable('table.csv');
    await vscode.waitForBadge('trained');
  });

  it('reports a missing weights file in the graph editor', async () => {
    const [weights] = listWeightsFiles('copies');
    renameSync(join(directory, 'copies', weights), join(directory, 'moved'));
    await editor.getByText(`The weights file "${weights}" is missing`).waitFor();
  });

  it('does not render markup in names in the status bar, notifications, quick picks and panels', async () => {
    async function assertPlainText(selector) {
      const element = page.locator(selector, { hasText: '<img src=x>' }).first();
      assert.ok((await element.innerText()).replaceAll('\u200b', '').includes(MARKUP));
      assert.equal(await element.locator('a[href*="command"], .codicon-zap, img').count(), 0);
    }
    await vscode.runCommand('MLP: Compare With…');
    await assertPlainText('.quick-input-list .monaco-list-row');
    await page.keyboard.press('Escape');

    await vscode.openFile(NAME);
    await vscode.waitForBadge('untrained');
    await vscode.runCommand('MLP: Train');
    await page.locator('.statusbar-item', { hasText: /epoch [1-9]/ }).waitFor();
    await assertPlainText('.statusbar-item');
    await vscode.runCommand('MLP: Stop Training');
    await vscode.waitForBadge('trained');
    for (const name of ['Evaluate', 'Try it', 'Step through', 'Data', 'Runs', 'Tune']) {
      await vscode.showTab(name);
      await vscode.waitUntilIdle();
      if (!['Runs', 'Tune'].includes(name))
        await editor.getByRole('tabpanel').getByText(MARKUP).first().waitFor({ state: 'attached' });
      assert.equal(await editor.locator('img, a[href*="command"]').count(), 0, name);
    }

    renameSync(join(directory, 'table.csv'), join(directory, 'gone.csv'));
    await vscode.runCommand('MLP: Train');
    await assertPlainText('.notification-list-item-message');
  });
});
