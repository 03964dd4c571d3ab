import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { CLI_PATH } from '../../support/cli';
import { assertClose, createTempDirectory, ROOT } from '../../support/core';

export const FROZEN_DIRECTORY = join(ROOT, 'test/frozen');
/** Processors with and without fused multiply-add round differently. */
export const TOLERANCES = { f32: 1e-5, f64: 1e-12 };

export const readFrozenJson = (name) => JSON.parse(readFileSync(join(FROZEN_DIRECTORY, name), 'utf8'));
export const getPrecision = ({ fitted, training }) => (fitted?.training ?? training)?.precision ?? 'f32';

/** Returns a temporary copy of `test/frozen/`, plus `extraFiles`. */
export function copyFrozenDirectory(extraFiles = {}) {
  const directory = realpathSync(createTempDirectory(extraFiles));
  cpSync(FROZEN_DIRECTORY, directory, { recursive: true });
  return directory;
}

/**
 * Runs each argument list of `commands` through the built CLI with `--json`, in order.
 * @returns A function that gives the parsed output for one of `commands`, or throws with its stderr.
 */
export function runJsonCommands(cwd, commands, cliPath = CLI_PATH) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [join(import.meta.dirname, 'batch-main.js'), cliPath],
    {
      cwd,
      input: JSON.stringify(commands.map((args) => [...args, '--json'])),
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
      timeout: 120_000,
      killSignal: 'SIGKILL',
    },
  );
  assert.equal(status, 0, stderr);
  const [outputs, logs] = [stdout.split('\0'), stderr.split('\0')];
  return function getOutput(args) {
    const index = commands.indexOf(args);
    assert.ok(outputs[index], `mlp ${args.join(' ')} printed no output. stderr: ${logs[index]}`);
    return JSON.parse(outputs[index]);
  };
}

/** Compares JSON values. Numbers may differ by `tolerance`, and objects in `actual` may have extra keys. */
export function assertMatchesFrozen(actual, expected, tolerance, path = 'value') {
  if (typeof expected === 'number') {
    assertClose(actual, expected, tolerance, path);
  } else if (expected === null || typeof expected !== 'object') {
    assert.equal(actual, expected, `${path}: expected ${expected}, got ${actual}`);
  } else {
    assert.ok(actual, `${path} is missing`);
    if (Array.isArray(expected)) assert.equal(actual.length, expected.length, `${path}.length differs`);
    for (const [key, value] of Object.entries(expected))
      assertMatchesFrozen(actual[key], value, tolerance, `${path}.${key}`);
  }
}
