// Saves the images, tables and answer keys that the graph editor generates.

import Papa from 'papaparse';
import * as vscode from 'vscode';
import { getFileStem } from '../../model/file-names';
import type { SaveRequest } from '../../protocol/messages';
import { SPREADSHEET_FORMULA_PATTERN } from '../../util/escape';
import type { DocumentController } from '../controllers/document-controller';
import { isGitUri } from '../git';
import { showError } from '../notifications';

function serializeSaveRequest(request: SaveRequest): [extension: string, bytes: Uint8Array] {
  if ('png' in request) return ['png', request.png];
  if ('markdown' in request) return ['md', Buffer.from(request.markdown)];
  return [
    'csv',
    Buffer.from(
      `${Papa.unparse(request.rows, { newline: '\n', escapeFormulae: SPREADSHEET_FORMULA_PATTERN })}\n`,
    ),
  ];
}

/** Shows a save dialog in the directory of `networkUri`. Returns the file's URI if it was written. */
export async function promptAndSaveFile(
  networkUri: vscode.Uri,
  stem: string,
  extension: string,
  getContents: () => Uint8Array | Promise<Uint8Array>,
): Promise<vscode.Uri | undefined> {
  // A `git:` URI is read-only, so use the working tree's directory.
  const baseUri = isGitUri(networkUri) ? vscode.Uri.file(networkUri.fsPath) : networkUri;
  const target = await vscode.window.showSaveDialog({
    title: `Save as ${extension.toUpperCase()}`,
    defaultUri: vscode.Uri.joinPath(baseUri, '..', `${stem}.${extension}`),
    filters: { [extension.toUpperCase()]: [extension] },
  });
  if (!target) return undefined;
  try {
    await vscode.workspace.fs.writeFile(target, await getContents());
    return target;
  } catch (error) {
    showError(target, error);
    return undefined;
  }
}

export async function handleSaveRequest(networkUri: vscode.Uri, request: SaveRequest): Promise<void> {
  const [extension, bytes] = serializeSaveRequest(request);
  const nameParts = [
    getFileStem(networkUri.fsPath),
    ...(request.title.toLowerCase().match(/[a-z\d]+/g) ?? []),
  ];
  const target = await promptAndSaveFile(networkUri, nameParts.join('-'), extension, () => bytes);
  if (target && 'markdown' in request)
    await vscode.commands.executeCommand('markdown.showPreviewToSide', target);
}

/** Only a webview can rasterize the SVG. It sends the PNG back to `handleSaveRequest`. */
export function saveFigure(controller: DocumentController): Promise<void> {
  return controller.runWithReference(async () => {
    try {
      const svg = await controller.worker.request('renderFigure', {
        document: await controller.getDocument(),
      });
      controller.views.notifyOne('saveFigure', svg);
      if (!controller.views.hasVisiblePanel)
        await vscode.commands.executeCommand('mlp.openAsGraph', controller.uri);
    } catch (error) {
      showError(controller.uri, error);
    }
  });
}
