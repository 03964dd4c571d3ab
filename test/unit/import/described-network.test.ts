import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { parseDocument } from '../../../src/document/parse';
import { toOnnx } from '../../../src/export/onnx';
import { lowerModel } from '../../../src/export/program';
import { importModel } from '../../../src/import';
import { readNetworkDescription } from '../../../src/import/described-network';
import { readOnnxModel } from '../../../src/import/onnx-reader';
import { ModelProtoSchema } from '../../../src/onnx/onnx_pb';
import { createTestContext, trainInProcess } from '../../support/core';
import { createEnsembleDocument, createNoisyDirectory, loadTrainedModel } from '../../support/noisy-table';

describe('the network description of an ONNX export', () => {
  const directory = createNoisyDirectory();
  const context = createTestContext(directory);
  let document, bytes;

  before(async () => {
    const layers = [
      {
        name: 'hidden',
        activation: 'tanh',
        weights: [
          [0.5, null],
          [1, -1],
        ],
      },
      {},
    ];
    ({ document } = await trainInProcess(
      { ...createEnsembleDocument({}, { scale: 'standard' }), layers },
      { directory },
    ));
    bytes = toOnnx(lowerModel(await loadTrainedModel(document, directory), false));
  });

  function modifyGraph(modify) {
    const model = fromBinary(ModelProtoSchema, bytes.slice());
    modify(model.graph);
    return model;
  }
  const readDescription = async (modify) =>
    readNetworkDescription(await readOnnxModel(modifyGraph(modify), 'm.onnx', context.fileAccessor));
  async function importLayers(modify) {
    writeFileSync(join(directory, 'm.onnx'), toBinary(ModelProtoSchema, modifyGraph(modify)));
    return parseDocument((await importModel('m.onnx', context)).text).layers;
  }
  const fillTensor = (name) => (graph) =>
    graph.initializer.find((tensor) => tensor.name === name).rawData.fill(63);

  it('is ignored after an attribute or a constant has changed', async () => {
    const { tensorNames } = await readDescription(() => undefined);
    const parameterNames = tensorNames.flat().flatMap(Object.values);
    const constant = modifyGraph(() => undefined).graph.initializer.find(
      ({ name, rawData }) => rawData.length > 0 && !parameterNames.includes(name),
    );
    assert.equal(await readDescription(fillTensor(constant.name)), undefined);
    const clearAttributes = ({ node }) => (node.find(({ opType }) => opType === 'Gemm').attribute = []);
    assert.equal(await readDescription(clearAttributes), undefined);
  });

  it('restores a pruned connection, unless its weight was edited', async () => {
    const [hidden] = await importLayers(() => undefined);
    assert.equal(hidden.weights[0][1], null);
    assert.deepEqual(
      [hidden.weights, hidden.members],
      [document.layers[0].weights, document.layers[0].members],
    );
    const { tensorNames } = await readDescription(() => undefined);
    const [edited] = await importLayers(fillTensor(tensorNames[1][0].weight));
    assert.equal(edited.weights[0][1], 0);
    assert.ok(edited.members[0].weights[0][1] > 0);
  });
});
