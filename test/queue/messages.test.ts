import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { getColumnValues } from '../../src/data/parsing/parsed-column';
import { loadModel } from '../../src/model/load-model';
import { createStudy } from '../../src/tuning/create-study';
import { packMessage, unpackMessage } from '../../src/tuning/queue/binary-codec';
import { parseJob, parseJobResult, parseStudy, serializeJobResult } from '../../src/tuning/queue/messages';
import { redactUnusedRows } from '../../src/tuning/queue/redact-rows';
import { createCrossValidationFolds, getSplitRows } from '../../src/tuning/study-folds';
import { InputError } from '../../src/util/errors';
import { createArray, createTempDirectory, createTestContext, toCsvText } from '../support/core';

const packToBytes = (value) => new Uint8Array(packMessage(value));
const INVALID_MESSAGE = { name: 'InputError', code: 'invalid-queue-message' };

describe('queue messages', () => {
  let study, testRows;
  before(async () => {
    const rows = createArray(60, (row) => [row, row < 54 ? `common${row % 3}` : 'late', row % 2]);
    const context = createTestContext(
      createTempDirectory({ 't.csv': toCsvText([['day', 'kind', 'y'], ...rows]) }),
    );
    const data = { file: 't.csv', time: 'day', inputs: ['day', 'kind'], targets: ['y'] };
    const model = await loadModel({ version: 1, data }, context, { weights: 'reset' });
    study = createStudy(
      model,
      createCrossValidationFolds(model, getSplitRows(model, ['train']), 2),
      context.diagnostics,
    );
    testRows = [...model.dataset.test.rows];
  });

  it('redacts the values and labels of test rows', () => {
    const redacted = redactUnusedRows(study);
    assert.equal(testRows.length, 6);
    const days = [...getColumnValues(redacted.tables[0].inputs[0])];
    assert.deepEqual(
      days,
      createArray(60, (row) => (testRows.includes(row) ? NaN : row)),
    );
    assert.ok(
      testRows.every(
        (row) => study.splitRule.groupKeys[row] !== 0 && redacted.splitRule.groupKeys[row] === 0,
      ),
    );
    assert.deepEqual(
      [packMessage(study).includes('late'), packMessage(redacted).includes('late')],
      [true, false],
    );
  });

  const matrix = { rowCount: 2, columnCount: 2, values: new Float64Array(3) };
  /** Maps a description to a mutation and the text that identifies the violated constraint. */
  const mutations = {
    'a code without a value': [
      ({ tables }) => (tables[0].inputs[1].source.blocks[0].codes[5] = 200),
      /inputs\.1: A code/,
    ],
    'a category without a label': [
      ({ tables }) => (tables[0].inputs[1].values[0][0] = 0.5),
      /inputs\.1: A category/,
    ],
    'a wrong row count': [({ tables }) => (tables[0].table.rowCount = 2 ** 40), /tables\.0: .*rowCount/],
    'tables of different columns': [
      ({ tables }) => tables.push({ ...tables[0], inputs: tables[0].targets }),
      /different columns/,
    ],
    'a row index past the end': [({ folds }) => (folds[1].test.rows[0] = 60), /out of range/],
    'a negative row index': [({ folds }) => (folds[0].train.rows[0] = -1), /out of range/],
    'a table index past the end': [({ folds }) => (folds[0].validation.table = 1), /out of range/],
    'no training rows': [({ folds }) => (folds[0].train.rows = new Int32Array()), /folds\.0\.train:/],
    'too few group keys': [({ splitRule }) => (splitRule.groupKeys = new Float64Array(1)), /split rule/],
    'no inputs': [({ tables }) => (tables[0].inputs = []), /tables\.0\.inputs:/],
    'rows that are not an Int32Array': [({ folds }) => (folds[0].test.rows = [1]), /folds\.0\.test\.rows:/],
    'too few weights': [
      (value) =>
        (value.inherited = {
          features: [],
          indexInputs: [],
          continuousInputs: [],
          weights: [{ weight: matrix }],
        }),
      /rowCount × columnCount/,
    ],
    'too many layers': [
      (value) =>
        (value.inherited = {
          features: [],
          indexInputs: [],
          continuousInputs: [],
          weights: createArray(257, () => ({})),
        }),
      /256 layers/,
      'limit-exceeded',
    ],
    'an unknown key': [(value) => (value.file = 't.csv'), /"file"/],
  };
  for (const [name, [mutate, message, code = INVALID_MESSAGE.code]] of Object.entries(mutations)) {
    it(`rejects a study with ${name}`, () => {
      const value = unpackMessage(packToBytes(study).buffer);
      parseStudy(value);
      mutate(value);
      assert.throws(() => parseStudy(value), { code, message });
    });
  }

  it('accepts or rejects a study with any byte changed, and rejects a truncated one', () => {
    const bytes = packToBytes(study);
    return fc.assert(
      fc.property(fc.nat(bytes.length - 9), fc.nat(255), (offset, byte) => {
        assert.throws(() => unpackMessage(bytes.slice(0, offset).buffer), INVALID_MESSAGE);
        try {
          parseStudy(unpackMessage(bytes.with(offset, byte).buffer));
        } catch (error) {
          assert.ok(error instanceof InputError, error);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('rejects a job with a weights path or an invalid setting', () => {
    parseJob({ config: { layers: [{ units: 2, bias: false }] }, fold: 0 });
    for (const key of ['weights', 'bias'])
      assert.throws(() => parseJob({ config: { layers: [{ [key]: 'w.safetensors' }] }, fold: 0 }), {
        ...INVALID_MESSAGE,
        message: new RegExp(`layers\\.0\\.${key}:`),
      });
    for (const config of [
      { data: { file: 't.csv' } },
      { training: { epochs: -1 } },
      { layers: [{ units: 0.5 }] },
    ])
      assert.throws(() => parseJob({ config, fold: 0 }), INVALID_MESSAGE);
  });

  it('round-trips non-finite scores, and rejects an invalid job result', () => {
    const result = { error: 0.1 + 0.2, scores: { loss: Infinity, r2: -Infinity }, baseline: { r2: NaN } };
    assert.deepEqual(parseJobResult(serializeJobResult(result)), result);
    for (const change of [{ error: null }, { error: -1 }, { scores: { other: 1 } }, { failure: 'both' }])
      assert.throws(() => parseJobResult({ error: 1, scores: {}, baseline: {}, ...change }), INVALID_MESSAGE);
  });
});
