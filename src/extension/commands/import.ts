import * as vscode from 'vscode';
import { toDocumentRelativePath } from '../../fs/paths';
import { getFileStem } from '../../model/file-names';
import type { WorkerClient } from '../../worker/client';
import { applyTextUpdate } from '../../worker/document-mirror';
import { resetHistory } from '../../run-history/history-index';
import { VIEW_TYPE } from '../document-type';
import { reportFailure } from '../log';
import { runWithProgress, showError } from '../notifications';
import { escapeUiText, getUriFileName } from '../ui-text';
import { createWorkerClient } from '../worker-factory';
import { findUnusedDocumentUri } from './new-network';
import { listFileItems, pickSheet, pickTable, SKIP_LABEL } from './pickers';
import { promptForClassEdit, promptForTableEdit } from './table-prompts';

async function pickModel(): Promise<vscode.Uri | undefined> {
  const browseItem = { label: '$(folder-opened) Browse…', uri: undefined };
  const fileItems = await listFileItems('**/*.onnx');
  const selection =
    fileItems.length > 0
      ? await vscode.window.showQuickPick([...fileItems, browseItem], { placeHolder: 'Which ONNX model?' })
      : browseItem;
  if (selection !== browseItem) return selection?.uri;
  return (await vscode.window.showOpenDialog({ filters: { 'ONNX models': ['onnx'] } }))?.at(0);
}

async function pickDestination(modelUri: vscode.Uri): Promise<vscode.Uri | undefined> {
  const findSiblingUri = (uri: vscode.Uri) =>
    findUnusedDocumentUri(vscode.Uri.joinPath(uri, '..'), getFileStem(uri.fsPath));
  const selection = await vscode.window.showSaveDialog({
    defaultUri: await findSiblingUri(modelUri),
    title: 'Save the network as',
  });
  // The dialog confirms overwriting only the exact name entered, so a derived name must be unused.
  return selection && (selection.path.endsWith('.mlp.json') ? selection : findSiblingUri(selection));
}

/** Prompts for the table, target and classes of the imported `text`, and returns it with them applied. */
async function attachTable(worker: WorkerClient, uri: vscode.Uri, text: string) {
  const document = { version: 1, getText: () => text };
  const skipItem = { label: SKIP_LABEL, description: 'import without a table' };
  const tableUri = (await pickTable('Which table does the model predict from?', [skipItem]))?.uri;
  const file = tableUri && toDocumentRelativePath(uri.fsPath, tableUri.fsPath);
  const sheet = file && (await pickSheet(worker, file));
  const { command, summary } =
    (sheet
      ? await promptForTableEdit(worker, document, { file, ...sheet })
      : await promptForClassEdit(worker, document)) ?? {};
  if (!command) return { text };
  const { edit, warning } = await worker.request('computeCommandEdit', { document, command });
  return { text: applyTextUpdate(text, [edit]), summary, warning };
}

/** Prompts for nothing if both the model and `destination` are passed. */
export async function runImportCommand(
  extensionUri: vscode.Uri,
  providedUri?: vscode.Uri,
  destination?: vscode.Uri,
): Promise<void> {
  const modelUri = providedUri ?? (await pickModel());
  const uri = modelUri && (destination ?? (await pickDestination(modelUri)));
  if (!uri) return;
  const worker = createWorkerClient(extensionUri, () => uri);
  try {
    const { text, diagnostics } = await runWithProgress(`Importing ${getUriFileName(modelUri)}`, () =>
      worker.request('importModel', { modelPath: toDocumentRelativePath(uri.fsPath, modelUri.fsPath) }),
    );
    // The model is imported even if its table is rejected, since one can be chosen later.
    const attached = destination
      ? undefined
      : await attachTable(worker, uri, text).catch((error: unknown) => {
          showError(uri, error);
          return undefined;
        });
    await vscode.workspace.fs.writeFile(uri, new TextEncoder().encode(attached?.text ?? text));
    await resetHistory(uri.fsPath);
    await vscode.commands.executeCommand('vscode.openWith', uri, VIEW_TYPE);
    if (attached?.summary) void vscode.window.showInformationMessage(escapeUiText(attached.summary));
    for (const { message } of diagnostics.concat(attached?.warning ?? []))
      void vscode.window.showWarningMessage(escapeUiText(message));
  } catch (error) {
    void vscode.window.showErrorMessage(escapeUiText(reportFailure(uri, error).message));
  } finally {
    worker.dispose();
  }
}
