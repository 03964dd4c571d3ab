import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { EditorSession } from '../../../src/worker/editor-session';
import { createTestContext } from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createTestDocument, XOR } from '../../support/networks';

describe('EditorSession', () => {
  it('reports an incompatible algorithm in the view, until the default layers are applied', async () => {
    const { text } = await applyEditCommand(
      serializeDocument('', createTestDocument(XOR, [{ units: 3 }, {}])),
      { kind: 'setSetting', path: ['training', 'algorithm'], value: 'perceptron' },
      createTestContext(),
    );
    const loadView = async (documentText) =>
      (await new EditorSession().loadView(parseDocument(documentText), createTestContext())).view;
    assert.match((await loadView(text)).algorithmError, /perceptron.*"step".*"sigmoid"/);
    const { algorithmError, layers } = await loadView(
      (await applyEditCommand(text, { kind: 'useDefaultLayers' }, createTestContext())).text,
    );
    assert.deepEqual(
      [algorithmError, layers.map(({ settings }) => settings?.activation)],
      [undefined, [undefined, 'step']],
    );
  });

  it('gives the reason why a manual network cannot be trained, without an algorithm error', async () => {
    const loadView = (activation) =>
      createTestEditor().showDocument(
        createTestDocument(XOR, [{ activation, weights: [[1, 1]], bias: [-0.5] }]),
      );
    const { algorithmError, untrainableReason } = await loadView('step');
    assert.equal(algorithmError, undefined);
    assert.match(untrainableReason, /derivative of "step"/);
    assert.equal((await loadView('sigmoid')).untrainableReason, undefined);
  });
});
