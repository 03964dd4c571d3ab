import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PENGUINS_CSV } from '../support/editor-session';
import { readTableColumns } from '../support/results-table';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

const MARKUP = '<img src=x onerror=alert(1)>';

describe('the Runs page in VS Code', () => {
  const unboundedRunText = JSON.stringify({
    version: 1,
    data: { file: 'models/penguins.csv', targets: ['species'] },
    training: { algorithm: 'adam', epochs: 1e9, patience: 0 },
  });
  const files = {
    'models/penguins.csv': PENGUINS_CSV,
    'models/history.mlp.json': {
      version: 1,
      data: { file: 'penguins.csv', targets: ['species'] },
      layers: [{ units: 4 }, {}],
      training: { algorithm: 'adam', learningRate: 0.01, epochs: 20 },
      search: { width: [2, 3], depth: 1, epochs: 4, trials: 3, folds: 1 },
    },
    'unbounded.mlp.json': unboundedRunText,
  };
  const path = join(directory, 'models/history.mlp.json');
  const readDocumentText = () => readFileSync(path, 'utf8');
  let vscode, page, editor, firstRunText, secondRunText, leaderboard;

  const getRunRows = () => editor.getByRole('table', { name: 'Runs' }).locator('tbody tr');
  const waitForRunCount = (count) =>
    waitUntil(async () => (await getRunRows().count()) === count, `${count} runs`);
  const waitForCurrentRun = (number) =>
    editor.locator('[aria-current="true"]', { hasText: `run ${number}` }).waitFor();
  const showRuns = () => vscode.showTab('Runs');

  async function disableThrottle() {
    await vscode.showTab('Loss');
    await editor.locator('.throttle input').fill('5');
  }

  async function editOnDisk(changeDocument) {
    const document = JSON.parse(readDocumentText());
    changeDocument(document);
    writeFileSync(path, JSON.stringify(document));
    await vscode.waitForBadge('stale');
  }

  async function train(number) {
    await vscode.runCommand('MLP: Train from Scratch');
    await waitForCurrentRun(number);
    await vscode.saveFile();
    return readDocumentText();
  }

  async function rename(from, to) {
    await vscode.getExplorerItem(from).click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Rename' }).hover();
    await page.keyboard.press('Enter');
    await page.locator('.explorer-folders-view input').fill(to);
    await page.keyboard.press('Enter');
    await vscode.getExplorerItem(to).waitFor();
  }

  /** The Explorer may expand the directory at any time, in which case a click collapses it, so this retries. */
  async function openInDirectory(name) {
    const collapsedDirectory = page.locator('.explorer-folders-view .monaco-list-row[aria-expanded="false"]');
    await waitUntil(async () => {
      if (await collapsedDirectory.isVisible())
        await collapsedDirectory.click({ timeout: 2000 }).catch(() => undefined);
      return vscode.getExplorerItem(name).isVisible();
    }, `${name} in the explorer`);
    await vscode.openFile(name);
  }

  before(async () => ({ page, editor } = vscode = await acquireSharedWorkbench(files)));
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('lists two runs with a column for each setting that differs, and overlays their curves', async () => {
    await openInDirectory('history.mlp.json');
    await disableThrottle();
    await showRuns();
    await editor.getByText('No runs yet.').waitFor();
    firstRunText = await train(1);

    await editOnDisk(({ data, training }) => {
      training.learningRate = 0.1;
      data.missing = ['NA', MARKUP];
    });
    secondRunText = await train(2);
    assert.deepEqual(await readTableColumns(editor, 'settings that differ'), {
      'learning rate': ['0.1', '0.01'],
      missing: [`NA, ${MARKUP}`, '–'],
    });

    const chart = editor.getByRole('img', { name: 'Loss by epoch of runs 2, 1' });
    const { width, height } = await chart.boundingBox();
    assert.ok(width > 900 && height > 400, `The chart is ${width} × ${height}`);
    assert.equal(await chart.locator('.run-curves').count(), 2);
    await editor.getByRole('checkbox', { name: 'Compare run 1' }).press('Space');
    await editor.getByRole('img', { name: 'Loss by epoch of runs 2', exact: true }).waitFor();
    assert.equal(await editor.locator('.run-curves').count(), 1);
  });

  it('shows test scores only on request, with a warning', async () => {
    const header = editor.locator('.results-table thead');
    assert.doesNotMatch(await header.innerText(), /test/);
    await editor.getByRole('checkbox', { name: 'show test scores' }).click();
    await editor.getByText('Test rows are for the final score.').waitFor();
    assert.match(await header.innerText(), /test/);
  });

  it('saves a run that a window reload interrupts, and leaves the document unchanged', async () => {
    // The next two tests share this reload.
    await vscode.runCommand('MLP: Tune');
    await editor.getByText(/^Tried 3 networks/).waitFor();
    leaderboard = await readTableColumns(editor);

    await vscode.openFile('unbounded.mlp.json');
    await vscode.waitForBadge('untrained');
    await vscode.runCommand('MLP: Train');
    await page.locator('.statusbar-item', { hasText: /epoch [1-9]/ }).waitFor();
    await Promise.all([page.waitForEvent('load'), vscode.runCommand('Developer: Reload Window')]);
    await vscode.waitUntilLoaded();
    await vscode.waitForBadge('untrained');
    assert.equal(readFileSync(join(directory, 'unbounded.mlp.json'), 'utf8'), unboundedRunText);

    await showRuns();
    await waitForRunCount(1);
    assert.match(await getRunRows().innerText(), /stopped/);
    await vscode.getButton('Restore run 1 with its last weights').click();
    await waitForCurrentRun(1);
    await vscode.saveFile();
    const { fitted } = JSON.parse(readFileSync(join(directory, 'unbounded.mlp.json'), 'utf8'));
    assert.ok(fitted.scores.train.accuracy > 0.9);
    await vscode.runCommand('View: Close Editor');
  });

  it('lists the runs after the reload, and restores one as one undoable edit', async () => {
    await openInDirectory('history.mlp.json');
    await editor.getByRole('table', { name: 'Leaderboard' }).waitFor();
    await showRuns();
    await waitForRunCount(2);
    await waitForCurrentRun(2);

    await vscode.getButton('Restore run 1 with its last weights').press('Enter');
    await editor.locator('.banner', { hasText: '"data.missing"' }).waitFor();
    await waitForCurrentRun(1);
    await vscode.saveFile();
    assert.deepEqual(JSON.parse(readDocumentText()), JSON.parse(firstRunText));

    await vscode.runCommand('Undo');
    await waitForCurrentRun(2);
    await editor.locator('.banner').waitFor({ state: 'detached' });
    await vscode.saveFile();
    assert.equal(readDocumentText(), secondRunText);
  });

  it('keeps the leaderboard after the reload, and applies one of its trials', async () => {
    await disableThrottle();
    await vscode.showTab('Tune');
    assert.deepEqual(await readTableColumns(editor), leaderboard);
    await editor.getByRole('button', { name: 'Apply trial 2' }).click();
    await vscode.saveFile();
    const { layers, fitted } = JSON.parse(readDocumentText());
    assert.equal(String(layers[0].units), leaderboard['hidden layers'][leaderboard.trial.indexOf('2')]);
    assert.ok(layers[0].units < 4 && fitted.epochs <= 4);
    await showRuns();
    await waitForCurrentRun(3);
  });

  it('writes the result and reports an error if the run cannot be saved', async function () {
    if (process.platform !== 'linux') this.skip();
    const storePath = join(process.env.XDG_CACHE_HOME, 'mlp-studio/runs');
    renameSync(storePath, `${storePath} backup`);
    writeFileSync(storePath, '');
    await vscode.getButton('Restore run 2 with its first weights').click();
    await editor.locator('.banner.error', { hasText: 'Run 2 cannot be restored' }).waitFor();
    await editOnDisk(({ training }) => (training.epochs = 7));
    await vscode.runCommand('MLP: Train from Scratch');
    await editor.getByText('The run could not be added to the list of runs').waitFor();
    renameSync(storePath, `${storePath} blocked`);
    renameSync(`${storePath} backup`, storePath);
    await vscode.saveFile();
    assert.equal(JSON.parse(readDocumentText()).fitted.epochs, 7);
  });

  it('keeps the runs and the leaderboard when the document or its directory is renamed', async () => {
    for (const [from, to] of [
      ['history.mlp.json', 'renamed-history.mlp.json'],
      ['models', 'networks'],
    ]) {
      await rename(from, to);
      // A new editor requests the runs of the new path.
      await vscode.runCommand('View: Close All Editors');
      await openInDirectory('renamed-history.mlp.json');
      await vscode.showTab('Tune');
      assert.deepEqual(await readTableColumns(editor), leaderboard);
      await showRuns();
      await waitForRunCount(3);
    }
  });

  it('deletes a run after confirmation', async () => {
    await vscode.getButton('Delete run 2').click();
    await page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
    await waitForRunCount(2);
    await vscode.getButton('Delete run 2').waitFor({ state: 'detached' });
  });
});
