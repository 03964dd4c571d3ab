import assert from 'node:assert/strict';
import { ThreadPoolExecutor } from '../../../src/tuning/thread-pool';
import { createTestThreadOptions } from '../../support/core';

describe('ThreadPoolExecutor', () => {
  it('lowers its concurrency as the encoded table grows', () => {
    const createStudyStub = (rowCount) => ({
      tables: [{ inputs: Array(1000).fill({}) }],
      folds: [{ train: { rows: { length: rowCount } } }],
    });
    assert.deepEqual(
      [100, 30_000, 200_000].map(
        (rowCount) =>
          new ThreadPoolExecutor(createStudyStub(rowCount), createTestThreadOptions(8)).concurrency,
      ),
      [8, 2, 1],
    );
  });
});
