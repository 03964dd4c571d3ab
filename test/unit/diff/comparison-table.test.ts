import assert from 'node:assert/strict';
import { buildComparisonTable } from '../../../src/diff/comparison-table';
import { loadModelForDiff } from '../../../src/diff/diff-models';
import { createTestContext, roundTripDocument, trainInProcess } from '../../support/core';
import { createMoonsSpec, createTestDocument } from '../../support/networks';

const DATA = { ...createMoonsSpec(60), validation: 0.25 };
const createDocument = (epochs, data = {}, layers = [{ units: 3 }, {}]) =>
  createTestDocument({ ...DATA, ...data }, layers, { algorithm: 'adam', learningRate: 0.05, epochs });
const train = async (document) => (await trainInProcess(document)).document;

async function compareDocuments(before, after) {
  const load = (document) => loadModelForDiff(roundTripDocument(document), createTestContext());
  return buildComparisonTable([await load(before), await load(after)], ['a.mlp.json', 'this file']);
}
const findSection = ({ sections }, title) => sections.find((section) => section.title === title);
const getCellsByLabel = ({ rows }) => Object.fromEntries(rows.map(({ label, cells }) => [label, cells]));

describe('buildComparisonTable', () => {
  let shortRun, longRun;
  before(
    async () => ([shortRun, longRun] = [await train(createDocument(1)), await train(createDocument(30))]),
  );

  it('lists the held-out scores first, marks the better ones, and then lists what differs', async () => {
    const table = await compareDocuments(shortRun, longRun);
    const [scores] = table.sections;
    assert.deepEqual(
      [scores.title, scores.rows[0].label, scores.notes],
      ['Scores', 'validation accuracy', []],
    );
    const findBetterIndex = ({ rows }, label) => rows.find((row) => row.label === label).betterIndex;
    const [reversedScores] = (await compareDocuments(longRun, shortRun)).sections;
    for (const label of ['training accuracy', 'training loss'])
      assert.deepEqual([findBetterIndex(scores, label), findBetterIndex(reversedScores, label)], [1, 0]);
    assert.deepEqual(getCellsByLabel(findSection(table, 'Training')).epochs, ['1', '30']);
  });

  it('lists only the scores of identical versions', async () => {
    const { isIdentical, sections } = await compareDocuments(longRun, longRun);
    assert.deepEqual([isIdentical, sections.map(({ title }) => title)], [true, ['Scores']]);
    assert.ok(
      sections[0].rows.every(({ cells, betterIndex }) => cells[0] === cells[1] && betterIndex === undefined),
    );
  });

  it('ranks no scores of edited weights or of other rows, and says why', async () => {
    const edited = structuredClone(longRun);
    edited.layers[0].weights[0][0] += 1;
    for (const [document, note] of [
      [edited, 'The weights in this file were edited after they were scored.'],
      [
        await train(createDocument(30, { validation: 0.4 })),
        'The two were scored on different rows or columns.',
      ],
    ]) {
      const [{ rows, notes }] = (await compareDocuments(shortRun, document)).sections;
      assert.deepEqual(notes, [note]);
      assert.ok(rows.every(({ betterIndex }) => betterIndex === undefined));
    }
  });

  it('leaves a cell empty for a score or a layer that one version lacks', async () => {
    const table = await compareDocuments(shortRun, createDocument(1, {}, [{ units: 3 }, { units: 2 }, {}]));
    assert.equal(getCellsByLabel(table.sections[0])['training loss'][1], '');
    assert.deepEqual(getCellsByLabel(findSection(table, 'Network')).shape, ['2-3-1', '2-3-2-1']);
    assert.deepEqual(getCellsByLabel(findSection(table, 'Layer hidden2')).added, [
      '',
      'dense, 2 units, relu',
    ]);
  });
});
