// File operations as the Explorer performs them, and the state of the networks that they affect.

import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { waitUntil } from '../support/wait-until';
import {
  executeCommand,
  extension,
  findController,
  getWorkspaceUri,
  LARGE_LAYERS,
  openText,
  TABLE_CSV,
  writeWorkspaceFile,
} from './support';

async function applyFileEdit(buildEdit) {
  const edit = new vscode.WorkspaceEdit();
  buildEdit(edit);
  assert.ok(await vscode.workspace.applyEdit(edit));
}

async function waitForRelocation(performOperation) {
  const { relocationTracker } = extension.exports.studio;
  const previousQueue = relocationTracker.taskQueue;
  await performOperation();
  await waitUntil(() => relocationTracker.taskQueue !== previousQueue, 'the event');
  await relocationTracker.taskQueue;
}

export const renameFiles = (...pairs) =>
  applyFileEdit((edit) =>
    pairs.forEach(([from, to]) => edit.renameFile(getWorkspaceUri(from), getWorkspaceUri(to))),
  );
export const moveFiles = (...pairs) => waitForRelocation(() => renameFiles(...pairs));
export const deleteFile = (name) => applyFileEdit((edit) => edit.deleteFile(getWorkspaceUri(name)));
export const createFile = (name, text) =>
  waitForRelocation(() =>
    applyFileEdit((edit) => edit.createFile(getWorkspaceUri(name), { contents: Buffer.from(text) })),
  );

export async function trainAndSave(name, content) {
  const document = await openText(content, name);
  await executeCommand('mlp.train');
  await document.save();
  await findController(document.uri).waitForPendingTasks();
  return document;
}

export function trainInDirectory(name) {
  writeWorkspaceFile(`${name}/table.csv`, TABLE_CSV);
  return trainAndSave(`${name}/net.mlp.json`, {
    data: { file: 'table.csv', targets: ['y'] },
    layers: LARGE_LAYERS,
    training: { epochs: 1 },
  });
}

export function countRuns(name) {
  const controller = extension.exports.studio.registry.getOrCreateController(getWorkspaceUri(name));
  return controller.enqueueTask(async () => (await controller.history.listRuns()).runs.length);
}

/** The status is `trained` only if the table and all weights match the last run. */
export async function getStatusAndRunCount(name) {
  const uri = getWorkspaceUri(name);
  await vscode.window.showTextDocument(uri, { preview: false });
  const controller = await waitUntil(() => findController(uri), 'the controller');
  await controller.refresh();
  const { problem, view } = controller.views.content;
  return [problem?.message ?? view.status, await countRuns(name)];
}
