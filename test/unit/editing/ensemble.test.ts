import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { loadModel } from '../../../src/model/load-model';
import {
  assertClose,
  createTestContext,
  evaluateInProcess,
  predictInProcess,
  trainInProcess,
} from '../../support/core';
import { createTestEnsemble } from '../../support/ensemble';
import { createMoonsSpec, createTestDocument } from '../../support/networks';

const CONNECTION = { from: { layer: 'a', unit: 0 }, to: { layer: 'b', unit: 0 } };

const applyCommand = async (document, command) =>
  parseDocument((await applyEditCommand(serializeDocument('', document), command, createTestContext())).text);
const loadMembers = async (document) => (await loadModel(document, createTestContext())).members;
/** Returns the value that `select` reads from each member of a layer. */
const mapMembers = ({ layers }, index, select) => [layers[index], ...layers[index].members].map(select);

describe('editing an ensemble', () => {
  let document, memberDocuments;
  before(async () => {
    const layers = [{ name: 'a', units: 3 }, { name: 'b', units: 3 }, { name: 'c', units: 3 }, {}];
    ({ document, memberDocuments } = await createTestEnsemble(
      createTestDocument(createMoonsSpec(60), layers, { algorithm: 'adam', epochs: 2 }),
    ));
  });

  for (const edit of [
    { kind: 'renameLayer', layer: 'b', name: 'renamed' },
    { kind: 'removeNeurons', layer: 'a', units: [1] },
    { kind: 'insertLayer', layer: 'b' },
    { kind: 'removeLayer', layer: 'b' },
    { kind: 'duplicateLayer', layer: 'b' },
    { kind: 'tieLayer', layer: 'c', owner: 'b' },
    { kind: 'changeLayer', layer: 'b', patch: { frozen: true, hasBias: false } },
    { kind: 'connect', from: { layer: 'input', unit: 0 }, to: { layer: 'c', unit: 1 } },
    { kind: 'disconnect', ...CONNECTION },
  ])
    it(`applies ${edit.kind} to each member as to a single network`, async () => {
      const expected = [];
      for (const member of memberDocuments)
        expected.push(...(await loadMembers(await applyCommand(member, [edit]))));
      assert.deepEqual(await loadMembers(await applyCommand(document, [edit])), expected);
    });

  it('gives each member its own random values for new weights', async () => {
    const widened = await applyCommand(document, [{ kind: 'resizeLayer', layer: 'a', units: 4 }]);
    assert.equal(new Set(mapMembers(widened, 0, ({ weights }) => weights[3][0])).size, 3);
    assertClose((await predictInProcess(widened)).outputs, (await predictInProcess(document)).outputs, 1e-6);
    const reinitialized = await applyCommand(document, [{ kind: 'reinitialize', layer: 'a', seed: 7 }]);
    assert.equal(new Set(mapMembers(reinitialized, 0, ({ weights }) => weights[0][0])).size, 3);
  });

  it('sets a weight in one member, and restores its connection in all', async () => {
    const pruned = await applyCommand(document, [{ kind: 'disconnect', ...CONNECTION }]);
    const restored = await applyCommand(pruned, [{ kind: 'setWeight', ...CONNECTION, value: 2, member: 1 }]);
    assert.deepEqual(
      mapMembers(restored, 1, ({ weights }) => weights[0][0]),
      [0, 2, 0],
    );
  });

  it('sets a bias in one member, by default the first', async () => {
    const edit = { kind: 'setBias', layer: 'a', unit: 0, value: 2 };
    const getBiases = (source) => mapMembers(source, 0, ({ bias }) => bias[0]);
    assert.deepEqual(getBiases(await applyCommand(document, [edit])), getBiases(document).with(0, 2));
    assert.deepEqual(
      getBiases(await applyCommand(document, [{ ...edit, member: 2 }])),
      getBiases(document).with(2, 2),
    );
    await assert.rejects(applyCommand(document, [{ ...edit, member: 3 }]), { code: 'invalid-argument' });
  });

  it('prunes only connections that are below the threshold in every member', async () => {
    const matrices = mapMembers(document, 1, ({ weights }) => weights.flat());
    const magnitudes = matrices[0].map((_, index) =>
      Math.max(...matrices.map((values) => Math.abs(values[index]))),
    );
    const threshold = magnitudes.toSorted((a, b) => a - b)[4];
    const pruned = await applyCommand(document, [{ kind: 'prune', layer: 'b', threshold }]);
    assert.deepEqual(
      mapMembers(pruned, 1, ({ weights }) => weights.flat()),
      matrices.map((values) => values.map((value, index) => (magnitudes[index] < threshold ? null : value))),
    );
  });

  it('applies a gradient step to one member', async () => {
    const [row] = (await loadModel(document, createTestContext())).dataset.train.rows;
    const command = { kind: 'applyGradientStep', row, scope: 'row', rate: 0.1 };
    const [expected] = await loadMembers(await applyCommand(memberDocuments[1], command));
    assert.deepEqual(
      await loadMembers(await applyCommand(document, { ...command, member: 1 })),
      (await loadMembers(document)).with(1, expected),
    );
  });

  it('has no out-of-fold score after a weight is set, and no held-out folds after a gradient step', async () => {
    const { document: trained } = await trainInProcess(
      createTestDocument(createMoonsSpec(60), [{ name: 'a', units: 3 }, {}], { epochs: 2, ensemble: 2 }),
    );
    const hasOutOfFoldScore = async (source) =>
      (await evaluateInProcess(source)).metrics.outOfFold !== undefined;
    assert.equal(
      await hasOutOfFoldScore(await applyCommand(trained, [{ kind: 'renameLayer', layer: 'a', name: 'b' }])),
      true,
    );
    assert.equal(
      await hasOutOfFoldScore(
        await applyCommand(trained, [{ kind: 'setBias', layer: 'a', unit: 0, value: 1 }]),
      ),
      false,
    );
    const [row] = (await loadModel(trained, createTestContext())).dataset.train.rows;
    const stepped = await applyCommand(trained, { kind: 'applyGradientStep', row, scope: 'all', rate: 0.1 });
    const { report } = await trainInProcess(stepped);
    assert.ok(report.diagnostics.some(({ code }) => code === 'folds-not-held-out'));
  });

  it('remaps the manual weights of every member when a column is ignored', async () => {
    const data = {
      columns: ['a', 'b', 'y'],
      rows: [
        [1, 2, 0.5],
        [3, 5, 1.5],
      ],
      targets: ['y'],
      task: 'regression',
    };
    const manual = createTestDocument(data, [{ weights: [[1, 2]], members: [{ weights: [[3, 4]] }] }]);
    const edited = await applyCommand(manual, { kind: 'setRole', column: 'a', role: 'ignored' });
    assert.deepEqual(
      mapMembers(edited, 0, ({ weights }) => weights),
      [[[2]], [[4]]],
    );
  });
});
