import assert from 'node:assert/strict';
import { buildDiagram } from '../../../src/graph/diagrams';
import { assertClose, createArray, trainInProcess } from '../../support/core';
import { createFeatureLayerDocument } from '../../support/feature-layers';
import { createNumericDocument, openGraph } from '../../support/graph-geometry';

describe('the diagrams of layers without a weight matrix', () => {
  let document, graph, glyphs;

  before(async () => {
    ({ document } = await trainInProcess(createFeatureLayerDocument()));
    graph = await openGraph(document);
    glyphs = await graph.sendQuery('columnGlyphs', graph.layout.slots);
  });

  it('show a category’s embedding, a number’s curves and each column’s factor', () => {
    const countParts = ({ curves, points, gain }) => [curves.length, points.length, gain !== undefined];
    assert.deepEqual(
      glyphs.slice(0, 5).map((layerGlyphs) => layerGlyphs.map(countParts)),
      [
        [],
        [
          [0, 0, false],
          [0, 34, false],
        ],
        [
          [2, 0, false],
          [0, 0, false],
        ],
        [
          [0, 0, true],
          [0, 0, true],
        ],
        [],
      ],
    );
    const diagram = buildDiagram(graph.geometry, glyphs);
    assert.deepEqual([diagram.boxes.length, diagram.curves.length, diagram.cells.length], [2, 2, 34 + 2]);
  });

  it('plot the stored embedding, and list its extreme categories', async () => {
    // The first row is that of rare and unseen categories.
    const rows = document.layers[0].parameters.table.slice(1);
    const scale = Math.max(...rows.flat().map(Math.abs));
    assertClose(
      glyphs[1][1].points,
      rows.map((row) => row.map((value) => value / scale)),
      0.0051,
    );
    const { extremeCategories } = await graph.sendQuery('elementDetails', {
      kind: 'neuron',
      layer: 'towns',
      unit: 2,
    });
    const values = rows.map(([, value]) => value).sort((a, b) => b - a);
    assertClose(
      extremeCategories.map(({ value }) => value),
      [...values.slice(0, 3), ...values.slice(-3)],
      1e-6,
    );
  });

  for (const pool of ['max', 'mean'])
    it(`show an example of ${pool} pooling`, async () => {
      const { geometry } = await openGraph(
        createNumericDocument(
          createArray(64, (index) => `p${index}`),
          [{ kind: 'pooling', pool }, {}],
        ),
      );
      const { cells, labels } = buildDiagram(geometry, []);
      const [windowValues, result] = [cells.slice(0, 4).map(({ opacity }) => opacity), cells[4].opacity];
      assert.equal(
        result,
        pool === 'max' ? Math.max(...windowValues) : windowValues.reduce((a, b) => a + b) / 4,
      );
      assert.deepEqual(
        labels.map(({ text }) => text),
        [`↓ ${pool}`],
      );
    });
});
