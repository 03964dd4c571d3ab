import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { exportNetwork } from '../../../src/export';
import { add, mul, sub } from '../../../src/ir/expression';
import { layerTypes } from '../../../src/model/layers';
import { computeFanIn, defineLayerType } from '../../../src/model/layers/layer-type';
import { loadModel } from '../../../src/model/load-model';
import { decodeSafetensors } from '../../../src/model/safetensors';
import { getModelStatus } from '../../../src/model/status';
import { initializeMissingWeights } from '../../../src/model/weights';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  loadInProcess,
  predictInProcess,
  trainInProcess,
} from '../../support/core';
import { createTestDocument } from '../../support/networks';

/** Computes (x − mean) × scale + shift. It has neither `weight` nor `bias`. */
const defineNormalizationLayer = (isElementwise) =>
  defineLayerType({
    description: 'A normalization layer for tests',
    settingsShape: {},
    hasConfigurableUnits: false,
    isElementwise,
    defaultActivation: 'linear',
    buildLayer(_, sources) {
      const units = computeFanIn(sources);
      const shape = [units] as const;
      return {
        units,
        parameters: {
          scale: { shape, initializer: 1, isTrainable: true, isDecayed: true },
          shift: { shape, initializer: 0.5, isTrainable: true, isDecayed: false },
          mean: {
            shape,
            initializer: (random) => Math.fround(random.nextUniform()),
            isTrainable: false,
            isDecayed: false,
          },
        },
        macCount: units,
        getConnectionWeight: (unit, inputIndex) => (unit === inputIndex ? 1 : undefined),
        lower: (graph, incoming, { scale, shift, mean }) =>
          graph.compute(add(mul(sub(incoming, mean), scale), shift)),
      };
    },
  });

// The schema fixes the set of kinds when it loads, so the test type replaces a built-in one.
const NORMALIZATION = { name: 'norm', kind: 'mixture' };
const ROWS = createArray(12, (row) => [row / 8, (row % 3) / 2, row / 4 - (row % 3)]);
const DATA = { columns: ['a', 'b', 'y'], rows: ROWS, targets: ['y'], task: 'regression' };
const ADAM = { algorithm: 'adam', learningRate: 0.05, epochs: 20, precision: 'f64' };

