import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { createDocument } from '../../../src/document/templates';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { getModelStatus } from '../../../src/model/status';
import { transferRunWeights } from '../../../src/training/apply-result';
import { validateDocument } from '../../../src/training/validate';
import { InputError } from '../../../src/util/errors';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  ROOT,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

const directory = createTempDirectory({
  'penguins.csv': readFileSync(join(ROOT, 'examples/penguins.csv')),
  'people.csv': toCsvText([
    ['id', 'age', 'height', 'kind'],
    ...createArray(60, (row) => [row + 1, 20 + row, 150 + ((7 * row) % 40), 'ab'[row % 2]]),
  ]),
});
const applyCommand = (text, command) => applyEditCommand(text, command, createTestContext(directory));
const applyEdits = async (text, ...edits) => (await applyCommand(text, edits)).text;
const parseLayers = (text) => parseDocument(text).layers;
const describeConnections = async (text) =>
  (await validateDocument(parseDocument(text), createTestContext(directory))).architecture.layers
    .map(({ name, from }) => `${name}<${from}`)
    .join(' ');
const getStatus = async (text) =>
  getModelStatus(await validateDocument(parseDocument(text), createTestContext(directory))).status;
const predictOutputs = async (text) => (await predictInProcess(parseDocument(text), directory)).outputs;
const toEndpoint = (layer, unit?) => ({ layer, unit });
const createText = (data, layers, training?) =>
  serializeDocument('', createTestDocument(data, layers, training));

const LAYERS = [
  { name: 'a', units: 3, activation: 'tanh' },
  { name: 'b', units: 3 },
  { name: 'c', units: 3 },
  { from: ['a', 'input', 'c'] },
];

