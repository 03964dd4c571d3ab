import * as vscode from 'vscode';
import { isNetworkUri } from '../document-type';
import { DIAGNOSTIC_SOURCE } from '../text-diagnostics';
import { DocumentController } from './document-controller';

/** Returns the path of `uri` after `baseUri`, or undefined if `uri` is neither `baseUri` nor inside it. */
function getPathSuffix(uri: vscode.Uri, baseUri: vscode.Uri): string | undefined {
  const isWithin = `${uri.toString()}/`.startsWith(`${baseUri.toString()}/`);
  return isWithin ? uri.path.slice(baseUri.path.length) : undefined;
}

/** Holds a `DocumentController` for each document in use. */
export class DocumentRegistry {
  private readonly controllers = new Set<DocumentController>();
  private readonly diagnostics = vscode.languages.createDiagnosticCollection(DIAGNOSTIC_SOURCE);
  private readonly subscriptions = [
    this.diagnostics,
    vscode.window.onDidChangeVisibleTextEditors(() => this.syncTextEditors()),
    vscode.workspace.onDidChangeTextDocument((event) => {
      const controller = this.findController(event.document.uri);
      controller?.handleTextChange(event);
      // The file may have been replaced with another network, or `mlp` may have added a run.
      if (!event.document.isDirty && event.contentChanges.length > 0) controller?.history.notifyRunsChanged();
    }),
    vscode.workspace.onDidDeleteFiles(({ files }) => {
      for (const { uri, run, studies } of this.allControllers) {
        if (files.every((deletedUri) => getPathSuffix(uri, deletedUri) === undefined)) continue;
        run.stop();
        studies.stop();
      }
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      for (const controller of this.allControllers) void controller.refresh();
    }),
  ];

  constructor(readonly extensionUri: vscode.Uri) {
    this.syncTextEditors();
  }

  get allControllers(): DocumentController[] {
    return [...this.controllers];
  }

  findController(uri: vscode.Uri): DocumentController | undefined {
    return this.allControllers.find((controller) => controller.uri.toString() === uri.toString());
  }

  getOrCreateController(uri: vscode.Uri): DocumentController {
    const controller: DocumentController =
      this.findController(uri) ??
      new DocumentController(uri, this.extensionUri, this.diagnostics, () =>
        this.controllers.delete(controller),
      );
    this.controllers.add(controller);
    return controller;
  }

  /** A renamed document retains its controller, so its worker and run continue. */
  handleRenames(renames: vscode.FileRenameEvent['files']): void {
    for (const { oldUri, newUri } of renames) {
      for (const controller of this.allControllers) {
        const pathSuffix = getPathSuffix(controller.uri, oldUri);
        if (pathSuffix === undefined) continue;
        const uri = newUri.with({ path: newUri.path + pathSuffix });
        // An editor for the new URI can open before VS Code fires the rename event.
        const duplicateController = this.findController(uri);
        if (duplicateController) {
          controller.views.adoptPanels(duplicateController.views);
          duplicateController.dispose();
          this.controllers.delete(duplicateController);
        }
        controller.moveTo(uri);
      }
    }
    this.syncTextEditors();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.allControllers.map(({ run }) => run.saveRunOnShutdown()));
    for (const disposable of [...this.allControllers, ...this.subscriptions]) disposable.dispose();
  }

  private syncTextEditors(): void {
    const uris = vscode.window.visibleTextEditors.map(({ document }) => document.uri);
    const visibleControllers = new Set(
      uris
        .filter((uri) => isNetworkUri(uri) && uri.scheme !== 'git')
        .map((uri) => this.getOrCreateController(uri)),
    );
    for (const controller of this.allControllers)
      controller.setTextEditorVisible(visibleControllers.has(controller));
  }
}
