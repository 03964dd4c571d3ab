import * as vscode from 'vscode';

export const findOpenDocument = (uri: vscode.Uri): vscode.TextDocument | undefined =>
  vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());

const getTabUri = ({ input }: vscode.Tab): vscode.Uri | undefined =>
  input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom ? input.uri : undefined;

export function isInActiveTab(uri: vscode.Uri): boolean {
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  return activeTab !== undefined && getTabUri(activeTab)?.toString() === uri.toString();
}

/** Includes documents that are open without a tab, and tabs whose document has not been loaded. */
export const listOpenUris = (): vscode.Uri[] => [
  ...vscode.workspace.textDocuments.map(({ uri }) => uri),
  ...vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap((tab) => getTabUri(tab) ?? [])),
];
