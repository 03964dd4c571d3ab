import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '../../../src/model/load-model';
import { encodeSafetensors } from '../../../src/model/safetensors';
import { getModelStatus } from '../../../src/model/status';
import { getParameterArrays } from '../../../src/model/weights';
import { validateDocument } from '../../../src/training/validate';
import {
  createTempDirectory,
  createTestContext,
  predictInProcess,
  roundTripDocument,
  trainInProcess,
} from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';

const createBlobsDocument = (layers, training = { epochs: 2 }) =>
  createTestDocument({ generate: { name: 'blobs', rows: 60 }, targets: ['class'] }, layers, training);

describe('stored weights', () => {
  for (const [precision, units] of [
    ['f32', 20],
    ['f64', 20],
    ['f32', 110],
    ['f64', 110],
  ]) {
    it(`round-trip bit for bit: ${precision}, ${units > 100 ? 'in a file' : 'inline'}`, async () => {
      const directory = createTempDirectory();
      const prunedLayer = {
        units: 2,
        weights: [
          [null, 0.5],
          [0.25, 1],
        ],
      };
      const { document, run } = await trainInProcess(
        createBlobsDocument([prunedLayer, { units }, { units }, {}], { epochs: 2, precision }),
        { directory },
      );
      const { weights } = await loadModel(document, createTestContext(directory), {
        table: 'skip',
        weights: 'required',
      });
      const ArrayType = precision === 'f32' ? Float32Array : Float64Array;
      const toBytes = (networkWeights) =>
        getParameterArrays(networkWeights).map((values) => new Uint8Array(ArrayType.from(values).buffer));
      assert.deepEqual(toBytes(weights), toBytes(run.session.readWeights()));
      assert.deepEqual([...weights[0].weight.pruningMask], [1, 0, 0, 0]);
      assert.deepEqual(readdirSync(directory), units > 100 ? [document.layers[0].weights] : []);
      assert.equal(
        getModelStatus(await validateDocument(document, createTestContext(directory))).status,
        'trained',
      );
    });
  }

  it('report a corrupt or missing file by name, unless training starts from scratch', async () => {
    const directory = createTempDirectory();
    const { document } = await trainInProcess(createBlobsDocument([{ units: 111 }, { units: 111 }, {}]), {
      directory,
    });
    const name = document.layers[0].weights;
    assert.match(name, /^net\.[0-9a-f]{16}\.safetensors$/);
    writeFileSync(join(directory, name), readFileSync(join(directory, name)).subarray(0, -4));
    await assert.rejects(predictInProcess(document, directory), {
      code: 'corrupt-file',
      message: new RegExp(name),
    });
    rmSync(join(directory, name));
    await assert.rejects(trainInProcess(document, { directory }), {
      code: 'weights-missing',
      message: new RegExp(name),
    });
    assert.equal(
      (await trainInProcess(document, { directory, fresh: true })).document.layers[0].weights,
      name,
    );
  });

  it('are rejected if they contain NaN, or if a target’s scaling factor is 0', async () => {
    const tensor = { dtype: 'F32', shape: [1, 1], values: Float64Array.of(NaN) };
    const directory = createTempDirectory({
      'w.safetensors': encodeSafetensors(new Map([['output.weight', tensor]])),
    });
    const linearDocument = {
      version: 1,
      data: { generate: { name: 'curve' }, targets: ['y'] },
      layers: [{}],
    };
    await assert.rejects(
      predictInProcess({ ...linearDocument, layers: [{ weights: 'w.safetensors' }] }, directory),
      { code: 'corrupt-file', message: /"output.weight".*"w.safetensors".*finite/ },
    );
    const { document } = await trainInProcess(linearDocument);
    document.fitted.targets[0].factor = 0;
    assert.throws(() => roundTripDocument(document), {
      code: 'invalid-value',
      path: ['fitted', 'targets', 0, 'factor'],
    });
  });

  it('cannot be referenced by a path with a directory', () => {
    for (const prefix of ['../', '..\\', '/', 'a/', 'C:\\', '\\\\share\\'])
      assert.throws(() => roundTripDocument(createBlobsDocument([{ weights: `${prefix}w.safetensors` }])), {
        code: 'invalid-value',
        path: ['layers', 0, 'weights'],
      });
  });
});

describe('a weights file', () => {
  const createTensor = (shape, values, dtype = 'F32') => ({ dtype, shape, values });
  const WEIGHT = createTensor([1, 2], [3, 4]);

  function loadTensors(tensors, bias?) {
    const bytes = encodeSafetensors(new Map(Object.entries(tensors)));
    return loadModel(
      createTestDocument(XOR, [{ weights: 'w.safetensors', bias }]),
      createTestContext(createTempDirectory({ 'w.safetensors': bytes })),
    );
  }

  it('is rejected if a tensor has neither 1 nor 2 dimensions', async () => {
    for (const tensor of [createTensor([1, 2, 2], [1, 2, 3, 4]), createTensor([], [1])])
      await assert.rejects(loadTensors({ 'output.weight': tensor }), {
        code: 'shape-mismatch',
        path: ['layers', 0, 'weights'],
      });
  });

  it('is rejected if a bias has several columns', () =>
    assert.rejects(loadTensors({ 'output.weight': WEIGHT, 'output.bias': WEIGHT }, 'w.safetensors'), {
      code: 'shape-mismatch',
      path: ['layers', 0, 'bias'],
    }));

  it('is rejected if a pruning mask differs in shape from its tensor', async () => {
    for (const mask of [createTensor([1, 1], [1], 'BOOL'), createTensor([1, 3], [0, 0, 1], 'BOOL')])
      await assert.rejects(loadTensors({ 'output.weight': WEIGHT, 'output.weight.absent': mask }), {
        code: 'corrupt-file',
        path: ['layers', 0, 'weights'],
      });
  });

  it('loads masked values as 0, and any nonzero flag as 1', async () => {
    const { weights } = await loadTensors({
      'output.weight': WEIGHT,
      'output.weight.absent': createTensor([1, 2], [0, 255], 'BOOL'),
    });
    assert.deepEqual([...weights[0].weight.values], [3, 0]);
    assert.deepEqual([...weights[0].weight.pruningMask], [0, 1]);
  });
});
