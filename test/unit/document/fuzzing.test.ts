import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { toDiagnostic } from '../../../src/document/locate-error';
import { parseDocument } from '../../../src/document/parse';
import { encodeSafetensors } from '../../../src/model/safetensors';
import { validateDocument } from '../../../src/training/validate';
import {
  computePredictions,
  createArray,
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  ROOT,
  startRun,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import {
  byteMutatorArbitrary,
  getFuzzParameters,
  jsonMutatorArbitrary,
  runAllowingUserError,
} from '../../support/fuzzing';

const readFixture = (name) => readFileSync(join(ROOT, 'test/fixtures', name));
const COLUMNS = ['size', 'width', 'day', 'ok', 'colour', 'price', 'kind'];
const ROWS = createArray(60, (row) => [
  row % 9 ? (row * 1.37).toFixed(2) : '',
  `${(row * 7) % 23} mm`,
  `2024-0${1 + (row % 9)}-1${row % 7}`,
  row % 2 === 0,
  ['red', 'green', 'blue'][row % 3],
  (row * 31) % 47,
  ['a', 'b', 'c'][(row >> 1) % 3],
]);
const TABLE = toCsvText([COLUMNS, ...ROWS]);

/** Parses, validates, evaluates, predicts and trains. Each step may throw a user error. */
async function exerciseDocument(text, directory, filePattern) {
  const runStep = (step) =>
    runAllowingUserError(async () => {
      try {
        return await step();
      } catch (error) {
        assert.ok(toDiagnostic(error, text).message);
        throw error;
      }
    }, filePattern);
  const document = await runStep(() => parseDocument(text));
  if (!document) return;
  await runStep(() => validateDocument(document, createTestContext(directory)));
  await runStep(() => evaluateInProcess(document, directory));
  await runStep(async () => {
    const predictions = await computePredictions(document, directory);
    assert.doesNotMatch(JSON.stringify(predictions.toJSON().predictions), /null/);
    return [...predictions.toCsvChunks()];
  });
  await runStep(async () => {
    const run = await startRun(document, { directory });
    for (let stepCount = 0; stepCount < 50 && run.loop.epoch < 2; stepCount++) run.loop.advanceFor(1);
    const { changes } = await run.finish().finally(() => run.dispose());
    assert.doesNotThrow(() => parseDocument(JSON.stringify({ ...document, ...changes })));
  });
}

describe('a corrupt document', () => {
  const directory = createTempDirectory({ 't.csv': TABLE });
  const data = { file: 't.csv', targets: ['kind'], test: 0.2, validation: 0.2, seed: 1 };
  const training = { algorithm: 'sgd', epochs: 2, batchSize: 8, learningRate: 0.1, momentum: 0.5, l2: 0.1 };
  const DOCUMENTS = [
    { data, layers: [{ name: 'h', units: 2, dropout: 0.1 }, { from: ['input', 'h'] }], training },
    { data: { ...data, targets: ['price', 'day'], time: 'day' }, layers: [{}], training: { epochs: 2 } },
    {
      data: { generate: { name: 'blobs', rows: 40, inputs: 16, classes: 2, noise: 0.1 }, targets: ['class'] },
      layers: [
        { kind: 'convolution', filters: 2, window: [2, 2], stride: 1, padding: 1, inputShape: [4, 4, 1] },
        { kind: 'pooling', pool: 'mean', window: [2, 2] },
        { kind: 'radial', units: 2 },
        {},
      ],
      training: { epochs: 2, classWeights: { 0: 1, 1: 2 }, restarts: 1 },
    },
    {
      data: {
        columns: ['a', 'b', 'y'],
        rows: createArray(4, (row) => [row >> 1, row & 1, row / 2]),
        targets: ['y'],
      },
      layers: [
        { name: 'p', kind: 'quadratic', pairs: [[0, 1]] },
        { name: 'q', units: 1, from: ['input'] },
        { name: 'r', units: 1, from: ['input'], tiedTo: 'q' },
        { kind: 'mixture', from: ['p', 'q', 'r'] },
      ],
      training: { algorithm: 'lbfgs', epochs: 2 },
    },
  ].map((document) => ({ version: 1, ...document }));
  const documents = [...DOCUMENTS];
  const documentIndexArbitrary = fc.noBias(fc.nat(2 * DOCUMENTS.length - 1));
  const FILE_PATTERN = /t\.csv|data\.rows|generated table/;

  before(async () => {
    for (const document of DOCUMENTS)
      documents.push((await trainInProcess(document, { directory })).document);
  });

  it('returns a result or a user error for mutated bytes', () =>
    fc.assert(
      fc.property(documentIndexArbitrary, byteMutatorArbitrary, (index, mutate) =>
        exerciseDocument(mutate(JSON.stringify(documents[index])).toString(), directory, FILE_PATTERN),
      ),
      getFuzzParameters(300),
    ));

  it('returns a result or a user error for mutated values', () =>
    fc.assert(
      fc.property(documentIndexArbitrary, jsonMutatorArbitrary, (index, mutate) =>
        exerciseDocument(JSON.stringify(mutate(documents[index])), directory, FILE_PATTERN),
      ),
      getFuzzParameters(250),
    ));

  it('throws if a score would not be finite', async () => {
    const document = structuredClone(documents[DOCUMENTS.length + 1]);
    document.fitted.targets[0].factor = 1e-300;
    await assert.rejects(trainInProcess(document, { directory }), { code: 'numeric-overflow' });
  });

  it('returns a result or a user error for a mutated encoding in fitted', () =>
    fc.assert(
      fc.property(fc.noBias(fc.nat(1)), jsonMutatorArbitrary, (index, mutate) => {
        const document = documents[DOCUMENTS.length + index];
        const { inputs, targets } = document.fitted;
        const fitted = { ...document.fitted, ...mutate({ inputs, targets }) };
        return exerciseDocument(JSON.stringify({ ...document, fitted }), directory, FILE_PATTERN);
      }),
      getFuzzParameters(120),
    ));
});

describe('a corrupt table', () => {
  const directory = createTempDirectory();
  const records = ROWS.slice(0, 6).map((row) =>
    Object.fromEntries(COLUMNS.map((key, index) => [key, row[index]])),
  );
  const columns = Object.fromEntries(COLUMNS.map((key) => [key, records.map((record) => record[key])]));

  function validateTable(file, contents) {
    writeFileSync(join(directory, file), contents);
    const document = { version: 1, data: { file, targets: ['kind'] } };
    return runAllowingUserError(
      () => validateDocument(document, createTestContext(directory)),
      new RegExp(file),
    );
  }

  const FILES = {
    'plain.csv': TABLE,
    'quoted.csv': toCsvText(
      [COLUMNS, ...ROWS.slice(0, 6)].map((row) => row.map((cell) => `"${cell}"`)),
      ';',
    ),
    'wide.tsv': Buffer.from(`\uFEFF${toCsvText([COLUMNS, ...ROWS.slice(0, 6)], '\t')}`, 'utf16le'),
    'records.json': JSON.stringify(records),
    'records.jsonl': records.map((record) => JSON.stringify(record)).join('\n'),
    'table.xlsx': readFixture('table.xlsx'),
    'table.parquet': readFixture('table.parquet'),
  };
  for (const [file, contents] of Object.entries(FILES)) {
    it(`returns a result or a user error for mutated bytes of ${file}`, async () => {
      assert.ok(await validateTable(file, contents));
      await fc.assert(
        fc.property(
          byteMutatorArbitrary,
          async (mutate) => void (await validateTable(file, mutate(contents))),
        ),
        getFuzzParameters(100),
      );
    });
  }

  it('returns a result or a user error for a mutated JSON structure', () =>
    fc.assert(
      fc.property(
        fc.constantFrom(records, columns, { records }, { columns: COLUMNS, data: ROWS.slice(0, 6) }),
        jsonMutatorArbitrary,
        async (value, mutate) => void (await validateTable('value.json', JSON.stringify(mutate(value)))),
      ),
      getFuzzParameters(150),
    ));

  it('returns a result or a user error for mutated XML in a workbook', () => {
    const parts = unzipSync(readFixture('table.xlsx'));
    const names = Object.keys(parts).filter((name) => /sheet1|workbook|sharedStrings|styles/.test(name));
    return fc.assert(
      fc.property(fc.constantFrom(...names), byteMutatorArbitrary, async (name, mutate) => {
        await validateTable('inner.xlsx', zipSync({ ...parts, [name]: mutate(parts[name]) }, { level: 0 }));
      }),
      getFuzzParameters(100),
    );
  });
});

describe('a corrupt weights file', () => {
  const directory = createTempDirectory();
  const text = JSON.stringify({
    version: 1,
    data: {
      columns: ['a', 'b', 'y'],
      rows: createArray(4, (row) => [row >> 1, row & 1, row / 2]),
      targets: ['y'],
    },
    layers: [{ weights: 'w.safetensors', bias: 'w.safetensors' }],
    training: { epochs: 2 },
  });
  const bytes = Buffer.from(
    encodeSafetensors(
      new Map([
        ['output.weight', { dtype: 'F32', shape: [1, 2], values: [0.5, 0] }],
        ['output.bias', { dtype: 'F64', shape: [1], values: [0.1] }],
        ['output.weight.absent', { dtype: 'BOOL', shape: [1, 2], values: [0, 1] }],
      ]),
    ),
  );
  function exerciseWeightsFile(contents) {
    writeFileSync(join(directory, 'w.safetensors'), contents);
    return exerciseDocument(text, directory, /w\.safetensors/);
  }

  it('returns a result or a user error for mutated bytes', () =>
    fc.assert(
      fc.property(byteMutatorArbitrary, (mutate) => exerciseWeightsFile(mutate(bytes))),
      getFuzzParameters(100),
    ));

  it('returns a result or a user error for a mutated header', () => {
    const dataOffset = 8 + bytes.readUInt32LE();
    return fc.assert(
      fc.property(jsonMutatorArbitrary, (mutate) => {
        const header = Buffer.from(
          JSON.stringify(mutate(JSON.parse(bytes.subarray(8, dataOffset).toString()))),
        );
        const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
        return exerciseWeightsFile(Buffer.concat([length, header, bytes.subarray(dataOffset)]));
      }),
      getFuzzParameters(100),
    );
  });
});
