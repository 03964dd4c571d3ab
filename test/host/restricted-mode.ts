import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { waitUntil } from '../support/wait-until';
import {
  closeAllEditors,
  findController,
  workspaceDirectory,
  MOONS,
  SHORT_DOCUMENT,
  openGraph,
  openText,
  findPosition,
  getDiagnostics,
  parseText,
  executeCommand,
  TABLE_CSV,
  getWorkspaceUri,
  writeWorkspaceFile,
} from './support';

const countTabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs).length;

describe('Restricted Mode', () => {
  const outside = mkdtempSync(join(workspaceDirectory, '..', 'outside'));
  const outsideTable = vscode.Uri.file(join(outside, 'secret.csv'));

  before(function () {
    // The desktop's test runner always trusts its workspace.
    if (vscode.env.uiKind === vscode.UIKind.Desktop) this.skip();
    assert.equal(vscode.workspace.isTrusted, false);
    writeFileSync(outsideTable.fsPath, TABLE_CSV);
    writeWorkspaceFile('inside.csv', TABLE_CSV);
    symlinkSync(outside, join(workspaceDirectory, 'link'));
  });
  afterEach(closeAllEditors);
  after(() => rmSync(outside, { recursive: true }));

  it('does not read or watch a table outside the workspace to train, tune, hover or complete', async () => {
    for (const path of ['inside.csv', outsideTable.fsPath, 'link/secret.csv']) {
      const isRead = path === 'inside.csv';
      const data = { file: path, targets: ['y'] };
      const document = await openText({ data, layers: [{ weights: [[0.625]] }] });
      const controller = findController(document.uri);
      const hovers = await executeCommand(
        'vscode.executeHoverProvider',
        document.uri,
        findPosition(document, '0.625'),
      );
      assert.equal(
        hovers.some(({ contents }) => /x → y/.test(contents[0].value)),
        isRead,
      );
      const { items } = await executeCommand(
        'vscode.executeCompletionItemProvider',
        document.uri,
        findPosition(document, '"y"'),
      );
      assert.equal(
        items.some(({ detail }) => detail === 'column'),
        isRead,
      );
      assert.equal(controller.watcher.paths.size > 0, isRead);
      if (isRead) continue;

      await waitUntil(() => getDiagnostics(document.uri)[0], 'the diagnostic');
      assert.equal(controller.views.content.problem.code, 'outside-workspace');
      await executeCommand('mlp.train');
      assert.equal(controller.views.controls.outcome.code, 'outside-workspace');
      await controller.studies.runSearch();
      assert.equal(controller.views.studies.search.error.code, 'outside-workspace');
    }
  });

  it('does not evaluate, predict, compare or import a file outside the workspace', async () => {
    const document = await openText({
      data: { file: 'inside.csv', targets: ['y'] },
      training: { epochs: 1 },
    });
    await executeCommand('mlp.train');
    const controller = await openGraph(document.uri);
    const [network, model] = ['other.mlp.json', 'model.onnx'].map((name) =>
      vscode.Uri.file(join(outside, name)),
    );
    writeFileSync(network.fsPath, document.getText());
    await controller.worker.request('exportModel', { document, format: 'onnx', path: model.fsPath });

    const tabCount = countTabs();
    await executeCommand('mlp.evaluate', document.uri, outsideTable);
    await executeCommand('mlp.predict', document.uri, outsideTable);
    await executeCommand('mlp.import', model, getWorkspaceUri('refused.mlp.json'));
    await executeCommand('mlp.compare', document.uri, network);
    assert.equal(controller.views.content.view.comparison, undefined);
    assert.ok(!existsSync(getWorkspaceUri('refused.mlp.json').fsPath));
    assert.equal(countTabs(), tabCount);
    assert.equal(controller.views.evaluationTable, undefined);

    await executeCommand(
      'mlp.compare',
      document.uri,
      writeWorkspaceFile('beside.mlp.json', readFileSync(network.fsPath, 'utf8')),
    );
    assert.ok(controller.views.content.view.comparison);
    await executeCommand('mlp.evaluate', document.uri, getWorkspaceUri('inside.csv'));
    assert.equal(controller.views.evaluationTable.file, getWorkspaceUri('inside.csv').fsPath);
  });
});

describe('a network on another file system', () => {
  after(closeAllEditors);

  it('does not read the local table at the same path, and trains on generated rows', async () => {
    writeWorkspaceFile('local.csv', TABLE_CSV);
    const contents = { 'table.mlp.json': { file: 'local.csv', targets: ['y'] }, 'moons.mlp.json': MOONS };
    const provider = vscode.workspace.registerFileSystemProvider('elsewhere', {
      onDidChangeFile: new vscode.EventEmitter().event,
      ...Object.fromEntries(
        ['readDirectory', 'createDirectory', 'writeFile', 'delete', 'rename'].map((name) => [
          name,
          assert.fail,
        ]),
      ),
      watch: () => new vscode.Disposable(() => undefined),
      stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
      readFile: ({ path }) =>
        Buffer.from(
          JSON.stringify({ version: 1, ...SHORT_DOCUMENT, data: contents[path.split('/').at(-1)] }),
        ),
    });
    const [table, moons] = Object.keys(contents).map((name) =>
      getWorkspaceUri(name).with({ scheme: 'elsewhere' }),
    );
    await vscode.window.showTextDocument(table);
    assert.match((await waitUntil(() => getDiagnostics(table)[0], 'the diagnostic')).message, /local\.csv/);
    assert.equal(findController(table).views.content.problem.code, 'file-unreadable');
    const { document } = await vscode.window.showTextDocument(moons);
    await executeCommand('mlp.train');
    assert.ok(parseText(document).fitted);
    await closeAllEditors();
    provider.dispose();
  });
});
