import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { createVisitsCsv, VISITS_DATA } from '../support/visits';
import { waitUntil } from '../support/wait-until';

describe('column types and splits in VS Code', () => {
  const files = {
    'visits.csv': createVisitsCsv(),
    'visits.mlp.json': { version: 1, data: VISITS_DATA, training: { epochs: 20, ensemble: 1 } },
  };
  let vscode, editor;
  const showTab = (name) => vscode.showTab(name);
  const getColumnRow = (name) =>
    editor.locator('.columns tr', { has: editor.getByRole('rowheader', { name, exact: true }) });
  async function selectOption(label, name) {
    await editor.getByRole('combobox', { name: label, exact: true }).click();
    await editor.getByRole('option', { name, exact: true }).filter({ visible: true }).click();
    await vscode.waitUntilIdle();
  }

  before(async () => ({ editor } = vscode = await acquireSharedWorkbench(files)));
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('trains, and shows how each column was read', async () => {
    await vscode.openFile('visits.mlp.json');
    await editor.locator('.badge.untrained').waitFor();
    await editor.locator('.throttle input').fill('5');
    await vscode.runCommand('MLP: Train');
    await editor.locator('.badge.trained').waitFor();
    await showTab('Data');
    await getColumnRow('zip').getByText('leading zeros').waitFor();
    await getColumnRow('product').getByText('embedding of 300 values').waitFor();
    await getColumnRow('age').getByText('coded -999').waitFor();
    await editor.getByText('Each value of "patient_id" stays on one side').waitFor();
  });

  it('changes a type after training, and restores it by undo or by the dropdown', async () => {
    await selectOption('Type of zip', 'number');
    await editor.locator('.badge.stale').waitFor();
    await vscode.pressKeys('ControlOrMeta+z');
    await editor.locator('.badge.trained').waitFor();
    await selectOption('Type of note', 'category');
    await getColumnRow('note').getByText('set manually').waitFor();
    await selectOption('Type of note', 'inferred (text)');
    await editor.locator('.badge.trained').waitFor();
  });

  it('turns the split off and on, and splits by time', async () => {
    await selectOption('Split', 'at random');
    await editor.getByText('Rows are split at random.').waitFor();
    await selectOption('Split', 'by time: visited');
    await editor.getByText('The latest rows by "visited" are held out').waitFor();
    await selectOption('Split', 'automatic');
    await editor.locator('.badge.trained').waitFor();
  });

  it('sets the positive class, which Evaluation names', async () => {
    await selectOption('Positive class', 'satisfied');
    await showTab('Evaluate');
    await editor.getByText('F1 of "satisfied"').waitFor();
    await vscode.saveFile();
    const { data } = JSON.parse(readFileSync(join(directory, 'visits.mlp.json'), 'utf8'));
    assert.deepEqual(data, { ...VISITS_DATA, positiveClass: 'satisfied' });
  });

  it('has one control per column in Try it', async () => {
    await showTab('Try it');
    await waitUntil(async () => (await editor.locator('.input-field').count()) === 5, 'five controls');
    const prediction = editor.getByLabel('Predicted outcome');
    await vscode.fillField('product', 'item1');
    await vscode.fillField('note', 'great price thanks');
    await prediction.getByText('satisfied').waitFor();
    await vscode.fillField('note', 'the box was broken');
    await prediction.getByText('complaint').waitFor();
    await vscode.fillField('visited', '2024-03-05 17:30');
    await editor.getByRole('slider', { name: 'Slide visited' }).press('ArrowRight');
    const dateField = editor.getByRole('textbox', { name: 'visited', exact: true });
    await waitUntil(
      async () => /^2024-03-(?!05)\d\d 17:30$/.test(await dateField.inputValue()),
      'a later day',
    );
  });

  it('names the columns in the hover of the input layer', async () => {
    const text = await vscode.hover(await vscode.getNodePoint(['input']));
    assert.match(text, /from 5 columns visited hour, weekday.* product embedding of 300 values/);
  });

  it('deletes the embedding layer, and restores it by undo', async () => {
    await showTab('Design');
    await vscode.click(await vscode.getNodePoint(['embedding']));
    await editor.locator('.inspector').getByText('table 301 × 8').waitFor();
    await vscode.pressKeys('Delete');
    await showTab('Data');
    await getColumnRow('product').getByText('one-hot of 300 values').waitFor();
    await vscode.pressKeys('ControlOrMeta+z');
    await editor.locator('.badge.trained').waitFor();
  });

  it('creates a network from a compressed table', async () => {
    writeFileSync(join(directory, 'packed.csv.gz'), gzipSync(createVisitsCsv()));
    await vscode.runCommand('MLP: New Network from Data');
    await vscode.selectQuickPick('packed.csv.gz');
    await vscode.selectQuickPick('outcome');
    await vscode.page.locator('.tab.active', { hasText: 'packed.mlp.json' }).waitFor();
    await editor.locator('.badge.untrained').waitFor();
  });
});
