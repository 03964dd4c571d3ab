// Finds a real VS Code: the desktop one if it is installed or can be downloaded, else code-server.

import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { DEVELOPMENT_CACHE_DIRECTORY, ensureCodeServer, findOnPath } from './tools';

/** Candidate paths of the executable, relative to the directory of the `code` command. */
const EXECUTABLE_PATHS = ['../code', '../Code.exe', '../../../MacOS/Code', '../../../MacOS/Electron'];

const DEFAULT_USER_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.colorTheme': 'Default Dark Modern',
  'chat.disableAIFeatures': true,
  'files.autoSave': 'off',
};

/** Returns the desktop executable, if any. MLP_VSCODE overrides the path, or is "code-server" for none. */
export async function findDesktopVsCode(): Promise<string | undefined> {
  const configuredPath = process.env.MLP_VSCODE;
  const hasDisplay =
    process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
  if (configuredPath === 'code-server' || !hasDisplay) return undefined;
  const command = findOnPath('code');
  const installedPath =
    command && EXECUTABLE_PATHS.map((path) => join(dirname(realpathSync(command)), path)).find(existsSync);
  return (
    configuredPath ??
    installedPath ??
    downloadAndUnzipVSCode({ cachePath: join(DEVELOPMENT_CACHE_DIRECTORY, 'vscode') }).catch(() => undefined)
  );
}

export function writeSettings(userDataDirectory: string, settings: object = {}): void {
  mkdirSync(join(userDataDirectory, 'User'), { recursive: true });
  writeFileSync(
    join(userDataDirectory, 'User/settings.json'),
    JSON.stringify({ ...DEFAULT_USER_SETTINGS, ...settings }),
  );
}

export interface CodeServer {
  readonly host: string;
  /** Returns the URL that opens `directory`. `payload` holds workbench startup options. */
  getWorkspaceUrl(directory: string, payload?: Record<string, string>): string;
  stop(): void;
}

/** Starts code-server on loopback, with its state in `homeDirectory`. Only tests may omit `password`. */
export async function startCodeServer(
  homeDirectory: string,
  {
    vsix,
    password,
    enableWorkspaceTrust,
  }: { vsix?: string; password?: string; enableWorkspaceTrust?: boolean },
): Promise<CodeServer> {
  const { node, entry } = ensureCodeServer();
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: '{}',
    XDG_CONFIG_HOME: join(homeDirectory, 'config'),
    XDG_DATA_HOME: join(homeDirectory, 'data'),
    PASSWORD: password,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  const commonArgs = [
    entry,
    '--user-data-dir',
    join(homeDirectory, 'user'),
    '--extensions-dir',
    join(homeDirectory, 'extensions'),
  ];
  if (vsix) execFileSync(node, [...commonArgs, '--install-extension', vsix], { env, stdio: 'pipe' });

  const disableFlags = [
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
    ...(enableWorkspaceTrust ? [] : ['--disable-workspace-trust']),
    '--ignore-last-opened',
  ];
  const args = [
    ...commonArgs,
    ...disableFlags,
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    password ? 'password' : 'none',
  ];
  const child = spawn(node, args, { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const stopServer = () => {
    process.off('exit', stopServer);
    if (child.pid && child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
  };
  process.on('exit', stopServer);

  for await (const line of createInterface(child.stdout)) {
    const host = /HTTP server listening on http:\/\/([^/]+)/.exec(line)?.[1];
    if (!host) continue;
    setImmediate(() => child.stdout.resume());
    const getWorkspaceUrl: CodeServer['getWorkspaceUrl'] = (directory, payload = {}) =>
      `http://${host}/?folder=${encodeURIComponent(directory)}&payload=${encodeURIComponent(JSON.stringify(Object.entries(payload)))}`;
    return { host, getWorkspaceUrl, stop: stopServer };
  }
  throw new Error('code-server ended before it was listening.');
}
