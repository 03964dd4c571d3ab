// Records the README's animated GIF from the packaged extension. Needs `npm run package` and ffmpeg.
// Each frame is a screenshot with an explicit duration, so a slow machine does not slow the animation.

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { createDocument } from '../src/document/templates';
import { createTempDirectory } from '../test/support/core';
import { waitUntil } from '../test/support/wait-until';
import { openWorkbench } from '../test/support/workbench';
import { ROOT } from './tools';

const RENDER_DELAY_MS = 1200;
const THROTTLE_VALUES = { slowest: '0', fastest: '5' };
/** A point in the tab bar where the pointer triggers no hover effect. */
const IDLE_POINTER_POINT = [800, 15] as const;
const TOGGLE_SIDE_BAR = 'View: Toggle Primary Side Bar Visibility';
/** One palette for all frames and no dithering, so that only changed pixels are stored. */
const GIF_FILTER =
  'split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=none:diff_mode=rectangle';

const parentDirectory = createTempDirectory({
  'demo/penguins.csv': readFileSync(join(ROOT, 'examples/penguins.csv')),
  'demo/spirals.mlp.json': createDocument('Spirals'),
});
const workspaceDirectory = join(parentDirectory, 'demo');
const { page, editor, getExplorerItem, openFile, runCommand, selectQuickPick, showTab, waitForBadge, close } =
  await openWorkbench(workspaceDirectory, {
    'breadcrumbs.enabled': false,
    'workbench.activityBar.location': 'hidden',
    'workbench.statusBar.visible': false,
    'editor.minimap.enabled': false,
    'window.commandCenter': false,
    'workbench.layoutControl.enabled': false,
    'window.menuBarVisibility': 'hidden',
  });
page.setDefaultTimeout(90_000);
await page.setViewportSize({ width: 1000, height: 720 });

const frameDirectory = createTempDirectory();
const frames: string[] = [];

async function captureFrame(seconds: number): Promise<void> {
  const name = `${frames.length}.png`;
  await page.screenshot({ path: join(frameDirectory, name) });
  frames.push(`file ${name}\nduration ${seconds}\n`);
}

async function captureStableFrame(seconds: number): Promise<void> {
  await sleep(RENDER_DELAY_MS);
  await captureFrame(seconds);
}

/** A screenshot has no pointer, so a ring shows where the next click goes. */
async function captureHoverFrame(target: Locator, seconds: number): Promise<void> {
  await target.hover();
  const { x, y, width, height } = (await target.boundingBox())!;
  const ring = await page.addStyleTag({
    content: `html::after { content: ''; position: fixed; z-index: 9999; pointer-events: none;
      left: ${x + Math.min(width - 4, 220) - 14}px; top: ${y + height / 2 - 14}px; width: 22px; height: 22px;
      border: 3px solid #f5a040; border-radius: 50%; background: #f5a04055 }`,
  });
  await captureFrame(seconds);
  await ring.evaluate((element) => element.remove());
}

/** Returns Infinity once the run has ended. */
async function getDisplayedEpoch(): Promise<number> {
  if (await editor.locator('.badge.trained').count()) return Infinity;
  const text = await editor.locator('.readout').innerText();
  return Number(/epoch ([\d,]+)/.exec(text)?.[1].replace(',', '') ?? 0);
}

/** Trains throttled up to `maxEpoch`, with a frame every `epochInterval` epochs, then at full speed. */
async function recordTraining({
  epochInterval,
  maxEpoch,
}: {
  epochInterval: number;
  maxEpoch: number;
}): Promise<void> {
  const trainButton = editor.locator('vscode-button', { hasText: /^\s*Train\s*$/ });
  await editor.locator('.throttle input').fill(THROTTLE_VALUES.slowest);
  await captureStableFrame(0.6);
  await captureHoverFrame(trainButton, 0.6);
  await trainButton.click();
  await page.mouse.move(...IDLE_POINTER_POINT);
  for (
    let nextEpoch = epochInterval;
    nextEpoch <= maxEpoch;
    nextEpoch = Math.max(nextEpoch + epochInterval, await getDisplayedEpoch())
  ) {
    await waitUntil(async () => (await getDisplayedEpoch()) >= nextEpoch, `epoch ${nextEpoch}`);
    await captureFrame(0.12);
  }
  await editor.locator('.throttle input').fill(THROTTLE_VALUES.fastest);
  await waitForBadge('trained');
}

const tableItem = getExplorerItem('penguins.csv');
await openFile('penguins.csv');
await sleep(RENDER_DELAY_MS);
await captureHoverFrame(tableItem, 0.8);
await tableItem.click({ button: 'right' });
await captureHoverFrame(page.getByRole('menuitem', { name: 'New Network from Data' }), 1.2);
await page.keyboard.press('Enter');
await captureHoverFrame(page.locator('.quick-input-list .monaco-list-row', { hasText: 'species' }), 1.2);
await selectQuickPick('species');
await waitForBadge('untrained');
await runCommand(TOGGLE_SIDE_BAR);
await recordTraining({ epochInterval: 3, maxEpoch: 45 });
await captureStableFrame(2);
await showTab('Evaluate');
await page.mouse.move(...IDLE_POINTER_POINT);
await captureStableFrame(2);

await runCommand(TOGGLE_SIDE_BAR);
await openFile('spirals.mlp.json');
await runCommand(TOGGLE_SIDE_BAR);
await showTab('Response');
await recordTraining({ epochInterval: 6, maxEpoch: 180 });
await captureStableFrame(2);
await close();

writeFileSync(join(frameDirectory, 'frames.txt'), frames.join(''));
const inputArgs = ['-f', 'concat', '-i', join(frameDirectory, 'frames.txt')];
const outputArgs = ['-fps_mode', 'vfr', '-final_delay', '200', join(ROOT, 'media/demo.gif')];
execFileSync('ffmpeg', ['-v', 'error', '-y', ...inputArgs, '-filter_complex', GIF_FILTER, ...outputArgs]);
