import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { createTownData } from '../../support/categories';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createFeatureLayerDocument } from '../../support/feature-layers';
import { createTestDocument } from '../../support/networks';

describe('inserting a layer', () => {
  const IMAGE_DATA = {
    columns: [...createArray(24, (pixel) => `p${pixel}`), 'y'],
    rows: createArray(8, (row) => createArray(25, (cell) => (row * cell) % 5)),
    targets: ['y'],
    task: 'regression',
  };
  const IMAGE_LAYERS = [
    { name: 'first', kind: 'convolution', filters: 2, inputShape: [3, 4, 2], window: [2, 2] },
    { name: 'pool', kind: 'pooling' },
    {},
  ];
  async function applyEdits(document, ...edits) {
    const { text, warning } = await applyEditCommand(
      serializeDocument('', document),
      edits,
      createTestContext(),
    );
    return { document: parseDocument(text), warning };
  }
  const insertLayer = (document, type, layer) => applyEdits(document, { kind: 'insertLayer', layer, type });
  const predictOutputs = async (document) => (await predictInProcess(document)).outputs;
  const getLayer = ({ layers }, name) => layers.find((layer) => layer.name === name);
  const trainDocument = async (document) => (await trainInProcess(document)).document;
  let tableNetwork, imageNetwork;
  before(async () => {
    tableNetwork = await trainDocument(createFeatureLayerDocument({ epochs: 1, ensemble: 2 }));
    imageNetwork = await trainDocument(createTestDocument(IMAGE_DATA, IMAGE_LAYERS, { epochs: 1 }));
  });

  async function assertOutputsPreserved(original, insertions) {
    const { document, warning } = await applyEdits(
      original,
      ...insertions.map(([type, layer]) => ({ kind: 'insertLayer', layer, type })),
    );
    assert.equal(warning, undefined);
    assert.ok(document.layers.length >= original.layers.length + insertions.length);
    assertClose(await predictOutputs(document), await predictOutputs(original), 1e-5);
  }

  it('preserves the outputs of an ensemble among feature layers and in a residual block', () =>
    assertOutputsPreserved(tableNetwork, [
      ['numericEmbedding', 'first'],
      ['dense', 'scale'],
      ['curve', 'norm'],
      ['quadratic', 'branch'],
      ['convolution', 'sum'],
      ['add', 'output'],
      ['mixture', 'output'],
    ]));

  it('preserves the outputs and the grids of a convolutional network', () =>
    assertOutputsPreserved(imageNetwork, [
      ['convolution', 'first'],
      ['add', 'pool'],
      ['convolution', 'pool'],
      ['scale', 'pool'],
    ]));

  it('trains the new residual branch, and makes equal experts diverge', async () => {
    const { document } = await applyEdits(
      tableNetwork,
      ...['add', 'mixture'].map((type) => ({ kind: 'insertLayer', layer: 'output', type })),
    );
    const trained = await trainDocument(document);
    assert.equal(getLayer(document, 'branch1').weights.flat().some(Boolean), false);
    assert.equal(getLayer(trained, 'branch1').weights.flat().every(Boolean), true);
    assert.notDeepEqual(getLayer(trained, 'expert1').weights, getLayer(trained, 'expert2').weights);
  });

  it('resizes the experts of a mixture together, and removes its gate', async () => {
    const { document } = await applyEdits(
      imageNetwork,
      { kind: 'insertLayer', layer: 'output', type: 'mixture' },
      { kind: 'resizeLayer', layer: 'expert1', units: 7 },
      { kind: 'removeLayer', layer: 'gate1' },
    );
    assert.equal(getLayer(document, 'expert2').units, 7);
    assertClose(await predictOutputs(document), await predictOutputs(imageNetwork), 1e-5);
  });

  it('warns if the outputs change or weights are discarded', async () => {
    const normalized = await insertLayer(imageNetwork, 'layerNorm', 'output');
    assert.match(normalized.warning, /changes the outputs/);
    assert.notDeepEqual(await predictOutputs(normalized.document), await predictOutputs(imageNetwork));
    assert.equal(
      (await insertLayer(imageNetwork, 'radial', 'output')).warning,
      'This discards all weights of "output".',
    );
    assert.equal(
      (await applyEdits(imageNetwork, { kind: 'changeLayer', layer: 'first', patch: { filters: 1 } }))
        .warning,
      'This discards 9 of the 18 weights of "first" and 1 of the 3 weights of "output".',
    );
  });

  it('replaces only the one-hot weights with an embedding', async () => {
    const oneHot = await trainDocument(
      createTestDocument(createTownData(34, 136), [{ name: 'hidden', units: 2 }, {}], { epochs: 1 }),
    );
    const { document, warning } = await insertLayer(oneHot, 'embedding', 'hidden');
    assert.equal(warning, 'This discards 68 of the 72 weights of "hidden".');
    assert.equal(getLayer(document, 'hidden').weights[0][0], getLayer(oneHot, 'hidden').weights[0][0]);
    assert.equal((await predictOutputs(document)).length, 136);
  });

  it('keeps the ensemble and the target bound of an untrained default network', async () => {
    const rows = createArray(150, (row) => [3, 5, 7, 11].map((factor) => 1 + Math.sin(factor * row)));
    const directory = createTempDirectory({ 't.csv': toCsvText([[...'abcy'], ...rows]) });
    const original = createTestDocument({ file: 't.csv', targets: ['y'] });
    const edit = { kind: 'insertLayer', layer: 'output', type: 'add' };
    const { text } = await applyEditCommand(
      serializeDocument('', original),
      [edit],
      createTestContext(directory),
    );
    const { data, training } = parseDocument(text);
    assert.deepEqual([training, data.nonNegative], [{ ensemble: 5 }, true]);
  });

  it('is previewed at each position with its shape, effect or error', async () => {
    const editor = createTestEditor();
    const previewInsertions = (type) => editor.sendQuery('layerInsertions', { type });
    await editor.showDocument(imageNetwork);
    const { previews, defaultIndex } = await previewInsertions('convolution');
    assert.deepEqual(previews[1], {
      nextLayer: 'pool',
      name: 'convolution1',
      shape: '2×3×2 → 2×3×8',
      effect: { message: 'Outputs unchanged', isWarning: false },
    });
    assert.equal(previews[defaultIndex].nextLayer, 'output');
    for (const { nextLayer, error } of (await previewInsertions('embedding')).previews)
      await assert.rejects(insertLayer(imageNetwork, 'embedding', nextLayer), { message: error });

    await editor.showDocument(createTestDocument(IMAGE_DATA, IMAGE_LAYERS));
    assert.equal((await previewInsertions('radial')).previews[2].effect, undefined);
  });
});
