import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { findDesktopVsCode } from '../../scripts/vscode';
import { createTempDirectory, ROOT } from '../support/core';
import { serveInBrowser } from '../support/workbench';

const OUTPUT_DIRECTORY = join(ROOT, '.vscode-test/host');
const ENTRY_PATH = join(OUTPUT_DIRECTORY, 'index.cjs');
const SUITE_TIMEOUT_MS = 400_000;

/** Runs in Restricted Mode. The other editor tests trust their workspace. */
async function runInCodeServer(workspaceDirectory) {
  const { server, page, close } = await serveInBrowser({
    settings: { 'security.workspace.trust.startupPrompt': 'never' },
    enableWorkspaceTrust: true,
  });
  try {
    const { promise: exited, resolve: exit } = Promise.withResolvers();
    await page.exposeFunction(
      'codeAutomationLog',
      (type, args) => type === 'error' && console.error(...args),
    );
    await page.exposeFunction('codeAutomationExit', exit);
    const toRemoteUrl = (path) => `vscode-remote://${server.host}${path}`;
    await page.goto(
      server.getWorkspaceUrl(workspaceDirectory, {
        extensionDevelopmentPath: toRemoteUrl(ROOT),
        extensionTestsPath: toRemoteUrl(ENTRY_PATH),
      }),
    );
    await Promise.race([exited, sleep(SUITE_TIMEOUT_MS, undefined, { ref: false })]);
  } finally {
    await close();
  }
}

// HOST_TESTS is a pattern for the titles to run.
describe('mocha inside the extension host', () => {
  it('passes', async () => {
    const entryPoints = ['index.ts', 'suite.ts'].map((name) => join(ROOT, 'test/host', name));
    await build({
      entryPoints,
      outdir: OUTPUT_DIRECTORY,
      outExtension: { '.js': '.cjs' },
      bundle: true,
      platform: 'node',
      packages: 'external',
    });
    const workspaceDirectory = createTempDirectory();
    const desktopExecutable = await findDesktopVsCode();
    const launchArgs = [workspaceDirectory, '--disable-extensions', '--disable-workspace-trust'];
    if (desktopExecutable)
      await runTests({
        vscodeExecutablePath: desktopExecutable,
        extensionDevelopmentPath: ROOT,
        extensionTestsPath: ENTRY_PATH,
        launchArgs,
      });
    else await runInCodeServer(workspaceDirectory);

    const { results, isComplete } = JSON.parse(
      readFileSync(join(workspaceDirectory, 'results.json'), 'utf8'),
    );
    for (const { title, error, milliseconds = '?' } of results)
      console.log(`      ${error ? '✘' : '✔'} ${title} (${milliseconds}ms)`);
    assert.deepEqual(
      results.filter(({ error }) => error),
      [],
    );
    assert.ok(isComplete && results.length > 0, 'The extension host crashed or timed out.');
  }).timeout(SUITE_TIMEOUT_MS + 100_000);
});
