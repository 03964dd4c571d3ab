import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import * as fc from 'fast-check';
import { ensureInteropPython } from '../../scripts/tools';
import { parseDocument } from '../../src/document/parse';
import { applyEditCommand } from '../../src/editing/apply-edit';
import { importModel } from '../../src/import';
import { AttributeProtoSchema, ModelProtoSchema } from '../../src/onnx/onnx_pb';
import { InputError } from '../../src/util/errors';
import { EditorSession } from '../../src/worker/editor-session';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  ROOT,
  toCsvText,
  trainInProcess,
} from '../support/core';
import { getFuzzParameters } from '../support/fuzzing';

const TOLERANCE = 1e-5;
const TORCH_MODELS = [
  ...['activations', 'softmax', 'sigmoid', 'norms', 'residual', 'skips', 'view', 'fixed-batch', 'one-row'],
  ...['double', 'large', 'conv2d', 'conv1d', 'layer-norm'],
];
const SKLEARN_MODELS = [
  'strings',
  'integers',
  'binary',
  'binary-integers',
  'regressor',
  'double',
  'two-targets',
];
const MODELS = [
  ...[...TORCH_MODELS, 'opset13', 'unfolded'].map((name) => `legacy-${name}`),
  ...TORCH_MODELS.map((name) => `dynamo-${name}`),
  ...SKLEARN_MODELS.map((name) => `sklearn-${name}`),
];

