import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadModel, trainModel } from '../../../../src';
import { fitCalendar } from '../../../../src/data/encoding/calendar';
import { getFeatureNames } from '../../../../src/data/encoding/encode';
import { getFeatures } from '../../../../src/data/encoding/features';
import { chooseCategoryForm } from '../../../../src/data/encoding/fit';
import { getInputTraits } from '../../../../src/data/encoding/input-traits';
import { tokenize } from '../../../../src/data/encoding/tokenizer';
import { parseDocument } from '../../../../src/document/parse';
import { importModel } from '../../../../src/import';
import { loadModel as resolveModel } from '../../../../src/model/load-model';
import { getModelStatus } from '../../../../src/model/status';
import { applyTrialConfig } from '../../../../src/tuning/apply-trial';
import { Random } from '../../../../src/util/random';
import { encodeCells } from '../../../../src/worker/queries/raw-inputs';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  ROOT,
  toCsvText,
} from '../../../support/core';

const MS_PER_DAY = 86_400_000;
const FIRST_DAY = Date.UTC(2021, 0, 1) / MS_PER_DAY;
const formatDay = (days) => new Date(Math.round(days * MS_PER_DAY)).toISOString().slice(0, 19);

/** Returns a document for `rows`, whose target is "y". */
function createDocument(rows, data = {}, sections = {}) {
  const directory = createTempDirectory({
    't.csv': toCsvText([Object.keys(rows[0]), ...rows.map(Object.values)]),
  });
  const file = join(directory, 't.csv');
  return {
    version: 1,
    data: { file, targets: ['y'], group: false, time: false, test: 0, validation: 0, ...data },
    ...sections,
  };
}
const resolveDocument = (document) => resolveModel(document, createTestContext());
const fitEncoding = async (...args) => (await resolveDocument(createDocument(...args))).encoding;
const train = (document, options = {}) => trainModel(document, { threads: 1, ...options });
const encodeCell = (input, cell) => [...encodeCells({ inference: 2, inputs: [input] }, [[cell]]).values];

describe('category encoding', () => {
  const rows = [
    ...createArray(600, (row) => ({ town: `town${row % 150}`, y: row / 7 })),
    ...createArray(20, (row) => ({ town: `village${row}`, y: row / 3 })),
  ];

  it('keeps all repeated values, and encodes rare values like unseen ones', async () => {
    const [input] = (await fitEncoding(rows, {}, { layers: [{}] })).inputs;
    assert.equal(getFeatureNames({ inputs: [input] }).length, 150);
    assert.deepEqual(encodeCell(input, 'village3'), encodeCell(input, 'city'));
    assert.equal(input.rareFraction, 0.0323);
  });

  it('switches between one-hot features and an index', async () => {
    const [oneHot] = (await fitEncoding(rows, {}, { layers: [{}] })).inputs;
    const input = chooseCategoryForm(oneHot, { inference: 2, allowsIndices: true });
    assert.deepEqual(
      [input.values[0], input.values[149], 'village3', 'city', ''].flatMap((cell) => encodeCell(input, cell)),
      [1, 150, 0, 0, 0],
    );
    assert.deepEqual(getInputTraits({ inputs: [oneHot, input] }).indexInputs, [
      { featureIndex: 150, column: 'town', labels: input.values, count: 151 },
    ]);
    assert.deepEqual(chooseCategoryForm(input, { inference: 2, allowsIndices: false }), oneHot);
  });

  it('does not report rare values as new when training continues', async () => {
    const model = await train(createDocument(rows, {}, { layers: [{}], training: { epochs: 1 } }));
    const codes = [];
    await train(model, { onNotice: ({ code }) => codes.push(code) });
    assert.ok(!codes.includes('unseen-category'));
  });
});

