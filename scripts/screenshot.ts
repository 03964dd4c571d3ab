// Takes the walkthrough's screenshots from the packaged extension. Run `npm run package` first.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTempDirectory } from '../test/support/core';
import { openWorkbench } from '../test/support/workbench';
import { ROOT } from './tools';

const RENDER_DELAY_MS = 1200;

const workspaceDirectory = createTempDirectory({
  'penguins.mlp.json': { version: 1, data: { file: 'penguins.csv', targets: ['species'] } },
});
for (const name of ['xor', 'backprop-by-hand', 'convolution']
  .map((stem) => `${stem}.mlp.json`)
  .concat('penguins.csv', 'digits.csv'))
  cpSync(join(ROOT, 'examples', name), join(workspaceDirectory, name));
const { page, editor, openFile, runCommand, getButton, showTab, waitForBadge, close } = await openWorkbench(
  workspaceDirectory,
  {
    'breadcrumbs.enabled': false,
  },
);

async function openExample(name: string, panel: string, shouldTrain = true): Promise<void> {
  await openFile(`${name}.mlp.json`);
  await runCommand('View: Toggle Primary Side Bar Visibility');
  await showTab(panel);
  if (!shouldTrain) return;
  await runCommand('MLP: Train');
  await waitForBadge('trained');
}

async function saveScreenshot(path: string): Promise<void> {
  await page.mouse.move(0, 0);
  await sleep(RENDER_DELAY_MS);
  await editor.locator('body').screenshot({ path: join(ROOT, 'media', `${path}.png`) });
  await runCommand('View: Toggle Primary Side Bar Visibility');
}

await page.setViewportSize({ width: 1100, height: 800 });
await openExample('xor', 'Response');
await saveScreenshot('walkthrough/xor');
await openExample('backprop-by-hand', 'Step through', false);
for (let step = 0; step < 4; step++) await getButton('Step forward').click();
await saveScreenshot('walkthrough/step');
await openExample('penguins', 'Loss');
await saveScreenshot('walkthrough/table');
await openExample('convolution', 'Try it');
await getButton('Next row').click();
await saveScreenshot('walkthrough/convolution');
await close();
