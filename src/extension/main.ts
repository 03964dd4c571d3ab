// The extension's entry point. VS Code activates it in every window, so that it sees a table being renamed.
// The main bundle is loaded lazily, when a network is first used.

import { createRequire } from 'node:module';
import * as vscode from 'vscode';
import { isNetworkUri, VIEW_TYPE } from './document-type';
import { findCreatedNetworks, findWorkspaceNetworks } from './file-tracking/find-networks';
import type * as Studio from './studio';

interface Manifest {
  readonly contributes: { readonly commands: readonly { readonly command: string }[] };
}

const extensionApi: { studio?: Studio.ExtensionServices } = {};

export function activate(context: vscode.ExtensionContext): { readonly studio?: Studio.ExtensionServices } {
  const getStudio = () =>
    (extensionApi.studio ??= (
      createRequire(__filename)('./studio.cjs') as typeof Studio
    ).createExtensionServices(context));
  const loadIfNetwork = ({ uri }: vscode.TextDocument) => isNetworkUri(uri) && getStudio();
  const { commands } = (context.extension.packageJSON as Manifest).contributes;

  context.subscriptions.push(
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, (...args: unknown[]) =>
        getStudio().commands[command](...args),
      ),
    ),
    vscode.window.registerCustomEditorProvider(
      VIEW_TYPE,
      { resolveCustomTextEditor: ({ uri }, panel) => getStudio().resolveGraphEditor(uri, panel) },
      { supportsMultipleEditorsPerDocument: true },
    ),
    vscode.workspace.onDidOpenTextDocument(loadIfNetwork),
    vscode.workspace.onDidCreateFiles(async ({ files }) => {
      for (const uri of (await Promise.all(files.map(findCreatedNetworks))).flat())
        getStudio().relocationTracker.handleCreate(uri);
    }),
    vscode.workspace.onDidRenameFiles(async ({ files }) => {
      // Any file or directory may be a table, so only a workspace without networks is unaffected.
      if (!extensionApi.studio && (await findWorkspaceNetworks(1)).length === 0) return;
      getStudio().relocationTracker.handleRenames(files);
    }),
  );
  vscode.workspace.textDocuments.forEach(loadIfNetwork);
  return extensionApi;
}

/** VS Code awaits this for up to five seconds, but disposes of the subscriptions immediately. */
export async function deactivate(): Promise<void> {
  await extensionApi.studio?.close();
}
