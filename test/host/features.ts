import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { waitUntil } from '../support/wait-until';
import { renameFiles } from './file-operations';
import {
  closeAllEditors,
  extension,
  findController,
  workspaceDirectory,
  LARGE_LAYERS,
  MOONS,
  openGraph,
  openText,
  findPosition,
  getDiagnostics,
  parseText,
  readSavedDocument,
  TABLE_CSV,
  executeCommand,
  SHORT_DOCUMENT,
  startEndlessRun,
  getWorkspaceUri,
  listWeightFiles,
  waitForFirstEpoch,
  writeWorkspaceFile,
} from './support';

describe('the extension', () => {
  after(closeAllEditors);

  it('loads the main bundle only for a network, and updates an unopened one when its table is renamed', async () => {
    const listLoadedBundles = () =>
      Object.keys(require.cache).flatMap((path) => /dist.(extension|studio)\.cjs$/.exec(path)?.[1] ?? []);
    await vscode.window.showTextDocument(writeWorkspaceFile('other.json', '{}'));
    await waitUntil(() => extension.isActive, 'the activation');
    assert.deepEqual(listLoadedBundles(), ['extension']);

    // The bundle can load only once, so a getter detects that opening a network as text requests it.
    let isRequested = false;
    Object.defineProperty(extension.exports, 'studio', {
      get: () => (isRequested = true),
      configurable: true,
    });
    await vscode.workspace.openTextDocument(writeWorkspaceFile('opened.mlp.json', { data: MOONS }));
    await waitUntil(() => isRequested, 'the request');
    delete extension.exports.studio;

    writeWorkspaceFile('first.csv', TABLE_CSV);
    writeWorkspaceFile('unopened.mlp.json', { data: { file: 'first.csv', targets: ['y'] } });
    await renameFiles(['first.csv', 'second.csv']);
    await waitUntil(() => readSavedDocument('unopened.mlp.json').data.file === 'second.csv', 'the new path');
    assert.deepEqual(listLoadedBundles(), ['extension', 'studio']);
  });

  it('registers every command in its manifest', async () => {
    const registered = await vscode.commands.getCommands();
    for (const { command } of extension.packageJSON.contributes.commands)
      assert.ok(registered.includes(command) && extension.exports.studio.commands[command], command);
  });

  it('trains the active text editor as one undoable edit, and releases the worker on close', async () => {
    const document = await openText({ data: MOONS });
    const before = document.getText();
    await executeCommand('mlp.train');
    assert.ok(parseText(document).fitted.scores.test.accuracy > 0.95);
    assert.equal(document.version, 2);
    await executeCommand('undo');
    await waitUntil(() => document.getText() === before, 'the undo');
    await executeCommand('workbench.action.revertAndCloseActiveEditor');
    await waitUntil(() => !findController(document.uri), 'the controller to be released');
  });

  it('writes the best weights when training is stopped', async () => {
    const { document, completion } = await startEndlessRun();
    await executeCommand('mlp.stop');
    await completion;
    const { epochs, bestEpoch } = parseText(document).fitted;
    assert.ok(bestEpoch >= 1 && bestEpoch <= epochs && epochs < 1e9);
  });

  it('leaves the document unchanged when the worker crashes, and can train again', async () => {
    const { document, controller, completion } = await startEndlessRun();
    await controller.worker.thread.terminate();
    await completion;
    assert.equal(document.version, 1);
    assert.equal(controller.views.controls.outcome.code, 'thread-failed');

    const secondCompletion = executeCommand('mlp.train');
    await waitForFirstEpoch(controller);
    await executeCommand('mlp.stop');
    await secondCompletion;
    assert.ok(parseText(document).fitted);
  });

  it('reports a worker crash during a search, and restarts the worker', async () => {
    const uri = writeWorkspaceFile('search.mlp.json', { ...SHORT_DOCUMENT, search: { epochs: 2 } });
    const controller = await openGraph(uri);
    const completion = controller.studies.runSearch({ trials: 10_000 });
    await waitUntil(() => controller.views.studies.search.result, 'a trial');
    const { content } = controller.views;
    await controller.worker.thread.terminate();
    await completion;
    assert.equal(controller.views.studies.search.error.code, 'thread-failed');
    await waitUntil(() => controller.views.content !== content, 'a new worker');
    const { revision } = controller.views.content.view;
    const [{ result }] = await controller.worker.request('executeQueries', {
      queries: [{ type: 'weightFrame', revision }],
    });
    assert.ok(result);
    await controller.studies.crossValidate(2);
    assert.equal(controller.views.studies.crossValidation.result.folds.length, 2);
    assert.equal((await vscode.workspace.openTextDocument(uri)).version, 1);
  });

  it('imports an ONNX model with the exported weights', async () => {
    const layers = [{ weights: [[0.5, -2]], bias: [0.25], activation: 'linear' }];
    const data = {
      columns: ['a', 'b', 'y'],
      rows: [
        [0, 1, 0.5],
        [1, 0, 1.5],
      ],
      targets: ['y'],
    };
    const document = await openText({ data, layers });
    const [model, importedUri] = [getWorkspaceUri('model.onnx'), getWorkspaceUri('imported.mlp.json')];
    await findController(document.uri).worker.request('exportModel', {
      document,
      format: 'onnx',
      path: model.fsPath,
    });
    await executeCommand('mlp.import', model, importedUri);
    await waitUntil(() => findController(importedUri)?.views.content?.view, 'the graph');
    const [{ weights, bias }] = parseText(await vscode.workspace.openTextDocument(importedUri)).layers;
    assert.deepEqual([weights, bias], [[[0.5, -2]], [0.25]]);
  });

  async function typeDuringRun(text) {
    const { document, completion } = await startEndlessRun();
    const edit = new vscode.WorkspaceEdit();
    edit.insert(document.uri, new vscode.Position(1, 0), text);
    await vscode.workspace.applyEdit(edit);
    await executeCommand('mlp.stop');
    await completion;
    return parseText(document);
  }

  it('does not overwrite layers that were edited during a run', async () => {
    const { layers, fitted } = await typeDuringRun('"layers": [{ "units": 3 }, {}],\n');
    assert.deepEqual(layers, [{ units: 3 }, {}]);
    assert.equal(fitted, undefined);
  });

  it('applies a result if only other keys were edited during the run', async () => {
    const { description, fitted } = await typeDuringRun('"description": "typed meanwhile",\n');
    assert.equal(description, 'typed meanwhile');
    assert.ok(fitted);
  });

  it('leaves the document unchanged when training diverges', async () => {
    const document = await openText({
      data: { generate: { name: 'curve' }, targets: ['y'] },
      training: { algorithm: 'sgd', learningRate: 1e4 },
    });
    await executeCommand('mlp.train');
    assert.equal(document.version, 1);
  });

  it('evicts an unreferenced weight file on save, and restores it on undo', async () => {
    const document = await openText({
      data: MOONS,
      layers: LARGE_LAYERS,
      training: { epochs: 2 },
    });
    await executeCommand('mlp.train');
    await document.save();
    const first = parseText(document).layers[0].weights;
    await executeCommand('mlp.train');
    const second = parseText(document).layers[0].weights;
    assert.deepEqual(listWeightFiles('.').sort(), [first, second].sort());
    await document.save();
    await waitUntil(() => listWeightFiles('.').join() === second, 'the old file to be evicted');

    await executeCommand('undo');
    await waitUntil(() => parseText(document).layers[0].weights === first, 'the undo');
    await waitUntil(() => listWeightFiles('.').includes(first), 'the old file to be restored');
    await document.save();
    await waitUntil(() => listWeightFiles('.').join() === first, 'the new file to be evicted');
    await executeCommand('redo');
    await waitUntil(() => listWeightFiles('.').includes(second), 'the new file to be restored');
    assert.equal(parseText(document).layers[0].weights, second);
  });

  it('evaluates and predicts on a table passed as an argument', async () => {
    const document = await openText(SHORT_DOCUMENT);
    await executeCommand('mlp.train');
    const table = vscode.Uri.file(join(workspaceDirectory, 'points.csv'));
    writeFileSync(table.fsPath, 'x2,x1,class\n0.75,-0.5,0\n-0.75,0.5,1\n');

    await executeCommand('mlp.evaluate', document.uri, table);
    await executeCommand('mlp.predict', document.uri, table);
    const controller = await openGraph(document.uri);
    assert.equal(controller.views.evaluationTable.file, table.fsPath);
    const [, { name, cells }] = controller.views.predictions.columns;
    assert.deepEqual([name, cells], ['predicted class', ['0', '1']]);
  });

  it('trains two documents concurrently, and stops only the specified one', async () => {
    const [first, second] = [await startEndlessRun(), await startEndlessRun()];
    await executeCommand('mlp.stop', first.document.uri);
    await first.completion;
    assert.ok(parseText(first.document).fitted);
    assert.equal(second.controller.run.activity, 'running');
    await executeCommand('mlp.stop', second.document.uri);
    await second.completion;
    assert.ok(parseText(second.document).fitted);
  });

  it('shows a hover for a weight, and escapes the column name', async () => {
    const data = {
      columns: ['[a](command:x) <b>', 'y'],
      rows: [
        [0, 0],
        [1, 1],
      ],
      targets: ['y'],
    };
    const document = await openText({ data, layers: [{ weights: [[0.625]] }] });
    const hovers = await executeCommand(
      'vscode.executeHoverProvider',
      document.uri,
      findPosition(document, '0.625'),
    );
    const [markdown] = hovers
      .flatMap(({ contents }) => contents.map(({ value }) => value))
      .filter((value) => value.includes('Rank '));
    assert.doesNotMatch(markdown, /[[\]<>]/);
    assert.ok(
      markdown
        .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
        .includes('[a](command:x) <b> → y=1'),
    );
  });

  it('reports an unknown column, and provides a quick fix', async () => {
    const document = await openText({ data: { ...MOONS, targets: ['clas'] } });
    const getOwnDiagnostics = () => getDiagnostics(document.uri);
    const { range } = await waitUntil(() => getOwnDiagnostics()[0], 'the diagnostic');
    assert.equal(document.getText(range), '"clas"');
    const [fix] = await waitUntil(async () => {
      const actions = await executeCommand('vscode.executeCodeActionProvider', document.uri, range);
      return actions.length > 0 && actions;
    }, 'a quick fix');
    assert.equal(fix.title, 'Change to "class"');
    await vscode.workspace.applyEdit(fix.edit);
    await waitUntil(() => getOwnDiagnostics().length === 0, 'the diagnostic to be cleared');
  });

  it('provides a quick fix for a missing table', async () => {
    writeFileSync(join(workspaceDirectory, 'moved.csv'), 'x,y\n0,0\n1,1\n');
    const document = await openText({ data: { file: 'gone.csv', targets: ['y'] }, layers: [{}] });
    const { range } = await waitUntil(
      () => vscode.languages.getDiagnostics(document.uri)[0],
      'the diagnostic',
    );
    const { command } = await waitUntil(
      async () => (await executeCommand('vscode.executeCodeActionProvider', document.uri, range))[0],
      'a quick fix',
    );
    await executeCommand(
      command.command,
      document.uri,
      vscode.Uri.file(join(workspaceDirectory, 'moved.csv')),
    );
    assert.equal(parseText(document).data.file, 'moved.csv');
  });

  it('completes column names, and provides code lenses', async () => {
    const document = await openText({ data: MOONS });
    const { items } = await executeCommand(
      'vscode.executeCompletionItemProvider',
      document.uri,
      findPosition(document, '"class"'),
    );
    assert.deepEqual(
      items.filter(({ detail }) => detail === 'column').map(({ label }) => label),
      ['"x1"', '"x2"', '"class"'],
    );
    const lenses = await executeCommand('vscode.executeCodeLensProvider', document.uri);
    assert.deepEqual(
      lenses.map(({ command }) => command.command),
      ['mlp.train', 'mlp.trainFromScratch', 'mlp.openAsGraph'],
    );
  });

  it('completes keys from the JSON Schema', async () => {
    const document = await openText({ data: MOONS, training: { epochs: 1 } });
    const position = document.positionAt(document.getText().indexOf('"epochs"'));
    const getLabels = async () =>
      (await executeCommand('vscode.executeCompletionItemProvider', document.uri, position)).items.map(
        ({ label }) => label,
      );
    await waitUntil(async () => (await getLabels()).includes('learningRate'), 'completions');
  });
});
