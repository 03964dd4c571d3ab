// Shows diagnostics in the text editor.

import * as vscode from 'vscode';
import type { Diagnostic, TextRange } from '../util/diagnostics';

export const DIAGNOSTIC_SOURCE = 'mlp';

const SEVERITY_NAMES = { error: 'Error', warning: 'Warning', info: 'Information' } as const;

export function toVscodeDiagnostic({ message, severity, range: textRange }: Diagnostic): vscode.Diagnostic {
  const { line = 1, column = 1, length = 1 } = textRange ?? {};
  const range = new vscode.Range(line - 1, column - 1, line - 1, column - 1 + length);
  const diagnostic = new vscode.Diagnostic(
    range,
    message,
    vscode.DiagnosticSeverity[SEVERITY_NAMES[severity]],
  );
  return Object.assign(diagnostic, { source: DIAGNOSTIC_SOURCE });
}

export async function openAsText(
  uri: vscode.Uri,
  { line, column }: TextRange = { line: 1, column: 1 },
): Promise<void> {
  const position = new vscode.Position(line - 1, column - 1);
  await vscode.window.showTextDocument(uri, {
    selection: new vscode.Range(position, position),
    preview: false,
  });
}
