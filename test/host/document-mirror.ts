import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { applyTextUpdate } from '../../src/worker/document-mirror';
import { waitUntil } from '../support/wait-until';
import {
  closeAllEditors,
  findController,
  MOONS,
  openText,
  findPosition,
  parseText,
  executeCommand,
  writeWorkspaceFile,
} from './support';

describe('the document mirror of a worker', () => {
  after(closeAllEditors);

  it('receives only edits for multiple cursors, line ending changes, undo and changes on disk', async () => {
    const content = { description: 'é🙂', data: MOONS, training: { epochs: 5, seed: 2 } };
    const document = await openText(content, 'copied.mlp.json');
    const controller = await waitUntil(() => findController(document.uri), 'the controller');
    await controller.refresh();

    let mirroredText = document.getText();
    const { thread } = controller.worker;
    const post = thread.postMessage.bind(thread);
    const updates = [];
    thread.postMessage = (message) => {
      if (message.m === 'updateText') updates.push(message.a[0]);
      post(message);
    };
    async function assertMirrored(change) {
      const { version } = document;
      await change();
      await waitUntil(() => document.version > version, `a change after version ${version}`);
      await controller.waitForPendingTasks();
      assert.ok(updates.every(Array.isArray));
      mirroredText = updates.splice(0).reduce(applyTextUpdate, mirroredText);
      assert.equal(mirroredText, document.getText());
    }
    const createEdit = (build) => () => vscode.window.activeTextEditor.edit(build);

    await assertMirrored(() =>
      writeWorkspaceFile('copied.mlp.json', { ...content, description: '🙂 from\nthe disk' }),
    );
    await assertMirrored(
      createEdit((builder) => {
        builder.insert(findPosition(document, '"🙂'), '𝑥');
        builder.insert(findPosition(document, ' 5,'), '\r\n1');
        builder.insert(findPosition(document, ' 2'), '\n\n4');
      }),
    );
    for (const command of ['undo', 'redo']) await assertMirrored(() => executeCommand(command));
    await assertMirrored(createEdit((builder) => builder.setEndOfLine(vscode.EndOfLine.CRLF)));
    await assertMirrored(createEdit((builder) => builder.insert(findPosition(document, '42'), '0')));
    await assertMirrored(() =>
      controller.applyEditCommand({ kind: 'setSetting', path: ['training', 'l2'], value: 0.5 }),
    );
    assert.deepEqual(parseText(document).training, { epochs: 15, seed: 402, l2: 0.5 });
  });
});
