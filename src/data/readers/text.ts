import { isAscii, isUtf8 } from 'node:buffer';
import type { ByteSource } from '../../fs/file-accessor';
import { InputError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';
import { quoteString } from '../../util/text';
import type { ReadOptions } from './reader';

const SAMPLE_BYTES = 200_000;
/** The byte order mark, or two Latin-1 characters. */
const UTF16_SIGNATURES = [
  ['utf-16le', /^(?:fffe|(?:(?!00)..00){2})/],
  ['utf-16be', /^(?:feff|(?:00(?!00)..){2})/],
] as const;

/** Checks only the first `SAMPLE_BYTES` of `source`. */
export async function isUtf8WithoutBom(source: ByteSource): Promise<boolean> {
  const head = await source.read(0, SAMPLE_BYTES);
  return !/^\uFEFF|\uFFFD/.test(new TextDecoder('utf-8', { ignoreBOM: true }).decode(head, { stream: true }));
}

/** A sample of `SAMPLE_BYTES` may end inside a character, which has up to 4 bytes. */
const isUtf8Sample = (sample: Uint8Array): boolean =>
  isUtf8(sample) ||
  (sample.length === SAMPLE_BYTES && [1, 2, 3].some((count) => isUtf8(sample.subarray(0, -count))));

/** `options.encoding` also applies to prediction tables, so it does not override valid UTF-8. */
async function resolveEncoding(sample: Uint8Array, name: string, options: ReadOptions): Promise<string> {
  if (isUtf8Sample(sample)) return 'utf-8';
  if (options.encoding !== undefined) return options.encoding;
  if (options.inference === 1) return 'windows-1252';
  const { detect } = await import('chardetng-wasm/dist/chardetng_wasm.js');
  const encoding = detect(sample).toLowerCase();
  const [example = ''] =
    /\w{0,20}\P{ASCII}[\w\P{ASCII}]{0,20}/u.exec(new TextDecoder(encoding).decode(sample)) ?? [];
  options.diagnostics.info(
    'encoding-detected',
    `${name} is not UTF-8 and was read as ${encoding}, which gives ${quoteString(example)}. If that is wrong, set "data.encoding".`,
  );
  return encoding;
}

function createDecoder(encoding: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new InputError('invalid-value', `Unknown encoding ${quoteString(encoding)}.`, ['data', 'encoding']);
  }
}

/** Yields the text in chunks. The encoding is resolved at the first chunk that is not ASCII. */
export async function* decodeSource(source: ByteSource, options: ReadOptions): AsyncGenerator<string> {
  const { name } = source;
  if (options.encoding !== undefined) createDecoder(options.encoding);
  const signature = Buffer.from(await source.read(0, 4)).toString('hex');
  const utf16Encoding = UTF16_SIGNATURES.find(([, pattern]) => pattern.test(signature))?.[0];
  let decoder = utf16Encoding && createDecoder(utf16Encoding);
  const decodeChunk = (chunk?: Uint8Array): string => {
    try {
      return decoder?.decode(chunk, { stream: chunk !== undefined }) ?? '';
    } catch {
      throw new InputError(
        'invalid-encoding',
        `${name} contains bytes that are not valid ${decoder?.encoding}. Save it as UTF-8, or set "data.encoding", for example to "windows-1252".`,
      );
    }
  };

  let offset = 0;
  for await (const chunk of source.readChunks()) {
    if (
      offset === 0 &&
      (utf16Encoding ? new TextDecoder(utf16Encoding).decode(chunk).includes('\0') : chunk.includes(0))
    )
      throw new InputError(
        'unsupported-format',
        `${name} is not a text table. Save it as CSV, xlsx, JSON or Parquet.`,
      );
    if (!decoder && !isAscii(chunk))
      decoder = createDecoder(
        await resolveEncoding(await source.read(offset, offset + SAMPLE_BYTES), name, options),
      );
    offset += chunk.length;
    yield decoder
      ? decodeChunk(chunk)
      : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1');
  }
  yield decodeChunk();
}

/** Yields the text in chunks of complete lines, with line endings normalized to \n. The last may lack one. */
export async function* readLineChunks(source: ByteSource, options: ReadOptions): AsyncGenerator<string> {
  let endedWithCarriageReturn = false;
  let partialLine = '';
  for await (const chunk of decodeSource(source, options)) {
    const raw: string = endedWithCarriageReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    endedWithCarriageReturn = raw.endsWith('\r');
    const text = raw.includes('\r') ? raw.replace(/\r\n?/g, '\n') : raw;
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) yield partialLine + text.slice(0, end);
    partialLine = (end > 0 ? '' : partialLine) + text.slice(end);
    const { length } = partialLine;
    checkLimit('lineLength', length, `${source.name} has a line of at least ${formatMegabytes(length)}`);
  }
  if (partialLine) yield partialLine;
}

export const splitLines = (chunk: string): string[] =>
  (chunk.endsWith('\n') ? chunk.slice(0, -1) : chunk).split('\n');
