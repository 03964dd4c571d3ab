import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { algorithms } from '../../../src/training/optimizers';
import {
  assertClose,
  createArray,
  createTempDirectory,
  evaluateInProcess,
  ROOT,
  startRun,
  trainInProcess,
} from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

const directory = createTempDirectory({ 'penguins.csv': readFileSync(join(ROOT, 'examples/penguins.csv')) });
const LINEAR_DATA = {
  columns: ['a', 'b', 'c', 'y'],
  rows: [
    [1, 2, 0, 1],
    [0, 1, 1, 2.5],
    [2, 0, 1, 0],
    [1, 1, 3, 4],
    [3, 1, 0, -1],
  ],
  targets: ['y'],
};
const CURVE_DATA = {
  generate: { name: 'curve', rows: 100, noise: 0 },
  targets: ['y'],
  validation: 0,
  test: 0,
};
const listParameterValues = ({ document }) =>
  document.layers.flatMap(({ weights, bias }) => [weights, bias || []].flat(2));

describe('algorithms with default layers', () => {
  for (const algorithm of Object.keys(algorithms)) {
    it(`${algorithm} fits the penguins table, and evaluating its document reproduces the test metrics`, async () => {
      const { document, report } = await trainInProcess(
        createTestDocument({ file: 'penguins.csv', targets: ['sex'] }, undefined, { algorithm }),
        { directory },
      );
      // Hebb's rule ignores correlations between the inputs.
      assert.ok(
        report.metrics.train.accuracy > (algorithm === 'hebb' ? 0.6 : 0.8),
        `accuracy ${report.metrics.train.accuracy}`,
      );
      assert.deepEqual((await evaluateInProcess(document, directory)).metrics.test, report.metrics.test);
    });
  }
});

describe('solvers', () => {
  for (const algorithm of ['leastSquares', 'lbfgs', 'levenbergMarquardt']) {
    it(`${algorithm} matches scikit-learn’s ridge coefficients`, async () => {
      const result = await trainInProcess(createTestDocument(LINEAR_DATA, [{}], { algorithm, l2: 0.5 }));
      assertClose(
        listParameterValues(result),
        [-0.74987760571, 0.3684712309, 0.94740910614, 1.03394831096],
        1e-7,
      );
      assert.equal(result.report.ending, 'converged');
    });

    it(`${algorithm} preserves a pruned connection, and fits the others`, async () => {
      const prunedResult = await trainInProcess(
        createTestDocument(LINEAR_DATA, [{ weights: [[0, null, 0]] }], { algorithm }),
      );
      const referenceResult = await trainInProcess(
        createTestDocument({ ...LINEAR_DATA, ignore: ['b'] }, [{}], { algorithm: 'leastSquares' }),
      );
      assertClose(
        listParameterValues(prunedResult),
        listParameterValues(referenceResult).toSpliced(1, 0, null),
        1e-6,
      );
    });
  }

  it('lbfgs and levenbergMarquardt reach under 5 % of Adam’s RMSE on a smooth curve', async () => {
    const trainRmse = async (training) =>
      (await trainInProcess(createTestDocument(CURVE_DATA, [{ units: 8, activation: 'tanh' }, {}], training)))
        .report.metrics.train.rmse;
    const adamRmse = await trainRmse({ algorithm: 'adam', learningRate: 0.03, epochs: 1000 });
    for (const algorithm of ['lbfgs', 'levenbergMarquardt'])
      assert.ok((await trainRmse({ algorithm, epochs: 1000 })) < adamRmse / 20, algorithm);
  });

  it('levenbergMarquardt fits several outputs through tied and frozen layers', async () => {
    const data = {
      columns: ['x', 'p', 'q'],
      rows: createArray(20, (row) => [row / 10, Math.sin(row / 10), (row / 10) ** 2]),
      targets: ['p', 'q'],
    };
    const layers = [
      { units: 4, activation: 'tanh', frozen: true },
      { name: 'owner', units: 4, activation: 'tanh' },
      { units: 4, activation: 'tanh', tiedTo: 'owner' },
      {},
    ];
    assert.ok(
      (await trainInProcess(createTestDocument(data, layers, { algorithm: 'levenbergMarquardt' }))).report
        .metrics.train.rmse < 0.01,
    );
  });

  it('hebb matches NumPy’s pseudo-inverse', async () => {
    const data = {
      columns: ['a', 'b', 'c', 't'],
      rows: [
        [1, -1, -1, -1],
        [1, 1, -1, 1],
      ],
      targets: ['t'],
      task: 'regression',
    };
    assertClose(
      listParameterValues(
        await trainInProcess(createTestDocument(data, undefined, { algorithm: 'hebb', pseudoInverse: true })),
      ),
      [0, 1, 0],
      1e-6,
    );
  });

  for (const algorithm of ['lbfgs', 'levenbergMarquardt']) {
    it(`${algorithm} restores the last acceptedWeights step when stopped during an epoch`, async () => {
      const run = await startRun(
        createTestDocument(
          createMoonsSpec(20_000, { validation: 0 }),
          [{ units: 300, frozen: true }, { units: 4, activation: 'tanh', frozen: true }, {}],
          { algorithm },
        ),
      );
      run.loop.advanceFor(Infinity, 2);
      const { sliceCount } = run.loop;
      const acceptedWeights = run.session.readWeights();
      while (
        run.loop.sliceCount === sliceCount ||
        JSON.stringify(run.session.readWeights()) === JSON.stringify(acceptedWeights)
      )
        run.loop.advanceFor(0.01, 3);
      assert.equal(run.loop.epoch, 2);
      await run.finish();
      assert.deepEqual(run.session.readWeights(), acceptedWeights);
    });
  }
});

