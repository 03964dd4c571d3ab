// Runs the built CLI in a test's temporary directory.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './core';
import { createMoonsSpec, createTestDocument } from './networks';

export const CLI_PATH = join(ROOT, 'dist/cli.js');
export const DOCUMENT_NAME = 'net.mlp.json';
export const INLINE_WEIGHTS_DOCUMENT = createTestDocument(
  createMoonsSpec(40),
  [{ units: 40 }, { units: 40 }, {}],
  { epochs: 1 },
);
/** Large enough that its weights are stored in a safetensors file. */
export const EXTERNAL_WEIGHTS_DOCUMENT = createTestDocument(
  createMoonsSpec(40),
  [{ units: 101 }, { units: 101 }, {}],
  { epochs: 1 },
);
export const setUnlimitedEpochs = (document) => ({
  ...document,
  training: { algorithm: 'adam', epochs: 1e9 },
});

/**
 * @param options.prelude JavaScript that runs first, in the same process.
 * @param options.shell A script that runs the command as "$@".
 */
export function runCli(cwd, args, { prelude, shell, env, cli = CLI_PATH } = {}) {
  const preludeArgs = prelude ? ['--import', `data:text/javascript,${encodeURIComponent(prelude)}`] : [];
  const [program, ...programArgs] = [
    ...(shell ? ['sh', '-c', shell, 'sh'] : []),
    process.execPath,
    ...preludeArgs,
    cli,
  ];
  return spawnSync(program, [...programArgs, ...args], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ...env },
    timeout: 25_000,
    killSignal: 'SIGKILL',
  });
}

export function runCliSuccessfully(cwd, ...args) {
  const { status, stdout, stderr } = runCli(cwd, args);
  assert.equal(status, 0, stderr);
  return stdout;
}

export function assertFails({ status, stderr }, expectedStatus, message) {
  assert.match(stderr, message);
  assert.equal(status, expectedStatus, stderr);
}

/** Runs `mlp train` on a document with unlimited epochs, and sends SIGINT once an epoch is logged. */
export async function interruptTraining(cwd, args, beforeInterrupt = (_child) => undefined) {
  const child = spawn(process.execPath, [CLI_PATH, 'train', ...args], {
    cwd,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = once(child, 'close');
  let stderr = '';
  const trainingStarted = new Promise((resolve) =>
    child.stderr.on('data', (text) => /Epoch [1-9]/.test((stderr += text)) && resolve(undefined)),
  );
  await Promise.race([trainingStarted, closed]);
  try {
    beforeInterrupt(child);
  } finally {
    child.kill('SIGINT');
  }
  return { status: (await closed)[0], stderr };
}

export const readDocumentJson = (directory, name = DOCUMENT_NAME) =>
  JSON.parse(readFileSync(join(directory, name), 'utf8'));
export const readWeightsFileName = (directory, name = DOCUMENT_NAME) =>
  readDocumentJson(directory, name).layers[0].weights;

/** Returns a map from each file name in `directory` to its bytes. */
export const readDirectoryFiles = (directory) =>
  Object.fromEntries(
    readdirSync(directory)
      .filter((name) => statSync(join(directory, name)).isFile())
      .map((name) => [name, readFileSync(join(directory, name))]),
  );
