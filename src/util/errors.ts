import type { DiagnosticCode, DocumentPath } from './diagnostics';

/** The base class of every error that MLP Studio throws on purpose. */
export class MlpError extends Error {
  override readonly name: string = 'MlpError';

  constructor(
    readonly code: DiagnosticCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Invalid input: a document, a table or an argument. */
export class InputError extends MlpError {
  override readonly name: string = 'InputError';
  /** The key of the document that is invalid. */
  readonly path?: DocumentPath;
  /** For a syntax error, the offset in the document's text. */
  readonly offset?: number;

  constructor(code: DiagnosticCode, message: string, location?: DocumentPath | number) {
    super(code, message);
    if (typeof location === 'number') this.offset = location;
    else this.path = location;
  }
}

/** A failure at run time, with valid input. */
export class RunError extends MlpError {
  override readonly name: string = 'RunError';
}

export const getErrorMessage = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/**
 * Describes a parser's error for a corrupt file. An internal error, such as a TypeError, gets a generic text.
 */
export function describeParseError(error: unknown): string {
  const isInternalError = !(error instanceof Error) || error.name.match(/^(?:Type|Range|Runtime)Error$/);
  return isInternalError || getErrorMessage(error).includes('undefined')
    ? 'it is corrupt or truncated'
    : getErrorMessage(error).slice(0, 200).replace(/\.$/, '');
}

/** The caller's `signal` was aborted. `cause` is the signal's reason. */
export class AbortError extends MlpError {
  override readonly name: string = 'AbortError';
}

export function throwIfAborted(signal?: AbortSignal): void {
  if (signal?.aborted)
    throw new AbortError('aborted', 'The operation was aborted.', { cause: signal.reason });
}
