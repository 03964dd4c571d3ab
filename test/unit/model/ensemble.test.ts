import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { diffModels } from '../../../src/diff/diff-models';
import { buildDiffSections } from '../../../src/diff/format-diff';
import { renderNetworkSvg } from '../../../src/export/figure';
import { resolveArchitecture } from '../../../src/model/architecture';
import { checkEnsembleSize, combineMembers, selectMember } from '../../../src/model/ensemble';
import { loadModel } from '../../../src/model/load-model';
import { getModelStatus } from '../../../src/model/status';
import { getSpecsWithoutWeights } from '../../../src/model/strip-weights';
import { listWeightsFiles } from '../../../src/model/weight-storage';
import { Tracer } from '../../../src/trace/tracer';
import {
  assertClose,
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  loadInProcess,
  predictInProcess,
  roundTripDocument,
} from '../../support/core';
import { PENGUINS_CSV } from '../../support/editor-session';
import { createTestEnsemble } from '../../support/ensemble';
import { createTestDocument, XOR } from '../../support/networks';

const directory = createTempDirectory({ 'penguins.csv': PENGUINS_CSV });
const createPenguinEnsemble = (layers) =>
  createTestEnsemble(
    createTestDocument({ file: 'penguins.csv', targets: ['species'] }, layers, {
      algorithm: 'adam',
      epochs: 2,
    }),
    directory,
  );
const loadDocument = (document, options = {}) => loadModel(document, createTestContext(directory), options);

