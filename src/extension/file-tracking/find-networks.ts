// Finds network files. Included in both extension bundles.

import * as vscode from 'vscode';
import { isNetworkUri, NETWORK_GLOB } from '../document-type';

export const findWorkspaceNetworks = (maxCount?: number): Thenable<vscode.Uri[]> =>
  vscode.workspace.findFiles(NETWORK_GLOB, '**/node_modules/**', maxCount);

/** Copying or restoring a directory fires one event, which does not list the files in it. */
export async function findCreatedNetworks(uri: vscode.Uri): Promise<vscode.Uri[]> {
  if (isNetworkUri(uri)) return [uri];
  const stats = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
  if (!stats || !(stats.type & vscode.FileType.Directory)) return [];
  return vscode.workspace.findFiles(new vscode.RelativePattern(uri, NETWORK_GLOB), null);
}
