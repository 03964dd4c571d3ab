import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { waitUntil } from '../support/wait-until';
import {
  closeAllEditors,
  executeCommand,
  openGraph,
  openText,
  parseText,
  SHORT_DOCUMENT,
  writeWorkspaceFile,
} from './support';

async function openDocument(name, content = SHORT_DOCUMENT) {
  const controller = await openGraph(writeWorkspaceFile(name, content));
  const document = await controller.getDocument();
  async function setContent(newContent) {
    const edit = new vscode.WorkspaceEdit();
    const text = JSON.stringify({ version: 1, ...newContent });
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
    await vscode.workspace.applyEdit(edit);
    await controller.refresh();
  }
  async function pauseAfterFirstEpoch() {
    void controller.run.train(false, true);
    await waitUntil(async () => {
      const queries = [{ type: 'progress', revision: controller.views.content.view.revision }];
      const [{ result }] = await controller.worker.request('executeQueries', { queries });
      return controller.run.activity === 'paused' && result?.epoch === 1;
    }, 'the first epoch');
  }
  return { controller, document, setContent, pauseAfterFirstEpoch };
}

describe('run controls', () => {
  afterEach(closeAllEditors);

  it('trains from new weights while a continued run is paused', async () => {
    const { controller, document, pauseAfterFirstEpoch } = await openDocument('scratch.mlp.json');
    await executeCommand('mlp.train');
    const expected = parseText(document).layers;
    await pauseAfterFirstEpoch();
    await executeCommand('mlp.trainFromScratch');
    assert.deepEqual(parseText(document).layers, expected);
    await controller.waitForPendingTasks();
    assert.equal((await controller.history.listRuns()).runs.length, 3);
  });

  it('stops a starting run and not the search beside it, and can train again', async () => {
    const { controller, document } = await openDocument('beside.mlp.json', {
      ...SHORT_DOCUMENT,
      search: { epochs: 2 },
    });
    const { run, studies, worker } = controller;
    const searchCompletion = studies.runSearch({ trials: 10_000 });
    await waitUntil(() => controller.views.studies.search.result, 'a trial');
    const { thread } = worker;
    const runCompletion = run.train(false);
    assert.equal(run.activity, 'starting');
    await executeCommand('mlp.stop');
    await runCompletion;
    assert.equal(document.version, 1);
    await run.train(false);
    assert.ok(parseText(document).fitted);
    assert.deepEqual([studies.isBusy, worker.thread === thread], [true, true]);
    await executeCommand('mlp.stop');
    await searchCompletion;
  });

  it('removes the error of a run when the text changes, and not before', async () => {
    const training = { algorithm: 'sgd', loss: 'mse', learningRate: 1e6, epochs: 50 };
    const content = { ...SHORT_DOCUMENT, layers: [{ activation: 'linear' }], training };
    const { controller, setContent } = await openDocument('diverged.mlp.json', content);
    await executeCommand('mlp.train');
    await controller.refresh();
    await controller.refresh();
    assert.equal(controller.views.controls.outcome.code, 'diverged');
    await setContent({ ...content, training: { ...training, learningRate: 0.01 } });
    assert.equal(controller.views.controls.outcome, undefined);
  });

  it('reports no conflict for a pending result once the edit is reverted', async () => {
    const { controller, setContent, pauseAfterFirstEpoch } = await openDocument('pending.mlp.json');
    const { views } = controller;
    await pauseAfterFirstEpoch();
    await setContent({ ...SHORT_DOCUMENT, layers: [{ units: 5 }, {}] });
    await executeCommand('mlp.stop');
    await waitUntil(() => views.controls.hasResultConflict, 'the pending result');
    await setContent(SHORT_DOCUMENT);
    assert.deepEqual([views.controls.hasPendingResult, views.controls.hasResultConflict], [true, false]);
    await controller.run.results.resolvePendingResult(false);
    assert.equal(views.controls.outcome, undefined);
  });

  it('has no Train code lens for a network that cannot be trained', async () => {
    const layers = [{ activation: 'step', weights: [[1, 1]], bias: [0] }];
    const { uri } = await openText({ data: SHORT_DOCUMENT.data, layers });
    const lenses = await executeCommand('vscode.executeCodeLensProvider', uri);
    assert.deepEqual(
      lenses.map(({ command }) => command.command),
      ['mlp.openAsGraph'],
    );
  });
});
