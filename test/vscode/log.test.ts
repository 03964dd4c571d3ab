import assert from 'node:assert/strict';
import { createTempDirectory } from '../support/core';
import { waitUntil } from '../support/wait-until';
import { openWorkbench } from '../support/workbench';

/** While `window.corruptsQueries` is set, the parameters of the Response panel's query make the worker throw. */
const QUERY_MOCK_SCRIPT = `{
  const { parse } = JSON;
  JSON.parse = (...args) => {
    const value = parse(...args);
    if (window.corruptsQueries && value?.params?.fixedInputs) value.params.fixedInputs = null;
    return value;
  };
}`;

describe('the log in VS Code', () => {
  const directory = createTempDirectory({
    'moons.mlp.json': {
      version: 1,
      data: { generate: { name: 'moons' }, targets: ['class'] },
      layers: [{ units: 3 }, {}],
      training: { algorithm: 'adam', epochs: 20 },
    },
  });
  let vscode, page, editor;

  const setCorruption = (corruptsQueries) =>
    editor.locator('body').evaluate((_, flags) => void Object.assign(window, flags), { corruptsQueries });
  const getAlert = () => editor.getByRole('tabpanel').getByRole('alert');
  const readLog = async () =>
    (await page.locator('.output-view .view-lines').innerText()).replace(/\s+/g, ' ');

  before(async () => {
    vscode = await openWorkbench(directory, {}, { initScript: QUERY_MOCK_SCRIPT });
    ({ page, editor } = vscode);
    await page.setViewportSize({ width: 1800, height: 2000 });
    await vscode.openFile('moons.mlp.json');
    await vscode.waitForBadge('untrained');
  });
  after(() => vscode?.close());

  it('shows a failed query in its panel, and logs it once with its stack', async () => {
    await setCorruption(true);
    await vscode.runCommand('MLP: Train');
    await getAlert().waitFor();
    await vscode.waitForBadge('trained');
    await getAlert().getByText('Show Log').click();
    await waitUntil(async () => /Query responseSurface failed/.test(await readLog()), 'the log entry');
    const log = await readLog();
    assert.equal(log.match(/\[error\]/g).length, 1, log);
    assert.match(
      log,
      /moons\.mlp\.json: Query responseSurface failed \(internal-error\): .* at .*worker\.js/,
    );
  });

  it('clears the error when the query succeeds', async () => {
    await setCorruption(false);
    await vscode.getButton('Reset to the weights before the last run').click();
    await getAlert().waitFor({ state: 'detached' });
    await editor.getByRole('tabpanel').locator('canvas').first().waitFor();
  });

  it('logs an uncaught error of the webview', async () => {
    await editor.locator('body').evaluate(() => reportError(new Error('uncaught in a test')));
    await waitUntil(
      async () => /Webview script failed \(internal-error\): uncaught in a test/.test(await readLog()),
      'the log entry',
    );
  });
});
