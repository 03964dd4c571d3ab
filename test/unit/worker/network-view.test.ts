import assert from 'node:assert/strict';
import { createDocument } from '../../../src/document/templates';
import { formatElementName } from '../../../src/graph/element-names';
import { PRUNED_LEVEL } from '../../../src/graph/quantization';
import { getActivationCurves } from '../../../src/worker/activation-curves';
import { EditorSession } from '../../../src/worker/editor-session';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  toCsvText,
} from '../../support/core';
import { penguinsDirectory } from '../../support/editor-session';
import { createTestDocument, XOR } from '../../support/networks';
import {
  createConnectionRef,
  createEndpoint,
  MANUAL_WEIGHTS_DOCUMENT,
  openTestEditor,
} from '../../support/view-fixtures';
import { LRUCache } from 'lru-cache';

describe('the network view', () => {
  it('draws a small network as lines, and marks pruned connections', async () => {
    const { links, weightFrame } = (await openTestEditor(MANUAL_WEIGHTS_DOCUMENT)).view;
    assert.deepEqual(
      links.map(({ from, to, renderMode }) => [from, to, renderMode]),
      [
        [0, 1, 'lines'],
        [1, 2, 'lines'],
        [0, 2, 'lines'],
      ],
    );
    assert.deepEqual([...weightFrame.links[0].levels], [32, -127, PRUNED_LEVEL, 64, 0, 0]);
    assert.deepEqual([...weightFrame.links[2].levels], [48, -32]);
    assert.equal(weightFrame.links[0].scale, 2);
  });

  it('formats element names as the details query does', async () => {
    const { view, sendQuery } = await openTestEditor(
      createTestDocument(XOR, [{ name: 'curves', kind: 'curve' }, { name: 'h', units: 2 }, {}]),
    );
    for (const [element, name] of [
      [createConnectionRef(createEndpoint('input', 1), createEndpoint('curves', 1)), 'b → b in curves'],
      [createConnectionRef(createEndpoint('h', 1), createEndpoint('output', 0)), 'h #2 → xor=1'],
      [{ kind: 'neuron', ...createEndpoint('curves', 0) }, 'a in curves'],
    ])
      assert.deepEqual(
        [formatElementName(view, element), (await sendQuery('elementDetails', element)).title],
        [name, name],
      );
  });

  it('computes each neuron’s output over the input grid', async () => {
    const { stepCount, layers } = await (
      await openTestEditor(MANUAL_WEIGHTS_DOCUMENT)
    ).sendQuery('neuronMaps');
    const cellCount = stepCount * stepCount;
    assert.deepEqual(
      layers.map(({ length }) => length / cellCount),
      [2, 3, 1],
    );
    // In the first corner both inputs are −0.26.
    assert.deepEqual(
      createArray(3, (unit) => layers[1][unit * cellCount]),
      [0.49, -0.56, 0].map((sum) => Math.round(127 * Math.tanh(sum))),
    );
  });

  it('bounds the drawn neurons and cells for a million weights and for 256 layers', async () => {
    for (const shape of ['784-1024-256-10', `2-${'16-'.repeat(255)}1`]) {
      const { layers, links } = (await openTestEditor(createDocument(shape))).view;
      const countCells = (mode) =>
        links.reduce(
          (sum, { rows, columns, renderMode }) => sum + (renderMode === mode ? rows * columns : 0),
          0,
        );
      assert.ok(countCells('lines') <= 4000 && countCells('heatMap') <= 24_000);
      assert.ok(layers.reduce((sum, { collapsed, units }) => sum + (collapsed ? 1 : units), 0) <= 400);
    }
  });

  it('computes the curve of each activation', async () => {
    const activations = await getActivationCurves();
    const getCurve = (name) => activations.find((activation) => activation.name === name).curve;
    assertClose(
      getCurve('tanh'),
      createArray(61, (point) => Math.tanh(point / 10 - 3)),
      1e-3,
    );
    assert.deepEqual(getCurve('step').slice(29, 32), [0, 1, 1]);
  });

  it('includes the default of a setting that the document overrides', async () => {
    const { fields } = (
      await openTestEditor(createTestDocument(XOR, undefined, { algorithm: 'sgd', learningRate: 3 }))
    ).view;
    const { explicitValue, effectiveValue } = fields.training.find(({ path }) => path[1] === 'learningRate');
    assert.deepEqual([explicitValue, effectiveValue], [3, 0.05]);
  });

  it('has no pending encoding before the first run, also if the document sets the scaling', async () => {
    const { view } = await openTestEditor({ ...MANUAL_WEIGHTS_DOCUMENT, data: { ...XOR, scale: 'none' } });
    assert.equal(view.hasPendingEncoding, false);
  });

  it('reports why a column is excluded', async () => {
    const rows = createArray(8, (row) => [row, '', row % 2]);
    const directory = createTempDirectory({ 'table.csv': toCsvText([['x', 'notes', 'y'], ...rows]) });
    const { view } = await openTestEditor(
      createTestDocument({ file: 'table.csv', targets: ['y'] }),
      directory,
    );
    assert.deepEqual(
      view.data.columns.map(({ exclusionReason }) => exclusionReason),
      [undefined, 'empty', undefined],
    );
  });

  it('warns about a layer without a path to the output', async () => {
    const { view } = await openTestEditor(
      createTestDocument(XOR, [{ name: 'unused', units: 2 }, { from: ['input'] }]),
    );
    assert.match(view.diagnostics.find(({ code }) => code === 'disconnected-layer').message, /"unused"/);
  });

  it('reuses the cached column views until `data` changes', async () => {
    const loadContext = {
      ...createTestContext(penguinsDirectory),
      datasetCache: new LRUCache({ max: 3 }),
      tableCache: new Map(),
    };
    const loadColumnViews = async (layers, data = {}) =>
      (
        await new EditorSession().loadView(
          createTestDocument({ file: 'penguins.csv', targets: ['sex'], ...data }, layers),
          loadContext,
        )
      ).view.data.columns;
    const first = await loadColumnViews([{ units: 2 }, {}]);
    assert.equal(await loadColumnViews([{ units: 3 }, {}]), first);
    assert.notEqual(await loadColumnViews([{ units: 3 }, {}], { ignore: ['island'] }), first);
  });
});