describe('ONNX import', () => {
  let directory;
  let cases;
  before(() => {
    directory = createTempDirectory();
    execFileSync(ensureInteropPython(), [join(ROOT, 'test/interop/import_models.py'), directory], {
      stdio: 'pipe',
    });
    cases = JSON.parse(readFileSync(join(directory, 'cases.json'), 'utf8'));
  });

  const writeFixture = (name, contents) => writeFileSync(join(directory, name), contents);
  const readModelBytes = (name) => readFileSync(join(directory, `${name}.onnx`));
  const importDocument = async (name, options?) =>
    parseDocument((await importModel(`${name}.onnx`, createTestContext(directory), options)).text);
  const assertImportRejects = (name, code, message, options?) =>
    assert.rejects(importDocument(name, options), (error: Error) => {
      assert.ok(error instanceof InputError, error.stack);
      assert.equal(error.code, code);
      assert.match(error.message, message);
      return true;
    });
  const setDataFile = (document, file) => ({ ...document, data: { ...document.data, file } });
  function writeMutatedModel(name, mutate) {
    const model = fromBinary(ModelProtoSchema, readModelBytes(name));
    mutate(model.graph);
    writeFixture('mutated.onnx', toBinary(ModelProtoSchema, model));
    return 'mutated';
  }

  for (const name of MODELS) {
    it(`matches onnxruntime, before and after a training epoch: ${name}`, async () => {
      const { rows, outputs, labels, trueTargets } = cases[name];
      const document = await importDocument(name);
      writeFixture('rows.csv', toCsvText(rows));
      const actual = await predictInProcess(document, directory, 'rows.csv');
      assertClose(labels ? actual.probabilities : actual.outputs, outputs, TOLERANCE);
      if (labels) assert.deepEqual(actual.predictions, labels);
      assert.deepEqual(actual.flags.flat(), []);

      // A negligible learning rate must not change the outputs, unless a weight or the scaling was lost.
      const targets =
        trueTargets ?? (actual.classes ? rows.map((_, row) => row % actual.classes.length) : outputs);
      const table = rows.map((row, index) =>
        row.concat(targets[index]).map((cell) => `"${String(cell).replaceAll('"', '""')}"`),
      );
      writeFixture('table.csv', toCsvText(table));
      const layers = document.layers.map((layer) =>
        layer.activation === 'step' ? { ...layer, frozen: true } : layer,
      );
      const training = { ...document.training, algorithm: 'sgd', learningRate: 1e-20, epochs: 1 };
      const after = await trainInProcess(
        { ...setDataFile(document, 'table.csv'), layers, training },
        { directory },
      );
      assertClose(
        (await predictInProcess(after.document, directory, 'rows.csv')).outputs,
        actual.outputs,
        TOLERANCE,
      );
    });
  }

  it('creates one layer per matrix, and folds other operators into the weights', async () => {
    const describeLayers = async (name) =>
      (await importDocument(name)).layers.map(({ kind, units, activation, from, bias }) =>
        [kind ?? units, activation, from?.join('+'), bias === false && 'unbiased'].filter(Boolean).join(' '),
      );
    assert.deepEqual(await describeLayers('sklearn-binary'), ['8 sigmoid', '5 sigmoid', '1 sigmoid']);
    for (const exporter of ['legacy', 'dynamo']) {
      assert.deepEqual(await describeLayers(`${exporter}-norms`), ['5 relu', '2 linear']);
      assert.deepEqual(await describeLayers(`${exporter}-sigmoid`), ['2 linear unbiased', '1 sigmoid']);
      assert.deepEqual(await describeLayers(`${exporter}-skips`), ['5 sine', '2 linear hidden1+input']);
      assert.deepEqual(await describeLayers(`${exporter}-conv1d`), [
        'convolution silu',
        'pooling linear',
        '2 linear',
      ]);
      assert.deepEqual(await describeLayers(`${exporter}-layer-norm`), [
        ...['layerNorm linear', '5 linear', 'layerNorm linear', '7 exactGelu', '5 linear'],
        'add relu hidden2+hidden5',
        exporter === 'legacy' ? 'layerNorm tanh' : 'layerNorm tanh unbiased',
        '2 linear',
      ]);
      const activations = await describeLayers(`${exporter}-activations`);
      assert.equal(activations.length, 15);
      assert.deepEqual(
        activations
          .join()
          .match(/\w*gelu/gi)
          .sort(),
        ['exactGelu', 'gelu'],
      );
    }
    // For LayerNorm(bias=False), the legacy exporter writes a bias of zeros.
    assert.deepEqual((await importDocument('legacy-layer-norm')).layers.at(-2).bias, [0, 0, 0, 0, 0]);
  });

  it('imports a scaler as the input scaling, and fits input ranges in the first training run', async () => {
    const { rows, trueTargets } = cases['sklearn-regressor'];
    const document = await importDocument('sklearn-regressor');
    const secondColumn = rows.map((row) => row[1]);
    assertClose(
      document.fitted.inputs[1].center,
      secondColumn.reduce((a, b) => a + b) / rows.length,
      TOLERANCE,
    );
    writeFixture('table.csv', toCsvText(rows.map((row, index) => [...row, trueTargets[index] + 3])));
    const fullDataDocument = { ...document, data: { ...document.data, file: 'table.csv', test: 0 } };
    const { document: after, report } = await trainInProcess(fullDataDocument, { directory });
    assert.ok(report.metrics.train.rmse < 0.3, `RMSE ${report.metrics.train.rmse}`);
    assert.equal(report.heldOut, false);
    assert.deepEqual(after.fitted.inputs[1], {
      ...document.fitted.inputs[1],
      missing: after.fitted.inputs[1].missing,
      min: Math.min(...secondColumn),
      max: Math.max(...secondColumn),
    });
  });

  it('loads in the editor and applies edits without a table', async () => {
    const { text } = await importModel('sklearn-strings.onnx', createTestContext(directory));
    const { view } = await new EditorSession().loadView(parseDocument(text), createTestContext(directory));
    assert.deepEqual([view.status, view.lastRun], ['trained', undefined]);
    assert.deepEqual(view.classes, ['high', 'low', 'mid "é"']);
    const edited = await applyEditCommand(
      text,
      [{ kind: 'setShape', shape: '4-9-5-3' }],
      createTestContext(directory),
    );
    assert.deepEqual(
      parseDocument(edited.text).layers.map(({ weights }) => weights.length),
      [9, 5, 3],
    );
  });

  it('treats the outputs as logits when `classes` is set', async () => {
    const { rows, outputs } = cases['legacy-view'];
    writeFixture('rows.csv', toCsvText(rows));
    const document = await importDocument('legacy-view', { classes: ['yes', 'no'] });
    const { probabilities, classes } = await predictInProcess(document, directory, 'rows.csv');
    const expected = outputs.map(([a, b]) => [1 / (1 + Math.exp(b - a)), 1 / (1 + Math.exp(a - b))]);
    assertClose(probabilities, expected, TOLERANCE);
    assert.deepEqual(classes, ['yes', 'no']);
    await assertImportRejects('legacy-view', 'class-mismatch', /2 classes.*3 labels/, {
      classes: ['a', 'b', 'c'],
    });
  });

  it('outputs probabilities for a model that ends in LogSoftmax', async () => {
    for (const name of ['legacy-log-softmax', 'dynamo-log-softmax']) {
      const { rows, outputs } = cases[name];
      writeFixture('rows.csv', toCsvText(rows));
      const { probabilities } = await predictInProcess(await importDocument(name), directory, 'rows.csv');
      assertClose(
        probabilities,
        outputs.map((row) => row.map(Math.exp)),
        TOLERANCE,
      );
    }
    await assertImportRejects(
      'rejected-inner-log-softmax',
      'unsupported-operator',
      /Gemm .* after LogSoftmax/,
    );
  });

  it('rejects unsupported operators and attributes, and names them', async () => {
    await assertImportRejects(
      'rejected-partial-layer-norm',
      'unsupported-operator',
      /LayerNormalization .* subset/,
    );
    await assertImportRejects('rejected-normalizer', 'unsupported-operator', /"Normalizer"/);
    await assertImportRejects('rejected-slope', 'unsupported-operator', /LeakyRelu .* alpha = 0\.2\./);
    await assertImportRejects('rejected-relu6', 'unsupported-operator', /Clip /);
    await assertImportRejects('rejected-square', 'unsupported-operator', /Mul /);
    await assertImportRejects('rejected-across-rows', 'unsupported-operator', /Softmax .* across the rows/);
    await assertImportRejects('rejected-dilation', 'unsupported-operator', /Conv .* dilations = \[2\]/);
    const unknownAttributeModel = writeMutatedModel('legacy-softmax', ({ node }) =>
      node[0].attribute.push(create(AttributeProtoSchema, { name: 'novel', type: 2, i: 3n })),
    );
    await assertImportRejects(unknownAttributeModel, 'unsupported-operator', /Gemm .* novel = 3/);
  });

  it('enforces the size limits', async () => {
    await assertImportRejects('rejected-deep', 'limit-exceeded', /257 layers.*256 layers/);
    const oversizedTensorModel = writeMutatedModel(
      'legacy-softmax',
      ({ initializer }) => (initializer[0].dims = [5000n, 5000n]),
    );
    await assertImportRejects(oversizedTensorModel, 'limit-exceeded', /20 million parameters/);
    const oversizedInputModel = writeMutatedModel(
      'legacy-softmax',
      ({ input }) => (input[0].type.value.value.shape.dim[1].value = { case: 'dimValue', value: 10n ** 9n }),
    );
    await assertImportRejects(oversizedInputModel, 'limit-exceeded', /200,000 columns/);
    writeFixture('huge.onnx', '');
    truncateSync(join(directory, 'huge.onnx'), 300 * 2 ** 20);
    await assertImportRejects('huge', 'limit-exceeded', /256 MB/);
  });

  it('reads external weights only from the model’s directory', async () => {
    const writeModelWithDataLocation = (value) =>
      writeMutatedModel('dynamo-large', ({ initializer }) => {
        initializer.flatMap(({ externalData }) => externalData).find(({ key }) => key === 'location').value =
          value;
      });
    await assertImportRejects(
      writeModelWithDataLocation('../weights.data'),
      'unsupported-model',
      /\.\.\/weights\.data/,
    );
    await assertImportRejects(writeModelWithDataLocation('gone.data'), 'file-unreadable', /gone\.data/);
  });

  describe('of a corrupt file', () => {
    const smallModels = MODELS.filter((name) => !name.endsWith('large'));
    async function assertImportsOrRejects(name) {
      const outcome = await importModel(`${name}.onnx`, createTestContext(directory)).catch((error) => error);
      if (outcome instanceof Error)
        assert.ok(outcome instanceof InputError && outcome.message.includes(`${name}.onnx`), outcome.stack);
      else await new EditorSession().loadView(parseDocument(outcome.text), createTestContext(directory));
    }
    const options = getFuzzParameters(500);

    it('names the file in the error', async () => {
      for (const contents of ['', 'a,b\n1,2\n', readModelBytes('legacy-softmax').subarray(0, 300)]) {
        writeFixture('bad.onnx', contents);
        await assertImportRejects('bad', 'corrupt-file', /^bad\.onnx /);
      }
    });

    it('imports or throws an InputError for any byte mutation', () => {
      const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 3 });
      const property = fc.property(fc.constantFrom(...smallModels), changes, (name, mutations) => {
        const bytes = readModelBytes(name);
        for (const [offset, byte] of mutations) bytes[offset % bytes.length] = byte;
        writeFixture('bad.onnx', bytes);
        return assertImportsOrRejects('bad');
      });
      return fc.assert(property, options);
    });

    it('imports or throws an InputError for any graph mutation', () => {
      const getWrapped = (list, index) => list[index % list.length];
      const graphMutators = [
        ({ node }, a, b) => (getWrapped(node, a).opType = getWrapped(node, b).opType),
        ({ node }, a, b) => getWrapped(node, a).input.splice(b % 3, 1, getWrapped(node, b).output[0]),
        ({ node }, a) => getWrapped(node, a).input.reverse(),
        ({ node }, a) => getWrapped(node, a).input.pop(),
        ({ node }, a) => getWrapped(node, a).attribute.pop(),
        ({ node }, a, b) =>
          getWrapped(node, a).attribute.forEach((attribute) => (attribute.i = BigInt((b % 7) - 3))),
        ({ node }, a, b) =>
          getWrapped(node, a).attribute.forEach(({ ints }) => ints.fill(BigInt((b % 7) - 2))),
        ({ node, output }, a) => (output[0].name = getWrapped(node, a).output[0]),
        ({ initializer }, a) => getWrapped(initializer, a).dims.reverse(),
        ({ initializer }, a) =>
          Object.assign(getWrapped(initializer, a), { dims: [0n], rawData: new Uint8Array(), floatData: [] }),
      ];
      const index = fc.noBias(fc.nat());
      const steps = fc.array(fc.tuple(fc.constantFrom(...graphMutators), index, index), {
        minLength: 1,
        maxLength: 3,
      });
      const property = fc.property(fc.constantFrom(...smallModels), steps, (name, mutations) =>
        assertImportsOrRejects(
          writeMutatedModel(name, (graph) =>
            mutations.forEach(([applyMutation, a, b]) => applyMutation(graph, a, b)),
          ),
        ),
      );
      return fc.assert(property, options);
    });
  });

  describe('mlp import', () => {
    let cwd;
    beforeEach(() => (cwd = createTempDirectory()));
    const runMlp = (...args) =>
      spawnSync(process.execPath, [join(ROOT, 'dist/cli.js'), ...args], { cwd, encoding: 'utf8' });
    function runMlpJson(...args) {
      const { status, stdout, stderr } = runMlp(...args, '--json');
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout);
    }

    it('writes a document that predicts without training, and never overwrites a file', () => {
      const { rows, outputs } = cases['dynamo-large'];
      writeFileSync(
        join(cwd, 'rows.csv'),
        toCsvText([createArray(144, (index) => `column${index + 1}`), ...rows]),
      );
      assert.equal(
        runMlpJson('import', join(directory, 'dynamo-large.onnx'), '--out', 'a.mlp.json').parameters,
        13_960,
      );
      assert.match(readdirSync(cwd).join(), /a\.[0-9a-f]{16}\.safetensors/);
      assertClose(runMlpJson('predict', 'a.mlp.json', 'rows.csv').outputs, outputs, TOLERANCE);

      const before = readFileSync(join(cwd, 'a.mlp.json'), 'utf8');
      const secondImport = runMlp('import', join(directory, 'legacy-view.onnx'), '--out', 'a.mlp.json');
      assert.deepEqual([secondImport.status, readFileSync(join(cwd, 'a.mlp.json'), 'utf8')], [2, before]);
      const rejectedImport = runMlp('import', join(directory, 'rejected-slope.onnx'), '--out', 'b.mlp.json');
      assert.match(rejectedImport.stderr, /^error: .*rejected-slope\.onnx: The operator LeakyRelu .*\n$/);
      assert.deepEqual([rejectedImport.status, existsSync(join(cwd, 'b.mlp.json'))], [2, false]);
    });

    it('reads column names from --data', () => {
      const { rows, trueTargets, labels } = cases['sklearn-binary'];
      const table = [
        ['answer', 'd', 'c', 'b', 'a'],
        ...rows.map((row, index) => [trueTargets[index], ...row]),
      ];
      writeFileSync(join(cwd, 'table.csv'), toCsvText(table));
      const model = join(directory, 'sklearn-binary.onnx');
      runMlpJson('import', model, '--out', 'a.mlp.json', '--data', 'table.csv', '--target', 'answer');
      assert.deepEqual(runMlpJson('predict', 'a.mlp.json').predictions, labels);
      const { notices, metrics } = runMlpJson('train', 'a.mlp.json');
      assert.match(JSON.stringify(notices), /Continuing from the weights/);
      assert.ok(metrics.train.accuracy > 0.95);
    });
  });
});
