import assert from 'node:assert/strict';
import { selectBestTrials } from '../../../src/tuning/leaderboard';

describe('selectBestTrials', () => {
  it('selects the smallest network within one standard error of the lowest error', () => {
    const createTrial = (number, parameters, error, folds = 5) => ({
      number,
      origin: 'drawn',
      parameters,
      error,
      folds,
      standardError: 0.05,
    });
    const { best, smallest } = selectBestTrials([
      createTrial(1, 10, 1.06),
      createTrial(2, 900, 1),
      createTrial(3, 50, 1.04),
      createTrial(4, 5, 0.9, 2),
    ]);
    assert.deepEqual([best.number, smallest.number], [2, 3]);
  });

  it('prefers the document, with or without weights, while it is within the tolerance', () => {
    const scored = { folds: 5, standardError: 0.05 };
    const sampledTrial = { ...scored, origin: 'drawn', error: 1 };
    const getBestOrigin = (error, hasWeights) =>
      selectBestTrials([sampledTrial, { ...scored, origin: 'document', error, hasWeights }]).best.origin;
    assert.deepEqual(
      [getBestOrigin(1.04, true), getBestOrigin(1.06, true), getBestOrigin(1.04, false)],
      ['document', 'drawn', 'document'],
    );
  });
});
