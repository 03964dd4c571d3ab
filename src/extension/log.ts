// The "MLP Studio" output channel. Request parameters and results are never logged, since they can hold
// table cells.

import * as vscode from 'vscode';
import { getErrorDiagnostic, RequestError, serializeError, type SerializedError } from '../protocol/rpc';
import type { Diagnostic } from '../util/diagnostics';

export const outputChannel = vscode.window.createOutputChannel('MLP Studio', { log: true });

/** @param operation What failed, such as `Request train`. */
export function logFailure(uri: vscode.Uri, operation: string, { diagnostic, stack }: SerializedError): void {
  const { code, message, range } = diagnostic;
  const stackFrames = stack?.split('\n').filter((line) => /^\s+at |@\S+:\d+$/.test(line)) ?? [];
  const heading = `${vscode.workspace.asRelativePath(uri)}: ${operation} failed (${code}): ${message}`;
  // An error in the document's text is routine during typing, and the Problems view already lists it.
  outputChannel[range ? 'debug' : 'error']([heading, ...stackFrames].join('\n'));
}

/** Returns the diagnostic for `error`, and logs it unless it is from the worker, whose client has done so. */
export function reportFailure(uri: vscode.Uri, error: unknown, operation = 'Command'): Diagnostic {
  if (!(error instanceof RequestError)) logFailure(uri, operation, serializeError(error));
  return getErrorDiagnostic(error);
}
