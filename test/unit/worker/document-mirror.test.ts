import assert from 'node:assert/strict';
import { applyTextUpdate, DocumentMirror } from '../../../src/worker/document-mirror';

describe('DocumentMirror', () => {
  function createMirror(text) {
    const updates = [];
    const document = { version: 1, text, getText: () => document.text };
    const mirror = new DocumentMirror((update) => updates.push(update));
    function appendText(content) {
      const edit = { offset: document.text.length, length: 0, content };
      Object.assign(document, { version: document.version + 1, text: document.text + content });
      return [edit];
    }
    mirror.syncDocument(document);
    return { mirror, document, appendText, updates };
  }

  it('sends the full text once, and then only edits', () => {
    const { mirror, document, appendText, updates } = createMirror('a');
    mirror.forwardEdits(document, appendText('b'));
    mirror.syncDocument(document);
    assert.deepEqual(updates, ['a', [{ offset: 1, length: 0, content: 'b' }]]);
  });

  it('sends the full text after a missed edit', () => {
    const { mirror, document, appendText, updates } = createMirror('a');
    appendText('b');
    mirror.forwardEdits(document, appendText('c'));
    mirror.syncDocument(document);
    assert.deepEqual(updates, ['a', 'abc']);
  });

  it('ignores edits of a document while it mirrors another', () => {
    const { mirror, document, appendText, updates } = createMirror('a');
    mirror.syncDocument({ version: 1, getText: () => 'other' });
    mirror.forwardEdits(document, appendText('b'));
    assert.equal(updates.reduce(applyTextUpdate), 'other');
    mirror.syncDocument(document);
    assert.equal(updates.reduce(applyTextUpdate), 'ab');
  });
});
