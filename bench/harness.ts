import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  DEVELOPMENT_CACHE_DIRECTORY,
  ensureCodeServer,
  ensureCondaEnvironment,
  ROOT,
} from '../scripts/tools';

export const BENCH_DIRECTORY = join(DEVELOPMENT_CACHE_DIRECTORY, 'bench');
export const BENCH_CLI_PATH = join(ROOT, 'dist/cli.js');
export const PEERS_DIRECTORY = join(ROOT, 'bench/peers');
mkdirSync(BENCH_DIRECTORY, { recursive: true });

/** These pin OpenBLAS to an old kernel on some machines, which would slow the peers. */
const { OPENBLAS_CORETYPE: _kernel, OPENBLAS_L2_SIZE: _cache, ...env } = process.env;

export interface TimedResult<T> {
  readonly seconds: number;
  readonly result: T;
}

/** Runs a program that prints JSON, and times the whole process. */
export function timeProcess<T>(program: string, args: readonly string[]): TimedResult<T> {
  const start = performance.now();
  const output = execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 30 });
  return { seconds: (performance.now() - start) / 1000, result: JSON.parse(output) as T };
}

export function timeNode<T>(...args: string[]): TimedResult<T> {
  return timeProcess(process.env.BENCH_NODE ?? ensureCodeServer().node, args);
}

export function timeCli<T>(...args: string[]): TimedResult<T> {
  return timeNode(BENCH_CLI_PATH, ...args, '--json');
}

/** Runs a `script` of `bench/peers` in the conda environment at `prefix`. */
export function timePythonInEnvironment<T>(
  prefix: string,
  script: string,
  ...args: string[]
): TimedResult<T> {
  return timeProcess(join(prefix, 'bin/python'), [
    '-B',
    '-W',
    'ignore',
    join(PEERS_DIRECTORY, script),
    ...args,
  ]);
}

export function timePython<T>(script: string, ...args: string[]): TimedResult<T> {
  const prefix = ensureCondaEnvironment('peers', ['python=3.12', 'pytorch-cpu', 'scikit-learn', 'pandas']);
  return timePythonInEnvironment(prefix, script, ...args);
}

export function installJavaScriptPeers(): void {
  if (existsSync(join(PEERS_DIRECTORY, 'node_modules'))) return;
  execFileSync('npm', ['ci', '--ignore-scripts', '--omit=optional'], {
    cwd: PEERS_DIRECTORY,
    stdio: ['ignore', 2, 2],
  });
}

export function writeBenchDocument(name: string, document: object): string {
  const path = join(BENCH_DIRECTORY, `${name}.mlp.json`);
  writeFileSync(path, JSON.stringify({ version: 1, ...document }));
  return path;
}

export const selectFastestRun = <T>(repeatCount: number, run: () => TimedResult<T>): TimedResult<T> =>
  Array.from({ length: repeatCount }, run).reduce((best, next) =>
    next.seconds < best.seconds ? next : best,
  );

export function printTable(header: readonly string[], rows: readonly (readonly string[])[]): void {
  console.log(
    [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n'),
    '\n',
  );
}
