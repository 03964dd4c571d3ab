// Resolves the DATA argument of a command: a path, or "-" for standard input.

import type { TableInput } from '../api/trained-model';
import { InputError } from '../util/errors';
import { checkLimit, formatMegabytes } from '../util/limits';

const STDIN_PATH = '-';
const SIGNATURE_BYTES = 2 ** 18;
/** The file extension selects the reader, so stdin gets a file name from its first bytes. */
const STDIN_NAME_PATTERNS = [
  ['stdin.json', /^\s*(?:\{|\[\s*[[\]{])/],
  ['stdin.parquet', /^PAR1\p{Cc}/u],
  ['stdin.arff', /^(?:\s|%.*\n)*@relation\s/i],
  // The second byte of the gzip signature is not valid UTF-8.
  ['stdin.gz', /^\p{Cc}\uFFFD\p{Cc}/u],
] as const;

/** Buffers all of stdin, because a reader may make two passes over a table. */
async function readStandardInput(): Promise<File> {
  const chunks: Buffer<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer<ArrayBuffer>>) {
    size += chunk.length;
    checkLimit('dataBytes', size, `Standard input has at least ${formatMegabytes(size)}`);
    chunks.push(chunk);
  }
  const head = Buffer.concat(chunks, Math.min(size, SIGNATURE_BYTES)).toString();
  return new File(chunks, STDIN_NAME_PATTERNS.find(([, pattern]) => pattern.test(head))?.[0] ?? 'stdin');
}

export interface TableArgumentOptions {
  readonly sheet?: string;
}

export async function resolveTableArgument(
  dataPath: string | undefined,
  { sheet }: TableArgumentOptions,
): Promise<TableInput | undefined> {
  if (sheet !== undefined && dataPath === undefined)
    throw new InputError('invalid-argument', '--sheet needs a workbook: name it after the network.');
  return dataPath === STDIN_PATH ? readStandardInput() : dataPath;
}
