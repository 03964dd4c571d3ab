// Input and output shared by the commands: reading a document, and printing results, progress and errors.

import { once } from 'node:events';
import { fstatSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DocumentSource } from '../api/document-source';
import { toNotice } from '../api/notices';
import type { CommonOptions } from '../api/options';
import type { LoadContext } from '../data/load-table';
import type { NetworkDocument } from '../document/schema';
import { describeSystemError } from '../fs/open-file';
import { toDocumentRelativePath } from '../fs/paths';
import { createDiskAccessor } from '../model/disk-file-accessor';
import { DiagnosticCollector } from '../util/diagnostics';
import { RunError } from '../util/errors';
import { replaceControlCharacters, toEscapedJson } from '../util/escape';

const CLEAR_LINE = '\r\x1b[K';
const FIRST_LOG_DELAY_MS = 2000;

export interface OutputOptions {
  readonly json?: boolean;
}

let nextLogTimeMs = FIRST_LOG_DELAY_MS;

function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}

export function logMessage(text: string): void {
  clearProgress();
  process.stderr.write(`${replaceControlCharacters(text)}\n`);
}

/** On a TTY, overwrites one status line. Otherwise logs at exponentially growing intervals. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) {
    process.stderr.write(CLEAR_LINE + replaceControlCharacters(text).slice(0, process.stderr.columns - 1));
  } else if (performance.now() >= nextLogTimeMs) {
    nextLogTimeMs = 2 * performance.now();
    logMessage(text);
  }
}

/**
 * Returns a signal that aborts on SIGINT, which then no longer terminates the process. The listener stays
 * installed, because npm and npx forward a second SIGINT, which would interrupt saving the result.
 * @param delayMs A SIGINT within this time is ignored.
 */
export function createInterruptSignal(delayMs = 0): AbortSignal {
  const controller = new AbortController();
  const startTimeMs = performance.now() + delayMs;
  process.on('SIGINT', () => performance.now() >= startTimeMs && controller.abort());
  return controller.signal;
}

/** Replaces control characters only on a TTY. A file or a pipe receives `text` unchanged. */
export async function writeStdout(text: string): Promise<void> {
  const { stdout } = process;
  clearProgress();
  if (!fstatSync(stdout.fd).isFile()) {
    if (!stdout.write(stdout.isTTY ? replaceControlCharacters(text) : text)) await once(stdout, 'drain');
    return;
  }
  // `stdout.write` does not report a partial write to a full disk.
  try {
    writeFileSync(stdout.fd, text);
  } catch (error) {
    throw new RunError('file-unwritable', `Cannot write the output: ${describeSystemError(error)}.`);
  }
}

export function printResult({ json }: OutputOptions, value: object, formatText: () => string): Promise<void> {
  return writeStdout(json ? `${toEscapedJson(value)}\n` : replaceControlCharacters(formatText()));
}

/** The library's options that report to stderr. */
export const TERMINAL_LISTENERS = {
  onNotice: ({ level, text }) => logMessage(level === 'warning' ? `warning: ${text}` : text),
  onReadProgress: (name, fraction) => showProgress(`Reading ${name}: ${Math.floor(100 * fraction)} %`),
} satisfies CommonOptions;

export const createCliContext = (documentPath: string): LoadContext => ({
  fileAccessor: createDiskAccessor(documentPath, { onProgress: TERMINAL_LISTENERS.onReadProgress }),
  diagnostics: new DiagnosticCollector((diagnostic) => TERMINAL_LISTENERS.onNotice(toNotice(diagnostic))),
  tableCache: new Map(),
});

/** Converts a command-line `path` to the form that a document at `documentPath` stores. */
export const resolveDataArgument = (documentPath: string, path?: string): string | undefined =>
  path && toDocumentRelativePath(documentPath, resolve(path));

/** Parses the document at `path` and runs `callback`. Adds file, line and column to an `InputError`. */
export async function runWithDocument<T>(
  path: string,
  callback: (document: NetworkDocument, context: LoadContext) => Promise<T>,
): Promise<T> {
  const source = await DocumentSource.open(path);
  return source.run(TERMINAL_LISTENERS, (context) => callback(source.parse(), context));
}
