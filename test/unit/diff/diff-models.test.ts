import assert from 'node:assert/strict';
import { ComparisonBaseline } from '../../../src/diff/comparison-baseline';
import { diffModels, loadModelForDiff } from '../../../src/diff/diff-models';
import { buildDiffSections } from '../../../src/diff/format-diff';
import { loadWeights } from '../../../src/model/load-weights';
import { createWeightReader } from '../../../src/model/weights';
import { ModelView } from '../../../src/worker/model-view';
import {
  assertClose,
  createTempDirectory,
  createTestContext,
  roundTripDocument,
  trainInProcess,
} from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

const HIDDEN = {
  name: 'hidden',
  weights: [
    [1, 2],
    [2, 4],
  ],
  bias: [0, 1],
};
const OUTPUT = { weights: [[3, -4]], bias: [0.5] };
const createXorDocument = (layers = [HIDDEN, OUTPUT], data = {}, training?) =>
  createTestDocument({ ...XOR, ...data }, layers, training);
const overrideHiddenLayer = (changes) => createXorDocument([{ ...HIDDEN, ...changes }, OUTPUT]);

const loadDocument = (document, directory?) =>
  loadModelForDiff(roundTripDocument(document), createTestContext(directory));
const diffDocuments = async (before, after, directory?) =>
  diffModels(await loadDocument(before, directory), await loadDocument(after, directory));
const getDiffLines = async (before, after) =>
  Object.fromEntries(
    buildDiffSections(await diffDocuments(before, after)).map(({ title, lines }) => [title, lines]),
  );

describe('diffModels', () => {
  it('ignores explicit defaults and key order', async () => {
    const before = createXorDocument(undefined, { types: { a: 'number', b: 'number' } });
    const after = createXorDocument([{ ...HIDDEN, activation: 'relu', from: ['input'] }, OUTPUT], {
      types: { b: 'number', a: 'number' },
    });
    assert.equal((await diffDocuments(before, after)).identical, true);
  });

  it('measures the weight and bias deltas', async () => {
    const { identical, layers } = await diffDocuments(
      createXorDocument(),
      overrideHiddenLayer({
        weights: [
          [4, 2],
          [2, 0],
        ],
        bias: [0, 3],
      }),
    );
    assert.equal(identical, false);
    assert.deepEqual(layers[0].weights, {
      compared: 4,
      moved: 2,
      distance: 5,
      relative: 1,
      largest: 4,
      cut: 0,
      restored: 0,
    });
    assert.equal(layers[0].bias.distance, 2);
    assert.equal(layers[1].status, 'unchanged');
  });

  it('treats an omitted bias as 0', async () => {
    const { layers } = await diffDocuments(overrideHiddenLayer({ bias: undefined }), createXorDocument());
    assert.deepEqual([layers[0].bias.moved, layers[0].bias.distance], [1, 1]);
  });

  it('reports pruned connections and changed settings', async () => {
    const after = createXorDocument(
      [
        {
          ...HIDDEN,
          activation: 'tanh',
          weights: [
            [null, 2],
            [2, 4],
          ],
        },
        OUTPUT,
      ],
      { rows: XOR.rows.with(0, [0, 0.5, 0]) },
      { epochs: 5 },
    );
    assert.deepEqual(await getDiffLines(createXorDocument(), after), {
      Network: ['parameters: 9 → 8'],
      Data: ['1 row edited'],
      'Layer "hidden"': [
        'activation: "relu" → "tanh"',
        '1 of 4 weights moved by 1 (20 %, largest 1)',
        '1 connection pruned',
      ],
      'Layer "output"': ['unchanged'],
      Training: ['epochs: not set → 5'],
    });
  });

  it('matches a layer that is both renamed and changed, and its consumer’s weights', async () => {
    const { layers } = await diffDocuments(
      createXorDocument(),
      overrideHiddenLayer({
        name: 'first',
        weights: [
          [1, 2],
          [2, 5],
        ],
      }),
    );
    assert.deepEqual([layers[0].renamedFrom, layers[0].weights.distance], ['hidden', 1]);
    assert.deepEqual([layers[1].status, layers[1].weights.compared], ['unchanged', 2]);
  });

  it('matches layers by weights when an inserted layer takes a default name', async () => {
    const [original, inserted] = [
      { ...HIDDEN, name: undefined },
      {
        weights: [
          [1, 0],
          [0, 1],
        ],
      },
    ];
    const [shallow, deep] = [
      createXorDocument([original, OUTPUT]),
      createXorDocument([inserted, original, OUTPUT]),
    ];
    const getLayerStatuses = async (...versions) =>
      (await diffDocuments(...versions)).layers.map(({ name, status, renamedFrom }) => [
        name,
        renamedFrom ?? status,
      ]);
    assert.deepEqual(await getLayerStatuses(shallow, deep), [
      ['hidden1', 'added'],
      ['hidden2', 'hidden1'],
      ['output', 'unchanged'],
    ]);
    assert.deepEqual(await getLayerStatuses(deep, shallow), [
      ['hidden1', 'hidden2'],
      ['output', 'unchanged'],
      ['hidden1', 'removed'],
    ]);
  });

  it('compares the common weights of a widened layer, matching inputs by name', async () => {
    const after = createXorDocument(
      [
        {
          name: 'hidden',
          weights: [
            [2, 1],
            [4, 2],
            [9, 9],
          ],
          bias: [0, 1, 9],
        },
        { ...OUTPUT, weights: [[3, -2, 9]] },
      ],
      { inputs: ['b', 'a'] },
    );
    const { layers } = await diffDocuments(createXorDocument(), after);
    assert.deepEqual(
      layers.map(({ shape, weights }) => [shape.after, weights.compared, weights.distance]),
      [
        [[3, 2], 4, 0],
        [[1, 3], 2, 2],
      ],
    );
  });

  it('loads weights from weights files', async () => {
    const directory = createTempDirectory();
    const before = (
      await trainInProcess(
        createTestDocument(createMoonsSpec(60), [{ units: 110 }, { units: 100 }, {}], { epochs: 1 }),
        { directory },
      )
    ).document;
    const after = (await trainInProcess(before, { directory })).document;
    assert.match(after.layers[1].weights, /\.safetensors$/);
    const [oldValues, newValues] = await Promise.all(
      [before, after].map(
        async ({ layers }) =>
          (await loadWeights(layers, createTestContext(directory).fileAccessor))[0][1].weight.values,
      ),
    );
    const distance = Math.hypot(...newValues.map((value, index) => value - oldValues[index]));
    assert.ok(distance > 0);
    assertClose(
      (await diffDocuments(before, after, directory)).layers[1].weights.distance / distance,
      1,
      1e-9,
    );
  });

  it('builds a frame of weight deltas for the graph', async () => {
    const modelView = new ModelView(
      await loadDocument(
        overrideHiddenLayer({
          weights: [
            [1, 4],
            [2, 3.5],
          ],
        }),
      ),
    );
    const { links } = new ComparisonBaseline('', await loadDocument(createXorDocument())).buildDeltaFrame(
      modelView,
      createWeightReader(modelView.model.weights),
      0,
    );
    assert.deepEqual(
      links.map(({ scale, levels }) => [scale, ...levels]),
      [
        [2, 0, 127, 0, -32],
        [2, 0, 0],
      ],
    );
  });
});
