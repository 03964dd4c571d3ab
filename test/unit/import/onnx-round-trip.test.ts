import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import * as fc from 'fast-check';
import { diffModels } from '../../../src/diff/diff-models';
import { parseDocument } from '../../../src/document/parse';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { toOnnx } from '../../../src/export/onnx';
import { lowerModel } from '../../../src/export/program';
import { importModel } from '../../../src/import';
import { loadModel } from '../../../src/model/load-model';
import { ModelProtoSchema } from '../../../src/onnx/onnx_pb';
import { validateDocument } from '../../../src/training/validate';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createTestEnsemble } from '../../support/ensemble';
import { FEATURE_LAYERS } from '../../support/feature-layers';
import { byteMutatorArbitrary, getFuzzParameters, runAllowingUserError } from '../../support/fuzzing';

const COLUMNS = {
  size: (row) => (row % 7 ? ((row * 37) % 50) / 3 : ''),
  latitude: (row) => 52.5 + ((row * 11) % 31) / 1e4,
  colour: (row) => ['red', 'green', 'blue'][row % 3],
  side: (row) => (row % 11 ? ['left', 'right'][(row >> 2) % 2] : ''),
  shape: (row) => ['round', 'flat', 'long', 'odd'][(row >> 1) % 4],
  price: (row) => 100 + ((row * 13) % 47) / 2,
  depth: (row) => [-999, -9999, row % 13, row % 17][row % 4],
  level: (row) => (row % 5 ? row % 19 : -999.9),
  since: (row) => `2024-0${1 + (row % 9)}-1${row % 7}`,
  town: (row) => `town${row % 35}`,
  paid: (row) => (row % 3 ? 'yes' : 'no'),
  kind: (row) => 'abc'[(row % 5) % 3],
  ratio: (row) => (row % 9 ? (row % 13) / 4 : ['inf', '-inf'][row % 2]),
  region: (row) => ['EU', 'NA', 'APAC'][row % 3],
  note: (row) => `order ${row} was ${row % 2 ? 'late' : 'on time'}`,
  sold: (row) => (row % 4 ? 'gone' : 'kept'),
};
const CASES = [
  [['size'], 'price', {}],
  [['size', 'price'], 'sold', { scale: 'none' }],
  [['size', 'latitude'], 'kind', { scale: 'minmax' }],
  [['colour'], 'sold', {}],
  [['depth'], 'price', {}],
  [['ratio', 'region'], 'price', {}],
  [['size', 'depth'], 'price', { missing: ['0', '-999', '-9999'] }],
  [['colour', 'depth', 'size', 'level'], 'price', {}],
  [['since', 'paid', 'size'], 'sold', {}],
  [['colour', 'size', 'side', 'shape', 'latitude'], 'kind', {}],
  [['side', 'size', 'shape'], 'price', { scale: 'standard' }],
  [['size', 'colour'], 'price', {}, [{ units: 5, activation: 'exactGelu' }], 'f32'],
  [['size', 'shape'], 'price', {}, [{ units: 5, activation: 'exactGelu' }], 'f64'],
  [
    ['size', 'colour'],
    'kind',
    {},
    [{ kind: 'curve', bias: false }, { units: 4 }, { kind: 'curve', activation: 'tanh' }],
  ],
];

const FEATURE_INPUTS = ['size', 'town', 'colour', 'paid', 'since'];

const exportToOnnx = async (document, directory) =>
  toOnnx(
    lowerModel(
      await loadModel(document, createTestContext(directory), { table: 'skip', weights: 'required' }),
      false,
    ),
  );

async function trainAndExport([inputs, target, data, hidden = [{ units: 5 }], precision]) {
  const names = [...inputs, target];
  const rows = createArray(inputs.includes('town') ? 140 : 60, (row) =>
    names.map((name) => COLUMNS[name](row)),
  );
  const outOfRangeCells = inputs.map((name) => (typeof COLUMNS[name](1) === 'number' ? 200 : 'unseen'));
  const directory = createTempDirectory({
    't.csv': toCsvText([names, ...rows]),
    'new.csv': toCsvText([names, ...rows, [...outOfRangeCells, '']]),
  });
  const { document } = await trainInProcess(
    {
      version: 1,
      data: { file: 't.csv', targets: [target], ...data },
      layers: [...hidden, {}],
      training: { epochs: 3, precision },
    },
    { directory },
  );
  const bytes = await exportToOnnx(document, directory);
  writeFileSync(join(directory, 'm.onnx'), bytes);
  return { directory, document, bytes };
}

