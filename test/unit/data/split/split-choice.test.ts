import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadDataset } from '../../../../src/data/dataset';
import { storeEditedNetwork } from '../../../../src/editing/store-network';
import { loadModel } from '../../../../src/model/load-model';
import { getModelStatus } from '../../../../src/model/status';
import { initializeMissingWeights } from '../../../../src/model/weights';
import { createSearchFolds } from '../../../../src/tuning/study-folds';
import { Random } from '../../../../src/util/random';
import {
  createArray,
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  toCsvText,
  trainInProcess,
} from '../../../support/core';
import { getMessagesByCode, validateTable } from '../../../support/table';

const DATA = { file: 't.csv', targets: ['y'] };
const DOCUMENT = { version: 1, data: DATA, training: { epochs: 2 } };

const formatDate = (day) => new Date(Date.UTC(2020, 0, 1 + day)).toISOString().slice(0, 10);
const getWord = (index) => `N${String.fromCharCode(97 + (index % 26), 97 + Math.floor(index / 26))}o`;
const getNumericId = (index) => 100_000 + ((index * 7919) % 10_007);
const writeTable = (table) => createTempDirectory({ 't.csv': toCsvText(table) });

async function loadTable(table, data = {}) {
  const context = createTestContext(writeTable(table));
  const dataset = await loadDataset({ ...DATA, ...data }, context);
  return { ...dataset, diagnostics: context.diagnostics.all };
}

async function getChoice(table, data = {}) {
  const { splitChoice } = await loadTable(table, data);
  return splitChoice && `${splitChoice.by} ${splitChoice.column}`;
}

const getFirstCells = (table, { rows }) => Array.from(rows, (row) => table[row + 1][0]);
const getInputNames = ({ roles }) => roles.inputs.map(({ format }) => format.column);

function shuffleTable([header, ...rows]) {
  const order = Int32Array.from(rows.keys());
  new Random(1, 'order').shuffle(order);
  return [header, ...Array.from(order, (row) => rows[row])];
}

/** Each subject has its own label, and measurements that are unrelated to it but identify the subject. */
function createVisits(name, getId, subjectCount = 60, visitCount = 8) {
  const random = new Random(1, 'visits');
  const rows = createArray(subjectCount, (subject) => {
    const centers = createArray(3, () => random.nextNormal());
    return createArray(visitCount, () => [
      getId(subject),
      ...centers.map((center) => center + random.nextNormal() / 5),
      subject % 2 ? 'ill' : 'well',
    ]);
  });
  return [[name, 'a', 'b', 'c', 'y'], ...rows.flat()];
}

/** The target is the sum of an input, noise and a level for each value of the first column. */
function createLevels(name, getId) {
  const random = new Random(1, 'levels');
  const levels = createArray(40, () => 5 * random.nextNormal());
  const rows = createArray(800, (row) => {
    const x = random.nextNormal();
    return [getId(row % 40), formatDate(Math.floor(row / 40)), x, levels[row % 40] + x + random.nextNormal()];
  });
  return [[name, 'date', 'x', 'y'], ...rows];
}

/** Unrelated random walks. Each series has its own level. */
function createWalks(name, getTime, { seriesCount = 1, length = 200, key = 'store', getKey = getWord } = {}) {
  const random = new Random(1, 'walks');
  const rows = createArray(seriesCount, (series) => {
    let [x, y] = [0, 100 * random.nextNormal()];
    return createArray(length, (step) => [
      getTime(step),
      getKey(series),
      (x += random.nextNormal()),
      (y += random.nextNormal()),
    ]);
  });
  return [[name, key, 'x', 'y'], ...rows.flat()];
}

