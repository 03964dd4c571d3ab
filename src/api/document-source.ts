import { isUtf8 } from 'node:buffer';
import { resolve } from 'node:path';
import type { LoadContext } from '../data/load-table';
import { readRows, type Row } from '../data/readers/rows';
import { getLineAndColumn } from '../document/json';
import { formatDiagnostic, toDiagnostic } from '../document/locate-error';
import { parseDocument } from '../document/parse';
import type { NetworkDocument } from '../document/schema';
import { serializeDocument } from '../document/serialize';
import { openFile } from '../fs/open-file';
import { createDiskAccessor } from '../model/disk-file-accessor';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError, throwIfAborted } from '../util/errors';
import { checkLimit, formatMegabytes } from '../util/limits';
import { toNotice } from './notices';
import type { CommonOptions, DocumentOptions } from './options';

/** The name that a document object has until it is saved. It determines the names of its weights files. */
const UNSAVED_DOCUMENT_NAME = 'model.mlp.json';

export async function readDocumentText(path: string): Promise<string> {
  const source = await openFile(path, path);
  checkLimit('documentBytes', source.size, `${path} is ${formatMegabytes(source.size)}`);
  const bytes = await source.read();
  const text = new TextDecoder().decode(bytes);
  if (isUtf8(bytes)) return text;
  const { line, column } = getLineAndColumn(text, text.indexOf('\uFFFD'));
  throw new InputError(
    'invalid-encoding',
    `${path}:${line}:${column}: The document is not valid UTF-8. Save it as UTF-8.`,
  );
}

/** Where a document came from, and how its tables and weights are reached. Nothing is written through it. */
export class DocumentSource {
  /** Opens the document at a path, or wraps a document object. */
  static async open(
    input: string | NetworkDocument,
    { rows, directory = '.' }: DocumentOptions = {},
  ): Promise<DocumentSource> {
    if (!input)
      throw new InputError(
        'invalid-argument',
        `Expected a document or its path, but got ${JSON.stringify(input)}.`,
      );
    const overrides = { mainTable: rows && readRows(rows) };
    return typeof input === 'string'
      ? new DocumentSource(await readDocumentText(input), resolve(input), input, overrides)
      : new DocumentSource(
          serializeDocument('', input),
          resolve(directory, UNSAVED_DOCUMENT_NAME),
          undefined,
          overrides,
        );
  }

  /** The contents of the file when it was last read or saved. */
  savedText: string;

  constructor(
    readonly text: string,
    /** The absolute path that the document's relative paths start from. */
    readonly path: string,
    /** The path as the caller gave it, for messages. Undefined for a document that is not a file. */
    readonly fileName?: string,
    private readonly overrides: Partial<LoadContext> = {},
    /** Weights files that training has produced, by name. They reach the disk when the model is saved. */
    private readonly bufferedWeights = new Map<string, Uint8Array>(),
  ) {
    this.savedText = text;
  }

  /** Returns a source for further training of one of this source's models, on `rows` if they are given. */
  fork(rows?: readonly Row[]): DocumentSource {
    const overrides = rows ? { ...this.overrides, mainTable: readRows(rows) } : this.overrides;
    const fork = new DocumentSource(
      this.text,
      this.path,
      this.fileName,
      overrides,
      new Map(this.bufferedWeights),
    );
    return Object.assign(fork, { savedText: this.savedText });
  }

  /** Runs one call of the library with a context of its own, and adds the location to its errors. */
  async run<T>(options: CommonOptions, operation: (context: LoadContext) => Promise<T>): Promise<T> {
    try {
      throwIfAborted(options.signal);
      return await operation(this.createContext(options));
    } catch (error) {
      throwIfAborted(options.signal);
      throw this.locateError(error);
    }
  }

  parse(): NetworkDocument {
    return parseDocument(this.text);
  }

  private createContext({ signal, onNotice, onReadProgress }: CommonOptions): LoadContext {
    const onProgress = (name: string, fraction: number) => {
      throwIfAborted(signal);
      onReadProgress?.(name, fraction);
    };
    const files = this.overrides.fileAccessor ?? createDiskAccessor(this.path, { onProgress });
    return {
      tableCache: new Map(),
      ...this.overrides,
      diagnostics: new DiagnosticCollector((diagnostic) => onNotice?.(toNotice(diagnostic))),
      fileAccessor: {
        ...files,
        readWeights: async (name) => this.bufferedWeights.get(name) ?? (await files.readWeights(name)),
        writeWeights: (name, bytes) => Promise.resolve(void this.bufferedWeights.set(name, bytes)),
      },
    };
  }

  private locateError(error: unknown): unknown {
    // The editor supplies its own file access, and shows the location itself.
    if (!(error instanceof InputError) || this.overrides.fileAccessor) return error;
    const diagnostic = toDiagnostic(error, this.text);
    const message =
      this.fileName === undefined ? diagnostic.message : formatDiagnostic(diagnostic, this.fileName);
    return new InputError(error.code, message, error.path);
  }
}