describe('applyEditCommand', () => {
  const untrained = createText(createMoonsSpec(60), LAYERS, { epochs: 2 });
  let trained;
  before(
    async () => (trained = serializeDocument('', (await trainInProcess(parseDocument(untrained))).document)),
  );

  describe('preserves the outputs of a trained network when adding', () => {
    const growthEdits = {
      'more neurons': { kind: 'changeUnitCount', layer: 'a', delta: 2 },
      'a layer after the inputs': { kind: 'insertLayer', layer: 'a' },
      'a layer after tanh': { kind: 'insertLayer', layer: 'b' },
      'a layer after relu': { kind: 'insertLayer', layer: 'c' },
      'a layer before one with three sources': { kind: 'insertLayer', layer: 'output' },
      'a branch': { kind: 'duplicateLayer', layer: 'a' },
      'a skip connection between layers': { kind: 'connect', from: toEndpoint('input'), to: toEndpoint('c') },
      'a skip connection between neurons': {
        kind: 'connect',
        from: toEndpoint('b', 1),
        to: toEndpoint('output', 0),
      },
    };
    for (const [name, edit] of Object.entries(growthEdits)) {
      it(name, async () => {
        const { text, warning } = await applyCommand(trained, [edit]);
        assert.equal(warning, undefined);
        assert.equal(await getStatus(text), 'stale');
        assertClose(await predictOutputs(text), await predictOutputs(trained), 1e-6);
      });
    }
  });

  it('restores the original text when a layer grows and then shrinks', async () => {
    const grown = await applyEdits(trained, { kind: 'resizeLayer', layer: 'a', units: 5 });
    assert.equal(parseLayers(grown)[0].weights.length, 5);
    assert.equal(await applyEdits(grown, { kind: 'changeUnitCount', layer: 'a', delta: -2 }), trained);
  });

  it('preserves the other weights when a neuron is removed', async () => {
    const [before, after] = [
      trained,
      await applyEdits(trained, { kind: 'removeNeurons', layer: 'a', units: [1] }),
    ].map(parseLayers);
    const removeSecond = (list) => list.toSpliced(1, 1);
    assert.deepEqual(after[0].weights, removeSecond(before[0].weights));
    assert.deepEqual(after[0].bias, removeSecond(before[0].bias));
    assert.deepEqual(after[1].weights, before[1].weights.map(removeSecond));
    assert.deepEqual(after[3].weights, before[3].weights.map(removeSecond));
  });

  it('changes only the edited values in the text', async () => {
    const text = `{ "version":1,  "data": ${JSON.stringify(XOR)},\n  "layers": [ {"units" : 3}, {} ] }`;
    assert.equal(
      await applyEdits(text, { kind: 'changeUnitCount', layer: 'hidden1', delta: 1 }),
      text.replace(': 3', ': 4'),
    );
    const manualText = `{"version":1, "data": ${JSON.stringify(XOR)},\n "layers": [{"weights": [[1.0, 0.0009765625],\n\t[-1e0, 7]]}, {"weights":[[1,1]]}]}`;
    assert.equal(
      await applyEdits(manualText, {
        kind: 'setWeight',
        from: toEndpoint('input', 1),
        to: toEndpoint('hidden1', 1),
        value: -0.25,
      }),
      manualText.replace(' 7]', ' -0.25]'),
    );
  });

  it('renames a layer in all references, without making the model stale', async () => {
    const text = await applyEdits(trained, { kind: 'renameLayer', layer: 'a', name: 'first' });
    assert.equal(text, trained.replaceAll('"a"', '"first"'));
    assert.equal(await getStatus(text), 'trained');
    await assert.rejects(applyEdits(trained, { kind: 'renameLayer', layer: 'a', name: 'input' }), {
      code: 'invalid-edit',
      message: /"input"/,
    });
  });

  it('reconnects layers after a removal, move, duplication or reshape', async () => {
    const getConnectionsAfter = async (edit) => describeConnections(await applyEdits(untrained, edit));
    assert.equal(
      await getConnectionsAfter({ kind: 'removeLayer', layer: 'a' }),
      'b<input c<b output<input,c',
    );
    assert.equal(
      await getConnectionsAfter({ kind: 'moveLayer', layer: 'b', delta: 1 }),
      'a<input c<a b<c output<a,input,b',
    );
    assert.equal(
      await getConnectionsAfter({ kind: 'duplicateLayer', layer: 'b' }),
      'a<input b<a hidden1<a c<b,hidden1 output<a,input,c',
    );
    assert.equal(await getConnectionsAfter({ kind: 'setShape', shape: '2-5-1' }), 'a<input output<a');
    assert.equal(
      await getConnectionsAfter({ kind: 'disconnect', from: toEndpoint('a'), to: toEndpoint('output') }),
      'a<input b<a c<b output<input,c',
    );
  });

  it('sorts layers topologically after a new connection, and rejects a cycle', async () => {
    const branches = createText(XOR, [
      { name: 'a', units: 2 },
      { name: 'b', units: 2, from: ['input'] },
      { from: ['a', 'b'] },
    ]);
    const joined = await applyEdits(branches, {
      kind: 'connect',
      from: toEndpoint('b'),
      to: toEndpoint('a'),
    });
    assert.equal(await describeConnections(joined), 'b<input a<input,b output<a,b');
    await assert.rejects(
      applyEdits(joined, { kind: 'connect', from: toEndpoint('a', 0), to: toEndpoint('b', 0) }),
      { code: 'invalid-edit', message: /cycle/ },
    );
  });

  it('adds and prunes connections between single neurons', async () => {
    const connected = await applyEdits(trained, {
      kind: 'connect',
      from: toEndpoint('input', 1),
      to: toEndpoint('b', 2),
    });
    assert.deepEqual(
      parseLayers(connected)[1].weights.map((row) => row.slice(3)),
      [
        [null, null],
        [null, null],
        [null, 0],
      ],
    );
    const pruned = await applyEdits(trained, {
      kind: 'disconnect',
      from: toEndpoint('input', 0),
      to: toEndpoint('output', 0),
    });
    assert.deepEqual(parseLayers(pruned)[3].weights[0], parseLayers(trained)[3].weights[0].with(3, null));
    await assert.rejects(
      applyEdits(trained, { kind: 'connect', from: toEndpoint('a', 0), to: toEndpoint('b', 0) }),
      { code: 'invalid-edit' },
    );
  });

  it('prunes exactly the weights below the threshold, except in frozen layers', async () => {
    const { text, warning } = await applyCommand(trained, [
      { kind: 'changeLayer', layer: 'a', patch: { frozen: true } },
      { kind: 'prune', threshold: 0.4 },
    ]);
    const expected = parseLayers(trained).map(({ weights }, index) =>
      weights.map((row) => row.map((weight) => (index > 0 && Math.abs(weight) < 0.4 ? null : weight))),
    );
    assert.deepEqual(
      parseLayers(text).map(({ weights }) => weights),
      expected,
    );
    assert.match(
      warning,
      new RegExp(` ${expected.flat(2).filter((weight) => weight === null).length} connections`),
    );
  });

  it('ties a layer, and copies the weights when it is untied or its shape changes', async () => {
    const tied = await applyEdits(trained, { kind: 'tieLayer', layer: 'c', owner: 'b' });
    assert.equal(parseLayers(tied)[2].weights, undefined);
    assert.deepEqual(
      parseLayers(await applyEdits(tied, { kind: 'tieLayer', layer: 'c' }))[2].weights,
      parseLayers(trained)[1].weights,
    );
    const { text, warning } = await applyCommand(tied, [{ kind: 'changeUnitCount', layer: 'b', delta: 1 }]);
    assert.match(warning, /"c" is no longer tied to "b"/);
    assertClose(await predictOutputs(text), await predictOutputs(tied), 1e-6);
    await assert.rejects(applyEdits(trained, { kind: 'tieLayer', layer: 'b', owner: 'a' }), {
      code: 'invalid-edit',
      message: /"a"/,
    });
  });

  it('warns whenever it discards weights', async () => {
    for (const edit of [
      { kind: 'removeLayer', layer: 'b' },
      { kind: 'moveLayer', layer: 'b', delta: 1 },
      { kind: 'disconnect', from: toEndpoint('a'), to: toEndpoint('output') },
      { kind: 'tieLayer', layer: 'c', owner: 'b' },
      { kind: 'reinitialize', layer: 'a', seed: 5 },
      { kind: 'changeLayer', layer: 'a', patch: { hasBias: false } },
      { kind: 'changeUnitCount', layer: 'b', delta: -1 },
      { kind: 'resizeLayer', layer: 'b', units: 1 },
      { kind: 'removeNeurons', layer: 'b', units: [0] },
      { kind: 'changeKind', layer: 'b', to: 'radial' },
      { kind: 'setShape', shape: '2-3-1' },
      { kind: 'setShape', shape: '2-3-3-3-1' },
    ]) {
      assert.match(
        (await applyCommand(trained, [edit])).warning ?? '',
        /weights|biases/,
        JSON.stringify(edit),
      );
      assert.equal((await applyCommand(untrained, [edit])).warning, undefined);
    }
  });

  it('makes scaling and excluded columns explicit when it stores the first weights', async () => {
    const text = await applyEdits(createText({ file: 'people.csv', targets: ['kind'] }, [{ units: 2 }, {}]), {
      kind: 'disconnect',
      from: toEndpoint('input', 0),
      to: toEndpoint('hidden1', 0),
    });
    assert.deepEqual(parseDocument(text).data, {
      file: 'people.csv',
      targets: ['kind'],
      ignore: ['id'],
      inference: 2,
      scale: 'auto',
    });
    assert.equal(
      parseLayers(
        serializeDocument('', (await trainInProcess(parseDocument(text), { directory })).document),
      )[0].weights[0][0],
      null,
    );
  });

  it('remaps manual weights by column, and discards them for a different table', async () => {
    const manualText = createText({ file: 'people.csv', targets: ['kind'] }, [
      { weights: [[1, 2, 3]] },
      { units: 1, weights: [[4]] },
    ]);
    const { text } = await applyCommand(manualText, { kind: 'setRole', column: 'age', role: 'ignored' });
    assert.deepEqual(
      parseLayers(text).map(({ weights }) => weights),
      [[[1, 3]], [[4]]],
    );
    const other = await applyCommand(text, {
      kind: 'setData',
      data: { file: 'penguins.csv', targets: ['species'] },
    });
    assert.deepEqual(parseLayers(other.text), [{ units: 1 }, {}]);
    assert.match(other.warning, /discarded/);
  });

  it('preserves manual weights for another table with the same columns', async () => {
    const layers = [{ weights: [[1, 2]] }, { weights: [[4]] }];
    const data = {
      columns: ['y', 'b', 'a'],
      rows: [
        [0, 5, 7],
        [1, 6, 8],
      ],
      targets: ['y'],
    };
    const { text, warning } = await applyCommand(createText(XOR, layers), { kind: 'setData', data });
    assert.deepEqual(
      [parseLayers(text).map(({ weights }) => weights), warning],
      [[[[2, 1]], [[4]]], undefined],
    );
  });

  it('switches to a blank inline table without changing the layers', async () => {
    const layers = [{ weights: [[1, 2]] }, { weights: [[4]] }];
    const { text } = await applyCommand(createText(XOR, layers), { kind: 'useInlineRows' });
    assert.deepEqual(parseDocument(text), {
      version: 1,
      data: { columns: ['a', 'b', 't'], rows: [[0, 0, 0]], targets: ['t'], task: 'regression' },
      layers: [layers[0], { ...layers[1], activation: 'sigmoid' }],
    });
    const collidingData = { columns: ['t1', 'y', 'z'], rows: [[1, 2.5, 3.5]], targets: ['y', 'z'] };
    const other = await applyCommand(createText(collidingData, [{}]), { kind: 'useInlineRows' });
    assert.deepEqual(parseDocument(other.text).data.columns, ['t1', 't′1', 't′2']);
    await assert.rejects(
      applyCommand(serializeDocument('', createDocument('40-1')), { kind: 'useInlineRows' }),
      {
        code: 'limit-exceeded',
        message: /40/,
      },
    );
  });

  it('appends a numeric target to numeric targets, and otherwise replaces the targets', async () => {
    const getTargetsAfter = async (targets, column) => {
      const text = createText({ file: 'penguins.csv', targets }, [{ units: 2 }, {}]);
      return parseDocument((await applyCommand(text, { kind: 'setRole', column, role: 'target' })).text).data
        .targets;
    };
    assert.deepEqual(await getTargetsAfter(['body_mass_g'], 'bill_length_mm'), [
      'body_mass_g',
      'bill_length_mm',
    ]);
    assert.deepEqual(await getTargetsAfter(['body_mass_g'], 'species'), ['species']);
    assert.deepEqual(await getTargetsAfter(['species'], 'body_mass_g'), ['body_mass_g']);
  });

  it('preserves the weights of a missing column, or warns that they are discarded', async () => {
    const createTable = (name) =>
      toCsvText([[name, 'b', 'y'], ...createArray(40, (row) => [row % 7, row % 5, row % 2])]);
    const { document } = await trainInProcess(
      createTestDocument({ file: 't.csv', targets: ['y'] }, [{ units: 2 }, {}], { epochs: 1 }),
      { directory: createTempDirectory({ 't.csv': createTable('a') }) },
    );
    const applyWithRenamedColumn = (edit) =>
      applyEditCommand(
        serializeDocument('', document),
        [edit],
        createTestContext(createTempDirectory({ 't.csv': createTable('renamed') })),
      );
    const frozen = await applyWithRenamedColumn({
      kind: 'changeLayer',
      layer: 'output',
      patch: { frozen: true },
    });
    assert.deepEqual(parseDocument(frozen.text), {
      ...document,
      layers: document.layers.with(1, { ...document.layers[1], frozen: true }),
    });
    assert.match(
      (
        await applyWithRenamedColumn({
          kind: 'setWeight',
          from: toEndpoint('input', 0),
          to: toEndpoint('hidden1', 0),
          value: 1,
        })
      ).warning,
      /discarded/,
    );
  });

  it('is compatible with transferRunWeights after a layer is renamed or frozen', async () => {
    const { layers, fitted } = parseDocument(trained);
    const editedDocument = parseDocument(
      await applyEdits(
        untrained,
        { kind: 'renameLayer', layer: 'b', name: 'x' },
        { kind: 'changeLayer', layer: 'a', patch: { frozen: true } },
      ),
    );
    const transferredLayers = (
      await transferRunWeights(editedDocument, { layers, fitted }, createTestContext())
    ).layers;
    assert.deepEqual(
      [transferredLayers[0].frozen, transferredLayers[1].name, transferredLayers[1].weights],
      [true, 'x', layers[1].weights],
    );
  });

  it('edits weights that are stored in a file', async () => {
    const large = serializeDocument(
      '',
      (
        await trainInProcess(
          createTestDocument(createMoonsSpec(60), [{ units: 110 }, { units: 100 }, {}], { epochs: 1 }),
          { directory },
        )
      ).document,
    );
    const text = await applyEdits(
      large,
      { kind: 'renameLayer', layer: 'hidden2', name: 'wide' },
      { kind: 'changeUnitCount', layer: 'wide', delta: 3 },
    );
    assert.match(parseLayers(text)[1].weights, /\.safetensors$/);
    assertClose(await predictOutputs(text), await predictOutputs(large), 1e-6);
  });

  it('rejects an invalid or excessive size before allocating it', async () => {
    await assert.rejects(applyEdits(trained, { kind: 'resizeLayer', layer: 'a', units: 1e12 }), {
      code: 'limit-exceeded',
    });
    await assert.rejects(applyEdits(trained, { kind: 'resizeLayer', layer: 'a', units: null }), {
      code: 'invalid-edit',
    });
  });

  it('returns a trainable document or throws an InputError, for any sequence of edits', async () => {
    const seedArbitrary = fc.nat(1000);
    const kinds = [
      'changeUnitCount',
      'removeNeurons',
      'insertLayer',
      'removeLayer',
      'duplicateLayer',
      'moveLayer',
      'renameLayer',
      'tieLayer',
      'changeLayer',
      'connect',
      'connect',
      'disconnect',
      'setWeight',
      'setBias',
      'reinitialize',
      'prune',
    ];
    const editArbitrary = fc.record({
      kind: fc.constantFrom(...kinds),
      seeds: fc.tuple(seedArbitrary, seedArbitrary, seedArbitrary, seedArbitrary),
      isLayerLevel: fc.boolean(),
    });
    const outcomes = { applied: 0, rejected: 0 };
    await fc.assert(
      fc.property(
        fc.boolean(),
        fc.array(editArbitrary, { minLength: 4, maxLength: 12 }),
        async (isTrained, edits) => {
          let text = isTrained ? trained : untrained;
          for (const {
            kind,
            seeds: [sourceSeed, targetSeed, valueSeed, unitSeed],
            isLayerLevel,
          } of edits) {
            const layers = [
              { name: 'input', units: 2 },
              ...(await validateDocument(parseDocument(text), createTestContext())).architecture.layers,
            ];
            const [source, target] = [
              layers[sourceSeed % layers.length],
              layers[1 + (targetSeed % (layers.length - 1))],
            ];
            const isNeuronLevel = !isLayerLevel || kind === 'setWeight';
            const edit = {
              kind,
              layer: target.name,
              from: toEndpoint(source.name, isNeuronLevel ? valueSeed % source.units : undefined),
              to: toEndpoint(target.name, isNeuronLevel ? unitSeed % target.units : undefined),
              unit: unitSeed % target.units,
              units: [valueSeed % target.units, unitSeed % target.units],
              delta: valueSeed % 2 ? 1 : -1,
              name: ['x', 'hidden1', 'hidden2', 'output'][valueSeed % 4],
              owner: isLayerLevel ? undefined : source.name,
              patch: [{ activation: 'sigmoid' }, { hasBias: isLayerLevel }, { dropout: 0.2 }][valueSeed % 3],
              value: (valueSeed - 500) / 100,
              threshold: 0.3,
              seed: valueSeed,
            };
            await applyEdits(text, edit).then(
              (result) => ([text, outcomes.applied] = [result, outcomes.applied + 1]),
              (error) => {
                // An error with a path means that the edit produced an invalid document. Only output dropout may.
                assert.ok(
                  error instanceof InputError && (!error.path || error.path.at(-1) === 'dropout'),
                  error,
                );
                outcomes.rejected++;
              },
            );
          }
          assert.equal((await trainInProcess(parseDocument(text))).report.epochs, 2);
        },
      ),
      { seed: 1, numRuns: 120 },
    );
    assert.ok(outcomes.applied > outcomes.rejected, JSON.stringify(outcomes));
  });
});
