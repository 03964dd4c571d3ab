import * as vscode from 'vscode';
import type { NetworkDocument } from '../../document/schema';
import { resetHistory } from '../../run-history/history-index';
import { VIEW_TYPE } from '../document-type';
import { findUnusedDocumentUri } from './new-network';

const DOCUMENT_SUFFIX = '.mlp.json';
const EXAMPLES_DIRECTORY = 'mlp-examples';

async function listExamples(directory: vscode.Uri) {
  const names = (await vscode.workspace.fs.readDirectory(directory))
    .map(([name]) => name)
    .filter((name) => name.endsWith(DOCUMENT_SUFFIX));
  return Promise.all(
    names.map(async (name) => {
      const bytes = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(directory, name));
      const { description, data } = JSON.parse(new TextDecoder().decode(bytes)) as NetworkDocument;
      return { label: name.slice(0, -DOCUMENT_SUFFIX.length), detail: description, bytes, table: data.file };
    }),
  );
}

/** Copies an example and its table to the workspace, or else to global storage, and opens the copy. */
export async function openExample(
  { extensionUri, globalStorageUri }: vscode.ExtensionContext,
  name?: unknown,
): Promise<void> {
  const sourceDirectory = vscode.Uri.joinPath(extensionUri, 'examples');
  const examples = await listExamples(sourceDirectory);
  const example =
    examples.find(({ label }) => label === name) ??
    (await vscode.window.showQuickPick(examples, { placeHolder: 'Which example?', matchOnDetail: true }));
  if (!example) return;
  const { fs, workspaceFolders } = vscode.workspace;
  const directory = vscode.Uri.joinPath(
    workspaceFolders?.at(0)?.uri ?? vscode.Uri.file(globalStorageUri.fsPath),
    EXAMPLES_DIRECTORY,
  );
  await fs.createDirectory(directory);
  const { table } = example;
  // Do not overwrite an existing table, which the user may have modified.
  if (table !== undefined && !(await fs.readDirectory(directory)).some(([entryName]) => entryName === table))
    await fs.writeFile(
      vscode.Uri.joinPath(directory, table),
      await fs.readFile(vscode.Uri.joinPath(sourceDirectory, table)),
    );
  const copyUri = await findUnusedDocumentUri(directory, example.label);
  await fs.writeFile(copyUri, example.bytes);
  await resetHistory(copyUri.fsPath);
  await vscode.commands.executeCommand('vscode.openWith', copyUri, VIEW_TYPE);
}
