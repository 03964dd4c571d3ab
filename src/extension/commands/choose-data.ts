import * as vscode from 'vscode';
import type { NetworkDocument } from '../../document/schema';
import { TOY_DATASETS } from '../../document/templates';
import { toDocumentRelativePath } from '../../fs/paths';
import type { WorkerClient } from '../../worker/client';
import type { DocumentController } from '../controllers/document-controller';
import { runWithProgress, showError, showErrorDiagnostic } from '../notifications';
import { pickSheet, pickTable, pickTargets } from './pickers';
import { promptForClassEdit, promptForTableEdit, type PromptedEdit } from './table-prompts';

export async function promptForDataSpec(
  worker: WorkerClient,
  dataPath: string,
): Promise<NetworkDocument['data'] | undefined> {
  const selection = await pickSheet(worker, dataPath);
  if (!selection) return undefined;
  const targets = await pickTargets(
    await runWithProgress(`Reading ${dataPath}`, () =>
      worker.request('listFileColumns', { dataPath, ...selection }),
    ),
  );
  return targets && { file: dataPath, ...selection, targets };
}

const INLINE_ROWS_ITEM = {
  label: 'Rows that you type',
  description: 'on the Data page, for the current layer sizes',
};

async function promptAndApplyEdit(
  controller: DocumentController,
  promptForEdit: () => Promise<PromptedEdit | undefined>,
): Promise<void> {
  try {
    await controller.runWithReference(async () => {
      const { command, summary } = (await promptForEdit()) ?? {};
      if (!command) return;
      const diagnostic = await controller.applyEditCommand(command);
      // Wait for the refresh, which would clear a status message posted before it.
      await controller.waitForPendingTasks();
      if (diagnostic?.severity === 'error') {
        showErrorDiagnostic(controller.uri, diagnostic);
        return;
      }
      const message = [summary, diagnostic?.message].filter(Boolean).join(' ');
      if (message)
        controller.views.notifyAll('showStatus', {
          code: 'columns-matched',
          severity: 'info',
          ...diagnostic,
          message,
        });
    });
  } catch (error) {
    showError(controller.uri, error);
  }
}

async function promptForFileEdit(controller: DocumentController, tableUri: vscode.Uri) {
  const { worker, uri } = controller;
  const file = toDocumentRelativePath(uri.fsPath, tableUri.fsPath);
  const document = await controller.getDocument();
  if (document.getText().trim() !== '') {
    const sheet = await pickSheet(worker, file);
    return sheet && promptForTableEdit(worker, document, { file, ...sheet });
  }
  const data = await promptForDataSpec(worker, file);
  return data && ({ command: { kind: 'setData', data } } satisfies PromptedEdit);
}

/** Prompts for a data file, a toy dataset or inline rows, and sets the document's `data`. */
export function chooseData(controller: DocumentController): Promise<void> {
  return promptAndApplyEdit(controller, async () => {
    const toyDatasetItems = Object.entries(TOY_DATASETS).map(([label, data]) => ({
      label,
      description: 'toy dataset',
      data,
    }));
    const selection = await pickTable('Which table should the network learn?', [
      INLINE_ROWS_ITEM,
      ...toyDatasetItems,
    ]);
    if (selection === INLINE_ROWS_ITEM) return { command: { kind: 'useInlineRows' } };
    if (selection?.uri) return promptForFileEdit(controller, selection.uri);
    const data = toyDatasetItems.find(({ label }) => label === selection?.label)?.data;
    return data && { command: { kind: 'setData', data } };
  });
}

/** Links the document to its table after that has moved. */
export function findTable(controller: DocumentController, providedUri?: vscode.Uri): Promise<void> {
  return promptAndApplyEdit(controller, async () => {
    const tableUri = providedUri ?? (await pickTable('Where is the table now?'))?.uri;
    return tableUri && promptForFileEdit(controller, tableUri);
  });
}

/** Prompts for the columns of the current table that replace those which it no longer has. */
export const matchColumns = (controller: DocumentController): Promise<void> =>
  promptAndApplyEdit(controller, async () =>
    promptForTableEdit(controller.worker, await controller.getDocument()),
  );

/** Prompts for the classes of an imported model. */
export const nameClasses = (controller: DocumentController): Promise<void> =>
  promptAndApplyEdit(controller, async () =>
    promptForClassEdit(controller.worker, await controller.getDocument()),
  );

/** Prompts for target columns of the current table, and sets `data.targets`. */
export function chooseTargets(controller: DocumentController): Promise<void> {
  return promptAndApplyEdit(controller, async () => {
    const value = await pickTargets(
      await controller.worker.request('listDocumentColumns', { document: await controller.getDocument() }),
    );
    return value && { command: { kind: 'setSetting', path: ['data', 'targets'], value } };
  });
}
