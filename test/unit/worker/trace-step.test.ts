import assert from 'node:assert/strict';
import katex from 'katex';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { activations } from '../../../src/ir/activations';
import { EditorSession } from '../../../src/worker/editor-session';
import { assertClose, createTestContext, trainInProcess } from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';
import { CONFORMANCE_CASES, TEXTBOOK_CASE } from '../trace/fixtures';

async function queryAllPhases(document, overrides = {}) {
  const session = new EditorSession();
  const { view } = await session.loadView(
    parseDocument(serializeDocument('', document)),
    createTestContext(),
  );
  const queryPhase = async (phaseIndex) => {
    const params = {
      trainingRowIndex: 0,
      phaseIndex,
      notation: { letters: 'na', form: 'scalar', deltas: 'error' },
      learningRate: 0.1,
      checksGradient: true,
      ...overrides,
    };
    return (await session.handleQuery({ type: 'traceStep', params, revision: view.revision })).result;
  };
  const steps = [];
  for (const phaseIndex of (await queryPhase(0)).phases.keys()) steps.push(await queryPhase(phaseIndex));
  return steps;
}

describe('the step query', () => {
  it('defaults to the training row with the fewest zero inputs', async () => {
    const getTracedRow = async (trainingRowIndex) =>
      (await queryAllPhases(createTestDocument(XOR, [{ units: 2 }, {}]), { trainingRowIndex }))[0].row;
    assert.deepEqual(XOR.rows[(await getTracedRow(undefined)).tableRowIndex], [1, 1, 0]);
    assert.equal((await getTracedRow(0)).tableRowIndex, 0);
  });

  it('returns the row’s cells and their encoded values', async () => {
    const data = {
      columns: ['size', 'colour', 'age', 'kind'],
      rows: [
        [10, 'red', 5, 'a'],
        [30, 'green', 1, 'b'],
        [10, 'blue', 5, 'c'],
        [30, 'red', 1, 'a'],
        [10, 'green', 5, 'b'],
      ],
      targets: ['kind'],
      scale: 'standard',
    };
    const document = createTestDocument(data, [{ units: 2 }, {}]);
    const { inputs, targets } = (await trainInProcess(document)).document.fitted;
    const scaleValue = (index, value) => [(value - inputs[index].center) * inputs[index].factor];
    const encodeOneHot = (labels, label) => labels.map((other) => Number(other === label));
    const [{ traceInputs }] = await queryAllPhases(document, { trainingRowIndex: 1 });
    const tracedColumns = [...traceInputs.inputs, ...traceInputs.targets];
    assert.deepEqual(
      tracedColumns.map(({ column, cell, offset, width }) => [column, cell, offset, width]),
      [
        ['size', '30', 0, 1],
        ['colour', 'green', 1, 3],
        ['age', '1', 4, 1],
        ['kind', 'b', 0, 3],
      ],
    );
    assertClose(
      tracedColumns.map(({ values }) => values),
      [
        scaleValue(0, 30),
        encodeOneHot(inputs[1].values, 'green'),
        scaleValue(2, 1),
        encodeOneHot(targets[0].classes, 'b'),
      ],
      1e-12,
    );
  });

  it('lists a neuron’s weights and gradients, and updated weights that match PyTorch’s', async () => {
    const tables = (await queryAllPhases(TEXTBOOK_CASE.network, { scope: 'row' })).flatMap(
      ({ weights }) => weights ?? [],
    );
    const [derivative, , update] = tables.map(({ rows }) => rows);
    const { weights, bias } = TEXTBOOK_CASE.trained.output;
    assertClose(
      update.map(({ updatedValue }) => updatedValue),
      [...weights[0], bias[0]],
      1e-12,
    );
    assertClose(
      derivative.map(({ value, gradient }) => value - 0.1 * gradient),
      [...weights[0], bias[0]],
      1e-12,
    );
    assert.deepEqual([tables.length, derivative[0].updatedValue], [4, undefined]);
  });

  it('returns the textbook’s formulas and values', async () => {
    const steps = await queryAllPhases(TEXTBOOK_CASE.network);
    assert.deepEqual(
      steps[0].phases.map(({ kind }) => kind),
      ['forward', 'forward', 'error', 'delta', 'delta', 'derivative', 'derivative', 'update', 'update'],
    );
    assert.deepEqual(steps[4].formulas[1], {
      symbolic: String.raw`\delta_{1}^{(1)} = \frac{\partial E}{\partial n_{1}^{(1)}} = f'(n_{1}^{(1)}) \, \left(\sum_k w_{k,1}^{(2)} \, \delta_{k}^{(2)}\right)`,
      numeric: String.raw`0.217895 \cdot \bigl(0.09 \cdot (-2.52165)\bigr) = -0.049451`,
    });
    assert.equal(steps[7].formulas[0].numeric, String.raw`0.09 - 0.1 \cdot (-0.808999) = 0.1709`);
  });

  it('prints a constant derivative once, and activations in their textbook form', async () => {
    const [formula] = (await queryAllPhases(TEXTBOOK_CASE.network))[3].formulas;
    assert.deepEqual(formula, { symbolic: "f'(n_{1}^{(2)})", numeric: '1' });
    const getNumericFormulas = async (activation) => {
      const steps = await queryAllPhases(
        createTestDocument(XOR, [{ activation, weights: [[1, 1]], bias: [-0.5] }, {}]),
      );
      return [steps[0].formulas[1].numeric, steps[4].formulas[0].numeric];
    };
    assert.deepEqual(await getNumericFormulas('exactGelu'), [
      String.raw`(-0.5) \cdot \Phi(-0.5) = -0.154269`,
      String.raw`\Phi(-0.5) + \frac{-0.5}{\sqrt{2\pi}} \, e^{-{(-0.5)}^2 / 2} = 0.132505`,
    ]);
    assert.deepEqual(await getNumericFormulas('softplus'), [
      String.raw`\ln\left(1 + e^{-0.5}\right) = 0.474077`,
      String.raw`\frac{1}{1 + e^{-(-0.5)}} = 0.377541`,
    ]);
  });

  it('differentiates the output if notation.deltas is "output"', async () => {
    const steps = await queryAllPhases(TEXTBOOK_CASE.network, {
      notation: { letters: 'ab', form: 'scalar', deltas: 'output' },
    });
    const computeSigmoidDerivative = (net) => Math.exp(-net) / (1 + Math.exp(-net)) ** 2;
    assertClose(
      [3, 4].map((phaseIndex) => steps[phaseIndex].neurons.map(({ delta }) => delta)),
      [[1], [0.09 * computeSigmoidDerivative(-0.75), -0.17 * computeSigmoidDerivative(-0.54)]],
      1e-12,
    );
  });

  it('returns valid TeX and passes the gradient check for every layer type, loss and activation', async () => {
    const activationDocuments = Object.keys(activations).map((activation) =>
      createTestDocument(XOR, [{ units: 2, activation, bias: [0.3, -0.2] }, {}]),
    );
    const perceptron = createTestDocument(XOR, undefined, { algorithm: 'perceptron' });
    const notations = [
      { letters: 'na', form: 'scalar', deltas: 'error' },
      { letters: 'ab', form: 'matrix', deltas: 'output' },
    ];
    let gradientCheckCount = 0;
    for (const document of [
      ...CONFORMANCE_CASES.map(({ network }) => network),
      ...activationDocuments,
      perceptron,
    ]) {
      for (const notation of notations) {
        for (const { symbolic, numeric } of (await queryAllPhases(document, { notation })).flatMap(
          ({ formulas }) => formulas,
        )) {
          katex.renderToString(`${symbolic} = ${numeric}`);
          assert.doesNotMatch(symbolic + numeric, /\?|NaN|undefined|–/);
          const [, difference] = /difference \} (.*)/.exec(numeric) ?? [];
          if (difference && document !== perceptron) assert.match(difference, /^0$|10\^\{-([7-9]|\d\d)\}/);
          gradientCheckCount += Number(difference !== undefined);
        }
      }
    }
    assert.ok(gradientCheckCount > 200);
  });
});
