import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLAIMS_COLUMNS, createClaimsCsv, createClaimsDocument } from '../support/claims';
import { createTempDirectory, predictInProcess, trainInProcess } from '../support/core';
import { createLogitsModel, LOGIT_CLASSES, TREE_LABELS, TREES_CSV } from '../support/logits-model';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';

describe('linking a network to its table in VS Code', () => {
  let vscode, editor, page, trained;
  const readDocument = (name) => JSON.parse(readFileSync(join(directory, `${name}.mlp.json`), 'utf8'));
  const writeTable = (options) => writeFileSync(join(directory, 'archive.csv'), createClaimsCsv(options));
  const getBanner = (hasText) => editor.locator('.validity-warning', { hasText });

  before(async () => {
    const tables = { 'claims.csv': createClaimsCsv(), 'trees.csv': TREES_CSV };
    const options = { directory: createTempDirectory(tables) };
    trained = (await trainInProcess(createClaimsDocument('claims.csv'), options)).document;
    ({ editor, page } = vscode = await acquireSharedWorkbench({
      ...tables,
      'claims.mlp.json': trained,
      'untrained-claims.mlp.json': createClaimsDocument('archive.csv'),
      'trees.onnx': createLogitsModel(),
    }));
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('keeps the weights, roles and types when a moved table is chosen again', async () => {
    renameSync(join(directory, 'claims.csv'), join(directory, 'archive.csv'));
    await vscode.openFile('claims.mlp.json');
    await getBanner('claims.csv').getByText('Choose Table…').click();
    await vscode.selectQuickPick('archive.csv');
    await editor.getByText('The columns of archive.csv were matched by name.').waitFor();
    await vscode.waitForBadge('trained');
    await vscode.saveFile();
    assert.deepEqual(readDocument('claims'), { ...trained, data: { ...trained.data, file: 'archive.csv' } });
  });

  it('names added rows, and maps a renamed column that has a type in one undo step', async () => {
    writeTable({ rowCount: 70 });
    await getBanner('gained 10 rows').getByText('Train from Scratch').waitFor();
    writeTable({ newNames: { region: 'sales district' } });
    const banner = getBanner('lost the column "region" and gained the column "sales district"');
    await banner.getByText('Use "sales district" for "region"').click();
    await banner.waitFor({ state: 'detached' });
    await vscode.waitForBadge('trained');
    await vscode.saveFile();
    const { data, layers } = readDocument('claims');
    assert.deepEqual([data.types, layers], [{ 'sales district': 'category' }, trained.layers]);
    await editor.getByRole('tab', { name: 'Design' }).click();
    await vscode.pressKeys('ControlOrMeta+z');
    await banner.waitFor();
    await vscode.runCommand('View: Revert and Close Editor');
  });

  it('opens an untrained network whose settings name a deleted column, by a button', async () => {
    writeTable({ columns: CLAIMS_COLUMNS.filter((name) => name !== 'region') });
    await vscode.openFile('untrained-claims.mlp.json');
    await editor.getByText('Remove from the Settings').click();
    await vscode.waitForBadge('untrained');
    await vscode.runCommand('View: Revert and Close Editor');
  });

  it('imports a classifier that outputs logits, with its table, target and classes', async () => {
    const input = page.locator('.quick-input-box input');
    await vscode.runCommand('MLP: Import');
    await vscode.selectQuickPick('trees.onnx');
    await page.locator('.quick-input-title', { hasText: 'Save the network as' }).waitFor();
    await page.getByRole('button', { name: 'OK', exact: true }).click();
    for (const label of ['trees.csv', 'species', 'Use These Matches']) await vscode.selectQuickPick(label);
    await page.getByText('the model is right on 100.0 % of the rows').waitFor();
    assert.equal(await input.inputValue(), LOGIT_CLASSES.join(', '));
    await input.press('Enter');
    await page.locator('.notification-toast', { hasText: '"height" for "column1"' }).waitFor();
    assert.deepEqual((await predictInProcess(readDocument('trees'), directory)).predictions, TREE_LABELS);
  });
});
