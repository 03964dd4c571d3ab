import assert from 'node:assert/strict';
import { computeMetrics } from '../../../src/evaluation/metrics';
import { resolvePositiveClass } from '../../../src/evaluation/positive-class';

/** `baseline` is the majority class. */
const createEncoding = (type, classes, baseline, inference = 2) => ({
  inference,
  targets: [{ column: 'y', type, classes, baseline }],
});

describe('positive class', () => {
  it('is the evident class, else the rarer one', () => {
    for (const [type, classes, baseline, expected] of [
      ['boolean', ['No', 'Yes'], 'Yes', 'Yes'],
      ['number', ['0', '1'], '1', '1'],
      ['number', ['-1', '1'], '1', '1'],
      ['number', ['1', '2'], '1', '2'],
      ['category', ['negative', 'positive'], 'positive', 'positive'],
      ['category', ['fraud', 'not fraud'], 'fraud', 'fraud'],
      ['category', ['fraud', 'ok'], 'ok', 'fraud'],
      ['category', ['ham', 'spam'], 'ham', 'spam'],
    ])
      assert.equal(classes[resolvePositiveClass(createEncoding(type, classes, baseline))], expected);
  });

  it('is the second class under inference version 1', () => {
    assert.equal(resolvePositiveClass(createEncoding('category', ['fraud', 'ok'], 'ok', 1)), 1);
  });

  it('follows data.positiveClass, which must be one of two classes', () => {
    assert.equal(resolvePositiveClass(createEncoding('category', ['fraud', 'ok'], 'ok'), 'ok'), 1);
    assert.equal(resolvePositiveClass(createEncoding('number', ['0.0', '1.0'], '0.0'), 0), 0);
    assert.equal(resolvePositiveClass(createEncoding('boolean', ['No', 'Yes'], 'No'), false), 0);
    for (const classes of [
      ['a', 'b'],
      ['a', 'b', 'c'],
    ])
      assert.throws(() => resolvePositiveClass(createEncoding('category', classes, 'a'), 'c'), {
        code: 'invalid-value',
      });
  });

  it('determines precision, recall, F1 and AUC, with one output unit or two', () => {
    const encoding = createEncoding('category', ['fraud', 'ok'], 'ok');
    const okProbabilities = [0.2, 0.7, 0.6, 0.8, 0.9, 0.9];
    for (const outputs of [okProbabilities, okProbabilities.flatMap((value) => [1 - value, value])]) {
      const labels = [Float64Array.of(0, 0, 1, 1, 1, 1)];
      const { positiveClass, precision, recall, f1, auc } = computeMetrics(
        encoding,
        labels,
        Float64Array.from(outputs),
      );
      assert.deepEqual([positiveClass, precision, recall, f1, auc], ['fraud', 1, 0.5, 2 / 3, 7 / 8]);
    }
  });
});
