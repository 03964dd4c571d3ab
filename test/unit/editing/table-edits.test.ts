import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../../src/document/parse';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { compareColumns, listWeightColumns } from '../../../src/editing/column-matching';
import { openTable } from '../../../src/editing/table-source';
import { importModel } from '../../../src/import';
import { loadModel } from '../../../src/model/load-model';
import { getModelStatus } from '../../../src/model/status';
import { proposeClasses } from '../../../src/worker/class-proposal';
import { describeTableChange } from '../../../src/worker/table-change';
import { CLAIMS_COLUMNS, createClaimsCsv, createClaimsDocument } from '../../support/claims';
import { createTempDirectory, createTestContext, predictInProcess, trainInProcess } from '../../support/core';
import { createLogitsModel, LOGIT_CLASSES, TREE_LABELS, TREES_CSV } from '../../support/logits-model';

const directory = createTempDirectory({
  'logits.onnx': createLogitsModel(),
  'relu.onnx': createLogitsModel('Relu'),
  'trees.csv': TREES_CSV,
  'bare.csv': TREES_CSV.replace(/^.*\n/, ''),
});
const createContext = () => createTestContext(directory);
const writeTable = (name, options?) => writeFileSync(join(directory, name), createClaimsCsv(options));
const omitColumn = (column) => CLAIMS_COLUMNS.filter((name) => name !== column);
const load = (document) => loadModel(document, createContext(), { table: 'optional' });
const describeChange = async (document) => describeTableChange(await load(document), createContext());
const listTitles = ({ fixes }) => fixes.map(({ title }) => title);

async function applyCommand(document, command) {
  const { text, warning } = await applyEditCommand(JSON.stringify(document), command, createContext());
  return { document: parseDocument(text), warning };
}
const chooseTable = (document, file, { targets = ['outcome'], ...options } = {}) =>
  applyCommand(document, { kind: 'setData', data: { file, targets }, ...options });

async function compareTable(document, file, targets) {
  const { parser } = await openTable(document, { file }, createContext());
  return {
    parser,
    ...compareColumns(document, await listWeightColumns(document, createContext()), parser, targets),
  };
}

