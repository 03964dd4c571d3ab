import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatScores } from '../../../src/evaluation/format-report';
import { computeMetrics } from '../../../src/evaluation/metrics';
import { Random } from '../../../src/util/random';
import {
  assertClose,
  createArray,
  createTempDirectory,
  ROOT,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createTableDocument, HEADER, ROWS } from '../../support/table';

describe('confusion matrix', () => {
  it('has a row for classes that no training row has', async () => {
    const unseenRows = [
      [-3, 0, 'r', 'common'],
      [-3, 0.1, 'r', 'new'],
      [-3, 0.2, 'g', 'newer'],
    ];
    const directory = createTempDirectory({
      't.csv': toCsvText([HEADER, ...ROWS]),
      'unseen.csv': toCsvText([HEADER, ...unseenRows]),
    });
    const { report } = await trainInProcess(createTableDocument({ test: 'unseen.csv' }), {
      directory,
    });
    const { confusion, unseen, accuracy } = report.metrics.test;
    assert.deepEqual(
      [...confusion, unseen],
      [
        [1, 0],
        [0, 0],
        [2, 0],
      ],
    );
    assert.equal(accuracy, 1 / 3);
    assert.equal(report.metrics.train.unseen, undefined);
    assert.match(formatScores(report), /\(not in training\) +2 +0 +0\nprecision +0.333 +–\n/);
  });
});

describe('confidence interval of RMSE', () => {
  const targets = [{ column: 'y', type: 'number', center: 0, factor: 1, baseline: 0 }];
  const computeIntervals = (errors) =>
    computeMetrics({ targets }, [new Float64Array(errors.length)], Float64Array.from(errors)).intervals;

  it('covers the true value in 92 to 95 % of samples of 30 rows', () => {
    const random = new Random(1, 'errors');
    const coveringIntervals = createArray(
      2000,
      () => computeIntervals(createArray(30, () => random.nextNormal())).rmse,
    ).filter(([low, high]) => low < 1 && high > 1);
    assert.ok(
      coveringIntervals.length > 0.915 * 2000 && coveringIntervals.length < 0.96 * 2000,
      String(coveringIntervals.length),
    );
  });

  it('has a positive lower bound with one outlier, and is [0, 0] for zero errors', () => {
    const { rmse, mae } = computeIntervals([...createArray(29, () => 1), 12]);
    assert.ok(rmse[0] > mae[0] && mae[0] > 0.8, String([rmse, mae]));
    assert.deepEqual(computeIntervals([0, 0, 0]).rmse, [0, 0]);
  });
});

describe('metrics match scikit-learn and SciPy', () => {
  for (const { name, targets, truth: labels, outputs, expected } of JSON.parse(
    readFileSync(join(ROOT, 'test/fixtures/metrics.json'), 'utf8'),
  )) {
    it(name, () => {
      const metrics = computeMetrics(
        { targets },
        [Float64Array.from(labels)],
        Float64Array.from(outputs.flat()),
      );
      const actual = {
        ...metrics,
        interval: metrics.intervals.accuracy,
        baseline: metrics.baseline.accuracy ?? metrics.baseline.rmse,
      };
      for (const [key, value] of Object.entries(expected)) assertClose(actual[key], value, 1e-7, key);
    });
  }
});
