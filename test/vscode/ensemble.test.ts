import assert from 'node:assert/strict';
import { PENGUINS_CSV } from '../support/editor-session';
import { acquireSharedWorkbench } from '../support/shared-workbench';
import { waitUntil } from '../support/wait-until';

describe('an ensemble in VS Code', () => {
  const files = {
    'penguins.csv': PENGUINS_CSV,
    'ensemble.mlp.json': {
      version: 1,
      data: { file: 'penguins.csv', targets: ['species'] },
      layers: [{ name: 'hidden', units: 4 }, {}],
      training: { ensemble: 3, epochs: 100_000, patience: 0 },
    },
  };
  let vscode, editor;

  before(async () => ({ editor } = vscode = await acquireSharedWorkbench(files)));

  it('switches members during a run, stops, and undoes a change of design in one step', async () => {
    const waitForMember = (number) =>
      editor.locator('.member-switch', { hasText: `member ${number} of 3` }).waitFor();
    const waitForUnitCount = (unitCount) =>
      editor.locator('.layer-header .units', { hasText: new RegExp(`^${unitCount}$`) }).waitFor();
    await vscode.openFile('ensemble.mlp.json');
    await vscode.waitForBadge('untrained');
    await editor.locator('vscode-button', { hasText: 'Train' }).click();
    await editor.locator('.readout', { hasText: /^epoch .* held-out/ }).waitFor();
    await vscode.getButton('Next Member').click();
    await waitForMember(2);
    await vscode.getButton('Stop, and keep the best weights').click();
    await vscode.waitForBadge('trained');
    await editor.locator('.readout', { hasText: /^out-of-fold accuracy/ }).waitFor();

    await vscode.click(await vscode.getNodePoint(['hidden']));
    const secondMemberImage = await vscode.getWeightsImage();
    await vscode.pressKeys('.');
    await waitForMember(3);
    await waitUntil(async () => (await vscode.getWeightsImage()) !== secondMemberImage, 'the third member');

    await vscode.pressKeys('+');
    await waitForUnitCount(5);
    await vscode.waitForBadge('stale');
    await vscode.pressKeys('ControlOrMeta+z');
    await vscode.waitForBadge('trained');
    await waitForMember(3);
    assert.deepEqual(vscode.pageErrors, []);
  });
});