describe('linking a trained network to a table', () => {
  let trained, expectedOutputs;
  const train = async (data?) =>
    (await trainInProcess(createClaimsDocument('claims.csv', data), { directory })).document;

  /** The status compares the rows of each split, so it also shows that the split is the same. */
  async function assertUnchanged(document) {
    const model = await load(document);
    assert.deepEqual([getModelStatus(model).status, model.heldOut], ['trained', true]);
    assert.deepEqual((await predictInProcess(document, directory)).outputs, expectedOutputs);
    assert.equal(await describeChange(document), undefined);
  }

  before(async () => {
    writeTable('claims.csv');
    trained = await train({ positiveClass: 'paid', seed: 5 });
    expectedOutputs = (await predictInProcess(trained, directory)).outputs;
  });
  beforeEach(() => writeTable('claims.csv'));

  it('changes only the path for a moved table with reordered columns', async () => {
    rmSync(join(directory, 'claims.csv'));
    assert.deepEqual(listTitles(await describeChange(trained)), ['Find the Table…', 'Choose Table…']);
    writeTable('moved.csv', { columns: ['id', ...omitColumn('id').toReversed()] });
    const { document, warning } = await chooseTable(trained, 'moved.csv');
    assert.deepEqual(
      [document, warning],
      [{ ...trained, data: { ...trained.data, file: 'moved.csv' } }, undefined],
    );
    await assertUnchanged(document);
  });

  it('keeps a delimiter only for a table that has it', async () => {
    const document = { ...trained, data: { ...trained.data, delimiter: ',' } };
    writeTable('comma.csv');
    writeTable('semicolon.csv', { delimiter: ';' });
    assert.equal((await chooseTable(document, 'comma.csv')).document.data.delimiter, ',');
    await assertUnchanged((await chooseTable(document, 'semicolon.csv')).document);
  });

  it('follows a test file that moved with the table, and reports one that is gone', async () => {
    const document = { ...trained, data: { ...trained.data, test: 'holdout.csv' } };
    mkdirSync(join(directory, 'archive'));
    writeTable('archive/claims.csv', { rowCount: 50 });
    assert.match((await chooseTable(document, 'archive/claims.csv')).warning, /holdout\.csv is missing/);
    writeTable('archive/holdout.csv');
    assert.equal(
      (await chooseTable(document, 'archive/claims.csv')).document.data.test,
      'archive/holdout.csv',
    );
  });

  it('keeps the weights and the other settings for a table with some of the columns', async () => {
    writeTable('partial.csv', { columns: omitColumn('region') });
    const { document, warning } = await chooseTable(trained, 'partial.csv');
    const { types: _, ...data } = trained.data;
    assert.deepEqual(document, { ...trained, data: { ...data, file: 'partial.csv' } });
    assert.match(warning, /settings of "region" were removed/);
  });

  it('discards the weights for a table with none of the inputs', async () => {
    const { document, warning } = await chooseTable(trained, 'trees.csv', { targets: ['species'] });
    assert.deepEqual(document.data, { file: 'trees.csv', targets: ['species'] });
    assert.deepEqual([document.layers, document.fitted], [[{ units: 3, activation: 'relu' }, {}], undefined]);
    assert.match(warning, /discarded/);
  });

  for (const column of omitColumn('id'))
    it(`maps the renamed column "${column}" with the same predictions and split`, async () => {
      writeTable('claims.csv', { newNames: { [column]: 'a new long name' } });
      const { message, fixes } = await describeChange(trained);
      assert.match(
        message,
        new RegExp(`lost the column "${column}" and gained the column "a new long name"`),
      );
      await assertUnchanged((await applyCommand(trained, fixes[0].command)).document);
    });

  it('keeps the split through a second rename, further training, and the way back', async () => {
    let document = trained;
    for (const [oldName, age] of [
      ['age', 'age in years'],
      ['age in years', 'years'],
      ['years', 'age'],
    ]) {
      writeTable('claims.csv', { newNames: { age } });
      ({ document } = await applyCommand(document, { kind: 'mapColumns', columnMapping: [[oldName, age]] }));
      await assertUnchanged(document);
      assert.equal((await load((await trainInProcess(document, { directory })).document)).heldOut, true);
    }
    assert.deepEqual(document, trained);
  });

  it('renames the column that splits the rows', async () => {
    const document = await train({ time: 'mileage' });
    writeTable('claims.csv', { newNames: { mileage: 'km' } });
    const mapped = (await applyCommand(document, (await describeChange(document)).fixes[0].command)).document;
    assert.deepEqual([mapped.data.time, getModelStatus(await load(mapped)).status], ['km', 'trained']);
  });

  it('suggests similar names before positions', async () => {
    writeTable('claims.csv', {
      columns: ['id', ...omitColumn('id').toReversed()],
      newNames: { age: 'AGE', mileage: 'km' },
    });
    const { suggestedMapping } = await compareTable(trained, 'claims.csv', undefined);
    assert.deepEqual(suggestedMapping, [
      ['age', 'AGE'],
      ['mileage', 'km'],
    ]);
  });

  it('rejects a mapping of two columns to one', () =>
    assert.rejects(applyCommand(trained, { kind: 'mapColumns', columnMapping: [['age', 'mileage']] }), {
      code: 'duplicate-column',
    }));

  it('names added and removed rows', async () => {
    writeTable('claims.csv', { rowCount: 72 });
    assert.match((await describeChange(trained)).message, /gained 12 rows/);
    writeTable('claims.csv', { rowCount: 59 });
    assert.match((await describeChange(trained)).message, /lost 1 row\./);
  });

  it('offers to ignore an added column', async () => {
    writeTable('claims.csv', { columns: [...CLAIMS_COLUMNS, 'weather'] });
    const { message, fixes } = await describeChange(trained);
    assert.match(message, /gained the column "weather"/);
    await assertUnchanged((await applyCommand(trained, fixes[0].command)).document);
  });

  it('does not report an edit of the roles as a change to the table', async () => {
    for (const [column, role] of [
      ['payout', 'input'],
      ['age', 'ignored'],
    ])
      assert.equal(
        await describeChange((await applyCommand(trained, { kind: 'setRole', column, role })).document),
        undefined,
      );
  });

  it('removes the settings of a deleted column, and keeps its weights', async () => {
    writeTable('claims.csv', { columns: omitColumn('region') });
    const change = await describeChange(trained);
    assert.deepEqual(listTitles(change), ['Remove from the Settings']);
    const { document } = await applyCommand(trained, change.fixes[0].command);
    assert.deepEqual([document.data.types, document.layers], [undefined, trained.layers]);
    assert.deepEqual(listTitles(await describeChange(document)), ['Continue Training', 'Train from Scratch']);
  });
});

