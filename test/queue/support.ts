// Spawns redis-server on loopback, and the built CLI.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { createTempDirectory, ROOT } from '../support/core';
import { waitUntil } from '../support/wait-until';

export const SECRET = 'hunter2';
export const PASSWORD = `${SECRET}/@#%`;
export const PENGUINS_CSV = readFileSync(join(ROOT, 'examples/penguins.csv'), 'utf8');

const runningProcesses = new Set();

function spawnProcess(program, args, options = {}) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const run = {
    stdout: '',
    stderr: '',
    status: undefined,
    kill: (signal) => child.kill(signal),
    closed: once(child, 'close').then(([status, signal]) => {
      runningProcesses.delete(run);
      run.status = status ?? signal;
      return run;
    }),
    waitForOutput: (pattern) =>
      waitUntil(() => pattern.test(run.stdout + run.stderr), `${args[1]} to print ${pattern}`),
  };
  child.stdout.on('data', (text) => (run.stdout += text));
  child.stderr.on('data', (text) => (run.stderr += text));
  runningProcesses.add(run);
  return run;
}

export const killAllProcesses = () =>
  Promise.all([...runningProcesses].map((run) => (run.kill('SIGKILL'), run.closed)));

export function spawnCli(
  args,
  { cwd = createTempDirectory(), env = {}, cli = join(ROOT, 'dist/cli.js') } = {},
) {
  return spawnProcess(process.execPath, [cli, ...args], {
    cwd,
    env: { ...process.env, MLP_QUEUE: undefined, ...env },
  });
}

export async function findFreePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

export async function startServer() {
  const port = await findFreePort();
  const args = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--requirepass', PASSWORD];
  const run = spawnProcess('redis-server', args.map(String), { cwd: createTempDirectory() });
  await run.waitForOutput(/Ready to accept connections/);
  const redis = new Redis({ host: '127.0.0.1', port, password: PASSWORD, retryStrategy: null });
  redis.on('error', () => undefined);
  return { run, redis, port, url: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}` };
}

/** Creates a directory with `penguins.csv` and `net.mlp.json`. */
export const createProject = (document = {}, files = {}) =>
  createTempDirectory({
    'penguins.csv': PENGUINS_CSV,
    'net.mlp.json': { version: 1, data: { file: 'penguins.csv', targets: ['species'] }, ...document },
    ...files,
  });