describe('date encoding', () => {
  for (const [name, count, step, expected] of [
    ['hourly for a week', 168, 1 / 24, ['dayHarmonics']],
    ['hourly for a month', 720, 1 / 24, ['dayHarmonics', 'weekday']],
    ['daily for half a year', 180, 1, ['weekday']],
    ['daily for two years', 730, 1, ['weekday', 'yearHarmonics']],
    ['weekly', 150, 7, ['yearHarmonics']],
    ['yearly', 40, 365.25, []],
    ['few', 10, 50, []],
  ])
    it(`selects the cycles of dates that are ${name}`, () => {
      const values = Float64Array.from(
        { length: count },
        (_, row) => FIRST_DAY + (step < 1 ? row * step : Math.floor(row * step)),
      );
      const calendar = fitCalendar(values, Int32Array.from(values.keys()));
      assert.deepEqual(
        Object.keys(calendar).filter((key) => calendar[key]),
        expected,
      );
    });

  it('indicates the weekday, and bounds the trend', async () => {
    const encoding = await fitEncoding(
      createArray(60, (row) => ({ day: formatDay(FIRST_DAY + row), y: row / 7 })),
    );
    const [input] = encoding.inputs;
    const getWeekday = (cell) => getFeatures(encoding)[encodeCell(input, cell).lastIndexOf(1)].label;
    assert.deepEqual(['2021-01-01', '2024-02-29T23:59:59', '1969-12-28'].map(getWeekday), [
      'Friday',
      'Thursday',
      'Sunday',
    ]);
    assert.equal(encodeCell(input, '2030-01-01')[0], encodeCell(input, '2021-03-01')[0]);
    assert.equal(encodeCell(input, '1999-01-01')[0], encodeCell(input, '2021-01-01')[0]);
  });

  it('gives a derived feature a name that no column has', async () => {
    const names = getFeatureNames(
      await fitEncoding(
        createArray(60, (row) => ({
          day: formatDay(FIRST_DAY + row),
          'day (trend)': Math.sin(row),
          y: row / 7,
        })),
      ),
    );
    assert.equal(new Set(names).size, 9);
    assert.equal(names.at(-1), 'day (trend)');
  });
});

describe('text encoding', () => {
  for (const [text, expected] of [
    ['WIN £100, now!', ['win', '£', '100', 'now']],
    ['Größe—Привет «ΟΔΟΣ» İzmir', ['größe', 'привет', 'οδοσ', 'izmir']],
    ['很好。ok👍', ['很', '好', 'ok', '👍']],
    ['नमस्ते। مرحبا، 안녕', ['नमस्ते', 'مرحبا', '안녕']],
  ])
    it(`tokenizes ${text}`, () => assert.deepEqual(tokenize(text), expected));

  it('learns from repeated words', async () => {
    const rows = createArray(120, (row) => ({
      note: `ref${row} is ${row % 2 ? 'Great' : 'awful'}`,
      y: row % 2 ? 'yes' : 'no',
    }));
    const model = await train(createDocument(rows, { types: { note: 'text' } }));
    assert.deepEqual(model.document.fitted.inputs[0].words, ['awful', 'great', 'is']);
    const { predictions, flags } = await model.predict([
      { note: 'GREAT stuff' },
      { note: 'so awful!' },
      { note: 'hello' },
    ]);
    assert.deepEqual(predictions.slice(0, 2), ['yes', 'no']);
    assert.deepEqual(
      flags.map(({ length }) => length),
      [0, 0, 1],
    );
  });
});

describe('missing value encoding', () => {
  const rows = createArray(200, (row) => ({
    informative: row % 10 === 0 ? '' : Math.sin(row),
    uninformative: row % 20 === 3 ? '' : Math.cos(row),
    complete: Math.sin(3 * row),
    y: (row % 10 === 0 ? 10 : 0) + Math.sin(7 * row),
  }));

  it('adds an indicator only where missingness predicts the target, and flags only unusual gaps', async () => {
    const model = await train(createDocument(rows));
    assert.deepEqual(getFeatureNames(model.document.fitted), [
      'informative',
      'informative (missing)',
      'uninformative',
      'complete',
    ]);
    const { predictions, flags } = await model.predict([
      { informative: null, uninformative: null, complete: 0 },
      { informative: 0, uninformative: 0, complete: null },
    ]);
    assert.deepEqual(
      predictions.map((value) => value > 5),
      [true, false],
    );
    assert.deepEqual(flags, [[], ['complete: imputed']]);
  });

  it('encodes an infinite value as the training extreme', async () => {
    const [input] = (
      await fitEncoding(createArray(50, (row) => ({ x: row < 5 ? 'inf' : row + 0.5, y: row / 7 })))
    ).inputs;
    assert.deepEqual([input.min, input.missing, input.max], [5.5, 27.5, 49.5]);
    assert.deepEqual(encodeCell(input, 'inf'), encodeCell(input, '49.5'));
    assert.deepEqual(encodeCell(input, '-inf'), encodeCell(input, '5.5'));
  });

  it('derives no features from unscaled columns', async () => {
    assert.equal(getFeatureNames(await fitEncoding(rows, { scale: 'none' })).length, 3);
  });
});

describe('the vocabulary of a small table', () => {
  const fillers = ['alpha', 'beta', 'gamma', 'delta', 'omega'];
  const rows = createArray(200, (row) => ({
    note: `${fillers[row % 5]} ${row % 2 ? 'late' : 'early'} parcel`,
    x: row / 9,
    y: (row % 2) + row / 1e4,
  }));
  const fitWords = async (inputs) =>
    (await fitEncoding(rows, { inputs, types: { note: 'text' } })).inputs[0].words;

  it('has only words that are associated with the target, beside other inputs', async () =>
    assert.deepEqual(await fitWords(['note', 'x']), ['early', 'late']));

  it('has every repeated word if the text is the only input', async () =>
    assert.equal((await fitWords(['note'])).length, 8));
});

