// The steps that Evaluate and Predict share for a table that the document does not name.

import type * as vscode from 'vscode';
import { toDocumentRelativePath } from '../../fs/paths';
import type { EvaluationTable } from '../../worker/scored-model';
import type { DocumentController } from '../controllers/document-controller';
import { showError } from '../notifications';
import { pickSheet } from './pickers';

/** Keeps `controller` alive during `task`, and shows its error as a notification. */
export const runTableTask = (controller: DocumentController, task: () => Promise<void>): Promise<void> =>
  controller.runWithReference(() => task().catch((error: unknown) => showError(controller.uri, error)));

/** Prompts only for a workbook with multiple sheets. Returns undefined if cancelled. */
export async function selectSheet(
  { worker, uri }: DocumentController,
  tableUri: vscode.Uri,
): Promise<EvaluationTable | undefined> {
  const selection = await pickSheet(worker, toDocumentRelativePath(uri.fsPath, tableUri.fsPath));
  return selection && { file: tableUri.fsPath, ...selection };
}
