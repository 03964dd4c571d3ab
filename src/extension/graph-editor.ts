import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { WebviewMethods } from '../protocol/messages';
import { createRpcChannel } from '../protocol/rpc';
import { compareWhilePanelOpen } from './commands/compare';
import type { DocumentRegistry } from './controllers/document-registry';
import { DraftEditHolder } from './draft-edit';
import { isDiffBaseUri } from './git';
import { reportFailure } from './log';
import { createWebviewHandlers } from './webview-handlers';

function renderWebviewHtml(webview: vscode.Webview, distUri: vscode.Uri): string {
  const nonce = randomUUID();
  const getResourceUrl = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(distUri, name)).toString();
  const contentSecurityPolicy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource} 'nonce-${nonce}'; font-src ${webview.cspSource}; img-src data:`;
  // The UI toolkit reads the nonce from its meta element. Cytoscape adds no style element if it finds its own.
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy}">
    <meta property="csp-nonce" content="${nonce}">
    <meta id="__________cytoscape_stylesheet">
    <link rel="stylesheet" href="${getResourceUrl('webview.css')}">
  </head>
  <body><script type="module" nonce="${nonce}" src="${getResourceUrl('webview.js')}"></script></body>
</html>`;
}

export function resolveGraphEditor(
  registry: DocumentRegistry,
  uri: vscode.Uri,
  panel: vscode.WebviewPanel,
): void {
  const distUri = vscode.Uri.joinPath(registry.extensionUri, 'dist');
  const initialController = registry.getOrCreateController(uri);
  // The panel's controller changes if another document is renamed to this URI.
  const getController = () =>
    registry.allControllers.find(({ views }) => views.hasPanel(panel)) ?? initialController;
  const draftHolder = new DraftEditHolder(panel, getController);
  const subscriptions = [vscode.Disposable.from(draftHolder)];
  const channel = createRpcChannel<WebviewMethods>(createWebviewHandlers(panel, getController, draftHolder), {
    // VS Code discards the page of a hidden panel, and the next page asks for the state again.
    post: (message) => panel.visible && panel.webview.postMessage(message),
    subscribe: (listener) => subscriptions.push(panel.webview.onDidReceiveMessage(listener)),
    onError: (error, method) => reportFailure(getController().uri, error, `Request ${method}`),
  });
  initialController.views.addPanel(panel, channel.notify);
  subscriptions.push(
    panel.onDidChangeViewState(() => getController().run.sendThrottle()),
    panel.onDidDispose(() => {
      const controller = getController();
      channel.close();
      for (const subscription of subscriptions) subscription.dispose();
      controller.views.removePanel(panel);
      controller.run.sendThrottle();
      controller.releaseIfUnused();
    }),
  );
  panel.webview.options = { enableScripts: true, localResourceRoots: [distUri] };
  panel.webview.html = renderWebviewHtml(panel.webview, distUri);
  void initialController.refresh();
  if (isDiffBaseUri(uri)) void compareWhilePanelOpen(registry, uri, panel);
}
