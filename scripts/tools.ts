// External programs that the tests, the benchmarks and `npm start` install on demand.

import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import envPaths from 'env-paths';
import { name, version } from '../package.json';

export const ROOT = join(import.meta.dirname, '..');
export const VSIX_PATH = join(ROOT, `${name}-${version}.vsix`);
export const DEVELOPMENT_CACHE_DIRECTORY = envPaths('mlp-studio-development', { suffix: '' }).cache;

export function findOnPath(...names: string[]): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const extensions = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) =>
      directories.flatMap((directory) => extensions.map((extension) => join(directory, name + extension))),
    )
    .find(existsSync);
}

/** Returns the prefix of a conda environment with these conda-forge `packages`. Creates it on first use. */
export function ensureCondaEnvironment(name: string, packages: readonly string[]): string {
  const prefix = join(DEVELOPMENT_CACHE_DIRECTORY, name);
  const markerPath = join(prefix, '.complete');
  if (existsSync(markerPath)) return prefix;
  const installer = findOnPath('micromamba', 'mamba', 'conda');
  if (!installer)
    throw new Error(
      `Install micromamba (https://mamba.readthedocs.io), which is needed to fetch ${packages.join(', ')}.`,
    );
  console.error(`Installing ${packages.join(', ')} into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  execFileSync(
    installer,
    ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages],
    { stdio: ['ignore', 2, 2] },
  );
  writeFileSync(markerPath, '');
  return prefix;
}

const CODE_SERVER_VERSION = '4.114.0';

/** code-server runs VS Code's workbench and extension host. `node` is its bundled Node executable. */
export function ensureCodeServer(): { node: string; entry: string } {
  const prefix = ensureCondaEnvironment(`code-server-${CODE_SERVER_VERSION}`, [
    `code-server=${CODE_SERVER_VERSION}`,
  ]);
  return { node: join(prefix, 'bin/node'), entry: join(prefix, 'share/code-server/out/node/entry.js') };
}

/** Returns the Python executable that runs exported networks and writes the models for import tests. */
export function ensureInteropPython(): string {
  const packages = [
    'pytorch-cpu',
    'onnx',
    'onnxruntime',
    'onnxscript',
    'safetensors',
    'skl2onnx',
    'scikit-learn',
  ];
  return join(ensureCondaEnvironment('interop', ['python=3.12', ...packages]), 'bin/python');
}
