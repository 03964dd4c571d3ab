import * as vscode from 'vscode';

/** Reads the saved bytes, ignoring unsaved edits. Resolves to undefined if the file cannot be read. */
export const tryReadFile = (uri: vscode.Uri): Thenable<Uint8Array | undefined> =>
  vscode.workspace.fs.readFile(uri).then(undefined, () => undefined);
