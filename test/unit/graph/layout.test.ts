import assert from 'node:assert/strict';
import { createArray } from '../../support/core';
import { createFeatureLayerDocument } from '../../support/feature-layers';
import { createNumericDocument, GRAPH_SIZE, openGraph } from '../../support/graph-geometry';
import { createTestDocument, XOR } from '../../support/networks';

const PENGUINS = createTestDocument({ file: 'penguins.csv', targets: ['species'] }, [{ units: 4 }, {}]);
const listLabels = ({ layout }) => layout.slots.map(({ label }) => label);
const createColumnNames = (count) => createArray(count, (index) => `q${(index + 360).toString(36)}z`);

describe('the graph layout', () => {
  it('has one node per column, and one per feature of an expanded column', async () => {
    const folded = await openGraph(PENGUINS);
    const otherLabels = ['bill_length_mm', 'bill_depth_mm', 'flipper_length_mm', 'body_mass_g', 'sex=male'];
    assert.deepEqual(listLabels(folded), ['island', ...otherLabels]);
    assert.deepEqual(
      folded.layout.layerBounds[0].nodes.map(({ unitCount }) => unitCount),
      [3, 1, 1, 1, 1, 1],
    );
    assert.equal(folded.geometry.lines[0].length, 8 * 4);
    const expanded = await openGraph(PENGUINS, { expandedKeys: ['island'] });
    assert.deepEqual(listLabels(expanded), [
      'island=Biscoe',
      'island=Dream',
      'island=Torgersen',
      ...otherLabels,
    ]);
  });

  it('aligns the neurons that derive from a column with its node', async () => {
    const { layout, view } = await openGraph(createFeatureLayerDocument());
    const [input, ...transforms] = layout.layerBounds.slice(0, 4);
    assert.deepEqual(listLabels({ layout }), ['x', 'town']);
    assert.deepEqual(
      transforms.map(({ nodes }) => nodes.map(({ unitCount }) => unitCount)),
      [
        [1, 2],
        [3, 2],
        [3, 2],
      ],
    );
    const getCenters = ({ nodes }) => nodes.map(({ top, height }) => top + height / 2);
    for (const bounds of transforms) assert.deepEqual(getCenters(bounds), getCenters(input));
    assert.deepEqual(
      view.links.slice(0, 4).map(({ renderMode }) => renderMode),
      ['columnwise', 'columnwise', 'columnwise', 'lines'],
    );
  });

  it('folds the columns that exceed the height into one node, and scrolls if that is expanded', async () => {
    const document = createNumericDocument(createColumnNames(49), [{ units: 20 }, {}]);
    const { layout } = await openGraph(document);
    assert.equal(layout.height, GRAPH_SIZE.height);
    const overflow = layout.slots.at(-1);
    assert.equal(overflow.label, `${50 - layout.slots.length} more`);
    assert.equal(overflow.firstFeature + overflow.featureCount, 49);
    const expanded = await openGraph(document, { expandedKeys: [overflow.group.key] });
    assert.deepEqual(listLabels(expanded), createColumnNames(49));
    assert.ok(expanded.layout.height > 49 * 15);
  });

  it('draws many numbered columns as one block, unless a layer learns a function of each', async () => {
    const columns = createArray(30, (index) => `p${index}`);
    assert.deepEqual(listLabels(await openGraph(createNumericDocument(columns, [{}]))), []);
    assert.equal(
      listLabels(await openGraph(createNumericDocument(columns, [{ kind: 'curve' }, {}])))[0],
      'p0',
    );
  });

  it('folds the headers of a deep network, then exceeds the width, and never overlaps them', async () => {
    const states = [];
    for (const depth of [2, 8, 30]) {
      const { layout } = await openGraph(
        createTestDocument(XOR, [...createArray(depth, () => ({ units: 3 })), {}]),
      );
      states.push([layout.isCompact, layout.width > GRAPH_SIZE.width]);
      layout.layerBounds.slice(1).forEach(({ x, headerWidth }, index) => {
        const previous = layout.layerBounds[index];
        assert.ok(x - previous.x >= (headerWidth + previous.headerWidth) / 2 - 1e-9);
      });
    }
    assert.deepEqual(states, [
      [false, false],
      [true, false],
      [true, true],
    ]);
  });
});
