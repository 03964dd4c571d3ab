import * as vscode from 'vscode';
import type { WorkerClient } from '../../worker/client';
import type { TargetCandidate } from '../../worker/target-candidates';
import { isNetworkUri, NETWORK_GLOB } from '../document-type';
import { escapeUiText, getUriFileName } from '../ui-text';

const TEXT_TABLE_EXTENSIONS = ['csv', 'tsv', 'jsonl', 'ndjson', 'arff', 'data'];
const TABLE_EXTENSIONS = [...TEXT_TABLE_EXTENSIONS, 'xlsx', 'xlsm', 'parquet', 'pq'];
const TABLE_GLOB = `**/*.{${[...TABLE_EXTENSIONS, ...TEXT_TABLE_EXTENSIONS.map((name) => `${name}.gz`)].join()}}`;
const MAX_LISTED_FILES = 200;
export const SKIP_LABEL = 'Skip';

const createFileItem = (uri: vscode.Uri) => ({
  label: escapeUiText(getUriFileName(uri)),
  description: escapeUiText(vscode.workspace.asRelativePath(uri)),
  uri,
});

export async function listFileItems(glob: string) {
  const uris = await vscode.workspace.findFiles(glob, '**/node_modules/**', MAX_LISTED_FILES);
  return uris.map(createFileItem).sort((a, b) => a.description.localeCompare(b.description));
}

/** Returns the URI of the network in the active graph or text editor. */
export function getActiveNetworkUri(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const uri =
    input instanceof vscode.TabInputCustom || input instanceof vscode.TabInputText ? input.uri : undefined;
  return uri && isNetworkUri(uri) ? uri : undefined;
}

export async function pickNetwork(): Promise<vscode.Uri | undefined> {
  const items = await listFileItems(NETWORK_GLOB);
  if (items.length > 0)
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Which network?' }))?.uri;
  void vscode.window.showInformationMessage(
    'There is no .mlp.json file here. Start with MLP: New Network, or MLP: New Network from Data.',
  );
  return undefined;
}

/** Returns undefined if cancelled. For one of `extraItems`, the result has a `label` and no `uri`. */
export async function pickTable(
  placeHolder: string,
  extraItems: readonly vscode.QuickPickItem[] = [],
): Promise<{ label?: string; uri?: vscode.Uri } | undefined> {
  const browseItem = { label: '$(folder-opened) Browse…' };
  const directoryItem = { label: '$(folder-opened) Directory of Parquet files…' };
  const items = [...extraItems, ...(await listFileItems(TABLE_GLOB)), browseItem, directoryItem];
  const selection = await vscode.window.showQuickPick(items, { placeHolder });
  if (selection !== browseItem && selection !== directoryItem) return selection;
  const uris = await vscode.window.showOpenDialog(
    selection === directoryItem
      ? { canSelectFiles: false, canSelectFolders: true }
      : { filters: { Tables: [...TABLE_EXTENSIONS, 'json', 'txt', 'dat', 'gz'] } },
  );
  return uris && { uri: uris[0] };
}

/** Prompts only for a workbook with multiple sheets. Returns undefined if cancelled. */
export async function pickSheet(
  worker: WorkerClient,
  dataPath: string,
): Promise<{ sheet?: string } | undefined> {
  const sheets = await worker.request('listSheets', { dataPath });
  if (sheets.length < 2) return {};
  const items = sheets.map((sheet) => ({ sheet, label: escapeUiText(sheet) }));
  const selection = await vscode.window.showQuickPick(items, { placeHolder: 'Which sheet?' });
  return selection && { sheet: selection.sheet };
}

type ColumnItem = vscode.QuickPickItem & { readonly column?: TargetCandidate };

const MULTIPLE_COLUMNS_ITEM: ColumnItem = {
  label: '$(checklist) Several columns…',
  description: 'of numbers',
};
const INELIGIBLE_SEPARATOR: ColumnItem = {
  label: 'cannot be predicted',
  kind: vscode.QuickPickItemKind.Separator,
};

const createColumnItem = (column: TargetCandidate) => ({
  column,
  label: `${column.rejectionReason ? '$(circle-slash) ' : ''}${escapeUiText(column.name)}`,
  description: escapeUiText(column.rejectionReason ?? column.sampleValues),
});

/** If an ineligible column is accepted, the picker stays open and shows the reason. */
function pickEligibleColumn(items: readonly ColumnItem[], title?: string): Promise<ColumnItem | undefined> {
  const picker = vscode.window.createQuickPick<ColumnItem>();
  picker.title = title;
  picker.placeholder = 'Which column should the network predict?';
  picker.items = items;
  return new Promise<ColumnItem | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const selection = picker.selectedItems.at(0);
      const { name = '', rejectionReason } = selection?.column ?? {};
      if (rejectionReason) picker.title = escapeUiText(`${name} cannot be predicted: ${rejectionReason}`);
      else if (selection) resolve(selection);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

/**
 * Returns the selected names, or undefined if cancelled. `columns` has the most likely target first.
 * @param options.defaultTargets If set, adds a Skip item that selects these.
 */
export async function pickTargets(
  columns: readonly TargetCandidate[],
  { title, defaultTargets }: { title?: string; defaultTargets?: string[] } = {},
): Promise<string[] | undefined> {
  const skipItem = {
    label: SKIP_LABEL,
    description: escapeUiText(`use ${defaultTargets?.join(', ') ?? ''}`),
  };
  const eligibleItems = columns.filter(({ rejectionReason }) => !rejectionReason).map(createColumnItem);
  const ineligibleItems = columns.filter(({ rejectionReason }) => rejectionReason).map(createColumnItem);
  const numericItems = eligibleItems.filter(({ column }) => column.isNumber);
  const multiSelectItems = numericItems.length > 1 ? [MULTIPLE_COLUMNS_ITEM] : [];
  const selection = await pickEligibleColumn(
    [
      ...eligibleItems.slice(0, 1),
      ...multiSelectItems,
      ...eligibleItems.slice(1),
      ...(defaultTargets ? [skipItem] : []),
      INELIGIBLE_SEPARATOR,
      ...ineligibleItems,
    ],
    title,
  );
  if (selection === skipItem) return defaultTargets;
  if (selection !== MULTIPLE_COLUMNS_ITEM) return selection?.column && [selection.column.name];
  const selectedItems = await vscode.window.showQuickPick(numericItems, {
    placeHolder: 'Which columns should the network predict?',
    canPickMany: true,
  });
  return selectedItems?.length ? selectedItems.map(({ column }) => column.name) : undefined;
}
