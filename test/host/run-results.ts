import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import * as vscode from 'vscode';
import { waitUntil } from '../support/wait-until';
import {
  closeAllEditors,
  executeCommand,
  openGraph,
  parseText,
  SHORT_DOCUMENT,
  startEndlessRun,
  writeWorkspaceFile,
} from './support';

async function crashWorker(controller) {
  await controller.waitForPendingTasks();
  await controller.worker.thread.terminate();
  await controller.waitForPendingTasks();
}

async function trainGraph(name) {
  const controller = await openGraph(writeWorkspaceFile(name, SHORT_DOCUMENT));
  await executeCommand('mlp.train');
  return { controller, document: await controller.getDocument() };
}

describe('run results', () => {
  afterEach(closeAllEditors);

  it('applies a pending result and resets it, each after a worker crash', async () => {
    const { document, controller, completion } = await startEndlessRun();
    const edit = new vscode.WorkspaceEdit();
    edit.insert(document.uri, new vscode.Position(1, 0), '"layers": [{ "units": 3 }, {}],\n');
    await vscode.workspace.applyEdit(edit);
    await executeCommand('mlp.stop');
    await completion;
    assert.equal(parseText(document).fitted, undefined);

    await crashWorker(controller);
    await controller.run.results.resolvePendingResult(true);
    assert.ok(parseText(document).fitted);
    await crashWorker(controller);
    await controller.run.results.resetWeights();
    assert.deepEqual([parseText(document).layers, parseText(document).fitted], [undefined, undefined]);
  });

  it('resets after the weights of an earlier epoch were applied', async () => {
    const { controller, document } = await trainGraph('epoch.mlp.json');
    assert.equal((await controller.run.results.applyEpochWeights(2)).code, 'weights-restored');
    assert.equal(parseText(document).fitted.bestEpoch, 2);
    await controller.run.results.resetWeights();
    assert.deepEqual(parseText(document), { version: 1, ...SHORT_DOCUMENT });
  });

  it('saves an active run to the run history on shutdown, without editing the document', async () => {
    const { document, controller, completion } = await startEndlessRun();
    await controller.run.saveRunOnShutdown();
    await completion;
    assert.equal(document.version, 1);
    assert.equal((await controller.history.listRuns()).runs.length, 1);
  });

  it('backs up at most two results, and deletes them when the editor is closed', async () => {
    const { controller } = await trainGraph('backup.mlp.json');
    for (let index = 0; index < 3; index++) await executeCommand('mlp.train');
    const { backupDirectory } = controller.worker;
    assert.equal(readdirSync(backupDirectory).length, 2);
    await closeAllEditors();
    await waitUntil(() => !existsSync(backupDirectory), 'the backups to be deleted');
  });
});