describe('a layer type with named parameters', () => {
  const builtInType = layerTypes.mixture;
  let directory;
  beforeEach(() => {
    layerTypes.mixture = defineNormalizationLayer(true);
    directory = createTempDirectory();
  });
  afterEach(() => void (layerTypes.mixture = builtInType));

  const loadDocument = (document, options?) => loadModel(document, createTestContext(directory), options);
  const getStatus = async (document) => getModelStatus(await loadDocument(document));
  const predictOutputs = async (document) => (await predictInProcess(document, directory)).outputs;
  const trainLayers = (layers, training = ADAM) =>
    trainInProcess(createTestDocument(DATA, layers, training), { directory });
  const toArrays = (layerWeights) =>
    Object.fromEntries(Object.entries(layerWeights).map(([name, { values }]) => [name, [...values]]));

  async function getInitialValues(seed = 1) {
    const { architecture, weights } = await loadDocument(createTestDocument(DATA, [NORMALIZATION, {}]));
    return toArrays(initializeMissingWeights(architecture, weights, seed)[0]);
  }

  async function applyEdit(document, edit) {
    const { text, warning } = await applyEditCommand(
      serializeDocument('', document),
      [edit],
      createTestContext(directory),
    );
    return { document: parseDocument(text), warning };
  }

  it('initializes each parameter with its initializer and the seed', async () => {
    const { mean, ...constants } = await getInitialValues();
    assert.deepEqual(constants, { scale: [1, 1], shift: [0.5, 0.5] });
    assert.notEqual(mean[0], mean[1]);
    assert.deepEqual((await getInitialValues()).mean, mean);
    assert.notDeepEqual((await getInitialValues(2)).mean, mean);
  });

  for (const training of [ADAM, { algorithm: 'lbfgs', epochs: 20, precision: 'f64' }]) {
    it(`trains all but the buffer with ${training.algorithm}`, async () => {
      const initial = await getInitialValues();
      const { scale, shift, mean } = (await trainLayers([NORMALIZATION, {}], training)).document.layers[0]
        .parameters;
      assert.deepEqual(mean.flat(), initial.mean);
      assert.notDeepEqual(scale.flat(), initial.scale);
      assert.notDeepEqual(shift.flat(), initial.shift);
    });
  }

  for (const [name, training] of Object.entries({
    'weightDecay with adam': { ...ADAM, weightDecay: 1 },
    'l2 with adam': { ...ADAM, l2: 1 },
    'l2 with lbfgs': { algorithm: 'lbfgs', epochs: 20, l2: 1, precision: 'f64' },
  })) {
    it(`applies ${name} only to the decayed parameter`, async () => {
      // The output weights from `norm` are 0, so the data loss has no gradient for its parameters.
      const layers = [
        NORMALIZATION,
        { name: 'branch', units: 1, from: ['input'] },
        { from: ['norm', 'branch'], weights: [[0, 0, 1]], frozen: true },
      ];
      const { scale, shift, mean } = (await trainLayers(layers, training)).document.layers[0].parameters;
      assert.ok(
        scale.flat().every((value) => Math.abs(value) < 0.5),
        String(scale),
      );
      assert.deepEqual(shift.flat(), [0.5, 0.5]);
      assert.deepEqual(mean.flat(), (await getInitialValues()).mean);
    });
  }

  for (const [storage, units] of [
    ['inline', 3],
    ['in a safetensors file', 3000],
  ]) {
    it(`round-trips its parameters ${storage}`, async () => {
      const { document, run } = await trainLayers([NORMALIZATION, { units }, {}], { ...ADAM, epochs: 2 });
      const { weights } = await loadDocument(document, { table: 'skip', weights: 'required' });
      assert.deepEqual(toArrays(weights[0]), toArrays(run.session.readWeights()[0]));
      assert.equal((await getStatus(document)).status, 'trained');
      if (storage === 'inline') return assert.deepEqual(readdirSync(directory), []);
      const [fileName] = readdirSync(directory);
      assert.deepEqual(document.layers[0].parameters, { mean: fileName, scale: fileName, shift: fileName });
      assert.deepEqual(
        decodeSafetensors(readFileSync(join(directory, fileName))).get('norm.mean').shape,
        [2],
      );
    });
  }

  it('is stale after any parameter changes', async () => {
    const { document } = await trainLayers([NORMALIZATION, {}]);
    for (const name of ['scale', 'shift', 'mean']) {
      const changed = structuredClone(document);
      changed.layers[0].parameters[name][1][0] += 1;
      assert.deepEqual(await getStatus(changed), { status: 'stale', changed: ['weights'] });
    }
  });

  it('predicts from manual parameters without any weight matrix', async () => {
    const parameters = { scale: [[2]], shift: [[3]], mean: [[1]] };
    const document = createTestDocument({ ...DATA, inputs: ['a'] }, [{ ...NORMALIZATION, parameters }]);
    assert.equal((await getStatus(document)).status, 'typed');
    assertClose(
      (await predictOutputs(document)).flat(),
      ROWS.map(([a]) => (a - 1) * 2 + 3),
      1e-6,
    );
  });

  it('continues training from its stored parameters', async () => {
    const { document } = await trainLayers([NORMALIZATION, {}]);
    const training = { algorithm: 'sgd', learningRate: 1e-30, epochs: 1, precision: 'f64', seed: 2 };
    const continued = await trainInProcess({ ...document, training });
    assert.deepEqual(continued.document.layers[0].parameters, document.layers[0].parameters);
  });

  it('is rejected if a parameter is missing, undeclared or has the wrong shape', async () => {
    const { document } = await trainLayers([NORMALIZATION, {}]);
    const { mean, ...rest } = document.layers[0].parameters;
    for (const [parameters, code, path] of [
      [rest, 'untrained', ['layers', 0]],
      [{ ...rest, mean, variance: mean }, 'shape-mismatch', ['layers', 0, 'parameters', 'variance']],
      [{ ...rest, mean: [[1]] }, 'shape-mismatch', ['layers', 0, 'parameters', 'mean']],
    ]) {
      const layers = document.layers.with(0, { ...NORMALIZATION, parameters });
      await assert.rejects(loadDocument({ ...document, layers }, { weights: 'required' }), { code, path });
    }
  });

  for (const isElementwise of [true, false]) {
    it(`preserves the outputs when its source layer grows, with isElementwise ${isElementwise}`, async () => {
      layerTypes.mixture = defineNormalizationLayer(isElementwise);
      const { document } = await trainLayers([{ name: 'first', units: 3 }, NORMALIZATION, {}]);
      const grown = await applyEdit(document, { kind: 'changeUnitCount', layer: 'first', delta: 1 });
      assert.equal(grown.warning, undefined);
      assert.deepEqual(grown.document.layers[1].parameters.scale, [
        ...document.layers[1].parameters.scale,
        [1],
      ]);
      assertClose(await predictOutputs(grown.document), await predictOutputs(document), 1e-12);
    });
  }

  it('drops the rows of a removed source neuron', async () => {
    const { document } = await trainLayers([{ name: 'first', units: 3 }, NORMALIZATION, {}]);
    const { layers } = (await applyEdit(document, { kind: 'removeNeurons', layer: 'first', units: [1] }))
      .document;
    for (const [name, rows] of Object.entries(document.layers[1].parameters))
      assert.deepEqual(layers[1].parameters[name], rows.toSpliced(1, 1));
  });

  it('warns when an edit discards or reinitializes its parameters', async () => {
    const { document } = await trainLayers([NORMALIZATION, {}]);
    assert.match((await applyEdit(document, { kind: 'removeLayer', layer: 'norm' })).warning, /"norm"/);
    const reset = await applyEdit(document, { kind: 'reinitialize', layer: 'norm', seed: 2 });
    assert.match(reset.warning, /"norm"/);
    assert.deepEqual(toArrays((await loadDocument(reset.document)).weights[0]), await getInitialValues(2));
  });

  it('exports TypeScript that computes the same predictions', async () => {
    const { document } = await trainLayers([NORMALIZATION, { units: 3 }, {}]);
    const path = join(directory, 'network.mts');
    const { files } = await exportNetwork(
      (await loadInProcess(document, directory)).model,
      createTestContext(directory),
      {
        format: 'typescript',
        path,
      },
    );
    writeFileSync(path, files[0].contents);
    const { predict } = await import(pathToFileURL(path).href);
    assertClose(
      ROWS.map(([a, b]) => predict({ a, b })),
      (await predictInProcess(document)).predictions,
      1e-6,
    );
  });
});
