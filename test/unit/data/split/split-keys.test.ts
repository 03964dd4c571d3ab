import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadDataset } from '../../../../src/data/dataset';
import { SPLIT_NAMES } from '../../../../src/data/split/split';
import { computeSplitFingerprints } from '../../../../src/data/split/stored-split';
import { getCells } from '../../../../src/data/table/table';
import { getModelStatus } from '../../../../src/model/status';
import { validateDocument } from '../../../../src/training/validate';
import { Random } from '../../../../src/util/random';
import {
  createArray,
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';

const random = new Random(1, 'ranks');
const createMeasurement = () => Math.round(1e4 * random.nextNormal()) / 1e4;
const ROWS = createArray(300, (row) => ({
  name: `r${row}`,
  x: createMeasurement(),
  z: createMeasurement(),
  level: row % 4,
  colour: 'rgb'[row % 3],
  day: `2024-03-${10 + (row % 19)}`,
  sold: row % 5 < 2,
  kind: row % 7 < 2 ? 'rare' : 'common',
}));
const DATA = { file: 't.csv', targets: ['kind'], validation: 0.2, test: 0.2 };

const toCsv = (rows, delimiter?) => toCsvText([Object.keys(rows[0]), ...rows.map(Object.values)], delimiter);

function getNamesBySplit(dataset) {
  const names = getCells(dataset.parser.getColumn('name'));
  return SPLIT_NAMES.map((splitName) => Array.from(dataset[splitName].rows, (row) => names[row]).sort());
}

function loadTestDataset(contents, overrides = {}) {
  const data = { ...DATA, ...overrides };
  return loadDataset(data, createTestContext(createTempDirectory({ [data.file]: contents })));
}

const loadNamesBySplit = async (contents, overrides?) =>
  getNamesBySplit(await loadTestDataset(contents, overrides));

describe('split assignment', () => {
  let expectedNames;
  before(async () => (expectedNames = await loadNamesBySplit(toCsv(ROWS))));

  it('is independent of the input columns and their types', async () => {
    const fingerprints = computeSplitFingerprints(await loadTestDataset(toCsv(ROWS)));
    for (const overrides of [
      { ignore: ['x'] },
      { inputs: ['z', 'colour', 'x'] },
      { inputs: ['name', 'x'] },
      { inputs: ['colour'] },
      { types: { level: 'category', day: 'category' } },
    ]) {
      const dataset = await loadTestDataset(toCsv(ROWS), overrides);
      assert.deepEqual(getNamesBySplit(dataset), expectedNames, JSON.stringify(overrides));
      assert.deepEqual(computeSplitFingerprints(dataset), fingerprints);
    }
    assert.notDeepEqual(
      computeSplitFingerprints(await loadTestDataset(toCsv(ROWS), { seed: 2 })),
      fingerprints,
    );
  });

  it('is independent of row order, column order, row numbers and sparse text columns', async () => {
    const rows = ROWS.toSorted((a, b) => a.x - b.x).map((row, index) => ({
      ...Object.fromEntries(Object.entries(row).reverse()),
      rowNumber: 101 + index,
      remarks: index % 50 ? '' : `call ${index}`,
    }));
    assert.deepEqual(await loadNamesBySplit(toCsv(rows)), expectedNames);
    assert.deepEqual(
      await loadNamesBySplit(toCsv(rows), { ignore: ['rowNumber', 'remarks', 'z'] }),
      expectedNames,
    );
  });

  it('is independent of file format and locale, including in ignored columns', async () => {
    const ignore = ['x', 'day', 'sold'];
    const germanRows = ROWS.map((row) => ({
      ...row,
      x: String(row.x).replace('.', ','),
      z: row.z.toFixed(5).replace('.', ','),
      day: row.day.split('-').reverse().join('.'),
      sold: row.sold ? 'WAHR' : 'FALSCH',
    }));
    assert.deepEqual(await loadNamesBySplit(toCsv(germanRows, ';'), { ignore }), expectedNames);
    assert.deepEqual(await loadNamesBySplit(ROWS, { file: 't.json', ignore }), expectedNames);
  });

  it('does not require an ignored column to be parsable', async () => {
    const rows = ROWS.map((row) => ({ ...row, day: '01/02/2024' }));
    await assert.rejects(loadNamesBySplit(toCsv(rows)), { code: 'ambiguous-format' });
    assert.equal((await loadNamesBySplit(toCsv(rows), { ignore: ['day'] }))[2].length, 60);
  });

  it('keeps duplicates in one split, without bias toward rows with many duplicates', async () => {
    const rows = ROWS.flatMap((row, index) =>
      createArray(index % 2 ? 1 : 8, (copy) => ({
        ...row,
        name: `${row.name}-${copy}`,
        z: createMeasurement(),
      })),
    );
    const splits = await loadNamesBySplit(toCsv(rows), { ignore: ['z'] });
    assert.deepEqual(await loadNamesBySplit(toCsv(rows.toReversed()), { ignore: ['z'] }), splits);
    const originalIndices = splits.map((names) => [...new Set(names.map((name) => parseInt(name.slice(1))))]);
    assert.equal(originalIndices.flat().length, ROWS.length);
    const singletonFraction =
      originalIndices[2].filter((index) => index % 2).length / originalIndices[2].length;
    assert.ok(singletonFraction > 0.35 && singletonFraction < 0.65, String(singletonFraction));
  });

  it('distributes rows that differ only in a row counter across the splits', async () => {
    const rows = ROWS.map(({ name, colour, kind }, step) => ({ name, colour, step, kind }));
    const [, , test] = await loadNamesBySplit(toCsv(rows));
    const countsByColor = createArray(
      3,
      (colorIndex) => test.filter((name) => name.slice(1) % 3 === colorIndex).length,
    );
    assert.ok(Math.min(...countsByColor) >= 10, String(countsByColor));
  });
});

describe('continued training', () => {
  const createDocument = (data) => ({ version: 1, data: { ...DATA, ...data }, training: { epochs: 2 } });

  for (const [oldData, newData] of [
    [{}, { ignore: ['x'] }],
    [{ ignore: ['x'] }, { types: { level: 'category' } }],
    [{ inputs: ['colour'] }, { inputs: ['x', 'name'] }],
  ]) {
    it(`keeps the held-out rows when data changes from ${JSON.stringify(oldData)} to ${JSON.stringify(newData)}`, async () => {
      const directory = createTempDirectory({ 't.csv': toCsv(ROWS) });
      const trained = await trainInProcess(createDocument(oldData), { directory });
      writeFileSync(join(directory, 't.csv'), toCsv(ROWS.toReversed()));
      assert.equal(
        getModelStatus(await validateDocument(trained.document, createTestContext(directory))).status,
        'trained',
      );
      const { document, report, run } = await trainInProcess(
        { ...trained.document, ...createDocument(newData) },
        { directory },
      );
      assert.deepEqual(getNamesBySplit(run.network.dataset), getNamesBySplit(trained.run.network.dataset));
      assert.equal(report.heldOut, true);
      assert.equal((await evaluateInProcess(document, directory)).heldOut, true);
    });
  }

  it('keeps the held-out rows over several runs after a column is added', async () => {
    const directory = createTempDirectory({ 't.csv': toCsv(ROWS) });
    let { document } = await trainInProcess(createDocument({ ignore: ['z'] }), { directory });
    writeFileSync(
      join(directory, 't.csv'),
      toCsv(ROWS.map((row) => ({ ...row, added: createMeasurement() }))),
    );
    for (let runIndex = 0; runIndex < 2; runIndex++) {
      const result = await trainInProcess(document, { directory });
      ({ document } = result);
      assert.deepEqual(getNamesBySplit(result.run.network.dataset), await loadNamesBySplit(toCsv(ROWS)));
      assert.deepEqual([document.fitted.inputs.at(-1).column, document.fitted.heldOut], ['added', true]);
    }
  });

  it('reports heldOut: false when changing the inputs moves rows between splits', async () => {
    const rows = ROWS.map(({ name, colour, kind }, step) => ({ name, colour, step, kind }));
    const directory = createTempDirectory({ 't.csv': toCsv(rows) });
    const { document } = await trainInProcess(createDocument(), { directory });
    const { report } = await trainInProcess(
      { ...document, ...createDocument({ ignore: ['colour'] }) },
      { directory },
    );
    assert.equal(report.heldOut, false);
  });
});
