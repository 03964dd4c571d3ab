import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatPrimaryMetric } from '../../src/util/format';
import {
  createArray,
  createTempDirectory,
  evaluateInProcess,
  toCsvText,
  trainInProcess,
} from '../support/core';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';

const createHomesCsv = (firstRow, rowCount) =>
  toCsvText([
    ['size', 'age', 'price'],
    ...createArray(rowCount, (index) => {
      const [size, age] = [firstRow + index + 0.5, ((index * 37) % 41) + 0.25];
      return [size, age, 30_000 * size - 20_000 * age + 2e6];
    }),
  ]);

describe('the Evaluate page in VS Code', () => {
  const tables = { 'homes.csv': createHomesCsv(0, 100), 'new-homes.csv': createHomesCsv(100, 7) };
  let vscode, editor, trained;
  const waitForText = (selector, hasText) => editor.locator(selector, { hasText }).first().waitFor();

  before(async () => {
    const document = {
      version: 1,
      data: { file: 'homes.csv', targets: ['price'], validation: 0.2 },
      layers: [{ units: 4 }, {}],
      training: { epochs: 20, learningRate: 0.05 },
    };
    trained = (await trainInProcess(document, { directory: createTempDirectory(tables) })).document;
    ({ editor } = vscode = await acquireSharedWorkbench({ ...tables, 'homes.mlp.json': trained }));
    await vscode.openFile('homes.mlp.json');
    await vscode.waitForBadge('trained');
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('opens on the validation rows without a new tab, and shows test scores on request', async () => {
    const { validation, test } = trained.fitted.scores;
    await vscode.runCommand('MLP: Evaluate');
    await waitForText('.headline-score', formatPrimaryMetric(validation));
    await waitForText('.figure-note', 'Increase in RMSE, in the unit of "price"');
    assert.equal(await vscode.page.locator('.tab').count(), 1);
    await editor.getByRole('button', { name: 'Show test scores' }).click();
    await waitForText('.headline-score', formatPrimaryMetric(test));
  });

  it('evaluates another table', async () => {
    const { metrics } = await evaluateInProcess(trained, directory, 'new-homes.csv');
    await editor.getByText('Another Table…').click();
    await vscode.selectQuickPick('new-homes.csv');
    await editor.getByText('on 7 rows of new-homes.csv').waitFor();
    await waitForText('.headline-score', formatPrimaryMetric(metrics.test));
    await editor.getByText('Own Table').click();
    await editor.getByRole('combobox', { name: 'Rows to show' }).click();
    await editor.getByRole('option', { name: 'validation rows' }).click();
  });

  it('has one score everywhere after a column is ignored, with the reason and a remedy', async () => {
    await vscode.showTab('Data');
    await editor.getByRole('combobox', { name: 'Role of age' }).click();
    await editor.getByRole('option', { name: 'ignored' }).filter({ visible: true }).click();
    await vscode.waitForBadge('stale');
    await vscode.saveFile();
    const saved = JSON.parse(readFileSync(join(directory, 'homes.mlp.json'), 'utf8'));
    const score = formatPrimaryMetric((await evaluateInProcess(saved, directory)).metrics.validation);
    assert.equal(score, formatPrimaryMetric(trained.fitted.scores.validation));
    const reason = '"age" is no longer an input';

    await waitForText('.readout', `validation ${score}`);
    await editor.locator('.readout').getByRole('button', { name: reason }).click();
    await waitForText('.headline-score', score);
    await waitForText('.evaluation-page .banner', reason);
    await vscode.runCommand('MLP: Predict');
    await vscode.selectQuickPick('new-homes.csv');
    await waitForText('.predictor-score', `validation ${score}`);
    await waitForText('.predictions-page .banner', reason);

    await editor.locator('.staleness-notice').getByText('Train from Scratch').click();
    await vscode.waitForBadge('trained');
    await editor.getByText('Predict Again').click();
    await editor.locator('.predictions-page .banner').waitFor({ state: 'detached' });
  });
});