describe('perceptron', () => {
  it('restores the converged epoch if an earlier epoch has the same validation loss', async () => {
    const data = { file: 'penguins.csv', targets: ['species'], validation: 0.15 };
    const { report } = await trainInProcess(
      createTestDocument(data, undefined, { algorithm: 'perceptron' }),
      { directory },
    );
    assert.deepEqual(
      [report.ending, report.bestEpoch, report.metrics.train.accuracy],
      ['converged', report.epochs, 1],
    );
  });
});

describe('algorithm requirements', () => {
  const code = 'unsupported-algorithm';
  const cases = [
    ['perceptron', 'a sigmoid output', [{}], ['layers', 0, 'activation'], /"sigmoid"/],
    [
      'perceptron',
      'a trainable hidden layer',
      [{ units: 2, activation: 'step' }, { activation: 'step' }],
      ['layers', 0],
    ],
    ['leastSquares', 'a sigmoid output', [{}], ['layers', 0, 'activation'], /"linear"/],
    [
      'levenbergMarquardt',
      'too many parameters',
      [{ units: 50 }, { units: 50 }, {}],
      ['training', 'algorithm'],
      /2,000 .*"lbfgs"/,
    ],
    ['lbfgs', 'dropout', [{ units: 2, dropout: 0.1 }, {}], ['layers', 0, 'dropout']],
    [
      'lbfgs',
      'a step activation',
      [{ activation: 'step' }],
      ['layers', 0, 'activation'],
      /perceptron, hebb or pDelta/,
    ],
    ['hebb', 'two trainable layers', [{ units: 2 }, {}], ['layers', 1]],
    [
      'pDelta',
      'a hidden layer without threshold units',
      [{ units: 3 }, {}],
      ['layers', 0],
      /"levels" \[-1, 1\]/,
    ],
    ['gmdh', 'dense layers', [{ units: 3 }, {}], ['layers']],
    ['gmdh', 'data without validation rows', undefined, ['data', 'validation']],
  ];
  for (const [algorithm, description, layers, path, message] of cases)
    it(`${algorithm} rejects ${description}`, () =>
      assert.rejects(trainInProcess(createTestDocument(XOR, layers, { algorithm })), {
        name: 'InputError',
        code,
        path,
        ...(message && { message }),
      }));

  it('gmdh rejects a single input, and more than two classes', async () => {
    for (const [data, path, message] of [
      [{ generate: { name: 'curve' }, targets: ['y'] }, ['data'], /2 to 200 inputs, not 1\b/],
      [{ generate: { name: 'blobs', classes: 30 }, targets: ['class'] }, ['data', 'targets'], /\b30\b/],
    ])
      await assert.rejects(trainInProcess(createTestDocument(data, undefined, { algorithm: 'gmdh' })), {
        code,
        path,
        message,
      });
  });
});
