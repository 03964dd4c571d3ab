// Drives the packaged extension in a real VS Code workbench.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runVSCodeCommand } from '@vscode/test-electron';
import { _electron, chromium } from 'playwright-core';
import { findOnPath, VSIX_PATH } from '../../scripts/tools';
import { findDesktopVsCode, startCodeServer, writeSettings } from '../../scripts/vscode';
import { createTempDirectory } from './core';
import { createGraphDriver } from './graph-driver';
import { waitUntil } from './wait-until';

export const VIEWPORT = { width: 1360, height: 860 };
const findChromium = () =>
  process.env.CHROMIUM ?? findOnPath('chromium', 'chromium-browser', 'google-chrome');

const isVisibleWithin = (locator, timeout) =>
  locator.waitFor({ timeout }).then(
    () => true,
    () => false,
  );

/** Starts code-server and opens a blank browser page. The caller navigates to the server. */
export async function serveInBrowser({ vsix = undefined, settings = {}, enableWorkspaceTrust = false } = {}) {
  const executablePath = findChromium();
  assert.ok(
    executablePath,
    'The editor tests need a VS Code. Install VS Code, or else Chromium (or set CHROMIUM) and micromamba.',
  );
  const homeDirectory = createTempDirectory();
  writeSettings(join(homeDirectory, 'user'), settings);
  const server = await startCodeServer(homeDirectory, { vsix, enableWorkspaceTrust });
  const args = [
    '--disable-background-networking',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  const browser = await chromium.launch({ executablePath, args });
  const close = () => browser.close().finally(server.stop);
  const page = await browser.newPage({ viewport: VIEWPORT });
  // On a loaded machine, the first editor of a window can take longer than the default of 30 s.
  page.setDefaultTimeout(90_000);
  return { server, page, close };
}

async function openOnDesktop(executablePath, directory, settings) {
  const homeDirectory = createTempDirectory();
  const profileArgs = [
    `--user-data-dir=${join(homeDirectory, 'user')}`,
    `--extensions-dir=${join(homeDirectory, 'extensions')}`,
  ];
  writeSettings(join(homeDirectory, 'user'), settings);
  await runVSCodeCommand([...profileArgs, '--install-extension', VSIX_PATH]);
  const app = await _electron.launch({
    executablePath,
    args: [...profileArgs, '--disable-workspace-trust', '--skip-welcome', directory],
  });
  return { page: await app.firstWindow(), close: () => app.close() };
}

/** `initScript` runs first in every frame. code-server also loads `extraExtensionDirectory`. */
export async function openWorkbench(
  directory,
  extraSettings = {},
  { initScript = '', extraExtensionDirectory = '' } = {},
) {
  // A webview takes focus shortly after it is shown, which would close a newly opened command palette.
  // The pointer stays where it last clicked, and the hover of an editor tab would cover the toolbar.
  const settings = {
    'workbench.quickOpen.closeOnFocusLost': false,
    'workbench.hover.delay': 3_600_000,
    ...extraSettings,
  };
  const desktopExecutable =
    findChromium() && findOnPath('micromamba') ? undefined : await findDesktopVsCode();
  const { server, page, close } = desktopExecutable
    ? await openOnDesktop(desktopExecutable, directory, settings)
    : await serveInBrowser({ vsix: VSIX_PATH, settings });
  const pageErrors = [];
  page.on(
    'console',
    (message) =>
      /Content Security Policy.*nonce|webview\.js/s.test(message.text()) && pageErrors.push(message.text()),
  );
  page.on('pageerror', (error) => /webview\.js/.test(error.stack) && pageErrors.push(error.stack));
  if (initScript) await page.addInitScript(initScript);
  const options = extraExtensionDirectory
    ? { extensionDevelopmentPath: `vscode-remote://${server.host}${extraExtensionDirectory}` }
    : {};
  if (server) await page.goto(server.getWorkspaceUrl(directory, options));
  const input = page.locator('.quick-input-box input');
  async function findCommand(title) {
    await waitUntil(() => page.keyboard.press('F1').then(() => input.isVisible()), 'the palette');
    await input.fill(`>${title}`);
    // Matched characters get a separate element, so an exact text locator would also match a longer title.
    const exactTitlePattern = new RegExp(`^${RegExp.escape(title)}$`);
    return page.locator('.quick-input-list .label-name', { hasText: exactTitlePattern }).first();
  }
  /** Waits for the extension's manifest to load. Until then, commands are missing and files open as text. */
  async function waitUntilLoaded() {
    const hasMark = () => performance.getEntriesByName('code/didLoadExtensions').length;
    await page.waitForFunction(hasMark, undefined, { timeout: 90_000 });
    await waitUntil(async () => {
      const isListed = await isVisibleWithin(await findCommand('MLP: Train'), 2000);
      await input.press('Escape');
      return isListed;
    }, 'the manifest');
    // VS Code registers custom editors in an idle callback, which a loaded machine delays. Idle callbacks
    // run in the order of their requests, so this one runs after the registration.
    const waitForIdleCallback = () => new Promise((resolve) => requestIdleCallback(() => resolve(true)));
    await page.waitForFunction(waitForIdleCallback, undefined, { timeout: 90_000 });
  }
  await waitUntilLoaded();

  const editor = page.frameLocator('iframe.webview.ready:visible').last().frameLocator('iframe#active-frame');
  const getByExactText = (text) => page.getByText(text, { exact: true });
  const selectQuickPick = (text) =>
    page
      .locator('.quick-input-list .monaco-list-row', { has: getByExactText(text) })
      .first()
      .click();
  const getExplorerItem = (name) =>
    page.locator('.explorer-folders-view .monaco-list-row', { has: getByExactText(name) });

  return {
    page,
    editor,
    pageErrors,
    close,
    waitUntilLoaded,
    selectQuickPick,
    getExplorerItem,
    async openFile(name) {
      // The rows can shift between the two clicks when the Explorer detects a new file.
      await waitUntil(async () => {
        await getExplorerItem(name).dblclick();
        return isVisibleWithin(page.locator('.tab.active', { hasText: name }), 5000);
      }, name);
    },
    async saveFile() {
      await page.locator('.tab.active.dirty').first().waitFor();
      await page.keyboard.press('ControlOrMeta+s');
      await page.locator('.tab.active.dirty').first().waitFor({ state: 'detached' });
    },
    runCommand: async (title) => (await findCommand(title)).click(),
    ...createGraphDriver(page, editor),
  };
}
