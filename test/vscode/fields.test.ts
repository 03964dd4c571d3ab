import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { trainInProcess } from '../support/core';
import { createTestDocument, XOR } from '../support/networks';
import { acquireSharedWorkbench, sharedDirectory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

const FILE_NAME = 'fields.mlp.json';

describe('fields in VS Code', () => {
  let vscode, page, editor;
  /** The file is empty for a moment while VS Code writes it. */
  const readSavedDocument = async () =>
    JSON.parse(await waitUntil(() => readFileSync(join(sharedDirectory, FILE_NAME), 'utf8'), FILE_NAME));
  const getField = (name) => editor.getByRole('textbox', { name, exact: true });
  const getDirtyTab = () => page.locator('.tab.dirty', { hasText: FILE_NAME });
  const selectHiddenLayer = () => editor.getByRole('button', { name: 'Layer hidden', exact: true }).click();
  const clearSelection = () => vscode.getButton('Back to the network').click();
  const waitForValue = (name, text) =>
    waitUntil(async () => (await getField(name).inputValue()) === text, `${name} to be ${text}`);
  async function typeText(name, text) {
    await getField(name).click();
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.type(text);
  }
  async function saveAndWait(isExpected) {
    await page.keyboard.press('ControlOrMeta+s');
    await waitUntil(async () => isExpected(await readSavedDocument()), 'the value to be saved');
    await getDirtyTab().waitFor({ state: 'detached' });
  }

  before(async () => {
    const layers = [{ name: 'hidden', units: 4, activation: 'tanh', dropout: 0.1 }, { name: 'output' }];
    const { document } = await trainInProcess(
      createTestDocument(XOR, layers, { algorithm: 'sgd', epochs: 2 }),
    );
    ({ page, editor } = vscode = await acquireSharedWorkbench({ [FILE_NAME]: document, 'notes.txt': '' }));
    await vscode.openFile(FILE_NAME);
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('saves a typed value at Ctrl+S, in one undo step and with no edit for a prefix of it', async () => {
    const { weights } = (await readSavedDocument()).layers[0];
    await selectHiddenLayer();
    await typeText('neurons', '12');
    await saveAndWait(({ layers }) => layers[0].units === 12);
    assert.deepEqual((await readSavedDocument()).layers[0].weights.slice(0, 4), weights);
    await page.keyboard.press('ControlOrMeta+z');
    await waitForValue('neurons', '4');
    await saveAndWait(({ layers }) => layers[0].units === 4);
  });

  it('refuses an invalid value beside its field, and leaves the document unchanged', async () => {
    const error = editor.locator('.row', { has: getField('dropout') }).getByRole('alert');
    await vscode.fillField('dropout', '30%');
    assert.equal(await error.innerText(), 'Expected a number. For 30%, type 0.3.');
    await vscode.fillField('dropout', '30');
    await error.getByText('Expected a number from 0 to below 1.', { exact: true }).waitFor();
    assert.equal(await getDirtyTab().count(), 0);
    await page.keyboard.press('Escape');
    await waitForValue('dropout', '0.1');
  });

  it('applies a typed value to its own layer when another is selected', async () => {
    await typeText('name', 'first');
    await editor.getByRole('button', { name: 'Layer output', exact: true }).click();
    await saveAndWait(({ layers }) => layers[0].name === 'first');
    assert.equal((await readSavedDocument()).layers[1].name, 'output');
    await clearSelection();
  });

  it('trains with a typed value', async () => {
    await editor.locator('.throttle input').press('End');
    await typeText('epochs', '3');
    await editor.locator('vscode-button', { hasText: 'Train' }).click();
    await waitUntil(async () => {
      await page.keyboard.press('ControlOrMeta+s');
      return (await readSavedDocument()).fitted.training.epochs === 3;
    }, 'the run to be saved');
    await getDirtyTab().waitFor({ state: 'detached' });
  });

  it('makes no edit until an option of a dropdown is chosen', async () => {
    await vscode.showTab('Data');
    const role = editor.getByRole('combobox', { name: 'Role of a', exact: true });
    await role.focus();
    await vscode.pressKeys('ArrowDown', 'Escape', 't', 'Tab');
    assert.equal(await role.locator('.selected-value').innerText(), 'input');
    assert.equal(await getDirtyTab().count(), 0);
    await role.focus();
    await vscode.pressKeys('End', 'Enter');
    await getDirtyTab().waitFor();
    await page.keyboard.press('ControlOrMeta+z');
    await getDirtyTab().waitFor({ state: 'detached' });
  });

  it('keeps a typed cell when the tab is hidden', async () => {
    await typeText('a in row 1', '0.5');
    await vscode.openFile('notes.txt');
    await getDirtyTab().click();
    await waitForValue('a in row 1', '0.5');
    await vscode.showTab('Design');
    await saveAndWait(({ data }) => data.rows[0][0] === 0.5);
  });

  it('reopens the tab, dirty, if it is closed by key with a typed value', async () => {
    await typeText('learning rate', '0.25');
    await page.keyboard.press('ControlOrMeta+w');
    await getDirtyTab().click();
    await waitForValue('learning rate', '0.25');
    assert.equal((await readSavedDocument()).training.learningRate, undefined);
  });
});
