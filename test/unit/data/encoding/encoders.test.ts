import assert from 'node:assert/strict';
import { createColumnEncoder } from '../../../../src/data/encoding/encoders';
import { compileExpression } from '../../../../src/data/encoding/expression-compiler';
import { ifMissing } from '../../../../src/data/encoding/scaling';
import { encodeRows } from '../../../../src/data/encoding/table-encoder';
import { lowerEncoding } from '../../../../src/export/encoding';
import { collectTensors, cos, sin } from '../../../../src/ir/expression';
import { Graph } from '../../../../src/ir/graph';
import { createTensor } from '../../../../src/ir/tensor';
import { assertClose, createArray } from '../../../support/core';

const NUMBER_INPUT = { column: 'x', type: 'number', center: 10, factor: 0.3, missing: 12, min: 0, max: 20 };
const LABELS = ['a', 'b', 'c', 'unseen'];
const createCategoryEncoder = (values, center, factor) =>
  createColumnEncoder({ column: 'c', type: 'category', values, center, factor });

/** Returns the features of `rows`, which have one parsed value per encoder. */
function encodeTable(encoders, rows) {
  const stride = encoders.flatMap(({ featureNames }) => featureNames).length;
  const values = new Float64Array(rows.length * stride);
  const inputs = encoders.map((_, column) => ({
    source: { blocks: [{ codes: Uint8Array.from(rows.keys()) }] },
    values: [Float64Array.from(rows, (row) => row[column])],
    labels: LABELS,
  }));
  const subset = { table: { rowCount: rows.length }, inputs, rows: Int32Array.from(rows.keys()) };
  encodeRows(encoders, subset, { values, stride }, 0);
  return rows.map((_, row) => [...values.subarray(row * stride, (row + 1) * stride)]);
}
const encodeColumn = (encoder, values) =>
  encodeTable(
    [encoder],
    values.map((value) => [value]),
  );

/** Interprets the export's graph on one row of raw values. */
function runExportGraph(encoders, rawValues) {
  const graph = new Graph(1);
  const rawInput = createTensor({ rows: 'batch', columns: rawValues.length }, 'state');
  const features = lowerEncoding(graph, encoders, rawInput, (_, tensor) => tensor, {
    missingNumbers: [],
    replacesInfinities: false,
  });
  const results = new Map([[rawInput, rawValues]]);
  function runElementwise({ out, value }) {
    const tensors = collectTensors(value);
    const evaluate = compileExpression(value, tensors);
    const readElement = (tensor, column) => (tensor.values ?? results.get(tensor))[column % tensor.columns];
    return createArray(out.columns, (column) =>
      evaluate(tensors.map((tensor) => readElement(tensor, column))),
    );
  }
  const runConcat = ({ slices }) =>
    slices.flatMap(({ source, start, count }) => results.get(source).slice(start, start + count));
  for (const operation of graph.operations)
    results.set(operation.out, (operation.kind === 'elementwise' ? runElementwise : runConcat)(operation));
  return results.get(features);
}

describe('column encoders', () => {
  it('imputes, centers and scales a number', () => {
    assert.deepEqual(encodeColumn(createColumnEncoder(NUMBER_INPUT), [20, NaN]), [[3], [0.6]]);
  });

  it('soft-clips a number bit for bit as its formula does, and does not overflow', () => {
    const encoder = createColumnEncoder({ ...NUMBER_INPUT, clip: 5 });
    const values = createArray(200, (index) => (-1.3) ** index);
    const softClip = (scaled) => scaled / Math.sqrt(1 + (scaled / 5) * (scaled / 5));
    assert.deepEqual(
      encodeColumn(encoder, values).flat(),
      values.map((value) => softClip((value - 10) * 0.3)),
    );
    assert.deepEqual(encodeColumn(encoder, [1e300, -1e300]), [[5], [-5]]);
  });

  it('encodes a binary category as one feature, and an unknown value as the midpoint', () => {
    const encoder = createCategoryEncoder(['a', 'b'], 0.5, 2);
    assert.deepEqual(encoder.featureNames, ['c=b']);
    assert.deepEqual(encodeColumn(encoder, [0, 1, 3, NaN]).flat(), [-1, 1, 0, 0]);
  });

  it('one-hot encodes any other category, and an unknown value as zeros', () => {
    const encoder = createCategoryEncoder(['a', 'b', 'c'], 0, 1);
    assert.deepEqual(encoder.featureNames, ['c=a', 'c=b', 'c=c']);
    assert.deepEqual(encodeColumn(encoder, [2, 3, NaN]), [
      [0, 0, 1],
      [0, 0, 0],
      [0, 0, 0],
    ]);
  });

  it('derives the same features for a table and an export, also from a custom encoder', () => {
    const unscaled = { missing: -1, center: 0, factor: 1 };
    const customEncoder = {
      input: NUMBER_INPUT,
      rawValues: [{ scaling: unscaled }, { scaling: unscaled, createReader: () => (value) => value + 1 }],
      featureNames: ['next', 'sin', 'cos', 'missing', '0', '1', '2'],
      buildFeatures: ([{ raw, scaled }, next]) => [
        ...[next.scaled, sin(scaled), cos(scaled), ifMissing(raw, 1, 0)].map((value) => ({
          kind: 'dense',
          value,
        })),
        { kind: 'indicators', count: 3, activeIndices: [scaled, next.scaled], activeValue: 1 },
      ],
    };
    const encoders = [
      createColumnEncoder({ ...NUMBER_INPUT, center: 1000.1, clip: 5 }),
      customEncoder,
      createCategoryEncoder(['a', 'b', 'c'], 0, 1),
      createCategoryEncoder(['a', 'b'], 0.5, 2),
      createColumnEncoder(NUMBER_INPUT),
    ];
    const rows = [
      [1003, 0, 2, 1, 4],
      [990, 1, 0, 0, -7],
      [NaN, NaN, NaN, NaN, NaN],
    ];
    const features = encodeTable(encoders, rows);
    assert.deepEqual(features[0].slice(1, 8), [1, 0, 1, 0, 1, 1, 0]);
    assertClose(
      rows.map((row) => runExportGraph(encoders, row.toSpliced(2, 0, row[1] + 1))),
      features,
      1e-12,
    );
  });
});
