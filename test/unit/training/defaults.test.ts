import assert from 'node:assert/strict';
import { Random } from '../../../src/util/random';
import {
  createArray,
  createTempDirectory,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../support/core';

/** Returns rows of standard normal inputs, each followed by its target. */
function generateRows(rowCount, inputCount, getTarget, seed = 1) {
  const random = new Random(seed, 'recipe');
  return createArray(rowCount, () => {
    const inputs = createArray(inputCount, () => random.nextNormal());
    return [...inputs, getTarget(inputs, random)];
  });
}

async function trainOnRows(rows, { data = {}, ...sections } = {}, newRows = rows) {
  const directory = createTempDirectory({ 't.csv': toCsvText(rows), 'new.csv': toCsvText(newRows) });
  const result = await trainInProcess(
    { version: 1, data: { file: 't.csv', targets: [`column${rows[0].length}`], ...data }, ...sections },
    { directory },
  );
  return { ...result, predictNewRows: () => predictInProcess(result.document, directory, 'new.csv') };
}

const sumValues = (values) => values.reduce((sum, value) => sum + value);
const DRAWN_LAYERS = [{ units: 16, activation: 'silu' }, {}];

describe('automatic defaults', () => {
  it('learn from the 2 relevant inputs of 70', async () => {
    const { report } = await trainOnRows(generateRows(450, 70, ([a, b]) => Number(a > b)));
    assert.deepEqual(report.rows, { train: 405, validation: 0, test: 45 });
    assert.ok(report.metrics.outOfFold.accuracy > 0.9, String(report.metrics.outOfFold.accuracy));
  });

  it('learn the parity of 3 of 10 inputs, despite the initial loss plateau', async () => {
    const rows = generateRows(1200, 10, ([a, b, c]) => Number(a * b * c > 0));
    const { report } = await trainOnRows(rows, { training: { ensemble: 2 } });
    assert.ok(report.metrics.test.accuracy > 0.8, String(report.metrics.test.accuracy));
  });

  for (const [name, sections] of [
    ['the default ensemble', { training: { ensemble: 3 } }],
    ['a single network', { layers: DRAWN_LAYERS }],
    ['a single network without validation rows', { layers: DRAWN_LAYERS, data: { validation: 0 } }],
  ])
    it(`give probabilities that sum to about the count of a rare class, in ${name}`, async () => {
      const getProbability = ([a, b]) => 1 / (1 + Math.exp(5 - a - b));
      const drawLabel = (inputs, random) => Number(random.nextUniform() < getProbability(inputs));
      const [rows, newRows] = [1, 2].map((seed) => generateRows(3000, 5, drawLabel, seed));
      const { probabilities } = await (await trainOnRows(rows, sections, newRows)).predictNewRows();
      const ratio =
        sumValues(probabilities.map(([, positive]) => positive)) / sumValues(newRows.map(getProbability));
      assert.ok(ratio > 0.7 && ratio < 1.4, String(ratio));
    });

  it('select the relevant inputs, without adversarial training, if inputs outnumber rows', async () => {
    const rows = generateRows(200, 300, ([a, b]) => Number(a > b));
    const { document } = await trainOnRows(rows, { layers: DRAWN_LAYERS, data: { validation: 0 } });
    const [a, b, ...others] = createArray(300, (input) =>
      Math.hypot(...document.layers[0].weights.map((row) => row[input])),
    );
    const median = others.toSorted((x, y) => x - y)[others.length / 2];
    assert.ok(Math.min(a, b) > Math.max(4 * median, ...others));
    assert.equal(document.fitted.training.adversarial, 0);
  });

  describe('on a small table', () => {
    const rows = generateRows(100, 4, ([a, b]) => Number(a > b));
    const trainBriefly = (sections) =>
      trainOnRows(rows, { ...sections, training: { epochs: 1, ...sections.training } });

    it('disable "adversarial" and "inputShrinkage" for unscaled inputs', async () => {
      const { document } = await trainBriefly({ data: { scale: 'none' } });
      const { adversarial, inputShrinkage } = document.fitted.training;
      assert.deepEqual([adversarial, inputShrinkage], [0, 0]);
    });

    it('give validation rows to a single network, and none to an ensemble', async () => {
      const getRowCounts = async (sections) => Object.values((await trainBriefly(sections)).report.rows);
      assert.deepEqual(await getRowCounts({}), [90, 0, 10]);
      assert.deepEqual(await getRowCounts({ layers: DRAWN_LAYERS, training: { ensemble: 2 } }), [90, 0, 10]);
      assert.deepEqual(await getRowCounts({ layers: DRAWN_LAYERS }), [80, 10, 10]);
      assert.deepEqual(await getRowCounts({ training: { ensemble: 1 } }), [80, 10, 10]);
      assert.deepEqual(await getRowCounts({ layers: DRAWN_LAYERS, data: { inference: 1 } }), [90, 0, 10]);
    });
  });

  it('clip outliers, unless they have a linear effect on the target', async () => {
    const rows = generateRows(300, 4, () => 0).map(([a, b, c, d]) => {
      const [linear, saturating] = [a, b].map((value) => Math.exp(1.5 * value));
      return [linear, saturating, c, d, linear + Math.tanh(saturating)];
    });
    const { document } = await trainOnRows(rows, { training: { epochs: 1 } });
    assert.deepEqual(
      document.fitted.inputs.map(({ clip }) => clip),
      [undefined, 5, 5, 5],
    );
  });
});
