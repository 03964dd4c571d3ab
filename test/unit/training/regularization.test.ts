import assert from 'node:assert/strict';
import { validateDocument } from '../../../src/training/validate';
import { Random } from '../../../src/util/random';
import { assertClose, createArray, createTestContext, trainInProcess } from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';

describe('regularization', () => {
  const sum = (values) => values.reduce((total, value) => total + value);
  const dot = (a, b) => sum(a.map((value, index) => value * b[index]));
  const random = new Random(1, 'restraint');
  const inputs = createArray(11, () => createArray(3, () => 2 + random.nextNormal()));
  const targets = createArray(11, () => random.nextNormal() / 4);
  const data = {
    columns: ['a', 'b', 'c', 'y'],
    rows: inputs.map((row, index) => [...row, targets[index]]),
    targets: ['y'],
  };
  const INITIAL_WEIGHTS = [0.1, -0.2, 0.001];
  const LEARNING_RATE = 0.01;
  const FULL_BATCH_SGD = {
    algorithm: 'sgd',
    learningRate: LEARNING_RATE,
    batchSize: 'full',
    epochs: 1,
    precision: 'f64',
  };
  const trainLinearModel = (training) =>
    trainInProcess(
      createTestDocument(data, [{ weights: [INITIAL_WEIGHTS], bias: false }], {
        ...FULL_BATCH_SGD,
        ...training,
      }),
    );
  const trainWeights = async (training) => (await trainLinearModel(training)).document.layers[0].weights[0];
  const computeResiduals = (weights, rows) => rows.map((row, index) => dot(weights, row) - targets[index]);
  const computeMse = (weights) =>
    sum(computeResiduals(weights, inputs).map((error) => error ** 2)) / inputs.length;
  const applyMseStep = (weights, rows) =>
    weights.map(
      (weight, column) =>
        weight -
        (2 *
          LEARNING_RATE *
          dot(
            computeResiduals(weights, rows),
            rows.map((row) => row[column]),
          )) /
          rows.length,
    );

  /** A linear model's input gradient is its weight vector times a factor with the sign `sign`. */
  function perturbRow(row, sign) {
    const centeredColumns = createArray(3, (column) => {
      const values = inputs.map((input) => input[column]);
      return values.map((value) => value - sum(values) / values.length);
    });
    const covariance = centeredColumns.map((a) => centeredColumns.map((b) => dot(a, b) / inputs.length));
    const direction = covariance.map(
      (covarianceRow, column) => 0.9 * dot(covarianceRow, INITIAL_WEIGHTS) + 0.1 * INITIAL_WEIGHTS[column],
    );
    const stepSize = 0.5 / Math.sqrt(dot(direction, INITIAL_WEIGHTS));
    return row.map((value, column) => value + sign * stepSize * direction[column]);
  }

  it('"adversarial" takes the gradient at the perturbed rows, and reports the unperturbed loss', async () => {
    const perturbedRows = computeResiduals(INITIAL_WEIGHTS, inputs).map((error, row) =>
      perturbRow(inputs[row], Math.sign(error)),
    );
    const { document, run } = await trainLinearModel({ adversarial: 0.5 });
    assertClose(document.layers[0].weights[0], applyMseStep(INITIAL_WEIGHTS, perturbedRows), 1e-12);
    assertClose(run.loop.trainLoss, computeMse(INITIAL_WEIGHTS), 1e-12);
  });

  const classificationData = { ...data, rows: inputs.map((row) => [...row, Number(row[0] > row[1] + 0.5)]) };
  const labels = classificationData.rows.map((row) => row[3]);
  const predictProbability = (weights, row) => 1 / (1 + Math.exp(-dot(weights, row)));
  const applyCrossEntropyStep = (weights, rows) =>
    weights.map(
      (weight, column) =>
        weight -
        (LEARNING_RATE *
          sum(rows.map((row, index) => (predictProbability(weights, row) - labels[index]) * row[column]))) /
          rows.length,
    );
  const trainClassifierWeights = async (training, layer = { weights: [INITIAL_WEIGHTS] }) =>
    (
      await trainInProcess(
        createTestDocument(classificationData, [{ ...layer, bias: false }], {
          ...FULL_BATCH_SGD,
          ...training,
        }),
      )
    ).document.layers[0].weights;

  it('"adversarial" perturbs a row toward the decision boundary, whatever its label', async () => {
    const perturbedRows = inputs.map((row) => perturbRow(row, -Math.sign(dot(INITIAL_WEIGHTS, row))));
    assertClose(
      (await trainClassifierWeights({ adversarial: 0.5 }))[0],
      applyCrossEntropyStep(INITIAL_WEIGHTS, perturbedRows),
      1e-12,
    );
  });

  it('"noiseShrinkage" scales with the ratio of the previous loss to the prior entropy', async () => {
    const weights = [0.5, -0.7, 0.05];
    const computeCrossEntropy = (getProbability) =>
      -sum(labels.map((label, row) => Math.log(label ? getProbability(row) : 1 - getProbability(row))));
    const relativeLoss =
      computeCrossEntropy((row) => predictProbability(weights, inputs[row])) /
      computeCrossEntropy(() => sum(labels) / labels.length);
    assert.ok(relativeLoss < 0.9);
    const expected = applyCrossEntropyStep(applyCrossEntropyStep(weights, inputs), inputs).map(
      (weight) => weight - Math.sign(weight) * LEARNING_RATE * 2 * relativeLoss ** 3,
    );
    const training = { noiseShrinkage: 2, epochs: 2 };
    assertClose((await trainClassifierWeights(training, { weights: [weights] }))[0], expected, 1e-12);
    const softmaxLayer = {
      activation: 'softmax',
      weights: [weights.map((weight) => -weight / 2), weights.map((weight) => weight / 2)],
    };
    const [unshrunkWeights, shrunkWeights] = [
      await trainClassifierWeights({ epochs: 2 }, softmaxLayer),
      await trainClassifierWeights(training, softmaxLayer),
    ];
    assertClose(
      Math.abs(unshrunkWeights[1][0] - shrunkWeights[1][0]),
      LEARNING_RATE * 2 * relativeLoss ** 3,
      1e-12,
    );
    await assert.rejects(trainLinearModel(training), {
      code: 'conflicting-keys',
      path: ['training', 'noiseShrinkage'],
    });
  });

  it('"adversarial" is rejected if an activation is not differentiable', () =>
    assert.rejects(
      trainInProcess(
        createTestDocument(XOR, [{ units: 2, activation: 'step', frozen: true }, {}], { adversarial: 0.1 }),
      ),
      { code: 'conflicting-keys', path: ['training', 'adversarial'], message: /"step"/ },
    ));

  it('"adversarial" is rejected if a curve layer could decode the target from the perturbation', async () => {
    const createCurveDocument = (dataSpec, training, layerOverrides = {}) =>
      createTestDocument(dataSpec, [{ name: 'piecewise', kind: 'curve', ...layerOverrides }, {}], {
        epochs: 1,
        ...training,
      });
    const adversarial = 0.3;
    const expectedError = {
      code: 'target-leakage',
      path: ['training', 'adversarial'],
      message: /"piecewise"/,
    };
    for (const document of [
      createCurveDocument(data, { adversarial }),
      createCurveDocument(classificationData, { adversarial, loss: 'mse' }),
    ]) {
      await assert.rejects(trainInProcess(document), expectedError);
      await assert.rejects(validateDocument(document, createTestContext()), expectedError);
    }
    for (const document of [
      createCurveDocument(data, {}),
      createCurveDocument(classificationData, { adversarial }),
      createCurveDocument(data, { adversarial }, { frozen: true }),
    ])
      assert.equal((await trainInProcess(document)).report.epochs, 1);
  });

  it('"inputShrinkage" soft-thresholds the weights of the first layer only', async () => {
    const [a, b] = applyMseStep(INITIAL_WEIGHTS, inputs);
    assertClose(
      await trainWeights({ inputShrinkage: 5 }),
      [a - 5 * LEARNING_RATE, b + 5 * LEARNING_RATE, 0],
      1e-12,
    );
    const layers = [{ units: 1, weights: [INITIAL_WEIGHTS], frozen: true }, { weights: [[0.3]] }];
    const trainLayers = async (training) =>
      (await trainInProcess(createTestDocument(data, layers, { ...FULL_BATCH_SGD, ...training }))).document
        .layers;
    assert.deepEqual(await trainLayers({ inputShrinkage: 5 }), await trainLayers({}));
  });

  it('"adaptiveDecay" scales weight decay by the loss of the previous epoch', async () => {
    const applyDecayStep = (weights, decayFactor) =>
      applyMseStep(weights, inputs).map(
        (weight, column) => weight - decayFactor * 3 * LEARNING_RATE * weights[column],
      );
    assert.ok(computeMse(INITIAL_WEIGHTS) < 0.9);
    assertClose(
      await trainWeights({ weightDecay: 3, adaptiveDecay: true, epochs: 2 }),
      applyDecayStep(applyDecayStep(INITIAL_WEIGHTS, 1), computeMse(INITIAL_WEIGHTS)),
      1e-12,
    );
  });

  it('"inputGain" scales only newly initialized weights of the first layer', async () => {
    const getInitialWeights = async (inputGain) => {
      const { document } = await trainInProcess(
        createTestDocument(data, [{ units: 2 }, {}], { ...FULL_BATCH_SGD, learningRate: 1e-30, inputGain }),
      );
      return document.layers.map(({ weights }) => weights.flat());
    };
    const [hiddenWeights, outputWeights] = await getInitialWeights(1);
    assert.deepEqual(await getInitialWeights(0.25), [
      hiddenWeights.map((weight) => weight / 4),
      outputWeights,
    ]);
    assert.deepEqual(await trainWeights({ inputGain: 0.25 }), await trainWeights({}));
  });
});
