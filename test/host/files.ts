import assert from 'node:assert/strict';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { waitUntil } from '../support/wait-until';
import {
  countRuns,
  createFile,
  deleteFile,
  getStatusAndRunCount,
  moveFiles,
  trainAndSave,
  trainInDirectory,
} from './file-operations';
import {
  closeAllEditors,
  ENDLESS_DOCUMENT,
  findController,
  readSavedDocument,
  LARGE_LAYERS,
  openGraph,
  openText,
  SHORT_DOCUMENT,
  parseText,
  executeCommand,
  startEndlessRun,
  TABLE_CSV,
  getWorkspaceUri,
  listWeightFiles,
  writeWorkspaceFile,
} from './support';

const data = { file: 'table.csv', targets: ['y'] };
const getWeightFileName = ({ layers }) => layers[0].weights;
const openDocument = (name) => vscode.workspace.openTextDocument(getWorkspaceUri(name));

describe('file tracking', () => {
  afterEach(closeAllEditors);

  it('evicts the weight file of the old name after a rename', async () => {
    await trainInDirectory('renamed');
    await moveFiles(['renamed/net.mlp.json', 'renamed/new.mlp.json']);
    assert.deepEqual(await getStatusAndRunCount('renamed/new.mlp.json'), ['trained', 1]);
    await executeCommand('mlp.train');
    const document = await openDocument('renamed/new.mlp.json');
    await document.save();
    assert.match(getWeightFileName(parseText(document)), /^new\./);
    await waitUntil(
      () => listWeightFiles('renamed').join() === getWeightFileName(parseText(document)),
      'the old file to be evicted',
    );
  });

  it('relocates weight files, run history and the table path after a move', async () => {
    const weights = getWeightFileName(parseText(await trainInDirectory('home')));
    await closeAllEditors();
    await moveFiles(['home/net.mlp.json', 'away/net.mlp.json']);
    assert.equal(readSavedDocument('away/net.mlp.json').data.file, '../home/table.csv');
    assert.deepEqual([listWeightFiles('home'), listWeightFiles('away')], [[], [weights]]);

    await moveFiles(['away', 'far/away']);
    assert.equal(readSavedDocument('far/away/net.mlp.json').data.file, '../../home/table.csv');
    await moveFiles(['far', 'further']);
    assert.equal(readSavedDocument('further/away/net.mlp.json').data.file, '../../home/table.csv');
    assert.deepEqual(await getStatusAndRunCount('further/away/net.mlp.json'), ['trained', 1]);
  });

  it('moves saved and unsaved weight files, and updates the table path in both texts of a dirty document', async () => {
    const document = await trainInDirectory('unsaved');
    const saved = parseText(document);
    await executeCommand('mlp.train');
    const unsaved = parseText(document);
    await moveFiles(['unsaved/net.mlp.json', 'unsaved/in/net.mlp.json']);
    const movedData = { ...data, file: '../table.csv' };
    assert.deepEqual(readSavedDocument('unsaved/in/net.mlp.json'), { ...saved, data: movedData });
    const movedDocument = await openDocument('unsaved/in/net.mlp.json');
    assert.deepEqual(parseText(movedDocument), { ...unsaved, data: movedData });
    assert.deepEqual(listWeightFiles('unsaved/in'), [saved, unsaved].map(getWeightFileName).sort());

    await closeAllEditors();
    assert.deepEqual(await getStatusAndRunCount('unsaved/in/net.mlp.json'), ['trained', 2]);
  });

  it('finds the table after a move is undone in the editor, and saves a valid path', async () => {
    await trainInDirectory('undone');
    await moveFiles(['undone/net.mlp.json', 'undone/in/net.mlp.json']);
    const { document } = await vscode.window.showTextDocument(getWorkspaceUri('undone/in/net.mlp.json'));
    await executeCommand('undo');
    await waitUntil(() => parseText(document).data.file === 'table.csv', 'the undo');
    assert.deepEqual(await getStatusAndRunCount('undone/in/net.mlp.json'), ['trained', 1]);
    assert.ok(await document.save());
    assert.equal(readSavedDocument('undone/in/net.mlp.json').data.file, '../table.csv');
  });

  it('updates closed, clean and dirty networks when their tables move, and again when they move back', async () => {
    for (const name of ['table', 'validation', 'test'])
      writeWorkspaceFile(`users/tables/${name}.csv`, TABLE_CSV);
    const tables = {
      ...data,
      file: 'tables/table.csv',
      validation: 'tables/validation.csv',
      test: 'tables/test.csv',
    };
    const names = ['clean', 'dirty', 'closed'].map((stem) => `users/${stem}.mlp.json`);
    const clean = await trainAndSave(names[0], { ...SHORT_DOCUMENT, data: tables });
    writeWorkspaceFile(names[2], clean.getText());
    const dirty = await openText(clean.getText(), names[1]);
    await executeCommand('mlp.train');

    async function assertData(expected) {
      const documents = [...names.map(readSavedDocument), parseText(clean), parseText(dirty)];
      for (const document of documents) assert.deepEqual(document.data, expected);
      assert.deepEqual([clean.isDirty, dirty.isDirty], [false, true]);
      assert.deepEqual(await getStatusAndRunCount(names[1]), ['trained', 1]);
    }
    await moveFiles(['users/tables/test.csv', 'users/final.csv'], ['users/tables', 'common']);
    await assertData({
      ...data,
      file: '../common/table.csv',
      validation: '../common/validation.csv',
      test: 'final.csv',
    });
    await moveFiles(['common', 'users/tables'], ['users/final.csv', 'users/tables/test.csv']);
    await assertData(tables);
    await moveFiles(['users/tables', 'users/data']);
    // The change on disk must not cause a save conflict.
    assert.ok(await dirty.save());
    assert.deepEqual(await getStatusAndRunCount(names[0]), ['trained', 1]);
  });

  it('gives a created, copied or renamed network its own runs, and a restored one its earlier runs', async () => {
    const name = 'reused/net.mlp.json';
    writeWorkspaceFile('reused/table.csv', TABLE_CSV);
    const untrainedText = JSON.stringify({ version: 1, ...SHORT_DOCUMENT, data });
    const trainedText = (await trainAndSave(name, untrainedText)).getText();
    await closeAllEditors();

    // The other network has the text that the deleted one began with.
    writeWorkspaceFile('reused/other.mlp.json', untrainedText);
    for (const reuseName of [
      () => createFile(name, ''),
      () => createFile(name, untrainedText),
      () => moveFiles(['reused/other.mlp.json', name]),
    ]) {
      await deleteFile(name);
      await reuseName();
      assert.equal(await countRuns(name), 0);
    }
    await deleteFile(name);
    await createFile(name, trainedText);
    assert.deepEqual(await getStatusAndRunCount(name), ['trained', 1]);
  });

  it('retains the runs when an unedited network is saved while an identical one is open', async () => {
    const document = await trainAndSave('unedited.mlp.json', SHORT_DOCUMENT);
    const text = `${document.getText()}\n`;
    writeWorkspaceFile('identical.mlp.json', text);
    await vscode.window.showTextDocument(getWorkspaceUri('identical.mlp.json'), { preview: false });
    // After a change on disk, the document's last change is no longer one from its editor.
    writeWorkspaceFile('unedited.mlp.json', text);
    await waitUntil(() => document.getText() === text, 'the change on disk');
    await vscode.window.showTextDocument(document);
    const { promise: saved, resolve } = Promise.withResolvers();
    const subscription = vscode.workspace.onDidSaveTextDocument(resolve);
    await vscode.commands.executeCommand('workbench.action.files.save');
    await saved;
    subscription.dispose();
    assert.deepEqual(await getStatusAndRunCount('unedited.mlp.json'), ['trained', 1]);
  });

  it('retains the runs when the editor saves other targets and no weights', async () => {
    const document = await trainAndSave('edited.mlp.json', SHORT_DOCUMENT);
    const edit = new vscode.WorkspaceEdit();
    const text = JSON.stringify({ version: 1, data: { generate: { name: 'curve' }, targets: ['y'] } });
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
    await vscode.workspace.applyEdit(edit);
    await document.save();
    await waitUntil(async () => (await countRuns('edited.mlp.json')) === 1, 'the run');
  });

  it('relocates weight files and the table path for a copy, and leaves the original unchanged', async () => {
    const document = await trainInDirectory('original');
    const contents = document.getText();
    // An identical document whose table is missing is not a candidate for the original.
    writeWorkspaceFile('stray/net.mlp.json', document.getText());
    await createFile('copy/net.mlp.json', contents);
    assert.deepEqual(listWeightFiles('copy'), listWeightFiles('original'));
    assert.deepEqual(await getStatusAndRunCount('copy/net.mlp.json'), ['trained', 0]);
    assert.deepEqual(await getStatusAndRunCount('original/net.mlp.json'), ['trained', 1]);
  });

  it('continues a run when its document is moved, and writes the result to the new path', async () => {
    writeWorkspaceFile('running/table.csv', TABLE_CSV);
    const { controller, completion } = await startEndlessRun(
      { ...ENDLESS_DOCUMENT, data, layers: LARGE_LAYERS },
      'running/net.mlp.json',
    );
    await openGraph(controller.uri);
    await moveFiles(['running/net.mlp.json', 'running/in/new.mlp.json']);
    await waitUntil(
      () => controller.views.panelCount === 1 && controller.views.hasVisiblePanel,
      'the new graph',
    );
    assert.equal(findController(getWorkspaceUri('running/in/new.mlp.json')).run.activity, 'running');
    assert.ok(!controller.views.content.view.differsFromActiveRun);
    await executeCommand('mlp.stop');
    await completion;
    assert.deepEqual(await getStatusAndRunCount('running/in/new.mlp.json'), ['trained', 1]);
    assert.deepEqual([listWeightFiles('running').length, listWeightFiles('running/in').length], [0, 1]);
    assert.ok(!existsSync(getWorkspaceUri('running/net.mlp.json').fsPath));
  });

  it('stops the run of a deleted document, and saves its result to the run history', async () => {
    const { document, controller, completion } = await startEndlessRun(ENDLESS_DOCUMENT, 'deleted.mlp.json');
    await deleteFile('deleted.mlp.json');
    await completion;
    await controller.waitForPendingTasks();
    assert.ok(!existsSync(document.uri.fsPath));
    await closeAllEditors();
    writeWorkspaceFile('deleted.mlp.json', ENDLESS_DOCUMENT);
    assert.deepEqual(await getStatusAndRunCount('deleted.mlp.json'), ['untrained', 1]);
  });

  it('does not overwrite a file that changes on disk during a run', async () => {
    const { document, controller, completion } = await startEndlessRun(ENDLESS_DOCUMENT, 'changed.mlp.json');
    const externalDocument = { version: 1, ...ENDLESS_DOCUMENT, layers: [{ units: 3 }, {}] };
    writeWorkspaceFile('changed.mlp.json', externalDocument);
    await waitUntil(() => parseText(document).layers, 'the change to be seen');
    await executeCommand('mlp.stop');
    await completion;
    assert.deepEqual(
      [parseText(document), readSavedDocument('changed.mlp.json')],
      [externalDocument, externalDocument],
    );
    assert.ok(controller.views.controls.hasPendingResult);
  });

  it('reports a missing or corrupt weight file, and rejects training and edits', async () => {
    const document = await trainInDirectory('lost');
    // Use a file name that the weight file cache cannot restore.
    const name = getWeightFileName(parseText(document)).replace('net', 'own');
    const path = getWorkspaceUri(`lost/${name}`).fsPath;
    renameSync(getWorkspaceUri(`lost/${getWeightFileName(parseText(document))}`).fsPath, path);
    const text = document.getText().replaceAll(getWeightFileName(parseText(document)), name);
    const uri = writeWorkspaceFile('lost/own.mlp.json', text);
    const controller = await openGraph(uri);
    const getProblem = () => controller.views.content.problem;
    assert.equal(getProblem(), undefined);

    async function assertRejected(code) {
      await waitUntil(() => getProblem()?.code === code, code);
      await executeCommand('mlp.train');
      const editError = await controller.applyEditCommand([{ kind: 'prune', threshold: 0.1 }]);
      for (const diagnostic of [getProblem(), controller.views.controls.outcome, editError]) {
        assert.equal(diagnostic.code, code);
        assert.ok(diagnostic.message.includes(name), diagnostic.message);
      }
      assert.equal((await controller.getDocument()).getText(), text);
    }
    renameSync(path, `${path}.bak`);
    await assertRejected('weights-missing');
    writeFileSync(path, 'other weights');
    await assertRejected('corrupt-file');
    renameSync(`${path}.bak`, path);
    await waitUntil(() => !getProblem(), 'the error to be cleared');
  });
});
