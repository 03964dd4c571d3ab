import assert from 'node:assert/strict';
import { join } from 'node:path';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { serializeDocument } from '../../../src/document/serialize';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createTestEditor } from '../../support/editor-session';

const HEADER = ['size', 'age', 'zone', 'price', 'ratio'];
const createRow = (row) => {
  const [size, age, zone] = [row + 0.5, ((row * 37) % 41) + 0.25, row % 4];
  return [size, age, zone, 1000 * size - 500 * age + 900 * zone, age / 1000];
};
const rows = createArray(100, createRow);
const directory = createTempDirectory({
  'homes.csv': toCsvText([HEADER, ...rows]),
  'more.csv': toCsvText([HEADER, ...createArray(120, createRow)]),
  'renamed.csv': toCsvText([HEADER.with(0, 'area'), ...rows]),
});
const DATA = { file: 'homes.csv', targets: ['price'], ignore: ['ratio'], validation: 0.2 };
const toJson = (value) => JSON.parse(JSON.stringify(value));

describe('the scores of a changed network', () => {
  const editor = createTestEditor(directory);
  let trained;
  const changeData = (change) => ({ ...trained, data: { ...trained.data, ...change } });

  before(async () => {
    const document = { version: 1, data: DATA, layers: [{ units: 4 }, {}], training: { epochs: 3 } };
    trained = (await trainInProcess(document, { directory })).document;
  });

  it('has no out-of-fold score once the weights of an ensemble are edited, as in the library', async () => {
    const data = { ...DATA, validation: undefined };
    const { document } = await trainInProcess(
      { version: 1, data, layers: [{ units: 4 }, {}], training: { epochs: 3, ensemble: 2 } },
      { directory },
    );
    const edit = [{ kind: 'setBias', layer: 'output', unit: 0, value: 1, member: 0 }];
    const { text } = await applyEditCommand(
      serializeDocument('', document),
      edit,
      createTestContext(directory),
    );
    for (const [version, split] of [
      [document, 'outOfFold'],
      [JSON.parse(text), 'test'],
    ]) {
      await editor.showDocument(version);
      const { scores } = await editor.sendQuery('scores', {});
      assert.equal(scores.score.split, split);
      assert.deepEqual(toJson(scores.metrics), (await evaluateInProcess(version, directory)).metrics);
    }
  });

  /** Asserts that the editor and the library agree, and returns the editor's view and scores. */
  async function compareScores(document) {
    const view = await editor.showDocument(document);
    const { scores } = await editor.sendQuery('scores', {});
    const report = await evaluateInProcess(document, directory);
    assert.deepEqual(toJson(scores.metrics), report.metrics);
    assert.equal(scores.notHeldOutReason === undefined, report.heldOut);
    const { points } = await editor.sendQuery('evaluation', { targetIndex: 0 });
    const absoluteErrors = points.predicted.map((value, row) => Math.abs(value - points.actual[row]));
    const errorSum = absoluteErrors.reduce((sum, error) => sum + error);
    assertClose(errorSum / absoluteErrors.length, report.metrics.validation.mae, 1e-6);
    return { view, scores, notice: report.notices.find(({ code }) => code === 'stale')?.text };
  }

  it('are the stored ones, with no reason, until something changes', async () => {
    const { view, scores, notice } = await compareScores(trained);
    assert.deepEqual([view.changes, notice, scores.score], [[], undefined, view.lastRun.score]);
  });

  const cases = [
    [{ ignore: ['ratio', 'age'] }, '"age" is no longer an input', true],
    [{ ignore: undefined, inputs: ['size', 'age', 'zone', 'ratio'] }, '"ratio" is a new input', true],
    [{ types: { zone: 'category' } }, '"zone" is now category, not number', true],
    [{ targets: ['ratio'], ignore: ['price'] }, 'the target is now "ratio", not "price"', true],
    [{ scale: 'none' }, 'the setting scaling is now "none", not "auto"', true],
    [{ test: 0.3 }, 'the split has changed', false],
    [{ seed: 2 }, 'the split or the rows have changed', false],
    [{ file: 'more.csv' }, 'the data now has 120 rows, not 100', false],
  ] as const;
  for (const [change, reason, isHeldOut] of cases)
    it(`equal the library’s if ${reason}`, async () => {
      const { view, scores, notice } = await compareScores(changeData(change));
      assert.deepEqual([view.status, view.changes], ['stale', [reason]]);
      assert.ok(notice.includes(reason), notice);
      assert.equal(view.hasPendingEncoding, isHeldOut);
      assert.equal(scores.notHeldOutReason === undefined, isHeldOut);
      if (isHeldOut) assert.equal(scores.metrics.validation.rmse, trained.fitted.scores.validation.rmse);
    });

  it('follow an edit of the weights, and name a changed training setting', async () => {
    const edit = [{ kind: 'setBias', layer: 'output', unit: 0, value: 5 }] as const;
    const { text } = await applyEditCommand(
      serializeDocument('', trained),
      edit,
      createTestContext(directory),
    );
    const { view, scores } = await compareScores({ ...JSON.parse(text), training: { epochs: 9 } });
    assert.deepEqual(view.changes, ['the setting epochs is now 9, not 3', 'the weights were edited']);
    assert.ok(scores.metrics.validation.rmse > trained.fitted.scores.validation.rmse);
  });

  it('are replaced by the problem if a trained column is missing', async () => {
    await editor.showDocument(changeData({ file: 'renamed.csv' }));
    assert.match((await editor.sendQuery('scores', {})).problem, /"size"/);
  });

  it('score another table without its training rows, also if the own table is missing', async () => {
    const table = { file: join(directory, 'more.csv') };
    for (const [document, rowCount] of [
      [trained, 120 - trained.fitted.scores.train.rows],
      [changeData({ file: 'missing.csv' }), 120],
    ]) {
      await editor.showDocument(document);
      const { scores } = await editor.sendQuery('scores', { table });
      const { metrics } = await evaluateInProcess(document, directory, 'more.csv');
      assert.deepEqual(toJson(scores.metrics), metrics);
      const evaluation = await editor.sendQuery('evaluation', { split: 'test', table, targetIndex: 0 });
      assert.deepEqual([evaluation.rowCount, evaluation.hasDisplayedRows], [rowCount, false]);
    }
  });
});