describe('automatic split by subject', () => {
  for (const [name, getId] of [
    ['patient_id', getNumericId],
    ['Patient', (index) => index + 1],
    ['subject#', (index) => index + 1],
    ['id', getNumericId],
    ['mrn', getNumericId],
    ['code', (index) => `P-${index}`],
    ['speaker', getWord],
    ['voice', getWord],
  ]) {
    it(`keeps each value of ${name} on one side, and excludes it from the inputs`, async () => {
      const table = shuffleTable(createVisits(name, getId));
      const dataset = await loadTable(table);
      const [train, test] = [dataset.train, dataset.test].map((rows) => new Set(getFirstCells(table, rows)));
      assert.deepEqual([train.size, test.size], [54, 6]);
      assert.deepEqual(getInputNames(dataset), ['a', 'b', 'c']);
      assert.ok(getMessagesByCode(dataset.diagnostics, 'split-chosen').includes(`"${name}"`));
    });
  }

  it('detects a subject that is ignored, and keeps one that "inputs" names', async () => {
    const table = createVisits('voice', getWord);
    assert.equal(await getChoice(table, { ignore: ['voice'] }), 'group voice');
    const dataset = await loadTable(table, { inputs: ['voice', 'a', 'b'] });
    assert.deepEqual([dataset.spec.group, getInputNames(dataset)], ['voice', ['voice', 'a', 'b']]);
  });

  it('prefers a subject whose rows share a label to the dates of its visits', async () => {
    const table = createVisits('patient', getWord).map((cells, row) => [
      row ? formatDate(row) : 'date',
      ...cells,
    ]);
    assert.equal(await getChoice(table), 'group patient');
  });

  it('keeps a feature that merely repeats as an input', async () => {
    for (const [name, getId] of [
      ['store', (index) => `S${index}`],
      ['zip', (index) => `0${1000 + 37 * index}`],
      ['manager', getWord],
      ['Make', getWord],
    ]) {
      const dataset = await loadTable(createLevels(name, getId));
      assert.deepEqual([dataset.splitChoice, getInputNames(dataset)[0]], [undefined, name]);
    }
  });

  it('holds out one of four subjects, and limits the folds of a search to the other three', async () => {
    const table = createVisits('speaker', getWord, 4, 30);
    const model = await loadModel(DOCUMENT, createTestContext(writeTable(table)));
    assert.equal(new Set(getFirstCells(table, model.dataset.test)).size, 1);
    assert.deepEqual(
      createSearchFolds(model, 1).map(({ test }) => test.rows.length),
      [30, 30, 30],
    );
  });

  it('keeps duplicate rows together when few identifiers repeat', async () => {
    const rows = createArray(400, (row) => [row === 200 ? 0 : row, Math.sin(row % 200), Math.cos(row % 200)]);
    const { splitChoice, test } = await loadTable([['id', 'x', 'y'], ...rows]);
    assert.equal(splitChoice.reason, 'repeatedIdentifier');
    assert.equal(new Set(Array.from(test.rows, (row) => row % 200)).size, test.rows.length / 2);
  });
});

describe('automatic split by time', () => {
  for (const [name, getTime, options] of [
    ['date', formatDate],
    ['observed', (step) => formatDate(5 * step + ((step * step) % 5))],
    ['timestamp', (step) => 1.6e9 + 600 * step + ((step * step) % 500)],
    ['year', (step) => 1820 + step],
    ['t', (step) => step],
    ['date', formatDate, { seriesCount: 12, length: 50 }],
    ['date', formatDate, { seriesCount: 30, length: 30, key: 'sensor_id', getKey: getNumericId }],
    ['year', (step) => 2010 + step, { seriesCount: 50, length: 10, key: 'country' }],
  ]) {
    it(`holds out the latest ${name} of ${options?.seriesCount ?? 1} shuffled series`, async () => {
      const table = shuffleTable(createWalks(name, getTime, options));
      const { train, test } = await loadTable(table);
      const testTimes = getFirstCells(table, test);
      assert.equal(testTimes.length, (table.length - 1) / 10);
      assert.ok(getFirstCells(table, train).every((time) => testTimes.every((later) => time < later)));
    });
  }

  it('ignores a date that is no series, and a year or duration that is a feature', async () => {
    const random = new Random(1, 'features');
    for (const [name, getCell, slope] of [
      ['sold', (value) => formatDate(Math.floor(3000 * value)), 0],
      ['birth_date', (value) => formatDate(Math.floor(3000 * value)), 10],
      ['year', (value) => 1990 + Math.floor(30 * value), 10],
      ['time', (value) => 60 * value, 10],
    ]) {
      const rows = createArray(500, (row) => {
        const value = random.nextUniform();
        return [getCell(value), getWord(row % 20), slope * value + random.nextNormal()];
      });
      assert.equal(await getChoice([[name, 'make', 'y'], ...rows]), undefined, name);
    }
  });

  it('dates an undated row by its position in a sorted file, and otherwise trains on it', async () => {
    const table = createWalks('date', (step) => (step % 10 === 5 ? '' : formatDate(step)));
    assert.deepEqual(
      [...(await loadTable(table)).test.rows].sort(),
      createArray(20, (index) => 180 + index),
    );
    const shuffled = shuffleTable(table);
    const { train } = await loadTable(shuffled);
    assert.equal(getFirstCells(shuffled, train).filter((time) => time === '').length, 20);
  });

  it('trains each fold of a search on earlier rows, and keeps the default scale', async () => {
    const model = await loadModel(DOCUMENT, createTestContext(writeTable(createWalks('date', formatDate))));
    assert.equal(model.encoding.scale, 'auto');
    assert.deepEqual(
      createSearchFolds(model, 1).map(({ train, test }) => Math.min(...test.rows) - Math.max(...train.rows)),
      [1, 1, 1, 1, 1],
    );
  });
});