describe('target bounds', () => {
  const rows = createArray(100, (row) => ({ x: row / 10, y: row / 5 + 0.1 }));
  const predictBelowRange = async (model) => (await model.predict([{ x: -8 }])).predictions[0];

  it('applies to the default network, also when it is trained again', async () => {
    const model = await train(createDocument(rows));
    for (const version of [model, await train(model), await train(model, { fresh: true })])
      assert.equal(await predictBelowRange(version), 0);
  });

  it('survives a search that replaces the default layers', async () => {
    const trial = { layers: [{}], scores: { rmse: 1 } };
    assert.equal(await predictBelowRange(await train(applyTrialConfig(createDocument(rows), trial))), 0);
  });

  it('does not apply to explicit layers or least squares', async () => {
    for (const sections of [{ layers: [{}] }, { training: { algorithm: 'leastSquares' } }])
      assert.ok((await predictBelowRange(await train(createDocument(rows, {}, sections)))) < 0);
  });

  it('is removed when training continues on negative targets', async () => {
    const { document } = await train(createDocument(rows));
    const { data } = createDocument(rows.map(({ x, y }) => ({ x, y: y - 5 })));
    assert.ok((await predictBelowRange(await train({ ...document, data }))) < 0);
  });
});

describe('derived features in exports', () => {
  const random = new Random(1, 'scoring');
  const rows = createArray(300, (row) => ({
    time: formatDay(FIRST_DAY + Math.floor(row * 40.7) / 24),
    x: row % 5 === 0 ? null : random.nextNormal(),
    colour: ['red', 'green', 'blue'][row % 3],
    y: (row % 5 === 0 ? 9 : 0) + random.nextNormal() ** 2,
  }));
  const newRows = [
    ...rows.slice(0, 12),
    { ...rows[1], time: '2031-05-06T07:08:09' },
    { ...rows[2], time: null },
  ];

  for (const [inputs, scale] of [
    [['time', 'x', 'colour'], 'auto'],
    [['time'], 'standard'],
    [['x'], 'auto'],
  ])
    it(`agree with the engine in TypeScript and after an ONNX round trip, for ${inputs}`, async () => {
      const model = await train(createDocument(rows, { inputs, scale }, { training: { epochs: 3 } }));
      const expected = (await model.predict(newRows)).predictions;
      const directory = createTempDirectory();
      await model.export({ to: 'typescript', out: join(directory, 'model.ts') });
      const { predict } = await import(pathToFileURL(join(directory, 'model.ts')).href);
      assertClose(
        newRows.map((row) => predict({ ...row, time: row.time && Date.parse(`${row.time}Z`) / MS_PER_DAY })),
        expected,
        1e-4,
      );

      await model.export({ to: 'onnx', out: join(directory, 'm.onnx') });
      const imported = parseDocument((await importModel('m.onnx', createTestContext(directory))).text);
      assert.deepEqual(getFeatureNames(imported.fitted), getFeatureNames(model.document.fitted));
      assert.equal(imported.fitted.targets[0].lowerBound, 0);
      assertClose(
        (await (await loadModel(imported, { directory })).predict(newRows)).predictions,
        expected,
        1e-4,
      );
    });
});

describe('a version 1 document', () => {
  it('keeps its unbounded date, rare categories, flags and negative predictions', async () => {
    const rows = createArray(40, (row) => [
      formatDay(FIRST_DAY + 3 * row).slice(0, 10),
      row % 4 ? row % 7 : '',
      row < 2 ? `s${row}` : 'ab'[row % 2],
      row / 2 + (row % 4 ? 0 : 9),
    ]);
    const directory = createTempDirectory({
      't.csv': toCsvText([['day', 'x', 'shop', 'y'], ...rows]),
      'new.csv': 'day,x,shop\n2019-01-01,,s0\n2023-01-01,3,zz\n',
    });
    const document = parseDocument(
      readFileSync(join(ROOT, 'test/unit/data/encoding/version-1.mlp.json'), 'utf8'),
    );
    assert.equal(
      getModelStatus(await resolveModel(document, createTestContext(directory))).status,
      'trained',
    );
    const { predictions, flags } = await predictInProcess(document, directory, 'new.csv');
    assertClose(predictions, [-110.90677944148703, 122.24995867278123], 1e-9);
    assert.deepEqual(
      flags.map(({ length }) => length),
      [2, 2],
    );
  });
});
