import assert from 'node:assert/strict';
import { trainInProcess } from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

describe('training settings', () => {
  it('have no schedule or regularization by default if the algorithm is set', async () => {
    const { document } = await trainInProcess({
      version: 1,
      data: createMoonsSpec(200),
      training: { algorithm: 'sgd', epochs: 2 },
    });
    const { schedule, momentum, weightDecay, l1, l2, clipNorm, labelSmoothing, patience } =
      document.fitted.training;
    assert.deepEqual(
      [schedule, momentum, weightDecay, l1, l2, clipNorm, labelSmoothing, patience],
      ['constant', 0, 0, 0, 0, 0, 0, 0],
    );
    const { inputGain, inputShrinkage, adaptiveDecay, adversarial } = document.fitted.training;
    assert.deepEqual([inputGain, inputShrinkage, adaptiveDecay, adversarial], [1, 0, false, 0]);
    assert.ok(document.layers.every(({ dropout }) => !dropout));
  });

  it('reject a loss that is incompatible with the output, and an unknown class', async () => {
    await assert.rejects(
      trainInProcess(createTestDocument(XOR, [{ activation: 'tanh' }], { loss: 'crossEntropy' })),
      { code: 'conflicting-keys', path: ['training', 'loss'], message: /"tanh"/ },
    );
    await assert.rejects(trainInProcess(createTestDocument(XOR, [{}], { classWeights: { 2: 1 } })), {
      code: 'invalid-value',
      path: ['training', 'classWeights', '2'],
    });
  });

  it('warn about a setting that the algorithm ignores, and reset it to its default', async () => {
    const { document, report } = await trainInProcess(
      createTestDocument(XOR, [{ activation: 'linear' }], { algorithm: 'leastSquares', momentum: 0.5 }),
    );
    const { severity, path } = report.diagnostics.find(({ code }) => code === 'ignored-setting');
    assert.deepEqual([severity, path], ['warning', ['training', 'momentum']]);
    assert.equal(document.fitted.training.momentum, 0);
  });
});