describe('scope of the automatic split', () => {
  const [visits, walks] = [createVisits('patient_id', getNumericId), createWalks('date', formatDate)];

  it('is off with false, a test file, inline rows or inference version 1', async () => {
    assert.equal(await getChoice(visits, { group: false }), undefined);
    assert.equal(await getChoice(walks, { time: false }), undefined);
    for (const [columns, ...rows] of [visits, walks])
      for (const data of [{ test: 't.csv' }, { inference: 1 }, { file: undefined, columns, rows, test: 0.1 }])
        assert.equal(await getChoice([columns, ...rows], data), undefined);
  });

  it('warns of a repeating identifier under inference version 1', async () => {
    const { diagnostics } = await validateTable(visits[0], visits.slice(1), { ...DATA, inference: 1 });
    assert.deepEqual(
      diagnostics.filter(({ code }) => code === 'group-leakage').map(({ fix }) => fix),
      [{ key: 'group', column: 'patient_id' }],
    );
  });

  it('is stored by a run, and stays held out', async () => {
    for (const [table, defaultSplit] of [
      [createVisits('speaker', getWord), { by: 'group', column: 'speaker', reason: 'subjectName' }],
      [walks, { by: 'time', column: 'date', reason: 'series' }],
    ]) {
      const directory = writeTable(table);
      const { document, report } = await trainInProcess(DOCUMENT, { directory });
      assert.deepEqual(document.fitted.defaultSplit, defaultSplit);
      assert.equal(getModelStatus(await loadModel(document, createTestContext(directory))).status, 'trained');
      const { heldOut, metrics } = await evaluateInProcess(document, directory);
      assert.deepEqual([heldOut, metrics.test.loss], [true, report.metrics.test.loss]);
    }
  });

  it('does not change for kept weights when later rows form a series', async () => {
    const directory = writeTable(
      walks.map((cells, row) => (row ? cells.with(3, Math.sin(row * row)) : cells)),
    );
    const { document } = await trainInProcess(DOCUMENT, { directory });
    writeFileSync(join(directory, 't.csv'), toCsvText(walks));
    const getTime = async (weights) =>
      (await loadModel(document, createTestContext(directory), { weights })).dataset.spec.time;
    assert.deepEqual([await getTime('optional'), await getTime('reset')], [undefined, 'date']);
  });

  it('survives an edit that makes the weights manual', async () => {
    for (const table of [createVisits('speaker', getWord), visits, walks]) {
      const context = createTestContext(writeTable(table));
      const model = await loadModel(DOCUMENT, context);
      const weights = initializeMissingWeights(model.architecture, model.weights, 1);
      const edited = await loadModel(
        await storeEditedNetwork(model, { ...model, members: [weights] }, context),
        context,
      );
      assert.deepEqual(edited.dataset.test.rows.toSorted(), model.dataset.test.rows.toSorted());
    }
  });
});
