import assert from 'node:assert/strict';
import { fitCalibration } from '../../../src/evaluation/calibration';
import { assertClose, createArray } from '../../support/core';

describe('fitCalibration', () => {
  /** @param groups Each is the logits of a row, and the number of such rows in each class. */
  function fitGroups(groups, allowsIntercept = true) {
    const rows = groups.flatMap(([logits, counts]) =>
      counts.flatMap((count, label) => createArray(count, () => ({ logits, label }))),
    );
    return fitCalibration(
      Float64Array.from(rows.flatMap(({ logits }) => logits)),
      Float64Array.from(rows, ({ label }) => label),
      allowsIntercept,
    );
  }

  it('recovers the scale and intercept of two classes, from one logit or two', () => {
    const counts = [
      [8000, 2000],
      [5000, 5000],
    ];
    for (const logits of [
      [[0], [4]],
      [
        [1, 1],
        [-1, 3],
      ],
    ]) {
      const { scale, intercept } = fitGroups(logits.map((row, index) => [row, counts[index]]));
      assertClose([scale, intercept], [Math.log(4) / 4, -Math.log(4)], 1e-3);
    }
  });

  it('fits no intercept for three classes, or if none is allowed', () => {
    for (const calibration of [
      fitGroups([
        [
          [0, 3, 0],
          [1000, 8000, 1000],
        ],
      ]),
      fitGroups([[[3], [1000, 8000]]], false),
    ]) {
      assertClose(calibration.scale, Math.log(8) / 3, 1e-3);
      assert.equal(calibration.intercept, 0);
    }
  });

  it('is limited by its prior if the logits separate the classes', () => {
    const { scale } = fitGroups([
      [[-4], [50, 0]],
      [[4], [0, 50]],
    ]);
    // The root of 400 / (1 + exp(4 × scale)) = 4 × (scale − 1), where the two gradients cancel.
    assertClose(scale, 1.3874, 1e-3);
  });

  it('keeps a positive scale and the base rate if the logits are anticorrelated with the labels', () => {
    const { scale, intercept } = fitGroups([
      [[-5], [80, 20]],
      [[5], [100, 0]],
    ]);
    const computeProbability = (logit) => 1 / (1 + Math.exp(-scale * logit - intercept));
    assert.ok(scale > 0);
    assert.ok(Math.abs(100 * (computeProbability(-5) + computeProbability(5)) - 20) < 1);
  });

  it('is finite for saturated logits and a single class', () => {
    const { scale, intercept } = fitGroups([[[2000], [30, 0]]]);
    assert.ok(scale > 0 && scale < 1 && Number.isFinite(intercept));
  });
});
