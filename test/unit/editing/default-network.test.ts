import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { loadModel } from '../../../src/model/load-model';
import { BAND_CSV } from '../../support/band-table';
import {
  assertClose,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  trainInProcess,
} from '../../support/core';
import { createTestDocument } from '../../support/networks';

describe('a trained default network', () => {
  const directory = createTempDirectory({ 't.csv': BAND_CSV });
  const data = { file: 't.csv', targets: ['y'], inputs: [...'abcd'] };
  const getLayerKinds = ({ layers }) => layers.map(({ kind = 'dense' }) => kind);
  const predictOutputs = async (document) => (await predictInProcess(document, directory)).outputs;
  const applyEdit = async (document, edit) =>
    parseDocument(
      (await applyEditCommand(serializeDocument('', document), [edit], createTestContext(directory))).text,
    );
  const trainDefaultNetwork = async (training, dataOverrides = {}) =>
    (
      await trainInProcess(createTestDocument({ ...data, ...dataOverrides }, undefined, training), {
        directory,
      })
    ).document;
  let trained;
  before(async () => (trained = await trainDefaultNetwork({ epochs: 10, ensemble: 2 })));

  it('starts with feature layers only with scaled inputs and the default algorithm', async () => {
    for (const document of [trained, await trainDefaultNetwork({ epochs: 1 }, { targets: ['e'] })])
      assert.deepEqual(getLayerKinds(document).slice(0, 3), ['numericEmbedding', 'scale', 'dense']);
    for (const document of [
      await trainDefaultNetwork({ epochs: 1 }, { scale: 'none' }),
      await trainDefaultNetwork({ epochs: 1, algorithm: 'adam' }),
    ])
      assert.deepEqual(new Set(getLayerKinds(document)), new Set(['dense']));
  });

  it('keeps a feature layer in setShape only if the shape lists its width', async () => {
    const { architecture } = await loadModel(trained, createTestContext(directory));
    const [width, , ...denseWidths] = architecture.layers.map(({ units }) => units);
    const setShape = (...widths) => applyEdit(trained, { kind: 'setShape', shape: [4, ...widths].join('-') });
    assertClose(
      await predictOutputs(await setShape(width, width, ...denseWidths)),
      await predictOutputs(trained),
      0,
    );
    for (const [widths, expectedKinds] of [
      [
        [width, width, 7, 1],
        ['numericEmbedding', 'scale', 'dense', 'dense'],
      ],
      [
        [width, 7, 1],
        ['numericEmbedding', 'dense', 'dense'],
      ],
      [
        [7, 1],
        ['dense', 'dense'],
      ],
    ])
      assert.deepEqual(getLayerKinds(await setShape(...widths)), expectedKinds);
  });

  it('remaps the weights of every member by input name', async () => {
    // Both runs calibrate again, so each is compared with the other, and not with `trained`.
    async function predictAfterContinuing(inputs) {
      const training = { algorithm: 'sgd', learningRate: 1e-30, epochs: 1 };
      const changed = { ...trained, data: { ...data, inputs: [...inputs] }, training };
      return predictOutputs((await trainInProcess(changed, { directory })).document);
    }
    assertClose(await predictAfterContinuing('edcba'), await predictAfterContinuing('abcd'), 1e-6);
  });
});
