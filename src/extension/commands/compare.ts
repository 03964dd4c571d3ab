// The "MLP: Compare With…" command.

import * as vscode from 'vscode';
import { toDocumentVersion, type DocumentVersion } from '../controllers/comparison-controller';
import type { DocumentController } from '../controllers/document-controller';
import type { DocumentRegistry } from '../controllers/document-registry';
import { NETWORK_GLOB } from '../document-type';
import { findHeadUri } from '../git';
import { showError } from '../notifications';
import { getUriFileName } from '../ui-text';
import { listFileItems } from './pickers';

async function pickVersion(documentUri: vscode.Uri): Promise<DocumentVersion | undefined> {
  const [headUri, fileItems] = await Promise.all([findHeadUri(documentUri), listFileItems(NETWORK_GLOB)]);
  const items: (vscode.QuickPickItem & Partial<DocumentVersion>)[] = [
    ...(headUri ? [{ label: '$(git-commit) The last commit', uri: headUri, name: 'the last commit' }] : []),
    ...fileItems.filter(({ uri }) => uri.toString() !== documentUri.toString()),
    { label: '$(folder-opened) Browse…' },
  ];
  const selection = await vscode.window.showQuickPick(items, {
    placeHolder: `Show how ${getUriFileName(documentUri)} differs from…`,
    matchOnDescription: true,
  });
  if (!selection) return undefined;
  const uri =
    selection.uri ?? (await vscode.window.showOpenDialog({ filters: { Networks: ['json'] } }))?.at(0);
  return uri && { uri, name: selection.name ?? toDocumentVersion(uri).name };
}

/** Shows the differences from another version in the graph. Prompts for it unless `providedUri` is set. */
export function compareWithVersion(controller: DocumentController, providedUri?: vscode.Uri): Promise<void> {
  return controller.runWithReference(async () => {
    const otherVersion = providedUri ? toDocumentVersion(providedUri) : await pickVersion(controller.uri);
    if (!otherVersion) return;
    try {
      await controller.comparison.start(otherVersion);
    } catch (error) {
      showError(otherVersion.uri, error);
      return;
    }
    await controller.showPage('Design');
  });
}

export const stopComparing = ({ comparison }: DocumentController): Promise<void> => comparison.stop();

/**
 * Source Control opens two graphs side by side. While `panel` shows the base version, the working file's
 * graph shows the differences.
 */
export async function compareWhilePanelOpen(
  registry: DocumentRegistry,
  baseUri: vscode.Uri,
  panel: vscode.WebviewPanel,
): Promise<void> {
  const controller = registry.getOrCreateController(vscode.Uri.file(baseUri.fsPath));
  const panelClosed = new Promise((resolve) => panel.onDidDispose(resolve));
  // Errors in the base version are reported by its own editor.
  await controller
    .runWithReference(async () => {
      await controller.comparison.start(toDocumentVersion(baseUri));
      await panelClosed;
      await controller.comparison.stop(baseUri);
    })
    .catch(() => undefined);
}
