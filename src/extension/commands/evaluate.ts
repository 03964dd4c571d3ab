// Opens the Evaluate page, on the network's own splits or on another table.

import type * as vscode from 'vscode';
import type { DocumentController } from '../controllers/document-controller';
import { runWithProgress } from '../notifications';
import { pickTable } from './pickers';
import { runTableTask, selectSheet } from './table-task';

export const runEvaluateCommand = (controller: DocumentController, tableUri?: vscode.Uri): Promise<void> =>
  runTableTask(controller, async () => {
    const table = tableUri && (await selectSheet(controller, tableUri));
    if (tableUri && !table) return;
    if (table) {
      const request = { document: await controller.getDocument(), table };
      await runWithProgress('MLP: Evaluate', () =>
        controller.worker.request('checkEvaluationTable', request),
      );
    }
    controller.views.showEvaluation(table);
    await controller.showPage('Evaluate');
  });

export async function evaluateTable(controller: DocumentController): Promise<void> {
  const selection = await pickTable('Evaluate on which table?');
  if (selection?.uri) await runEvaluateCommand(controller, selection.uri);
}
