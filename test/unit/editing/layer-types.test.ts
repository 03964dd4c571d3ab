import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { EditorSession } from '../../../src/worker/editor-session';
import {
  assertClose,
  createArray,
  createTestContext,
  predictInProcess,
  trainInProcess,
} from '../../support/core';
import { createFeatureLayerDocument } from '../../support/feature-layers';
import { createTestDocument } from '../../support/networks';

describe('edits of layer types', () => {
  const IMAGE_DATA = {
    columns: [...createArray(36, (pixel) => `p${pixel}`), 'y'],
    rows: createArray(8, (row) => createArray(37, (cell) => (row * cell) % 5)),
    targets: ['y'],
    task: 'regression',
  };
  const CONVOLUTION_LAYERS = [
    { name: 'c', kind: 'convolution', filters: 2 },
    { kind: 'pooling' },
    { name: 'd', kind: 'convolution', filters: 3, window: [2, 2] },
    {},
  ];
  const applyEdits = (document, ...edits) =>
    applyEditCommand(serializeDocument('', document), edits, createTestContext());

  it('preserve the outputs when a convolution gains filters', async () => {
    const { document } = await trainInProcess(
      createTestDocument(IMAGE_DATA, CONVOLUTION_LAYERS, { epochs: 2 }),
    );
    const { text, warning } = await applyEdits(
      document,
      ...['c', 'd'].map((layer) => ({ kind: 'changeLayer', layer, patch: { filters: 5 } })),
    );
    assert.equal(warning, undefined);
    assertClose(
      (await predictInProcess(parseDocument(text))).outputs,
      (await predictInProcess(document)).outputs,
      1e-5,
    );
  });

  it('set a shared weight through any of its connections', async () => {
    const { text } = await applyEdits(createTestDocument(IMAGE_DATA, CONVOLUTION_LAYERS), {
      kind: 'setWeight',
      from: { layer: 'input', unit: 6 * 2 + 3 },
      to: { layer: 'c', unit: 2 * (4 + 1) + 1 },
      value: 9,
    });
    assert.equal(parseDocument(text).layers[0].weights[1].indexOf(9), 3 + 2);
  });

  describe('in a residual block', () => {
    let document;
    before(async () => ({ document } = await trainInProcess(createFeatureLayerDocument())));
    const getLayer = ({ layers }, name) => layers.find((layer) => layer.name === name);

    it('add and remove the same neurons in all summed layers, and keep the other weights', async () => {
      const widened = await applyEdits(document, { kind: 'resizeLayer', layer: 'branch', units: 6 });
      const restored = await applyEdits(parseDocument(widened.text), {
        kind: 'removeNeurons',
        layer: 'first',
        units: [4, 5],
      });
      assert.equal(getLayer(parseDocument(widened.text), 'first').units, 6);
      assert.deepEqual(parseDocument(restored.text).layers, document.layers);

      const narrowed = parseDocument(
        (await applyEdits(document, { kind: 'removeNeurons', layer: 'branch', units: [1] })).text,
      );
      const listRows = (version) => [
        getLayer(version, 'first').weights,
        getLayer(version, 'norm').parameters.gain,
        getLayer(version, 'branch').bias,
        version.layers.at(-1).weights[0],
      ];
      assert.deepEqual(
        listRows(narrowed),
        listRows(document).map((rows) => rows.toSpliced(1, 1)),
      );
    });

    it('keep the weights around a removed layerNorm', async () => {
      const { text } = await applyEdits(document, { kind: 'removeLayer', layer: 'norm' });
      assert.deepEqual(parseDocument(text).layers, document.layers.toSpliced(4, 1));
    });

    it('are rejected if a source of the sum would have another size', async () => {
      await assert.rejects(
        applyEdits(document, { kind: 'connect', from: { layer: 'scale' }, to: { layer: 'sum' } }),
        {
          code: 'shape-mismatch',
          path: ['layers', 6, 'from', 2],
        },
      );
    });

    it('freeze the layers that have parameters but no weights', async () => {
      const { view } = await new EditorSession().loadView(document, createTestContext());
      assert.deepEqual(
        view.layers.filter(({ settings }) => settings?.hasParameters === false).map(({ name }) => name),
        ['sum'],
      );
      const { text } = await applyEdits(
        document,
        ...['towns', 'norm'].map((layer) => ({ kind: 'changeLayer', layer, patch: { frozen: true } })),
      );
      const retrained = (await trainInProcess(parseDocument(text))).document;
      for (const name of ['towns', 'norm'])
        assert.deepEqual(getLayer(retrained, name), { ...getLayer(document, name), frozen: true });
      assert.notDeepEqual(getLayer(retrained, 'scale'), getLayer(document, 'scale'));
    });
  });

  it('convert a layer to another type, which can be displayed and trained', async () => {
    const { document } = await trainInProcess(
      createTestDocument(IMAGE_DATA, [{ name: 'hidden', units: 9 }, {}], { epochs: 1 }),
    );
    const unchanged = await applyEdits(document, { kind: 'changeKind', layer: 'hidden', to: 'dense' });
    assert.deepEqual([parseDocument(unchanged.text), unchanged.warning], [document, undefined]);
    for (const kind of [
      'convolution',
      'pooling',
      'radial',
      'quadratic',
      'mixture',
      'layerNorm',
      'add',
      'scale',
      'numericEmbedding',
      'embedding',
    ]) {
      const { text, warning } = await applyEdits(document, { kind: 'changeKind', layer: 'hidden', to: kind });
      assert.match(warning, /discards all weights of "hidden"/);
      assert.equal(
        (await new EditorSession().loadView(parseDocument(text), createTestContext())).view.layers[1].settings
          .kind,
        kind,
      );
      assert.equal((await trainInProcess(parseDocument(text))).report.epochs, 1);
    }
  });
});
