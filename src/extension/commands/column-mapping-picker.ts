// The list in which the user checks and changes how a network's columns are matched to a table's.

import * as vscode from 'vscode';
import type { ColumnMapping } from '../../editing/column-references';
import type { Result } from '../../worker/handlers';
import { escapeUiText } from '../ui-text';

type TableComparison = Result<'compareTable'>;

const NO_COLUMN_LABEL = 'no column';

function describeMatches(
  { missingInputs, weightColumnCount }: TableComparison,
  matches: Map<string, string>,
): string {
  const lostCount = missingInputs.filter((name) => !matches.has(name)).length;
  if (lostCount === 0) return weightColumnCount > 0 ? 'keeps the weights' : '';
  return lostCount === weightColumnCount
    ? 'discards the weights'
    : `leaves ${lostCount} of ${weightColumnCount} inputs without a column`;
}

/** Assigns the picked column to `name`. If another name had that column, the two swap. */
async function changeMatch(
  name: string,
  matches: Map<string, string>,
  comparison: TableComparison,
): Promise<void> {
  const { candidates, unmatchedColumns, tableName } = comparison;
  const samples = new Map(candidates.map((candidate) => [candidate.name, candidate.sampleValues]));
  const items = unmatchedColumns.map((column) => ({
    column,
    label: escapeUiText(column),
    description: escapeUiText(samples.get(column) ?? ''),
  }));
  const selection = await vscode.window.showQuickPick(
    [...items, { column: undefined, label: `$(circle-slash) ${NO_COLUMN_LABEL}` }],
    { placeHolder: `Which column of ${tableName} is ${name}?`, ignoreFocusOut: true },
  );
  if (!selection) return;
  const setMatch = (key: string, column?: string) =>
    column === undefined ? matches.delete(key) : matches.set(key, column);
  for (const [otherName, column] of [...matches])
    if (column === selection.column) setMatch(otherName, matches.get(name));
  setMatch(name, selection.column);
}

/** Returns the suggested mapping with the user's changes, or undefined if cancelled. */
export async function reviewColumnMapping(comparison: TableComparison): Promise<ColumnMapping | undefined> {
  const { missingInputs, missingOthers, suggestedMapping, tableName } = comparison;
  const matches = new Map(suggestedMapping);
  const clearItem = { label: 'Match None', description: describeMatches(comparison, new Map()) };
  for (;;) {
    const acceptItem = { label: 'Use These Matches', description: describeMatches(comparison, matches) };
    const matchItems = [...missingInputs, ...missingOthers].map((name) => ({
      name,
      label: escapeUiText(name),
      description: `$(arrow-right) ${escapeUiText(matches.get(name) ?? NO_COLUMN_LABEL)}`,
    }));
    const separator = { label: 'select one to change it', kind: vscode.QuickPickItemKind.Separator };
    const selection = await vscode.window.showQuickPick<vscode.QuickPickItem & { name?: string }>(
      [acceptItem, ...(matches.size > 0 ? [clearItem] : []), separator, ...matchItems],
      {
        title: escapeUiText(`Match the network’s columns to those of ${tableName}`),
        placeHolder: 'Suggested by similar names, or else by position. Are these right?',
        ignoreFocusOut: true,
      },
    );
    if (selection === acceptItem) return [...matches];
    if (selection === clearItem) return [];
    if (selection?.name === undefined) return undefined;
    await changeMatch(selection.name, matches, comparison);
  }
}