function modifyModel(bytes, modify) {
  const model = fromBinary(ModelProtoSchema, bytes);
  modify(model);
  return toBinary(ModelProtoSchema, model);
}

/** Returns the model as release 0.1.0 would write it, so that its import has only the operators to go by. */
const removeDescription = (bytes) =>
  modifyModel(
    bytes,
    (model) => (model.metadataProps = model.metadataProps.filter(({ key }) => key !== 'network')),
  );

async function importBytes(directory, bytes, options?) {
  writeFileSync(join(directory, 'm.onnx'), bytes);
  return parseDocument((await importModel('m.onnx', createTestContext(directory), options)).text);
}

async function assertRoundTrips({ directory, document, bytes }) {
  const reimported = await importBytes(directory, bytes);
  const [before, after] = [
    await predictInProcess(document, directory, 'new.csv'),
    await predictInProcess(reimported, directory, 'new.csv'),
  ];
  const getLayerKinds = ({ layers }) => layers.map(({ kind }) => kind);
  assert.deepEqual(getLayerKinds(reimported), getLayerKinds(document));
  assert.deepEqual(after.classes, before.classes);
  assertClose(after.probabilities ?? after.predictions, before.probabilities ?? before.predictions, 1e-5);
  assert.deepEqual(
    [reimported.data.inputs, reimported.data.targets],
    [document.fitted.inputs.map(({ column }) => column), document.data.targets],
  );
  const retrainingDocument = {
    ...reimported,
    data: { ...reimported.data, file: 't.csv' },
    training: { ...reimported.training, epochs: 1 },
  };
  assert.equal((await trainInProcess(retrainingDocument, { directory })).report.epochs, 1);
  return reimported;
}

describe('an imported model', () => {
  it('has the weights of the original, and no scores', async () => {
    const { directory, document } = await trainAndExport([['size', 'colour'], 'kind', {}]);
    const imported = parseDocument((await importModel('m.onnx', createTestContext(directory))).text);
    const [before, after] = await Promise.all(
      [document, imported].map((version) =>
        loadModel(version, createTestContext(directory), { table: 'skip', weights: 'required' }),
      ),
    );
    const { layers, lastRun } = diffModels(before, after);
    assert.deepEqual(
      layers.map(({ status }) => status),
      ['unchanged', 'unchanged'],
    );
    assert.deepEqual(new Set(lastRun.map((change) => change.after)), new Set([undefined]));
  });

  it('keeps its weights only for a table that has its input columns', async () => {
    const { directory } = await trainAndExport([['size', 'latitude'], 'price', {}]);
    writeFileSync(
      join(directory, 'other.csv'),
      toCsvText(createArray(40, (row) => [row / 7, 52 + row / 99, 100 + row / 3])),
    );
    const { text } = await importModel('m.onnx', createTestContext(directory));
    const getLayersAfterSetData = async (file, target) => {
      const edited = await applyEditCommand(
        text,
        { kind: 'setData', data: { file, targets: [target] } },
        createTestContext(directory),
      );
      return parseDocument(edited.text).layers;
    };
    assert.deepEqual(await getLayersAfterSetData('t.csv', 'price'), parseDocument(text).layers);
    assert.equal((await getLayersAfterSetData('other.csv', 'column3'))[0].weights, undefined);
  });
});