describe('linking an untrained network to a table', () => {
  it('keeps the roles and types', async () => {
    writeTable('moved.csv');
    const { document } = await chooseTable(createClaimsDocument('gone.csv'), 'moved.csv');
    assert.deepEqual(document, createClaimsDocument('moved.csv'));
  });

  it('discards manual weights only if they no longer fit a table whose column was deleted', async () => {
    const layers = [{ weights: [[1, 2, 3, 4, 5]] }];
    const manual = { ...createClaimsDocument('claims.csv', { ignore: ['id', 'payout'] }), layers };
    const command = { kind: 'mapColumns', columnMapping: [] };
    writeTable('claims.csv', { columns: omitColumn('payout') });
    assert.deepEqual((await applyCommand(manual, command)).document.layers, layers);
    writeTable('claims.csv', { columns: omitColumn('region') });
    assert.match((await applyCommand(manual, command)).warning, /weights do not fit/);
  });
});

describe('linking an imported model to a table', () => {
  const importDocument = async (name) => parseDocument((await importModel(name, createContext())).text);

  for (const [model, file, target] of [
    ['logits.onnx', 'trees.csv', 'species'],
    ['logits.onnx', 'bare.csv', 'column1'],
    ['relu.onnx', 'trees.csv', 'species'],
  ])
    it(`predicts the argmax of ${model} on ${file}, with the classes that it proposes`, async () => {
      const imported = await importDocument(model);
      const { parser, suggestedMapping: columnMapping } = await compareTable(imported, file, [target]);
      const { classes, accuracy } = await proposeClasses(imported, createContext(), {
        parser,
        target,
        columnMapping,
      });
      assert.deepEqual([classes, accuracy], [LOGIT_CLASSES, 1]);
      const { document, warning } = await chooseTable(imported, file, {
        targets: [target],
        columnMapping,
        classes,
      });
      assert.deepEqual([document.layers[0].weights, warning], [imported.layers[0].weights, undefined]);
      assert.deepEqual((await predictInProcess(document, directory)).predictions, TREE_LABELS);
    });

  it('names the classes before it has a table, and rejects a wrong count', async () => {
    const imported = await importDocument('logits.onnx');
    await assert.rejects(applyCommand(imported, { kind: 'setClasses', classes: ['a', 'b'] }), {
      code: 'class-mismatch',
    });
    const named = (await applyCommand(imported, { kind: 'setClasses', classes: LOGIT_CLASSES })).document;
    const { suggestedMapping: columnMapping } = await compareTable(named, 'trees.csv', ['species']);
    const { document } = await chooseTable(named, 'trees.csv', { targets: ['species'], columnMapping });
    assert.deepEqual((await predictInProcess(document, directory)).predictions, TREE_LABELS);
  });
});
