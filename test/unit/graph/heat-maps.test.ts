import assert from 'node:assert/strict';
import { listStripBounds, mapCells, restrictToArea } from '../../../src/graph/heat-map-grid';
import { hitTestConnection, hitTestNode } from '../../../src/graph/hit-testing';
import { getKernelCell, stepKernelCell } from '../../../src/graph/kernel-cells';
import { MAX_LEVEL } from '../../../src/graph/quantization';
import { Random } from '../../../src/util/random';
import { createArray } from '../../support/core';
import { createNumericDocument, openGraph } from '../../support/graph-geometry';

const CLUSTER_COUNT = 3;

/** The neurons of `first` belong in turn to one of three clusters, whose weights differ only by noise. */
function createClusteredDocument(unitCount) {
  const random = new Random(1, 'clusters');
  const drawValue = () => 2 * random.nextUniform() - 1;
  const createMatrix = (rowCount, columnCount, getValue) =>
    createArray(rowCount, (row) => createArray(columnCount, (column) => getValue(row, column)));
  const centers = createMatrix(CLUSTER_COUNT, 20, drawValue);
  const getWeight = (unit, index) => centers[unit % CLUSTER_COUNT][index] + 0.2 * drawValue();
  return createNumericDocument(
    [...'abcdefgh'],
    [
      { name: 'first', weights: createMatrix(unitCount, 8, getWeight) },
      { name: 'second', weights: createMatrix(20, unitCount, (row, column) => getWeight(column, row)) },
      { weights: createMatrix(1, 20, drawValue) },
    ],
  );
}

const getCenter = ({ left, top, width, height }) => ({ x: left + width / 2, y: top + height / 2 });

describe('heat maps', () => {
  let document, graph;
  const findConnection = (point, detailGrids = []) =>
    hitTestConnection(graph.geometry, point, 0, {
      weightFrame: graph.view.weightFrame,
      overlayConnections: [],
      detailGrids,
    });
  const getWeight = (linkIndex, { from, to }) => document.layers[linkIndex].weights[to.unit][from.unit];

  before(async () => {
    document = createClusteredDocument(150);
    graph = await openGraph(document);
  });

  it('order similar neurons together', async () => {
    const order = graph.view.neuronOrders[1];
    assert.deepEqual(
      order.toSorted((a, b) => a - b),
      createArray(150, (unit) => unit),
    );
    // The order is circular, so one cluster may be at both ends.
    const boundaries = order.filter(
      (unit, rank) => unit % CLUSTER_COUNT !== order.at(rank - 1) % CLUSTER_COUNT,
    );
    assert.equal(boundaries.length, CLUSTER_COUNT);
    assert.deepEqual(await graph.sendQuery('neuronOrders'), graph.view.neuronOrders);
  });

  it('do not order random weights', async () => {
    const { view } = await openGraph(createNumericDocument([...'abcdefgh'], [{ units: 100 }, {}]));
    assert.deepEqual(view.neuronOrders, []);
  });

  it('place each neuron of a block where hit testing finds it', () => {
    for (const unit of [0, 1, 77, 149]) {
      const neuron = { kind: 'neuron', layer: 'first', unit };
      assert.deepEqual(hitTestNode(graph.geometry, graph.geometry.getCenter(neuron)), neuron);
    }
  });

  for (const [linkIndex, name] of ['a transposed map', 'a map between two blocks'].entries()) {
    it(`draw in each cell of ${name} the weight that hit testing finds there`, () => {
      assert.equal(graph.view.links[linkIndex].isTransposed, linkIndex === 0);
      const { levels: frameLevels, scale } = graph.view.weightFrame.links[linkIndex];
      const { levels, columnCount, strips } = graph.geometry.arrangeHeatMap(linkIndex, frameLevels);
      assert.equal(columnCount, 96);
      for (const { bounds, firstRow, rowCount } of strips)
        for (let cell = 0; cell < rowCount * columnCount; cell += 7) {
          const [width, height] = [bounds.width / columnCount, bounds.height / rowCount];
          const point = getCenter({
            left: bounds.left + width * (cell % columnCount),
            top: bounds.top + height * Math.floor(cell / columnCount),
            width,
            height,
          });
          const connection = findConnection(point);
          assert.equal(
            levels[firstRow * columnCount + cell],
            Math.round((MAX_LEVEL * getWeight(linkIndex, connection)) / scale) || 0,
          );
          assert.deepEqual(findConnection(getCenter(graph.geometry.getCellBounds(connection))), connection);
        }
    });

    it(`give every weight of a zoomed area of ${name}`, async () => {
      const { left, top, width, height } = graph.layout.routes[linkIndex].heatMapBounds;
      const area = {
        left: left + 0.31 * width,
        top: top + 0.31 * height,
        width: width / 5,
        height: height / 5,
      };
      const grid = restrictToArea(graph.geometry.grids[linkIndex].full, area, 128);
      assert.deepEqual(grid.x.units, graph.view.neuronOrders[1].slice(46, 77));
      const [weights] = await graph.sendQuery('heatMapDetails', [{ linkIndex, grid }]);
      const expected = mapCells(
        grid,
        ({ sourceUnit, targetUnit }) => document.layers[linkIndex].weights[targetUnit][sourceUnit],
      );
      assert.deepEqual(weights, new Float32Array(expected));
      const [{ bounds }] = listStripBounds(grid);
      const firstCell = findConnection({ x: bounds.left + 0.01, y: bounds.top + 0.01 }, [grid, grid]);
      assert.equal(getWeight(linkIndex, firstCell), expected[0]);
    });
  }

  it('name a kernel’s cell by filter, channel, row and column, and step across the gaps between kernels', async () => {
    const { view, geometry, sendQuery } = await openGraph(
      createNumericDocument(
        createArray(64, (index) => `p${index}`),
        [
          { name: 'edges', kind: 'convolution', filters: 4 },
          { name: 'shapes', kind: 'convolution', filters: 2 },
          {},
        ],
      ),
    );
    async function getTitle(linkIndex, row, column) {
      const { left, top, width } = geometry.layout.routes[linkIndex].heatMapBounds;
      const size = width / view.links[linkIndex].columns;
      const point = { x: left + size * (column + 0.5), y: top + size * (row + 0.5) };
      const drawn = { weightFrame: view.weightFrame, overlayConnections: [], detailGrids: [] };
      return (await sendQuery('elementDetails', hitTestConnection(geometry, point, 0, drawn))).title;
    }
    assert.equal(await getTitle(0, 5, 2), 'edges: filter 3, row 2, column 3');
    assert.equal(await getTitle(1, 4, 9), 'shapes: filter 2, channel 3, row 1, column 2');
    const [link] = view.links;
    assert.deepEqual(stepKernelCell(link, getKernelCell(link, 0, 2), 1, 0), getKernelCell(link, 0, 4));
    assert.deepEqual(stepKernelCell(link, getKernelCell(link, 0, 2), 0, -1), getKernelCell(link, 0, 2));
  });
});
