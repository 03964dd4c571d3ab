// Predictions are displayed in the graph editor. The worker retains the full result for saving.

import type * as vscode from 'vscode';
import { getFileStem } from '../../model/file-names';
import type { EvaluationTable } from '../../worker/scored-model';
import type { DocumentController } from '../controllers/document-controller';
import { runWithProgress } from '../notifications';
import { pickTable } from './pickers';
import { promptAndSaveFile } from './save';
import { runTableTask, selectSheet } from './table-task';

/** The table of each document's latest predictions. Undefined for the document's own table. */
const predictedTables = new WeakMap<DocumentController, EvaluationTable | undefined>();

async function predictTable(controller: DocumentController, table?: EvaluationTable): Promise<void> {
  const request = { document: await controller.getDocument(), table };
  controller.views.showPredictions(
    await runWithProgress('MLP: Predict', () => controller.worker.request('predict', request)),
  );
  predictedTables.set(controller, table);
  await controller.showPage('Predictions');
}

/** Prompts for a table unless `tableUri` is passed. */
export const runPredictCommand = (controller: DocumentController, tableUri?: vscode.Uri): Promise<void> =>
  runTableTask(controller, async () => {
    const selection = tableUri
      ? { uri: tableUri }
      : await pickTable('Predict on which rows?', [{ label: 'The network’s own table' }]);
    const table = selection?.uri && (await selectSheet(controller, selection.uri));
    if (selection && (table || !selection.uri)) await predictTable(controller, table);
  });

export const predictAgain = (controller: DocumentController): Promise<void> =>
  runTableTask(controller, () => predictTable(controller, predictedTables.get(controller)));

export async function savePredictions(controller: DocumentController): Promise<void> {
  const tableStem = getFileStem(predictedTables.get(controller)?.file ?? controller.uri.fsPath);
  await controller.runWithReference(() =>
    promptAndSaveFile(controller.uri, `${tableStem}-predictions`, 'csv', async () => {
      const csv = await runWithProgress('MLP: Save Predictions', () =>
        controller.worker.request('getPredictionsCsv'),
      );
      return new Uint8Array(csv);
    }),
  );
}
