import assert from 'node:assert/strict';
import { computeBinEdges } from '../../../src/model/layers/bin-edges';
import { createArray } from '../../support/core';

const getEdges = (values, binCount) => computeBinEdges(Float64Array.from(values), binCount);

describe('bin edges', () => {
  it('are quantiles that lie closer together at both ends', () => {
    assert.deepEqual(
      getEdges(
        createArray(101, (index) => index),
        4,
      ),
      [0, 15, 50, 85, 100],
    );
  });

  it('give a frequent value one edge', () => {
    const values = createArray(1000, (index) => Math.max(0, index - 899));
    assert.deepEqual(getEdges(values, 4), [0, 15, 50, 85, 100]);
  });

  it('include every value if there are few, and repeat the maximum', () => {
    assert.deepEqual(getEdges([1, 2, 3, 3, 3, 3, 3, 3, 3, 9], 4), [1, 2, 3, 9, 9]);
    assert.deepEqual(getEdges([7], 2), [7, 7, 7]);
  });
});