describe('an exported ONNX model', () => {
  for (const testCase of CASES) {
    it(`round-trips with the same predictions: ${testCase[1]} from ${testCase[0].join(', ')}`, async () => {
      const exported = await trainAndExport(testCase);
      await assertRoundTrips(exported);
      await assertRoundTrips({ ...exported, bytes: removeDescription(exported.bytes) });
    });
  }

  it('round-trips a text column, and is rejected without its description', async () => {
    const exported = await trainAndExport([['size', 'note'], 'price', { types: { note: 'text' } }]);
    await assertRoundTrips(exported);
    await assert.rejects(importBytes(exported.directory, removeDescription(exported.bytes)), {
      code: 'unsupported-model',
    });
  });

  for (const precision of ['f32', 'f64']) {
    it(`round-trips both embeddings, scale, layerNorm and add in ${precision}`, async () => {
      const exported = await trainAndExport([
        FEATURE_INPUTS,
        'kind',
        { group: false },
        FEATURE_LAYERS.slice(0, -1),
        precision,
      ]);
      assert.ok(exported.document.layers[0].parameters.table);
      assert.deepEqual((await assertRoundTrips(exported)).layers, exported.document.layers);
    });
  }

  it('round-trips an ensemble as an ensemble', async () => {
    const { directory, document: single } = await trainAndExport([FEATURE_INPUTS, 'price', { group: false }]);
    const { document } = await createTestEnsemble(
      { ...single, layers: FEATURE_LAYERS, fitted: undefined },
      directory,
    );
    const reimported = await assertRoundTrips({
      directory,
      document,
      bytes: await exportToOnnx(document, directory),
    });
    assert.deepEqual(reimported.layers, document.layers);
    assert.equal(reimported.training.ensemble, document.layers[0].members.length + 1);
  });

  it('is imported by its operators once they differ from those that it describes', async () => {
    const { directory, bytes } = await trainAndExport(CASES[0]);
    const modified = modifyModel(
      bytes,
      ({ graph }) => (graph.node.find(({ opType }) => opType === 'Relu').opType = 'Tanh'),
    );
    assert.equal((await importBytes(directory, modified)).layers[0].activation, 'tanh');
  });

  it('takes new labels for its classes, but none for a number', async () => {
    const [classifier, regressor] = [await trainAndExport(CASES[1]), await trainAndExport(CASES[0])];
    const importWithClasses = ({ directory, bytes }, ...classes) =>
      importBytes(directory, bytes, { classes });
    assert.deepEqual((await importWithClasses(classifier, 'no', 'yes')).fitted.targets[0].classes, [
      'no',
      'yes',
    ]);
    await assert.rejects(importWithClasses(classifier, 'a', 'b', 'c'), { code: 'class-mismatch' });
    await assert.rejects(importWithClasses(regressor, 'no', 'yes'), { code: 'class-mismatch' });
  });

  it('matches table columns by name, or else by index', async () => {
    const { directory } = await trainAndExport([['size', 'latitude'], 'price', {}]);
    async function importColumnNames(...header) {
      writeFileSync(join(directory, 'u.csv'), toCsvText([header, header.map((_, index) => index)]));
      const { data } = parseDocument(
        (await importModel('m.onnx', createTestContext(directory), { table: 'u.csv' })).text,
      );
      return [...data.inputs, ...data.targets];
    }
    assert.deepEqual(await importColumnNames('latitude', 'size', 'price'), ['size', 'latitude', 'price']);
    assert.deepEqual(await importColumnNames('price', 'id', 'latitude', 'size'), [
      'size',
      'latitude',
      'price',
    ]);
    assert.deepEqual(await importColumnNames('size', 'north', 'cost'), ['size', 'north', 'cost']);
    await assert.rejects(importColumnNames('north', 'size', 'price'), {
      code: 'unknown-column',
      message: /u\.csv.*"latitude"/,
    });
  });

  it('fails validation until data.file is set', async () => {
    const { directory } = await trainAndExport(CASES[0]);
    const document = parseDocument((await importModel('m.onnx', createTestContext(directory))).text);
    await assert.rejects(validateDocument(document, createTestContext(directory)), { code: 'no-table' });
  });

  it('imports or throws a user error when its bytes are corrupt', async () => {
    const { directory, bytes } = await trainAndExport([...CASES[4], [{ kind: 'curve' }, { units: 5 }]]);
    await fc.assert(
      fc.property(
        byteMutatorArbitrary,
        fc.constantFrom(bytes, removeDescription(bytes)),
        async (corruptBytes, original) => {
          writeFileSync(join(directory, 'm.onnx'), corruptBytes(original));
          const imported = await runAllowingUserError(
            () => importModel('m.onnx', createTestContext(directory)),
            /m\.onnx/,
          );
          if (imported)
            await loadModel(parseDocument(imported.text), createTestContext(directory), {
              table: 'skip',
              weights: 'required',
            });
        },
      ),
      getFuzzParameters(300),
    );
  });
});
