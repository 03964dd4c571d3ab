// Builds the extension, and opens it on a copy of the examples.

import { execSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getErrorMessage } from '../src/util/errors';
import { ROOT, VSIX_PATH } from './tools';
import { findDesktopVsCode, startCodeServer, writeSettings } from './vscode';

const playgroundDirectory = join(ROOT, '.playground');
const runShellCommand = (command: string) => execSync(command, { cwd: ROOT, stdio: 'inherit' });

async function serveInCodeServer(): Promise<void> {
  runShellCommand('npm run package');
  const homeDirectory = mkdtempSync(join(tmpdir(), 'mlp-studio-'));
  const password = randomBytes(12).toString('base64url');
  writeSettings(join(homeDirectory, 'user'));
  const server = await startCodeServer(homeDirectory, { vsix: VSIX_PATH, password });
  process.on('exit', () => rmSync(homeDirectory, { recursive: true, force: true, maxRetries: 3 }));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
  console.log(
    `\nOpen ${server.getWorkspaceUrl(playgroundDirectory)}\nThe password is ${password}\nCtrl+C stops the server.`,
  );
}

async function openVsCode(): Promise<void> {
  const desktopExecutable = await findDesktopVsCode();
  if (!desktopExecutable) return serveInCodeServer();
  const args = [
    `--extensionDevelopmentPath=${ROOT}`,
    playgroundDirectory,
    join(playgroundDirectory, 'penguins.mlp.json'),
  ];
  spawn(desktopExecutable, args, {
    detached: true,
    stdio: 'ignore',
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  }).unref();
}

runShellCommand('node esbuild.js --debug');
cpSync(join(ROOT, 'examples'), playgroundDirectory, { recursive: true, force: false });
if (!process.argv.includes('--prepare-only')) {
  await openVsCode().catch((error: unknown) => {
    console.error(`No VS Code could be started. Install VS Code, or: ${getErrorMessage(error)}`);
    process.exitCode = 1;
  });
}
