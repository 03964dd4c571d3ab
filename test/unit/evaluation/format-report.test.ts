import assert from 'node:assert/strict';
import { formatScores } from '../../../src/evaluation/format-report';
import { computeMetrics } from '../../../src/evaluation/metrics';

describe('formatScores', () => {
  it('names the positive class, shows per-class recall and precision, and lists the test split first', () => {
    const targets = [{ column: 'QC', type: 'category', classes: ['FAIL', 'pass'], baseline: 'pass' }];
    const labels = Float64Array.from({ length: 60 }, (_, row) => Number(row >= 4));
    const outputs = labels.map((_, row) => Number(row > 0 && row !== 59));
    const splitMetrics = { rows: 60, loss: 0, ...computeMetrics({ targets }, [labels], outputs) };
    const text = formatScores({ metrics: { train: splitMetrics, test: splitMetrics }, heldOut: true });
    assert.match(text, /^ +test +train\n/);
    assert.match(text, /\nrecall of "pass" +0\.982 /);
    assert.match(text, /\nFAIL +1 +3 +0\.25\npass +1 +55 +0\.982\nprecision +0\.5 +0\.948\n/);
  });
});