describe('a stored ensemble', () => {
  let document, memberDocuments;
  before(async () => {
    ({ document, memberDocuments } = await createPenguinEnsemble([
      { name: 'a', units: 3, activation: 'tanh' },
      { name: 'b', units: 3, activation: 'tanh' },
      { name: 'c', units: 3, activation: 'tanh', tiedTo: 'b' },
      { name: 'sum', kind: 'add', from: ['a', 'c'] },
      { name: 'output', from: ['sum', 'input'] },
    ]));
  });
  const editLayers = (edit) => {
    const copy = structuredClone(document);
    edit(copy.layers);
    return roundTripDocument(copy);
  };

  it('loads each member with the weights that were stored', async () => {
    const model = await loadDocument(document);
    assert.equal(getModelStatus(model).status, 'trained');
    assert.equal(model.weights, model.members[0]);
    assert.deepEqual(
      document.layers.map(({ members }) => members?.length),
      [2, 2, 2, undefined, 2],
    );
    for (const [index, memberDocument] of memberDocuments.entries())
      assert.deepEqual(selectMember(model, index).members, (await loadDocument(memberDocument)).members);
    assert.ok(getSpecsWithoutWeights(model).every((spec) => !('members' in spec)));
  });

  it('predicts the softmax of the mean logits', async () => {
    const memberResults = await Promise.all(
      memberDocuments.map((member) => predictInProcess(member, directory)),
    );
    const expected = memberResults[0].probabilities.map((classes, row) => {
      const geometricMeans = classes.map((_, index) =>
        Math.cbrt(
          memberResults.reduce((product, { probabilities }) => product * probabilities[row][index], 1),
        ),
      );
      return geometricMeans.map((mean) => mean / geometricMeans.reduce((sum, value) => sum + value));
    });
    assertClose((await predictInProcess(document, directory)).probabilities, expected, 1e-5);
    const { parameters } = await evaluateInProcess(memberDocuments[0], directory);
    assert.equal((await evaluateInProcess(document, directory)).parameters, 3 * parameters);
  });

  it('applies the output’s threshold and levels once, to the mean', async () => {
    const output = { activation: 'step', threshold: 1, levels: [-1, 1], bias: false };
    const layers = [{ ...output, weights: [[3, 0]], members: [{ weights: [[0, 1]] }] }];
    const data = {
      columns: ['a', 'b', 'y'],
      rows: [
        [1, 0, true],
        [0, 1, false],
      ],
      targets: ['y'],
    };
    assert.deepEqual((await predictInProcess(createTestDocument(data, layers))).outputs, [[1], [-1]]);
  });

  it('limits the parameters of all members together, but not their layers', async () => {
    const layers = [...Array(200).fill({ units: 1 }), {}];
    const { architecture, weights } = await loadDocument(createTestDocument(XOR, layers));
    assert.equal(
      combineMembers({ architecture, members: [weights, weights] }).architecture.layers.length,
      403,
    );
    const large = resolveArchitecture([{}], 5e6, { kind: 'numbers', count: 1 });
    checkEnsembleSize(large, 3);
    assert.throws(() => checkEnsembleSize(large, 4), { code: 'limit-exceeded' });
  });

  it('uses one weights file when the members together exceed the inline limit', async () => {
    const large = await createPenguinEnsemble([{ units: 64 }, { units: 64 }, {}]);
    assert.deepEqual(large.memberDocuments.flatMap(listWeightsFiles), []);
    const [name, ...otherNames] = listWeightsFiles(large.document);
    assert.deepEqual([otherNames, large.document.layers[0].members], [[], name]);
    const model = await loadDocument(large.document);
    assert.deepEqual([model.members.length, getModelStatus(model).status], [3, 'trained']);

    const copyPath = join(createTempDirectory(), 'copy.mlp.json');
    await (await loadInProcess(large.document, directory)).save(copyPath);
    const copy = await loadInProcess(JSON.parse(readFileSync(copyPath, 'utf8')), join(copyPath, '..'));
    assert.deepEqual(copy.model.members, model.members);

    rmSync(join(directory, name));
    await assert.rejects(loadDocument(large.document), { code: 'weights-missing' });
  });

  it('is stale after a change to a weight of the last member, which the diff reports', async () => {
    const changed = await loadDocument(editLayers((layers) => (layers[1].members[1].weights[0][0] += 0.5)));
    assert.deepEqual(getModelStatus(changed), { status: 'stale', changed: ['weights'] });
    const { identical, layers } = diffModels(await loadDocument(document), changed);
    assert.deepEqual([identical, layers[1].weights.compared, layers[1].weights.moved], [false, 27, 1]);
    assertClose(layers[1].weights.distance, 0.5, 1e-6);
  });

  it('differs from its first member in the member count', async () => {
    const modelDiff = diffModels(await loadDocument(memberDocuments[0]), await loadDocument(document));
    assert.deepEqual([modelDiff.identical, modelDiff.members], [false, { before: 1, after: 3 }]);
    assert.equal(buildDiffSections(modelDiff)[0].lines[0], 'members: 1 → 3');
  });

  it('is traced and drawn one member at a time', async () => {
    const [model, member] = [await loadDocument(document), await loadDocument(memberDocuments[2])];
    assert.deepEqual(
      (await Tracer.start(model, model.dataset, 2)).weights,
      (await Tracer.start(member, member.dataset)).weights,
    );
    await assert.rejects(Tracer.start(model, model.dataset, 3), { code: 'invalid-argument' });
    const svg = renderNetworkSvg(model);
    assert.ok(svg.includes('member 1 of 3') && svg.includes(document.fitted.fingerprint.weights));
  });

  it('remaps every member when an input column is removed', async () => {
    const { column } = document.fitted.inputs.at(-1);
    const { members } = await loadDocument({ ...document, data: { ...document.data, ignore: [column] } });
    for (const [index, member] of memberDocuments.entries())
      assert.deepEqual(
        members[index],
        (await loadDocument({ ...member, data: { ...member.data, ignore: [column] } })).weights,
      );
  });

  it('resets to one member, unless the members differ in a frozen layer', async () => {
    assert.equal((await loadDocument(document, { weights: 'reset' })).members.length, 1);
    const { members } = await loadDocument(
      editLayers((layers) => (layers[0].frozen = true)),
      { weights: 'reset' },
    );
    assert.deepEqual(
      members.map(([frozen, hidden]) => [frozen, hidden.weight]),
      (await loadDocument(document)).members.map(([frozen]) => [frozen, undefined]),
    );
  });

  describe('after a manual edit of its text', () => {
    it('prunes a connection in all members if any has null', async () => {
      const { members } = await loadDocument(
        editLayers((layers) => (layers[0].members[0].weights[0][1] = null)),
      );
      for (const [{ weight }] of members)
        assert.deepEqual([weight.pruningMask.indexOf(1), weight.values[1]], [1, 0]);
    });

    it('drops a parameter from all members if the first lacks it', async () => {
      const edited = editLayers((layers) => delete layers[0].weights);
      assert.deepEqual(
        (await loadDocument(edited)).members.map(([{ weight }]) => weight),
        Array(3).fill(undefined),
      );
      await assert.rejects(loadDocument(edited, { weights: 'required' }), { code: 'untrained' });
    });

    it('keeps all members when a layer is added', async () => {
      const { members } = await loadDocument(editLayers((layers) => layers.splice(1, 0, { units: 3 })));
      assert.deepEqual(
        members.map((weights) => weights[1]),
        [{}, {}, {}],
      );
    });

    for (const [description, edit, code, path] of [
      ['a short member list', (layers) => layers[1].members.pop(), 'shape-mismatch', [1, 'members']],
      ['a missing member list', (layers) => delete layers[0].members, 'shape-mismatch', [0, 'members']],
      ['a missing bias', (layers) => delete layers[1].members[1].bias, 'weights-missing', [1, 'members', 1]],
      [
        'a missing row',
        (layers) => layers[1].members[1].weights.pop(),
        'shape-mismatch',
        [1, 'members', 1, 'weights'],
      ],
    ])
      it(`locates ${description}, and still loads for training from scratch`, async () => {
        await assert.rejects(loadDocument(editLayers(edit)), { code, path: ['layers', ...path] });
        assert.equal((await loadDocument(editLayers(edit), { weights: 'reset' })).members.length, 1);
      });
  });
});
