// The prompts that link a network to a table: its targets, its columns, and an imported model's classes.

import * as vscode from 'vscode';
import type { ColumnMapping } from '../../editing/column-references';
import type { EditCommand } from '../../editing/commands';
import type { TableSource } from '../../editing/table-source';
import { formatPercent } from '../../util/format';
import { formatTruncatedList, quoteString } from '../../util/text';
import type { ClassProposal } from '../../worker/class-proposal';
import type { WorkerClient } from '../../worker/client';
import type { VersionedDocument } from '../../worker/document-mirror';
import { runWithProgress } from '../notifications';
import { escapeUiText } from '../ui-text';
import { reviewColumnMapping } from './column-mapping-picker';
import { pickTargets } from './pickers';

export interface PromptedEdit {
  readonly command: EditCommand;
  /** Says how the columns and classes were matched. */
  readonly summary?: string;
}

const MAX_LISTED_MATCHES = 4;

/** Returns undefined if cancelled. An empty answer accepts the proposal, or gives no classes for numeric outputs. */
async function promptForClasses(proposal: ClassProposal): Promise<readonly string[] | undefined> {
  const { classCount, classes, tableLabels, mayBeRegression, accuracy } = proposal;
  const separator = classes.some((label) => label.includes(',')) ? ';' : ',';
  const defaultClasses = mayBeRegression ? [] : classes;
  const parseClasses = (text: string) =>
    text.trim() === '' ? defaultClasses : text.split(separator).map((label) => label.trim());
  function validateInput(text: string): string | undefined {
    const labels = parseClasses(text);
    if (labels.length === 0) return undefined;
    if (labels.length !== classCount || new Set(labels.filter(Boolean)).size !== classCount)
      return `Enter ${classCount} different classes, separated by "${separator}".`;
    const missingLabel = tableLabels.find((label) => !labels.includes(label));
    return missingLabel && escapeUiText(`The table also has the class ${quoteString(missingLabel)}.`);
  }
  const text = await vscode.window.showInputBox({
    title: `Name the ${classCount} classes, in the order of the model’s outputs`,
    prompt: [
      accuracy !== undefined &&
        `In the proposed order, the model is right on ${formatPercent(accuracy)} of the rows.`,
      mayBeRegression ? 'Leave this empty if the model predicts numbers.' : 'Leave this empty to skip.',
    ]
      .filter(Boolean)
      .join(' '),
    value: classes.join(`${separator} `),
    ignoreFocusOut: true,
    validateInput,
  });
  return text === undefined ? undefined : parseClasses(text);
}

const describeClasses = (classes: readonly string[]): string =>
  `The classes, in output order, are ${formatTruncatedList(classes.map(quoteString))}.`;

function describeMapping(tableName: string, mapping: ColumnMapping, sharedCount: number): string {
  if (mapping.length === 0) return `The columns of ${tableName} were matched by name.`;
  const matches = mapping.map(([oldName, newName]) => `${quoteString(newName)} for ${quoteString(oldName)}`);
  const otherColumns = sharedCount > 0 ? ' The other columns were matched by name.' : '';
  return `The network uses ${formatTruncatedList(matches, MAX_LISTED_MATCHES)}.${otherColumns}`;
}

/** Prompts for the classes of an imported model. Returns undefined if it cannot have any, or gets none. */
export async function promptForClassEdit(
  worker: WorkerClient,
  document: VersionedDocument,
): Promise<PromptedEdit | undefined> {
  const proposal = await worker.request('proposeClasses', { document });
  const classes = proposal && (await promptForClasses(proposal));
  return classes?.length
    ? { command: { kind: 'setClasses', classes }, summary: describeClasses(classes) }
    : undefined;
}

/**
 * Prompts only for what the names of the columns leave open. Returns undefined if cancelled.
 * @param source Default: the document's table.
 */
export async function promptForTableEdit(
  worker: WorkerClient,
  document: VersionedDocument,
  source?: TableSource,
): Promise<PromptedEdit | undefined> {
  const compareTable = (targets?: readonly string[]) =>
    runWithProgress('Reading the table', () => worker.request('compareTable', { document, source, targets }));
  const initial = await compareTable();
  const { tableName, missingTargets, defaultTargets, weightColumnCount } = initial;
  const title =
    weightColumnCount > 0 && !initial.isRelated
      ? escapeUiText(`The weights are discarded unless ${tableName} has the network’s inputs`)
      : undefined;
  const targets =
    missingTargets.length > 0
      ? await pickTargets(initial.candidates, { title, defaultTargets })
      : initial.targets;
  if (!targets) return undefined;
  const comparison = missingTargets.length > 0 ? await compareTable(targets) : initial;
  const data = { ...(source ?? comparison.source), targets };
  if (!comparison.isRelated) return { command: { kind: 'setData', data } };

  const { missingInputs, missingOthers, unmatchedColumns, suggestedMapping, sharedCount } = comparison;
  const needsReview = missingInputs.length + missingOthers.length > 0 && unmatchedColumns.length > 0;
  const columnMapping = needsReview ? await reviewColumnMapping(comparison) : suggestedMapping;
  if (!columnMapping) return undefined;

  const proposal =
    targets.length === 1
      ? await worker.request('proposeClasses', { document, source, target: targets[0], columnMapping })
      : undefined;
  const classes = proposal && !proposal.coversTable ? await promptForClasses(proposal) : [];
  if (!classes) return undefined;
  const summary = describeMapping(tableName, columnMapping, sharedCount);
  return classes.length > 0
    ? {
        command: { kind: 'setData', data, columnMapping, classes },
        summary: `${summary} ${describeClasses(classes)}`,
      }
    : { command: { kind: 'setData', data, columnMapping }, summary };
}
