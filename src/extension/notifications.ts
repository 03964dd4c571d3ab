import * as vscode from 'vscode';
import type { Diagnostic } from '../util/diagnostics';
import { reportFailure } from './log';
import { openAsText } from './text-diagnostics';
import { escapeUiText, getUriFileName } from './ui-text';

/** Shows progress in the status bar and the notification center while `task` runs. */
export const runWithProgress = <T>(title: string, task: () => Promise<T>): Thenable<T> =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: escapeUiText(title) }, task);

/** Shows an error notification, with a button that reveals the diagnostic's range if it has one. */
export function showErrorDiagnostic(uri: vscode.Uri, { message, range }: Diagnostic): void {
  const actions = range ? [`Go to Line ${range.line}`] : [];
  void vscode.window
    .showErrorMessage(escapeUiText(`${getUriFileName(uri)}: ${message}`), ...actions)
    .then((selection) => (selection ? openAsText(uri, range) : undefined));
}

/** Logs a caught error, and shows it in a notification. */
export const showError = (uri: vscode.Uri, error: unknown): void =>
  showErrorDiagnostic(uri, reportFailure(uri, error));
