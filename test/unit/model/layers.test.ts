import assert from 'node:assert/strict';
import { assertClose, createArray, predictInProcess, startRun, trainInProcess } from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

describe('activations', () => {
  const sigmoid = (x) => 1 / (1 + Math.exp(-x));
  const referenceFunctions = {
    sigmoid,
    tanh: Math.tanh,
    elu: (x) => (x > 0 ? x : Math.expm1(x)),
    silu: (x) => x * sigmoid(x),
    softplus: (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x))),
    sine: Math.sin,
  };
  const points = [0, 1e-12, 1e-6, 1e-3, 0.1, 0.3466, 1, 2.5, 9, 20, 55, 300].flatMap((x) => [
    Math.fround(x),
    -Math.fround(x),
  ]);

  for (const [precision, relativeTolerance, absoluteTolerance] of [
    ['f32', 2e-6, 1e-27],
    ['f64', 1e-13, 1e-290],
  ]) {
    for (const [activation, expected] of Object.entries(referenceFunctions)) {
      it(`${activation} has a small relativeTolerance error in ${precision}, from 1e-12 to 300`, async () => {
        const data = {
          columns: ['x', 'y'],
          rows: points.map((x) => [x, 0]),
          targets: ['y'],
          task: 'regression',
        };
        const { outputs } = await predictInProcess(
          createTestDocument(data, [{ activation, weights: [[1]] }], { precision }),
        );
        points.forEach((x, row) => {
          const [error, tolerance] = [
            Math.abs(outputs[row][0] - expected(x)),
            relativeTolerance * Math.abs(expected(x)) + absoluteTolerance,
          ];
          assert.ok(error <= tolerance, `${activation}(${x}) = ${outputs[row][0]}, not ${expected(x)}`);
        });
      });
    }
  }

  const stepLayers = [
    {
      units: 3,
      activation: 'step',
      weights: [
        [1, 0],
        [1, 1],
        [0, 1],
      ],
      bias: [-1, -2, -1],
    },
    { units: 1, activation: 'step', weights: [[1, -2, 1]], bias: [-1] },
  ];

  it('step fires when the pre-activation equals the threshold', async () => {
    assert.deepEqual((await predictInProcess(createTestDocument(XOR, stepLayers))).predictions, [0, 1, 1, 0]);
  });

  it('gradient descent rejects a step layer, unless it is frozen', async () => {
    await assert.rejects(trainInProcess(createTestDocument(XOR, stepLayers, { algorithm: 'adam' })), {
      code: 'unsupported-algorithm',
      message: /"step".*perceptron/,
    });
    const { report } = await trainInProcess(
      createTestDocument(XOR, [{ ...stepLayers[0], frozen: true }, {}], {
        algorithm: 'adam',
        learningRate: 0.1,
      }),
    );
    assert.equal(report.metrics.train.accuracy, 1);
  });
});

describe('initialized weights', () => {
  for (const [activation, gain] of [
    ['relu', 2],
    ['tanh', 1],
  ]) {
    it(`have the variance ${gain} / fan-in under ${activation}`, async () => {
      const run = await startRun(
        createTestDocument(createMoonsSpec(50), [{ units: 200 }, { units: 200, activation }, {}]),
      );
      const { values } = run.network.weights[1].weight;
      assertClose(
        (200 * values.reduce((sum, weight) => sum + weight * weight, 0)) / values.length,
        gain,
        0.02,
      );
    });
  }
});

describe('dropout', () => {
  // One step of size 1 on one row leaves each output weight at minus its neuron's dropout mask.
  const units = 4000;
  const layers = [
    {
      units,
      activation: 'linear',
      dropout: 0.25,
      frozen: true,
      weights: createArray(units, () => [1]),
      bias: false,
    },
    { weights: [createArray(units, () => 0)], bias: false },
  ];
  const data = { columns: ['x', 'y'], rows: [[1, -1]], targets: ['y'], task: 'regression' };
  const measureDropoutMask = async (seed) => {
    const { document } = await trainInProcess(
      createTestDocument(data, layers, {
        algorithm: 'sgd',
        loss: 'sse',
        learningRate: 1,
        epochs: 1,
        precision: 'f64',
        seed,
      }),
    );
    return { document, mask: document.layers[1].weights[0].map((weight) => -weight) };
  };

  it('zeroes the specified fraction of units, rescales the rest, and depends on the seed', async () => {
    const [{ mask }, other] = [await measureDropoutMask(1), await measureDropoutMask(2)];
    assert.deepEqual([...new Set(mask)].sort(), [0, 4 / 3]);
    assertClose(mask.filter((value) => value === 0).length / units, 0.25, 0.02);
    assertClose(
      mask.filter((value, unit) => value === 0 && other.mask[unit] === 0).length / units,
      0.25 ** 2,
      0.015,
    );
  });

  it('is disabled in prediction', async () => {
    const { document, mask } = await measureDropoutMask(1);
    assertClose(
      (await predictInProcess(document)).predictions,
      [-mask.reduce((sum, value) => sum + value)],
      1e-9,
    );
  });
});
