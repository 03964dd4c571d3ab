import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../src/document/parse';
import {
  assertClose,
  createArray,
  createTempDirectory,
  evaluateInProcess,
  predictInProcess,
  ROOT,
  toCsvText,
  trainInProcess,
} from '../support/core';
import { createTestEditor } from '../support/editor-session';

// A copy, because training a large network writes a weights file.
const directory = createTempDirectory();
cpSync(join(ROOT, 'examples'), directory, { recursive: true });
const readExample = (name) => parseDocument(readFileSync(join(directory, `${name}.mlp.json`), 'utf8'));
const overrideTraining = (document, overrides) => ({
  ...document,
  training: { ...document.training, ...overrides },
});
const trainExample = (document) => trainInProcess(document, { directory });
const predictOutputs = async (document) => (await predictInProcess(document, directory)).outputs.flat();
const getTestMetrics = async (document) => (await trainExample(document)).report.metrics.test;
const XOR_OUTPUTS = [0, 1, 1, 0];

async function sendQuery(document, type, params?, queryOverrides = {}) {
  const editor = createTestEditor(directory);
  await editor.showDocument(document);
  return editor.sendQuery(type, params, queryOverrides);
}
const queryResponse = (document, inputIndices, params = {}, queryOverrides = {}) =>
  sendQuery(
    document,
    'responseSurface',
    { inputIndices, fixedInputs: { cells: [] }, targetIndex: 0, ...params },
    queryOverrides,
  );

