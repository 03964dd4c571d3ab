import * as vscode from 'vscode';
import type { NetworkDocument } from '../../document/schema';
import { serializeDocument } from '../../document/serialize';
import { createDocument, DOCUMENT_TEMPLATES, tryParseShape } from '../../document/templates';
import { getFileStem } from '../../model/file-names';
import { resetHistory } from '../../run-history/history-index';
import type { DocumentRegistry } from '../controllers/document-registry';
import { VIEW_TYPE } from '../document-type';
import { reportFailure } from '../log';
import { escapeUiText, getUriFileName } from '../ui-text';
import { promptForDataSpec } from './choose-data';
import { pickTable } from './pickers';

export async function findUnusedDocumentUri(directory: vscode.Uri, stem: string): Promise<vscode.Uri> {
  const existingNames = new Set(
    (await vscode.workspace.fs.readDirectory(directory)).map(([name]) => name.toLowerCase()),
  );
  let name = `${stem}.mlp.json`;
  for (let suffixNumber = 2; existingNames.has(name.toLowerCase()); suffixNumber++)
    name = `${stem}-${suffixNumber}.mlp.json`;
  return vscode.Uri.joinPath(directory, name);
}

async function createAndOpenDocument(uri: vscode.Uri, document: NetworkDocument): Promise<void> {
  await vscode.workspace.fs.writeFile(uri, new TextEncoder().encode(serializeDocument('', document)));
  await resetHistory(uri.fsPath);
  await vscode.commands.executeCommand('vscode.openWith', uri, VIEW_TYPE);
}

export async function createNetworkFromData(
  registry: DocumentRegistry,
  providedUri?: vscode.Uri,
): Promise<void> {
  const tableUri = providedUri ?? (await pickTable('Which table?'))?.uri;
  if (!tableUri) return;
  const findSiblingUri = () =>
    findUnusedDocumentUri(
      vscode.Uri.joinPath(tableUri, '..'),
      getFileStem(tableUri.fsPath.replace(/\.gz$/i, '')),
    );
  try {
    // Use the new document's worker, so that the table is already cached when the editor opens.
    const controller = registry.getOrCreateController(await findSiblingUri());
    await controller.runWithReference(async () => {
      const data = await promptForDataSpec(controller.worker, getUriFileName(tableUri));
      // A file with that name may have been created during the prompt.
      if (data) await createAndOpenDocument(await findSiblingUri(), { version: 1, data });
    });
  } catch (error) {
    void vscode.window.showErrorMessage(escapeUiText(reportFailure(tableUri, error).message));
  }
}

const FROM_TABLE_ITEM = { label: 'From a table…', detail: 'Your own CSV, xlsx, JSON, ARFF or Parquet file' };

/** Returns a template name, or a layer shape that the user entered. */
function pickTemplate(): Promise<string | undefined> {
  const templates = [
    ...Object.entries(DOCUMENT_TEMPLATES).map(([label, { detail }]) => ({ label, detail })),
    FROM_TABLE_ITEM,
  ];
  const picker = vscode.window.createQuickPick();
  picker.placeholder = 'Pick a template, or type a shape such as 2-8-8-1';
  picker.items = templates;
  picker.onDidChangeValue((input) => {
    const label = tryParseShape(input)?.join('-');
    picker.items = label
      ? [{ label, detail: 'This shape, on a toy dataset until you choose your own', alwaysShow: true }]
      : templates;
  });
  return new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems.at(0)?.label));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

export async function createNetworkFromTemplate(): Promise<void> {
  const template = await pickTemplate();
  if (template === FROM_TABLE_ITEM.label) await vscode.commands.executeCommand('mlp.newFromData');
  if (template === undefined || template === FROM_TABLE_ITEM.label) return;
  const directory = vscode.workspace.workspaceFolders?.at(0)?.uri;
  const targetUri = directory
    ? await findUnusedDocumentUri(directory, template.toLowerCase().slice(0, 40))
    : await vscode.window.showSaveDialog({ filters: { Networks: ['mlp.json'] } });
  if (targetUri)
    await createAndOpenDocument(
      targetUri.with({ path: targetUri.path.replace(/(\.mlp)?(\.json)?$/, '.mlp.json') }),
      createDocument(template),
    );
}
