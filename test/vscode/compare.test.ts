import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diffModels, loadModelForDiff } from '../../src/diff/diff-models';
import { buildDiffSections } from '../../src/diff/format-diff';
import { createTestContext, trainInProcess } from '../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../support/networks';
import { acquireSharedWorkbench, sharedDirectory as directory } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

const DATA = { ...XOR, rows: XOR.rows.map(([a, b, xor]) => [a, b, xor ? '=1+1' : '<b>no</b>']) };
const createSmallDocument = (name, weight) =>
  createTestDocument(
    DATA,
    [
      {
        name,
        weights: [
          [1, weight],
          [2, -4],
        ],
      },
      { weights: [[3, -4]], bias: [0.5] },
    ],
    { algorithm: 'sgd', epochs: 5 },
  );

describe('comparison and image export in VS Code', () => {
  const files = {
    'compared.mlp.json': createSmallDocument('hidden', 2),
    'baseline.mlp.json': createSmallDocument('first', 3),
  };
  const writeDocument = (name, document) => writeFileSync(join(directory, name), JSON.stringify(document));
  const runGit = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false', ...args],
      { cwd: directory, stdio: 'pipe' },
    );
  let vscode, page, editor, committedWeightsPath, expectedDiffLine;

  const waitForLegend = (text) => editor.locator('.graph-footer .legend', { hasText: text }).waitFor();
  const waitForComparisonText = (text, frame = editor) =>
    frame.locator('.comparison').getByText(text, { exact: true }).waitFor();

  const getComparisonCells = (label) =>
    editor
      .locator('.comparison tr', { has: editor.getByRole('rowheader', { name: label, exact: true }) })
      .locator('td');

  /** Git refreshes by itself too, but only every five seconds. */
  async function runGitAndRefresh(...args) {
    runGit(...args);
    await vscode.runCommand('Git: Refresh');
  }

  /** Accepts the save dialog's default name, and reads the file once it is complete. */
  async function acceptSaveDialog(name) {
    const input = page.locator('.quick-input-box input');
    await waitUntil(async () => (await input.isVisible()) && (await input.inputValue()).endsWith(name), name);
    await page.locator('.quick-input-widget .monaco-progress-container.active').waitFor({ state: 'hidden' });
    await input.press('Enter');
    const path = join(directory, name);
    await waitUntil(
      () => existsSync(path) && /\n$|IEND[^]{4}$/.test(readFileSync(path, 'latin1')),
      `${name} on disk`,
    );
    return readFileSync(path);
  }
  const clickButton = (name) => editor.getByRole('button', { name, exact: true }).click();

  /** Decodes a PNG, and counts its pixels that are close to `color`. */
  const measurePng = (png, color) =>
    page.evaluate(
      async ([bytes, expectedColor]) => {
        const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
        const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
        context.drawImage(image, 0, 0);
        const { data } = context.getImageData(0, 0, image.width, image.height);
        const matches = data.filter(
          (_, index) =>
            index % 4 === 0 &&
            expectedColor.every((value, channel) => Math.abs(data[index + channel] - value) < 20),
        );
        return { width: image.width, pixels: matches.length };
      },
      [[...png], color],
    );

  before(async () => {
    ({ page, editor } = vscode = await acquireSharedWorkbench(files));
    const largeDocument = createTestDocument(createMoonsSpec(60), [{ units: 110 }, { units: 100 }, {}], {
      epochs: 1,
    });
    const committedDocument = (await trainInProcess(largeDocument, { directory })).document;
    writeDocument('committed.mlp.json', committedDocument);
    runGit('init');
    runGit('add', '.');
    runGit('commit', '-m', 'First');

    const currentDocument = (await trainInProcess(committedDocument, { directory })).document;
    const versions = await Promise.all(
      [committedDocument, currentDocument].map((document) =>
        loadModelForDiff(document, createTestContext(directory)),
      ),
    );
    expectedDiffLine = buildDiffSections(diffModels(...versions)).find(({ title }) =>
      title.includes('hidden2'),
    ).lines[0];
    writeDocument('committed.mlp.json', currentDocument);
    rmSync((committedWeightsPath = join(directory, committedDocument.layers[0].weights)));
    writeDocument('compared.mlp.json', createSmallDocument('first', 2.25));

    await page.getByRole('tab', { name: /^Source Control.*pending changes/ }).waitFor();
    await vscode.openFile('compared.mlp.json');
    await waitForLegend('weight −4');
  });
  afterEach(() => assert.deepEqual(vscode.pageErrors, []));

  it('compares with the last commit, and colours connections by weight delta', async () => {
    await vscode.runCommand('MLP: Compare With…');
    await vscode.selectQuickPick('The last commit');
    await waitForComparisonText('1 of 4 weights moved by 0.25 (5 %, largest 0.25)');
    assert.deepEqual(await getComparisonCells('name').allInnerTexts(), ['hidden', 'first']);
    await waitForLegend('change −0.25');
    await editor.getByRole('checkbox', { name: 'Colour by change' }).click();
    await waitForLegend('weight −4');
    await editor.getByRole('checkbox', { name: 'Colour by change' }).click();
  });

  it('lists the scores first, and follows a run, Undo, a commit and a checkout', async () => {
    await editor.locator('.throttle input').fill('5');
    await vscode.runCommand('MLP: Train');
    await getComparisonCells('training accuracy').first().waitFor();
    assert.match(
      await editor.locator('.comparison table').innerText(),
      /^\s*last commit\s+this file\s+Scores\s+training accuracy\s+–\s+[\d.]+ %/,
    );
    await vscode.runCommand('Undo');
    await waitForComparisonText('Neither has been trained.');

    await runGitAndRefresh('commit', '-m', 'Second', 'compared.mlp.json');
    await waitForComparisonText('The two networks are the same.');
    await runGitAndRefresh('checkout', 'HEAD~');
    await editor.getByRole('button', { name: 'Layer hidden', exact: true }).waitFor();
    await waitForComparisonText('The two networks are the same.');
  });

  it('compares with another file, follows its changes, and stops comparing', async () => {
    await clickButton('Compare with…');
    await vscode.selectQuickPick('baseline.mlp.json');
    await waitForComparisonText('Changes from baseline.mlp.json');
    await waitForLegend('change −1');
    rmSync(join(directory, 'baseline.mlp.json'));
    await editor.getByText('The comparison continues when baseline.mlp.json can be loaded.').waitFor();
    writeDocument('baseline.mlp.json', createSmallDocument('first', 2.75));
    await waitForLegend('change −0.75');
    await clickButton('Stop Comparing');
    await waitForLegend('weight −4');
    assert.equal(await editor.locator('.comparison').count(), 0);
  });

  it('saves the network as PNG from the text editor', async () => {
    await vscode.runCommand('MLP: Open as Text');
    await page.locator('.editor-instance .view-lines').waitFor();
    await vscode.runCommand('MLP: Save Network as PNG');
    const { width, pixels } = await measurePng(await acceptSaveDialog('compared.png'), [0xd1, 0x66, 0x0a]);
    assert.ok(width > 1500 && pixels > 5000, `${width} wide, with ${pixels} pixels of negative weights`);
  });

  it('saves charts as PNG, and as CSV with formulas escaped', async () => {
    await vscode.showTab('Evaluate');
    await clickButton('Save as CSV: Confusion');
    assert.equal(
      String(await acceptSaveDialog('compared-confusion.csv')),
      'actual,predicted <b>no</b>,predicted =1+1\n<b>no</b>,0,2\n"\'=1+1",1,1\n',
    );

    await vscode.showTab('Loss');
    await vscode.runCommand('MLP: Train');
    await vscode.waitForBadge('trained');
    await editor.locator('.key.metric').waitFor();
    await clickButton('Save as CSV: Loss');
    assert.match(
      String(await acceptSaveDialog('compared-loss.csv')),
      /^epoch,train crossEntropy,train accuracy\n[^]*\n5,[\d.]+,[\d.]+\n$/,
    );
    await clickButton('Save as PNG: Loss');
    const { pixels } = await measurePng(await acceptSaveDialog('compared-loss.png'), [0xb1, 0x80, 0xd7]);
    assert.ok(pixels > 200, `${pixels} pixels of the training curve`);
    await vscode.saveFile();
  });

  it('opens a Source Control diff whose read-only side loads its weights file from Git', async () => {
    await vscode.runCommand('View: Close All Editors');
    await page.getByRole('tab', { name: /^Source Control/ }).click();
    // The tab's tooltip would cover the list.
    await page.mouse.move(900, 400);
    // The list can change under the pointer, as Git finds the files that were just saved.
    const row = page.locator('.scm-view .monaco-list-row', { hasText: 'committed.mlp.json' });
    await waitUntil(async () => {
      await row.click();
      return (await row.getAttribute('aria-selected')) === 'true';
    }, 'the change');
    const findFrame = (selector, excludedFrame?) =>
      waitUntil(async () => {
        for (const frame of page.frames().filter((candidate) => candidate !== excludedFrame))
          if (
            await frame
              .locator(selector)
              .count()
              .catch(() => 0)
          )
            return frame;
      }, selector);
    const modifiedFrame = await findFrame('.comparison');
    await waitForComparisonText(expectedDiffLine, modifiedFrame);
    const originalFrame = await findFrame('.badge.trained', modifiedFrame);
    await originalFrame.getByText('This version is read-only.').waitFor();
    await originalFrame.getByRole('button', { name: 'Train', exact: true, disabled: true }).waitFor();
    assert.equal(existsSync(committedWeightsPath), false);
  });
});
