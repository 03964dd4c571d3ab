// Entry point of the extension's main bundle, which is loaded lazily.

import * as vscode from 'vscode';
import { createCommandHandlers, type CommandHandlers } from './commands';
import { DocumentRegistry } from './controllers/document-registry';
import { RelocationTracker } from './file-tracking/relocation-tracker';
import { registerSaveListeners } from './file-tracking/save-listeners';
import { restoreTableAliases } from './file-tracking/table-aliases';
import { registerWeightFileListeners } from './file-tracking/weight-files';
import { resolveGraphEditor } from './graph-editor';
import { registerLanguageFeatures } from './language-features';
import { outputChannel } from './log';

export interface ExtensionServices {
  readonly registry: DocumentRegistry;
  readonly relocationTracker: RelocationTracker;
  readonly commands: CommandHandlers;
  resolveGraphEditor(uri: vscode.Uri, panel: vscode.WebviewPanel): void;
  close(): Promise<void>;
}

export function createExtensionServices(context: vscode.ExtensionContext): ExtensionServices {
  restoreTableAliases(context.workspaceState);
  const registry = new DocumentRegistry(context.extensionUri);
  const [relocationTracker, commands] = [
    new RelocationTracker(registry),
    createCommandHandlers(context, registry),
  ];
  context.subscriptions.push(
    registerLanguageFeatures(registry),
    registerWeightFileListeners(registry),
    registerSaveListeners(registry, relocationTracker),
    // Only a quick fix uses this command, so the manifest does not list it.
    vscode.commands.registerCommand('mlp.findTable', commands['mlp.findTable']),
  );
  return {
    registry,
    relocationTracker,
    commands,
    resolveGraphEditor: (uri, panel) => resolveGraphEditor(registry, uri, panel),
    close: () => registry.close().finally(() => outputChannel.dispose()),
  };
}
