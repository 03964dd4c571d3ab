// The tables of the quality benchmarks: those named on the command line, and those from R packages.

import { execFileSync } from 'node:child_process';
import { globSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ensureCondaEnvironment } from '../scripts/tools';
import { parseDocument } from '../src/document/parse';
import type { DataSpec } from '../src/document/schema';
import { BENCH_DIRECTORY, PEERS_DIRECTORY } from './harness';

const R_PACKAGES = [
  'r-base',
  'r-aer',
  'r-cardata',
  'r-ggplot2',
  'r-islr',
  'r-kernlab',
  'r-mlbench',
  'r-modeldata',
];

export const getTableName = ({ file = '' }: Partial<DataSpec>): string => basename(file, '.csv');

/** Returns the `data` of the document at `path`, with an absolute `file`. */
export function readDataSpec(path: string): DataSpec {
  const { data } = parseDocument(readFileSync(path, 'utf8'));
  return { ...data, file: resolve(dirname(path), data.file ?? '') };
}

/** @param path A CSV file, a directory of CSV files, or a document. */
export function listTables(path: string): Partial<DataSpec>[] {
  if (!statSync(path).isDirectory())
    return [path.endsWith('.csv') ? { file: resolve(path) } : readDataSpec(path)];
  const names = globSync('*.csv', { cwd: path }).sort();
  if (names.length === 0) throw new Error(`The directory ${path} has no CSV file.`);
  return names.map((name) => ({ file: resolve(path, name) }));
}

/** Writes the tables of `peers/tables.R` as CSV files, and returns their directory. */
export function writePackageTables(): string {
  const prefix = ensureCondaEnvironment('r-tables', R_PACKAGES);
  const directory = join(BENCH_DIRECTORY, 'r-tables');
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory);
  execFileSync(join(prefix, 'bin/Rscript'), [join(PEERS_DIRECTORY, 'tables.R'), directory], {
    stdio: 'inherit',
  });
  return directory;
}
