import assert from 'node:assert/strict';
import { createDocument } from '../../../src/document/templates';
import { createTestContext, roundTripDocument } from '../../support/core';
import { createTestEditor, penguinsDirectory } from '../../support/editor-session';

describe('loadPreview', () => {
  it('builds the view of a trained model without reading a large table, until `loadView` succeeds', async () => {
    const document = await createTestEditor().train({
      version: 1,
      data: { file: 'penguins.csv', targets: ['species'] },
    });
    const testEditor = createTestEditor();
    const loadContext = createTestContext(penguinsDirectory);
    assert.equal(await testEditor.session.loadPreview(document, loadContext), undefined);
    const largeTableContext = {
      ...loadContext,
      fileAccessor: { ...loadContext.fileAccessor, open: async () => ({ size: 1e6 }) },
    };
    const preview = await testEditor.session.loadPreview(document, largeTableContext);
    const view = await testEditor.showDocument(document);
    assert.deepEqual(
      [preview.revision, preview.weightFrame, preview.layers],
      [0, view.weightFrame, view.layers],
    );
    assert.equal(await testEditor.session.loadPreview(document, largeTableContext), undefined);
  });

  it('matches the final view for a large generated table, trained or untrained', async () => {
    const untrained = { ...createDocument('100-8-3'), training: { epochs: 1 } };
    for (const document of [untrained, await createTestEditor().train(untrained)]) {
      const testEditor = createTestEditor();
      const pickGraphState = ({ weightFrame, layers, links, status, fields }) => [
        weightFrame,
        layers,
        links,
        status,
        fields.data.map(({ explicitValue }) => explicitValue),
      ];
      const preview = await testEditor.session.loadPreview(roundTripDocument(document), createTestContext());
      assert.deepEqual(pickGraphState(preview), pickGraphState(await testEditor.showDocument(document)));
    }
    assert.equal(
      await createTestEditor().session.loadPreview(createDocument('2-8-1'), createTestContext()),
      undefined,
    );
  });
});
