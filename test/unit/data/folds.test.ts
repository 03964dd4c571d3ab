import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { createFolds } from '../../../src/data/split/folds';
import { createRowIndices } from '../../../src/data/table/row-indices';

describe('createFolds', () => {
  const tableArbitrary = fc.record({
    folds: fc.integer({ min: 2, max: 5 }),
    rows: fc.array(fc.record({ key: fc.nat(30), stratum: fc.nat(2) }), { minLength: 25, maxLength: 80 }),
  });
  const assertForAllTables = (check) =>
    fc.assert(
      fc.property(tableArbitrary, ({ folds, rows }) => {
        fc.pre(new Set(rows.map(({ key }) => key)).size > folds);
        const [keys, strata] = ['key', 'stratum'].map((name) => Float64Array.from(rows, (row) => row[name]));
        check(createRowIndices(rows.length), keys, strata, folds);
      }),
      { seed: 1 },
    );

  it('tests each row once, and never splits a group', () =>
    assertForAllTables((rows, keys, strata, foldCount) => {
      const folds = createFolds(rows, { groupKeys: keys, strata, isChronological: false }, foldCount);
      assert.deepEqual(Int32Array.from(folds.flatMap(({ test }) => [...test])).sort(), rows);
      for (const { train, test } of folds) {
        assert.ok(test.length > 0);
        assert.equal(train.length + test.length, rows.length);
        assert.ok(test.every((row) => train.every((other) => keys[other] !== keys[row])));
      }
    }));

  it('distributes each class evenly over the folds', () =>
    assertForAllTables((rows, _, strata, foldCount) => {
      const folds = createFolds(
        rows,
        { groupKeys: Float64Array.from(rows), strata, isChronological: false },
        foldCount,
      );
      for (const stratum of [0, 1, 2, undefined]) {
        const sizes = folds.map(
          ({ test }) => test.filter((row) => (stratum ?? strata[row]) === strata[row]).length,
        );
        assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1, String(sizes));
      }
    }));

  it('trains a chronological fold on exactly the earlier rows', () =>
    assertForAllTables((rows, keys, _, foldCount) => {
      for (const { train, test } of createFolds(
        rows,
        { groupKeys: keys, isChronological: true },
        foldCount,
      )) {
        const earliest = Math.max(...Array.from(test, (row) => keys[row]));
        assert.ok(train.length > 0 && test.length > 0);
        assert.deepEqual(
          train,
          rows.filter((row) => keys[row] > earliest),
        );
      }
    }));
});
