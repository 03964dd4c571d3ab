import assert from 'node:assert/strict';
import { formatNumber, formatPercent } from '../../../src/util/format';
import { Random } from '../../../src/util/random';
import { createArray, createTempDirectory, evaluateInProcess, toCsvText } from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createTestDocument } from '../../support/networks';

const random = new Random(1, 'cautions');
const directory = createTempDirectory({
  'runs.csv': toCsvText([
    ['run', 'heat', 'damp', 'lot_id', 'notes', 'gain', 'noise', 'grade', 'check'],
    ...createArray(300, (row) => {
      const heat = random.nextUniform();
      const [gain, noise] = [3 * heat + random.nextUniform(), random.nextUniform()];
      const [grade, check] = [heat > 0.4 ? 'high' : 'low', random.nextUniform() < 0.05 ? 'fail' : 'pass'];
      return [`R-${row}`, heat, `${30 + (row % 41)}%`, `L${row % 50}`, '', gain, noise, grade, check];
    }),
  ]),
});

async function trainInEditor(target, inputs, overrides = {}) {
  const editor = createTestEditor(directory);
  const document = await editor.train(
    createTestDocument(
      { file: 'runs.csv', targets: [target], inputs, group: false, ...overrides },
      [{ units: 8 }, {}],
      { ensemble: 2, epochs: 60 },
    ),
  );
  const { metrics } = await evaluateInProcess(document, directory);
  return { ...editor, document, metrics, score: (await editor.showDocument(document)).lastRun.score };
}

describe('the score view', () => {
  it('has the same R² as evaluateModel on the out-of-fold rows, and omits it if the network is stale', async () => {
    const { score, metrics, showDocument, document } = await trainInEditor('gain', ['heat']);
    const rmse = `RMSE ${formatNumber(metrics.outOfFold.rmse)}`;
    const text = `${rmse} · R² ${formatNumber(metrics.outOfFold.r2)}`;
    assert.deepEqual(score, { split: 'outOfFold', text, unbeatenBaseline: undefined });
    const stale = await showDocument({ ...document, data: { ...document.data, test: 0.3 } });
    assert.equal(stale.lastRun.score.text, rmse);
  });

  it('has the baseline accuracy of the validation split, if there is one', async () => {
    const { score, metrics } = await trainInEditor('grade', ['heat'], { validation: 0.2 });
    assert.equal(score.split, 'validation');
    assert.ok(
      score.text.endsWith(`baseline (majority class) ${formatPercent(metrics.validation.baseline.accuracy)}`),
      score.text,
    );
  });

  it('names the baseline if the network does not outperform it', async () => {
    assert.equal((await trainInEditor('check', ['damp'])).score.unbeatenBaseline, 'majority class "pass"');
    assert.equal((await trainInEditor('noise', ['grade'], { test: 0.5 })).score.unbeatenBaseline, 'mean');
  });
});

describe('the dataset view', () => {
  const loadView = (overrides = {}) =>
    createTestEditor(directory).showDocument(
      createTestDocument({ file: 'runs.csv', targets: ['grade'], ...overrides }),
    );

  it('has quick fixes for group leakage and target leakage', async () => {
    const fixes = (await loadView({ inference: 1 })).diagnostics
      .filter(({ affectsValidity }) => affectsValidity)
      .map(({ fix }) => fix);
    assert.deepEqual(fixes, [
      { key: 'group', column: 'lot_id' },
      { key: 'ignore', column: 'heat' },
    ]);
  });

  it('lists the excluded columns, except empty ones, the group and an identifier in the first column', async () => {
    assert.deepEqual((await loadView()).data.unexpectedExclusions, []);
    assert.deepEqual((await loadView({ inference: 1 })).data.unexpectedExclusions, [
      { name: 'lot_id', reason: 'an identifier' },
    ]);
  });

  it('formats a percentage column with percent signs', async () => {
    const { data, inputs } = await loadView();
    const { min, max } = data.columns.find(({ name }) => name === 'damp').distribution;
    assert.deepEqual([min, max], ['30%', '70%']);
    assert.deepEqual(
      inputs.filter(({ isPercent }) => isPercent).map(({ column }) => column),
      ['damp'],
    );
  });
});
