import assert from 'node:assert/strict';
import katex from 'katex';
import { runCli } from '../../support/cli';
import { assertClose, createTempDirectory, trainInProcess } from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';
import { TEXTBOOK_CASE } from './fixtures';

const runTrace = (document, ...args) =>
  runCli(createTempDirectory({ 'net.mlp.json': document }), ['trace', 'net.mlp.json', ...args]);

describe('Tracer, through mlp trace', () => {
  it('matches the textbook’s values, and PyTorch’s updated weights', () => {
    const { loss, layers } = JSON.parse(runTrace(TEXTBOOK_CASE.network, '--row', '0', '--json').stdout);
    assertClose(loss, (1.7071067811865475 - TEXTBOOK_CASE.outputs[0][0]) ** 2, 1e-12);
    assertClose(
      layers.map(({ delta }) => delta),
      [[-0.049451, 0.099722], [-2.52165]],
      5e-7,
    );
    assertClose(layers[0].net, [-0.75, -0.54], 1e-12);
    assertClose(
      layers[1].weightGradient,
      [layers[0].output.map((output) => output * layers[1].delta[0])],
      1e-12,
    );
    for (const { name, updatedWeights, updatedBias, biasGradient, delta } of layers) {
      assertClose(
        [updatedWeights, updatedBias],
        [TEXTBOOK_CASE.trained[name].weights, TEXTBOOK_CASE.trained[name].bias],
        1e-12,
      );
      assert.deepEqual(biasGradient, delta);
    }
  });

  for (const batchSize of [1, 'full']) {
    it(`matches the sgd updates for batch size ${batchSize}`, async () => {
      const layers = [
        {
          weights: [
            [0.5, -1],
            [null, 0.25],
          ],
          activation: 'tanh',
        },
        { weights: [[1, -0.5]] },
      ];
      const document = createTestDocument(XOR, layers, {
        algorithm: 'sgd',
        learningRate: 0.3,
        batchSize,
        epochs: batchSize === 1 ? 1 : 4,
        shuffle: false,
        precision: 'f64',
      });
      const { later } = JSON.parse(runTrace(document, '--steps', '4', '--json').stdout);
      assertClose(
        later[2].layers.map(({ updatedWeights }) => updatedWeights),
        (await trainInProcess(document)).document.layers.map(({ weights }) => weights),
        1e-12,
      );
    });
  }

  it('renders an answer key with valid TeX and escaped layer names', () => {
    const document = {
      ...TEXTBOOK_CASE.network,
      layers: TEXTBOOK_CASE.network.layers.with(0, {
        ...TEXTBOOK_CASE.network.layers[0],
        name: '$a_[b](c) \\input{d}',
      }),
    };
    const markdown = runTrace(document, '--format', 'markdown', '--steps', '2').stdout;
    const formulas = markdown.split('$$').filter((_, index) => index % 2);
    assert.equal(formulas.length, 2 * 37);
    assert.match(markdown, /The row has p = 1, and the target t = 1\.7071.* at the learning rate 0\.1\./);
    assert.ok(
      formulas[1].includes(String.raw`\boldsymbol{W}^{(1)} = \begin{bmatrix} -0.27 \\ -0.41 \end{bmatrix}`),
    );
    assert.match(markdown, /E_\{\\text\{all/);
    assert.doesNotMatch(runTrace(document, '--format', 'markdown', '--update', 'row').stdout, /\\text\{all/);
    for (const formula of formulas) katex.renderToString(formula, { displayMode: true });
    assert.match(markdown, /\(-0\.27\) \\cdot 1 \+ \(-0\.48\) = -0\.75/);
    assert.match(markdown, /^## Forward through &#36;a&#95;&#91;b&#93;\(c\) &#92;input/m);
    const latex = runTrace(document, '--format', 'latex', '--form', 'matrix', '--letters', 'ab').stdout;
    assert.ok(
      latex.includes(String.raw`\subsection*{Forward through \$a\_[b](c) \textbackslash{}input\{d\}}`),
    );
    assert.ok(latex.includes(String.raw`\begin{bmatrix} -0.049451 \\ 0.099722 \end{bmatrix}`));
  });

  it('exits with status 2 if --row is out of range', () => {
    const { status, stderr } = runTrace(TEXTBOOK_CASE.network, '--row', '1');
    assert.deepEqual([status, /1 row.* row 1 /.test(stderr)], [2, true]);
  });
});