/** By example name, a check of the result that docs/examples.md lists for it. */
const CHECKS = {
  async xor(document) {
    assertClose(await predictOutputs((await trainExample(document)).document), XOR_OUTPUTS, 0.2);
  },

  async 'backprop-by-hand'(document) {
    assertClose(await predictOutputs(document), [0.446282], 5e-7);
    const getDeltas = async (phaseIndex) => {
      const params = {
        trainingRowIndex: 0,
        phaseIndex,
        notation: { letters: 'na', form: 'scalar', deltas: 'error' },
        learningRate: 0.1,
      };
      return (await sendQuery(document, 'traceStep', params)).neurons.map(({ delta }) => delta.toFixed(6));
    };
    assert.deepEqual([await getDeltas(3), await getDeltas(4)], [['-2.521650'], ['-0.049451', '0.099722']]);
  },

  async 'least-squares'(document) {
    const certifiedCoefficients = [
      15.0618722713733, -0.035819179292591, -2.02022980381683, -1.03322686717359, -0.0511041056535807,
      1829.15146461355, -3482258.63459582,
    ];
    const solvedResult = await trainExample(document);
    const [{ weights, bias }] = solvedResult.document.layers;
    assertClose(
      [...weights[0], ...bias].map((value, index) => value / certifiedCoefficients[index]),
      createArray(7, () => 1),
      1e-9,
    );

    const { columns, rows } = document.data;
    const collinearData = {
      ...document.data,
      columns: ['sum', 'one', ...columns],
      rows: rows.map((row) => [row[2] + row[3], 1, ...row]),
    };
    assertClose(
      await predictOutputs((await trainExample({ ...document, data: collinearData })).document),
      await predictOutputs(solvedResult.document),
      1e-9,
    );
  },

  async lms(document) {
    const fitLine = async (variant) =>
      (await trainExample(variant)).document.layers.flatMap(({ weights, bias }) => [weights[0][0], bias[0]]);
    assertClose(
      await fitLine(document),
      await fitLine({ ...document, training: { algorithm: 'leastSquares' } }),
      2e-3,
    );
  },

  async perceptron(document) {
    const { document: result, report } = await trainExample(document);
    assert.deepEqual([report.ending, report.metrics.train.accuracy], ['converged', 1]);
    assert.deepEqual(
      await predictOutputs(result),
      document.data.rows.map((row) => 2 * row[2] - 1),
    );
  },

  async 'perceptron-xor'(document) {
    for (let epochs = 1; epochs <= 30; epochs++) {
      const { report } = await trainExample(overrideTraining(document, { epochs, seed: epochs }));
      assert.ok(report.metrics.train.accuracy <= 0.75);
      assert.ok(report.diagnostics.some(({ code }) => code === 'not-converged'));
    }
  },

  async hebb(document) {
    const getTargets = ({ data }) => data.rows.flatMap((row) => row.slice(4));
    assert.deepEqual(await predictOutputs((await trainExample(document)).document), getTargets(document));
    const overlappingDocument = {
      ...document,
      data: { ...document.data, rows: document.data.rows.with(0, [1, 0, 0.5, -0.5, 1, -1]) },
    };
    assert.ok((await trainExample(overlappingDocument)).report.metrics.train.rmse > 0.1);
    assertClose(
      await predictOutputs(
        (await trainExample(overrideTraining(overlappingDocument, { pseudoInverse: true }))).document,
      ),
      getTargets(overlappingDocument),
      1e-9,
    );
  },

  async 'logistic-regression'(document) {
    const [{ weights, bias }] = (await trainExample(document)).document.layers;
    // From scikit-learn's LogisticRegression with no penalty.
    assertClose([...weights[0], ...bias], [0.27106831937, 0.76716088348, -24.94443683945], 1e-6);
  },

  async 'xor-two-lines'(document) {
    assert.deepEqual(await predictOutputs(document), XOR_OUTPUTS);
    const { thresholdLines } = (await queryResponse(document, [0, 1])).overlays;
    assert.equal(thresholdLines.length, 2);
    thresholdLines.forEach((line, index) =>
      assertClose(
        line.map(([x, y]) => x + y),
        createArray(Math.max(30, line.length), () => 0.5 + index),
        1e-6,
      ),
    );
  },

  'xor-thresholds': async (document) => assert.deepEqual(await predictOutputs(document), XOR_OUTPUTS),
  'xor-mod1': async (document) => assert.deepEqual(await predictOutputs(document), [0, 0.5, 0.5, 0]),

  async boolean(document) {
    assert.deepEqual(
      (await predictOutputs((await trainExample(document)).document)).map(Math.round),
      [0, 1, 1, 0, 1, 0, 0, 1],
    );
    for (let truthTable = 0; truthTable < 256; truthTable++) {
      const labels = createArray(8, (row) => (truthTable >> row) & 1);
      const data = {
        ...document.data,
        rows: document.data.rows.map((row, index) => row.with(3, labels[index])),
      };
      assert.ok(
        (await trainExample({ ...document, data })).report.metrics.train.rmse < 0.05,
        `function ${truthTable}`,
      );
    }
  },

  async 'two-steps'(document) {
    assertClose((await predictOutputs(document)).slice(1, 4), [0.5, 1, 1.5], 1e-4);
    const element = {
      kind: 'connection',
      from: { layer: 'input', unit: 0 },
      to: { layer: 'hidden', unit: 0 },
    };
    const { axes, stepCount, values } = await queryResponse(
      document,
      [0],
      {},
      { dragged: { element, value: 20 } },
    );
    assertClose(
      axes[0].min + (values.findIndex((value) => value > 1.5) * (axes[0].max - axes[0].min)) / stepCount,
      0.5,
      0.02,
    );
    const steeperDocument = {
      ...document,
      layers: document.layers.with(0, { ...document.layers[0], weights: [[20], [20]] }),
      data: {
        ...document.data,
        rows: [
          [-0.5, 0],
          [0.5, 0],
        ],
      },
    };
    assertClose(await predictOutputs(steeperDocument), [0.5, 1.5], 1e-4);
  },

  async 'universal-approximation'(document) {
    const result = await trainExample(document);
    assert.ok(result.report.metrics.test.rmse < 0.001);
    const { values, overlays } = await queryResponse(result.document, [0]);
    const computeRise = (curve) => curve[150] - curve[30];
    assert.equal(overlays.contributions.length, 8);
    assertClose(
      overlays.contributions.reduce((sum, contribution) => sum + computeRise(contribution), 0),
      computeRise(values),
      1e-3,
    );
  },

  async 'parallel-perceptron'(document) {
    const { document: result, report } = await trainExample(document);
    assert.ok(report.metrics.test.accuracy >= 0.95);
    const [{ weights, bias }] = result.layers;
    assertClose(
      weights.map((row, unit) => Math.hypot(...row, bias[unit])),
      createArray(9, () => 1),
      1e-6,
    );
    const data = {
      columns: ['x', 'y'],
      rows: createArray(41, (row) => [row / 20 - 1, 0.8 * Math.sin(3 * (row / 20 - 1))]),
      targets: ['y'],
    };
    const { rmse, baseline } = (await trainExample({ version: 1, data, training: { algorithm: 'pDelta' } }))
      .report.metrics.train;
    assert.ok(rmse < baseline.rmse / 4, `RMSE ${rmse}`);
  },

  async amari(document) {
    assert.deepEqual(
      document.layers.map(({ frozen }) => !frozen),
      [true, false, true, false],
    );
    assert.equal((await getTestMetrics(document)).accuracy, 1);
    assert.ok((await getTestMetrics({ ...document, layers: [{}] })).accuracy < 0.75);
  },

  async gmdh(document) {
    const { document: result, report } = await trainExample(document);
    const connectedInputs = result.layers.flatMap(({ from, pairs }, index) => {
      const previousUnitCount = from[0] === 'input' ? 0 : result.layers[index - 1].pairs.length;
      return pairs
        .flat()
        .flatMap((inputIndex) =>
          inputIndex < previousUnitCount ? [] : `x${inputIndex - previousUnitCount + 1}`,
        );
    });
    assert.deepEqual([...new Set(connectedInputs)].sort(), ['x2', 'x5', 'x7']);
    assert.ok(
      result.layers.length > 1 && report.metrics.test.rmse < 0.065,
      `RMSE ${report.metrics.test.rmse}`,
    );
    assertClose(
      (await evaluateInProcess(result, directory)).metrics.test.rmse,
      report.metrics.test.rmse,
      1e-12,
    );
  },

  async 'vanishing-gradient'(document) {
    const computeGradientRatio = async (variant) => {
      const [firstLayer, lastLayer] = [
        await sendQuery(variant, 'elementDetails', { kind: 'layer', layer: 'h1' }),
        await sendQuery(variant, 'elementDetails', { kind: 'layer', layer: 'h8' }),
      ];
      return lastLayer.gradientRms / firstLayer.gradientRms;
    };
    assert.ok((await computeGradientRatio(document)) > 1000);
    assert.ok(
      (await computeGradientRatio({
        ...document,
        layers: document.layers.map((layer) => (layer.units ? { ...layer, activation: 'relu' } : layer)),
      })) < 10,
    );
  },

  async 'early-stopping'(document) {
    const { run, report } = await trainExample(document);
    const { validation } = run.loop.history.getCurve();
    assert.ok(validation.at(-1) > 2 * Math.min(...validation));
    assert.equal(report.metrics.validation.loss, Math.min(...validation));
  },

  async 'local-minimum'(document) {
    assert.ok(
      (await trainExample(overrideTraining(document, { restarts: 0 }))).report.metrics.train.loss > 0.2,
    );
    assertClose(await predictOutputs((await trainExample(document)).document), XOR_OUTPUTS, 0.2);
  },

  async committee(document) {
    const { document: result, report } = await trainExample(document);
    assert.ok(report.metrics.test.accuracy >= 0.95);
    const { classes } = await queryResponse(result, [0, 1], { gateLayer: 'gate' });
    assertClose(classes.filter(Boolean).length / classes.length, 0.5, 0.15);
    // Each expert is linear, so alone it is inaccurate in the region that the gate assigns to the other.
    for (const expert of result.layers.slice(0, 2)) {
      const expertDocument = { ...result, layers: [{ ...expert, from: undefined }] };
      assert.ok((await evaluateInProcess(expertDocument)).metrics.train.accuracy < 0.7);
    }
  },

  async 'skip-connections'(document) {
    assertClose(await predictOutputs((await trainExample(document)).document), XOR_OUTPUTS, 0.2);
  },

  async convolution(document) {
    assert.ok((await getTestMetrics(document)).accuracy >= 0.97);
    const { links, weightFrame } = await createTestEditor(directory).showDocument(document);
    assert.deepEqual(
      [links[0].cellEndpoints.length / 2, weightFrame.links[0].levels.filter((level) => level > -128).length],
      [15 * 15, 16 * 9],
    );
  },

  async rbf(document) {
    const { document: result, report } = await trainExample(document);
    assert.ok(report.metrics.test.rmse < 0.07);
    const centers = (await queryResponse(result, [0])).overlays.centers.flat().sort((a, b) => a - b);
    assertClose(
      centers,
      createArray(10, (index) => 0.2 * index - 0.9),
      0.2,
    );
    const fineTunedResult = await trainExample({
      ...result,
      training: { algorithm: 'lbfgs', epochs: 30 },
      data: result.data,
    });
    assert.notDeepEqual(fineTunedResult.document.layers[0].weights, result.layers[0].weights);
    assert.notDeepEqual(fineTunedResult.document.layers[0].bias, result.layers[0].bias);
  },

  async rprop(document) {
    const countEpochsToLowLoss = async (training) => {
      const { epochs, train: losses } = (
        await trainExample(overrideTraining(document, training))
      ).run.loop.history.getCurve();
      return epochs[losses.findIndex((loss) => loss < 0.1)] ?? Infinity;
    };
    const rpropEpochCount = await countEpochsToLowLoss({});
    for (const learningRate of [0.1, 0.3, 1, 3])
      assert.ok(
        3 * rpropEpochCount < (await countEpochsToLowLoss({ algorithm: 'sgd', learningRate, epochs: 1000 })),
        `rate ${learningRate}`,
      );
  },

  async hopfield(document) {
    const { document: result } = await trainExample(document);
    const [header, ...letters] = readFileSync(join(directory, 'letters.csv'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(',').slice(0, 25));
    const corruptedLetters = letters.map((letter) =>
      letter.map((pixel, index) => (index % 6 === 1 ? -pixel : pixel)),
    );
    const { outputs } = await predictInProcess(
      result,
      createTempDirectory({ 'corrupted.csv': toCsvText([header, ...corruptedLetters]) }),
      'corrupted.csv',
    );
    assert.deepEqual(
      outputs,
      letters.map((letter) => letter.map(Number)),
    );
    assert.deepEqual(result.layers[0].weights[0].slice(0, 2), [
      null,
      letters.reduce((sum, letter) => sum + letter[0] * letter[1], 0),
    ]);
  },

  penguins: async (document) => assert.ok((await getTestMetrics(document)).accuracy >= 0.95),
  spiral: async (document) => assert.ok((await getTestMetrics(document)).accuracy >= 0.95),
  digits: async (document) => assert.ok((await getTestMetrics(document)).accuracy >= 0.96),
  cars: async (document) => assert.ok((await getTestMetrics(document)).r2 >= 0.85),
};

describe('examples', () => {
  for (const name of readdirSync(directory).flatMap((file) => /^(.*)\.mlp\.json$/.exec(file)?.[1] ?? [])) {
    it(`${name} gives its documented result`, async () => {
      assert.ok(readExample(name).description);
      assert.ok(readFileSync(join(ROOT, 'docs/examples.md'), 'utf8').includes(`\`${name}\``));
      await CHECKS[name](readExample(name));
    });
  }
});
