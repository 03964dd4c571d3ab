import assert from 'node:assert/strict';
import katex from 'katex';
import { runCli } from '../../support/cli';
import { assertClose, createTempDirectory, trainInProcess } from '../../support/core';
import { createFeatureLayerDocument } from '../../support/feature-layers';
import { createConnectionRef, createEndpoint, openTestEditor } from '../../support/view-fixtures';

/** Evaluates the arithmetic that the numeric form of a formula uses. */
function evaluateTex(tex) {
  const source = tex
    .replace(/ \\times 10\^\{(.*?)\}/g, 'e$1')
    .replace(/\\left|\\right|\\big[lr]|\\operatorname\{(clip)\}/g, '$1')
    .replaceAll('\\tfrac12', '0.5')
    .replaceAll('\\cdot', '*')
    .replaceAll('\\tanh', 'Math.tanh')
    .replaceAll('\\sqrt', 'Math.sqrt')
    .replaceAll('\\frac', '')
    .replaceAll('}{', ')/(')
    .replaceAll('{', '(')
    .replaceAll('}', ')')
    .replaceAll('^', '**');
  return new Function('clip', `return ${source}`)((value, low, high) => Math.min(high, Math.max(low, value)));
}

describe('the trace of embedding, scale, layerNorm and add layers', () => {
  let document, queryPhase, phaseTitles;
  before(async () => {
    ({ document } = await trainInProcess(createFeatureLayerDocument({ precision: 'f64' })));
    const { sendQuery } = await openTestEditor(document);
    const params = {
      trainingRowIndex: 3,
      notation: { letters: 'na', form: 'scalar', deltas: 'error' },
      learningRate: 0.1,
      checksGradient: true,
    };
    phaseTitles = (await sendQuery('traceStep', { ...params, phaseIndex: 0 })).phases.map(
      ({ title }) => title,
    );
    queryPhase = (title, selected?) =>
      sendQuery('traceStep', { ...params, phaseIndex: phaseTitles.indexOf(title), selected });
  });

  it('prints arithmetic that evaluates to the engine’s values, for every neuron', async () => {
    let formulaCount = 0;
    for (const title of phaseTitles) {
      const layer = title.split(' ').at(-1);
      for (const unit of (await queryPhase(title)).neurons.keys()) {
        const { formulas } = await queryPhase(title, { kind: 'neuron', layer, unit });
        for (const { numeric } of formulas.filter((formula) => formula.numeric.includes(' = '))) {
          const [expression, result] = numeric.split(' \\qquad')[0].split(' = ');
          assertClose(evaluateTex(expression), evaluateTex(result), 2e-5, `${title}: ${numeric}`);
          formulaCount++;
        }
      }
    }
    assert.ok(formulaCount > 140, `only ${formulaCount} formulas have arithmetic`);
  });

  it('has a gradient that matches finite differences, and an update, for each learned parameter', async () => {
    const gainConnection = createConnectionRef(createEndpoint('first', 2), createEndpoint('norm', 2));
    for (const [layer, subject, selected] of [
      ['towns', /^table\[\d+, 1\] of town\[0\] in towns$/],
      ['bins', /^weight\[1, [1357]\] of x\[0\] in bins$/],
      ['scale', /^weight\[1\] of x in scale$/],
      ['norm', /^gain\[3\] of norm #3$/, gainConnection],
      ['norm', /^The bias of norm #2$/, { kind: 'neuron', layer: 'norm', unit: 1 }],
    ]) {
      const derivative = await queryPhase(`Derivatives for ${layer}`, selected);
      assert.match(derivative.subject, subject);
      const [gradient, numericalGradient] = [derivative.formulas[0], derivative.formulas.at(-1)].map(
        ({ numeric }) => evaluateTex(numeric.split(' \\qquad')[0].split(' = ').at(-1)),
      );
      assert.notEqual(gradient, 0);
      assertClose(gradient, numericalGradient, 2e-6, layer);
      const { rows } = (await queryPhase(`Update of ${layer}`, selected)).weights;
      assert.ok(rows.length > 0 && rows.every(({ value, updatedValue }) => updatedValue !== value), layer);
    }
  });

  it('has each parameter that the row uses in the answer key, in valid TeX', () => {
    const directory = createTempDirectory({ 'net.mlp.json': document });
    const { stdout } = runCli(directory, ['trace', 'net.mlp.json', '--format', 'markdown']);
    for (const [, tex] of stdout.matchAll(/\$\$\n(.*)\n\$\$/g)) katex.renderToString(tex);
    const countUpdates = (layer) =>
      stdout
        .split('## ')
        .find((section) => section.startsWith(`Update of ${layer}`))
        .match(/leftarrow/g).length;
    assert.deepEqual(['towns', 'bins', 'scale', 'norm'].map(countUpdates), [2, 8, 5, 8]);
  });

  it('lists the gradients of named parameters in mlp trace', () => {
    const directory = createTempDirectory({ 'net.mlp.json': document });
    const runTrace = (...args) => runCli(directory, ['trace', 'net.mlp.json', '--row', '3', ...args]).stdout;
    const { layers, update } = JSON.parse(runTrace('--update', 'row', '--json'));
    const [towns, norm] = ['towns', 'norm'].map((name) => layers.find((layer) => layer.name === name));
    const tableRow = document.fitted.inputs[1].values.indexOf('town3') + 1;
    assert.deepEqual(
      towns.tableGradient,
      document.layers[0].parameters.table.map((_, row) => (row === tableRow ? towns.delta.slice(1) : [0, 0])),
    );
    assert.deepEqual(norm.biasGradient, norm.delta);
    assertClose(
      norm.updatedGain,
      document.layers[4].parameters.gain.map(([gain], unit) => gain - update.rate * norm.gainGradient[unit]),
      1e-12,
    );
    assert.match(runTrace(), new RegExp(`tableGradient +\\[${tableRow}\\] `));
  });
});
