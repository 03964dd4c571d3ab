// One workbench for all suites that need no settings of their own, since each startup takes many seconds.

import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from './core';
import { waitUntil } from './wait-until';
import { openWorkbench, VIEWPORT } from './workbench';

export const sharedDirectory = createTempDirectory();
/** Playwright cannot reach the native dialogs and menus of desktop VS Code. */
const SETTINGS = {
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'files.simpleDialog.enable': true,
};
let workbench;

after(() => workbench?.close());

/** Discards the editors, notifications and layout changes of the previous suite. */
async function resetWorkbench() {
  const { page, runCommand } = workbench;
  await page.setViewportSize(VIEWPORT);
  await waitUntil(async () => {
    if ((await page.locator('.tab').count()) === 0) return true;
    await runCommand('View: Revert and Close Editor');
  }, 'the editors to close');
  await runCommand('Notifications: Clear All Notifications');
  await runCommand('File: Focus on Files Explorer');
  workbench.pageErrors.length = 0;
}

/**
 * Replaces the contents of `sharedDirectory` with `files`, and returns the workbench that has it open.
 * Document names must be unique across suites: VS Code caches text models, and runs are stored, by path.
 */
export async function acquireSharedWorkbench(files) {
  if (workbench) await resetWorkbench();
  for (const name of readdirSync(sharedDirectory)) rmSync(join(sharedDirectory, name), { recursive: true });
  cpSync(createTempDirectory(files), sharedDirectory, { recursive: true });
  workbench ??= await openWorkbench(sharedDirectory, SETTINGS);
  for (const name of Object.keys(files).filter((path) => !path.includes('/')))
    await workbench.getExplorerItem(name).waitFor();
  return workbench;
}
