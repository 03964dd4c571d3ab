import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createTempDirectory, ROOT } from '../support/core';
import { PENGUINS_CSV } from '../support/editor-session';
import { readTableColumns } from '../support/results-table';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

describe('tuning in VS Code', () => {
  const data = { file: 'penguins.csv', targets: ['species'] };
  const search = { depth: [1, 2], width: [2, 16], epochs: 40, trials: 8, folds: 3 };
  const files = {
    'penguins.csv': PENGUINS_CSV,
    'search.mlp.json': { version: 1, data, search },
    'long.mlp.json': { version: 1, data, search: { ...search, trials: 10_000 } },
  };
  const cliDirectory = createTempDirectory(files);
  async function runCli(...args) {
    const command = [join(ROOT, 'dist/cli.js'), ...args, '--json'];
    return JSON.parse((await promisify(execFile)(process.execPath, command, { cwd: cliDirectory })).stdout);
  }
  const readDocument = (path) => JSON.parse(readFileSync(path, 'utf8'));
  let vscode, page, editor, cliSearch, cliCrossValidation;
  const getButtonByText = (text) => editor.locator('vscode-button', { hasText: text });
  const getCrossValidationSummary = () => editor.getByText('over 5 folds, 344 rows');

  /** The tab is clean only if the text equals the saved one. */
  async function undoToSavedText() {
    await page.locator('.tab.active.dirty').waitFor();
    await vscode.runCommand('Undo');
    await page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  }

  before(async () => {
    // The CLI runs while the editor opens.
    cliSearch = runCli('tune', 'search.mlp.json');
    cliCrossValidation = cliSearch.then(() => runCli('evaluate', 'search.mlp.json', '--folds', '5'));
    ({ page, editor } = vscode = await acquireSharedWorkbench(files));
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('ranks and plots the same trials as the CLI, and applies one', async () => {
    await vscode.openFile('search.mlp.json');
    await editor.locator('.throttle input').fill('5');
    await vscode.runCommand('MLP: Tune');
    await editor.getByText(/^Tried 8 networks on 310 rows in 3 folds/).waitFor();
    const { trials } = await cliSearch;
    const columns = await readTableColumns(editor);
    assert.deepEqual(
      [columns.trial, columns['hidden layers'], columns['learning rate']],
      [
        trials.map(({ number }) => String(number)),
        trials.map(({ hidden }) => hidden.join('-')),
        trials.map(({ training }) => String(training.learningRate)),
      ],
    );
    assert.equal(await editor.locator('.marks .trial').count(), 8);

    await getButtonByText('Apply Best').click();
    await vscode.saveFile();
    assert.deepEqual(
      readDocument(join(directory, 'search.mlp.json')),
      readDocument(join(cliDirectory, 'search.mlp.json')),
    );
  });

  it('cross-validates on the Evaluate page, and marks the result as outdated until Undo reverts a trial', async () => {
    const formatPercent = (fraction) => `${(100 * fraction).toFixed(1)} %`;
    await vscode.showTab('Evaluate');
    await getButtonByText('Cross-Validate').click();
    const { mean, deviation } = await cliCrossValidation;
    await editor
      .getByText(`accuracy ${formatPercent(mean.accuracy)} ± ${formatPercent(deviation.accuracy)}`)
      .waitFor();
    await getCrossValidationSummary().waitFor();

    await vscode.showTab('Tune');
    await editor
      .getByRole('button', { name: /^Apply trial/ })
      .last()
      .click();
    await vscode.showTab('Evaluate');
    await editor.getByText('From before the last change.').waitFor();
    await undoToSavedText();
    await getCrossValidationSummary().waitFor();
    await vscode.waitForBadge('trained');
  });

  it('keeps both results when the editor is closed, and applies a stopped trial as one edit', async () => {
    await vscode.runCommand('View: Close All Editors');
    await vscode.openFile('search.mlp.json');
    await vscode.showTab('Evaluate');
    await getCrossValidationSummary().waitFor();

    // The new editor throttles the run, so that it can be stopped.
    await vscode.showTab('Tune');
    await editor
      .getByRole('button', { name: /^Apply trial/ })
      .last()
      .click();
    await page.locator('.statusbar-item', { hasText: /epoch [1-9]/ }).waitFor();
    await getButtonByText('Pause').click();
    assert.equal(await page.locator('.tab.active.dirty').count(), 0);
    await vscode.runCommand('MLP: Stop Training');
    await undoToSavedText();
  });

  it('lists trials as they complete, and keeps them when stopped', async () => {
    await vscode.openFile('long.mlp.json');
    await vscode.waitForBadge('untrained');
    await vscode.runCommand('MLP: Tune');
    await waitUntil(
      async () => (await editor.locator('.results-table tbody tr').count()) > 2,
      'three trials',
    );
    await getButtonByText('Stop').click();
    const summary = await editor.getByText(/^Tried /).innerText();
    assert.match(summary, /^Tried \d{1,3} networks/);
    await getButtonByText('Apply Best').waitFor();
  });

  it('shows a status bar item without animation, which stops the search on click', async () => {
    await vscode.runCommand('MLP: Tune');
    const item = page.locator('.statusbar-item', { hasText: 'long.mlp.json: tuning' });
    await item.waitFor();
    await getButtonByText('Stop').waitFor();
    const listInfiniteAnimations = () =>
      document.getAnimations().filter(({ effect }) => effect.getTiming().iterations > 1e9);
    assert.equal((await page.evaluate(listInfiniteAnimations)).length, 0);
    assert.equal((await editor.locator('body').evaluate(listInfiniteAnimations)).length, 0);
    await item.click();
    await item.waitFor({ state: 'detached' });
    // With or without trials of its own, a stopped search leaves a leaderboard.
    await getButtonByText('Apply Best').waitFor();
  });
});
