import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatNumber } from '../../src/util/format';
import { createArray, ROOT, toCsvText } from '../support/core';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

const PENGUINS = readFileSync(process.env.PENGUINS_CSV ?? join(ROOT, 'examples/penguins.csv'), 'utf8');
const BROKEN = '{\n  "version": 1,\n  "data": { "file": "penguins.csv" "targets": ["species"] }\n}\n';
const MARKUP = '<img src=x onerror=alert(1)>';

describe('the packaged extension in VS Code', () => {
  const files = {
    'penguins.csv': PENGUINS,
    'species.mlp.json': '{"version":1,"data":{"file":"penguins.csv","targets":["species"]}}',
    'broken.mlp.json': BROKEN,
    'tagged.mlp.json': '{"version":1,"data":{"file":"tagged.csv","targets":["tag"]}}',
    'tagged.csv': toCsvText([
      ['tag', 'size', 'humidity', 'mass', 'price', 'cost'],
      ...createArray(80, (row) => [
        `P-${row}`,
        (row * 7) % 11,
        `${30 + ((row * 13) % 41)}%`,
        row % 9,
        row + 0.5,
        2 * row,
      ]),
    ]),
    'birds.csv': PENGUINS.replace('island', MARKUP),
  };
  const readFile = (name = 'species.mlp.json') => readFileSync(join(directory, name), 'utf8');
  let vscode, page, editor;

  const getDisplayedEpoch = async () =>
    Number(/epoch (\d+)/.exec(await editor.locator('.readout').innerText())?.[1] ?? 0);
  const getHiddenUnits = async () => Number(await editor.locator('.units').nth(3).innerText());

  /** Hovers the top left cell of the first heat map, which starts beside the last layer that transforms the columns. */
  async function hoverFirstConnection() {
    const [first, second] = (await vscode.getNodes()).filter(({ layer }) => layer === 'scale');
    const point = { x: first.x + first.width / 2 + 8.5, y: first.y - (second.y - first.y) / 2 + 3 };
    return (await vscode.hover(point)).split(' gradient')[0];
  }

  before(async () => {
    vscode = await acquireSharedWorkbench(files);
    ({ page, editor } = vscode);
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('labels the graph with the input and class names', async () => {
    await vscode.openFile('species.mlp.json');
    await vscode.waitForBadge('untrained');
    const labels = [...(await vscode.getNodeLabels('input')), ...(await vscode.getNodeLabels('output'))];
    for (const name of ['island', 'bill_length_mm', 'sex=male', 'Adelie', 'Chinstrap', 'Gentoo'])
      assert.ok(labels.includes(name), name);
  });

  it('trains from the palette, and updates the loss curve and the connections during the run', async () => {
    await editor.locator('.throttle input').fill('0');
    await vscode.runCommand('MLP: Train');
    const captureImages = async () => ({
      edges: await vscode.getWeightsImage(),
      curve: await editor.locator('.chart canvas').evaluate((canvas) => canvas.toDataURL()),
    });
    await waitUntil(async () => (await getDisplayedEpoch()) >= 1, 'the first epoch');
    const early = await captureImages();
    const epoch = await getDisplayedEpoch();
    await waitUntil(async () => (await getDisplayedEpoch()) >= epoch + 8, 'more epochs');
    const later = await captureImages();
    assert.notDeepEqual(later.edges, early.edges);
    assert.notEqual(later.curve, early.curve);
  });

  it('pauses, steps one epoch, and resumes to a test accuracy of 95 % or more', async () => {
    await vscode.runCommand('MLP: Pause Training');
    await vscode.waitForBadge('paused');
    await sleep(1000);
    const epoch = await getDisplayedEpoch();
    await vscode.getButton('Train one epoch').click();
    await waitUntil(async () => (await getDisplayedEpoch()) > epoch, 'one more epoch');
    await sleep(1000);
    assert.equal(await getDisplayedEpoch(), epoch + 1);

    await editor.locator('.throttle input').fill('5');
    await vscode.runCommand('MLP: Train');
    await vscode.waitForBadge('trained');
    await vscode.saveFile();
    const { test, outOfFold } = JSON.parse(readFile()).fitted.scores;
    assert.ok(test.accuracy >= 0.95, `accuracy ${test.accuracy}`);
    assert.equal(
      await editor.locator('.readout').innerText(),
      `out-of-fold accuracy ${(100 * outOfFold.accuracy).toFixed(1)} %\nbaseline (majority class) 44.2 %`,
    );
  });

  it('evaluates the out-of-fold rows if there are no validation rows', async () => {
    const { rows } = JSON.parse(readFile()).fitted.scores.outOfFold;
    await vscode.showTab('Evaluate');
    await editor.getByText(`on ${rows} out-of-fold rows.`).waitFor();
    await vscode.showTab('Loss');
  });

  it('shows predictions as a table, and saves them under the table’s name', async () => {
    await vscode.getButton('Predict').click();
    await vscode.selectQuickPick('penguins.csv');
    assert.equal(await editor.locator('.predictions td.is-predicted').first().innerText(), 'Adelie');
    await editor.locator('.predictions-page .notice', { hasText: 'see "flags"' }).waitFor();
    await editor.getByText('Save as CSV…').click();
    await page.getByRole('button', { name: 'OK', exact: true }).click();
    const name = 'penguins-predictions.csv';
    const countLines = (text) => text.trim().split('\n').length;
    await waitUntil(
      () => existsSync(join(directory, name)) && countLines(readFile(name)) === countLines(PENGUINS),
      'every row',
    );
    await vscode.showTab('Loss');
  });

  it('shows a connection’s weight on hover', async () => {
    const text = await hoverFirstConnection();
    const unitNumber = Number(/hidden1 #(\d+)/.exec(text)[1]);
    const weight = JSON.parse(readFile()).layers[2].weights[unitNumber - 1][0];
    assert.equal(
      text,
      `island=Biscoe in scale → hidden1 #${unitNumber} Values of member 1 of 5. weight ${formatNumber(weight, 4)}`,
    );
  });

  it('resizes a layer, undoes that with Ctrl+Z, saves, and reopens the same weights', async () => {
    const [trained, hover, units] = [readFile(), await hoverFirstConnection(), await getHiddenUnits()];
    await vscode.getButton('Add a neuron to hidden1').click();
    await vscode.waitForBadge('stale');
    assert.equal(await getHiddenUnits(), units + 1);
    await vscode.saveFile();
    assert.equal(JSON.parse(readFile()).layers[2].weights.length, units + 1);

    await page.keyboard.press('ControlOrMeta+z');
    await vscode.waitForBadge('trained');
    assert.equal(await getHiddenUnits(), units);
    await vscode.saveFile();
    assert.equal(readFile(), trained);

    await vscode.runCommand('View: Close All Editors');
    await page.locator('.tab').waitFor({ state: 'detached' });
    await vscode.openFile('species.mlp.json');
    await vscode.waitForBadge('trained');
    assert.equal(await hoverFirstConnection(), hover);
  });

  it('changes a setting in the inspector, and resets a run', async () => {
    const original = JSON.parse(readFile());
    const field = editor.getByRole('textbox', { name: 'epochs' });
    await field.fill('3');
    await field.press('Enter');
    await vscode.waitForBadge('stale');
    await editor.locator('.throttle input').fill('5');
    await vscode.getButton('Train from scratch').click();
    await editor.locator('.outcome', { hasText: '3 epochs' }).waitFor();
    await vscode.waitForBadge('trained');
    await vscode.getButton('Reset to the weights before the last run').click();
    await vscode.waitForBadge('stale');
    await vscode.saveFile();
    assert.deepEqual(JSON.parse(readFile()), { ...original, training: { epochs: 3 } });
    await vscode.runCommand('View: Close All Editors');
  });

  it('reports invalid JSON, reveals its line, and does not overwrite the file', async () => {
    await vscode.openFile('broken.mlp.json');
    await editor.getByText('Invalid JSON: comma expected.').waitFor();
    await vscode.runCommand('MLP: Train');
    await page.locator('.notification-toast', { hasText: 'comma expected' }).waitFor();
    assert.equal(await page.locator('.tab.dirty').count(), 0);
    await editor.getByText('Go to Line 3').click();
    await page.locator('.statusbar', { hasText: 'Ln 3, Col 36' }).waitFor();
    assert.equal(readFile('broken.mlp.json'), BROKEN);
    await vscode.runCommand('View: Close All Editors');
    await vscode.runCommand('Notifications: Clear All Notifications');
  });

  it('replaces an invalid target with two numeric targets', async () => {
    await vscode.openFile('tagged.mlp.json');
    await editor.getByText('Choose Another Target…').click();
    await page.getByPlaceholder('Which column should').fill('tag');
    await vscode.selectQuickPick('tag');
    await page.locator('.quick-input-title', { hasText: 'tag cannot be predicted' }).waitFor();
    await page.getByPlaceholder('Which column should').fill('');
    await vscode.selectQuickPick('Several columns…');
    await page.getByPlaceholder('Which columns should').waitFor();
    await vscode.selectQuickPick('mass');
    await vscode.selectQuickPick('price');
    await page.getByRole('button', { name: 'OK', exact: true }).click();
    await vscode.waitForBadge('untrained');
    await vscode.saveFile();
    assert.deepEqual(JSON.parse(readFile('tagged.mlp.json')).data.targets, ['mass', 'price']);
  });

  it('warns about target leakage, and ignores the column with the quick fix', async () => {
    const warning = editor.locator('.validity-warning', { hasText: /target leakage.*"cost".*"price"/ });
    await warning.getByText('Ignore the Column').click();
    await warning.waitFor({ state: 'detached' });
    await vscode.saveFile();
    assert.deepEqual(JSON.parse(readFile('tagged.mlp.json')).data.ignore, ['cost']);
  });

  it('accepts percentages in Try it, and shows the training range for a value outside it', async () => {
    await vscode.showTab('Try it');
    await vscode.fillField('humidity', 95);
    await editor.getByText(/humidity: out of range\. The training rows have 3\d% to \d\d%/).waitFor();
    assert.equal(await editor.getByRole('textbox', { name: 'humidity' }).inputValue(), '95%');
    await vscode.runCommand('View: Close All Editors');
  });

  it('creates a network from a table’s context menu, and does not render markup in column names', async () => {
    await vscode.getExplorerItem('birds.csv').click({ button: 'right' });
    // A menu ignores clicks for a moment after it opens.
    await page.getByRole('menuitem', { name: 'New Network from Data' }).hover();
    await page.keyboard.press('Enter');
    await vscode.selectQuickPick('body_mass_g');
    await vscode.waitForBadge('untrained');
    assert.deepEqual(JSON.parse(readFile('birds.mlp.json')), {
      version: 1,
      data: { file: 'birds.csv', targets: ['body_mass_g'] },
    });
    await vscode.showTab('Data');
    await editor.getByRole('rowheader', { name: MARKUP }).waitFor();
    assert.equal(await editor.locator('img').count(), 0);
  });

  it('edits a column’s role on the Data page, and reloads the table when it changes on disk', async () => {
    const getSelectedValue = (name) =>
      editor.getByRole('combobox', { name }).locator('.selected-value').innerText();
    await waitUntil(
      async () =>
        (await getSelectedValue('Role of body_mass_g')) === 'target' &&
        (await getSelectedValue('Type of sex')) === 'category',
      'the roles and types',
    );
    await editor.getByRole('combobox', { name: 'Role of sex' }).click();
    await editor.getByRole('option', { name: 'ignored' }).filter({ visible: true }).click();
    await vscode.saveFile();
    assert.deepEqual(JSON.parse(readFile('birds.mlp.json')).data.ignore, ['sex']);

    const [header, first] = PENGUINS.split('\n');
    appendFileSync(join(directory, 'birds.csv'), `${first.replace('39.1', 'n.d.')}\n`);
    await editor.locator('.notice', { hasText: /1 invalid cell.*"n\.d\."/ }).waitFor();
    writeFileSync(join(directory, 'birds.csv'), `${header}\n${first},extra\n`);
    await editor.locator('.banner.error', { hasText: 'birds.csv, line 2' }).waitFor();
  });
});