describe('permutation importance', () => {
  const editor = createTestEditor(directory);
  const getImportances = async (targetIndex) =>
    (await editor.sendQuery('importance', { split: 'train', targetIndex })).columns;

  it('is the increase in the RMSE of each target, in its own unit', async () => {
    await editor.showDocument({
      version: 1,
      data: {
        columns: ['a', 'b', 'large', 'small'],
        rows: createArray(200, (row) => [row % 17, row % 5, 1e6 * (row % 17), (row % 5) / 1024]),
        targets: ['large', 'small'],
        task: 'regression',
      },
      layers: [
        {
          weights: [
            [1e6, 0],
            [0, 1 / 1024],
          ],
          bias: [0, 0],
        },
      ],
    });
    // A shuffled residual is the difference of two samples, so it has twice the variance: 24 of a, 2 of b.
    const expected = [
      ['a', 1e6 * Math.sqrt(2 * 24)],
      ['b', Math.sqrt(2 * 2) / 1024],
    ] as const;
    for (const [targetIndex, [column, rmse]] of expected.entries()) {
      const [first, second] = await getImportances(targetIndex);
      assert.deepEqual([first.column, second.importance], [column, 0]);
      assertClose(first.importance / rmse, 1, 0.05);
    }
  });

  it('is the decrease in accuracy, in percentage points', async () => {
    await editor.showDocument({
      version: 1,
      data: {
        columns: ['sign', 'index', 'label'],
        rows: createArray(200, (row) => [row % 2 ? 1 : -1, row, row % 2 ? 'yes' : 'no']),
        targets: ['label'],
      },
      layers: [{ units: 1, weights: [[9, 0]], bias: [0] }],
    });
    assertClose(
      (await getImportances(0)).map(({ importance }) => importance),
      [50, 0],
      0.06,
    );
  });
});
