import assert from 'node:assert/strict';
import { createTestEditor } from '../../support/editor-session';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

const showDocument = (data, layers, training?) =>
  createTestEditor().showDocument(createTestDocument(data, layers, training));
const listKeys = (fields, expectedTier) =>
  fields.filter(({ tier }) => tier === expectedTier).map(({ path }) => path.at(-1));

describe('the fields of the inspector', () => {
  const layers = [{ units: 2 }, {}];

  for (const [algorithm, expectedKeys] of [
    [undefined, ['algorithm', 'learningRate', 'epochs', 'batchSize', 'weightDecay', 'ensemble']],
    ['sgd', ['algorithm', 'learningRate', 'epochs', 'batchSize', 'momentum']],
    ['lbfgs', ['algorithm', 'epochs', 'l2', 'restarts', 'patience']],
    ['hebb', ['algorithm', 'pseudoInverse', 'learningRate']],
  ] as const)
    it(`has the primary settings of ${algorithm ?? 'the default algorithm'}`, async () => {
      const { fields } = await showDocument(XOR, layers, algorithm && { algorithm });
      assert.deepEqual(listKeys(fields.training, 'primary'), expectedKeys);
    });

  it('lists an ignored setting only if the document sets it', async () => {
    const { fields } = await showDocument(XOR, layers, { algorithm: 'adam', momentum: 0.9 });
    assert.deepEqual(listKeys(fields.training, 'ignored'), ['momentum']);
    assert.ok(fields.training.every(({ path }) => path[1] !== 'nesterov'));
  });

  it('omits the settings of another task or data source', async () => {
    const { fields } = await showDocument(createMoonsSpec(20), layers);
    assert.ok(listKeys(fields.training, 'advanced').includes('classWeights'));
    for (const key of ['nonNegative', 'delimiter', 'classes', 'types'])
      assert.ok(!listKeys(fields.data, 'advanced').includes(key), key);
  });

  it('offers a tie only to a layer whose weights can be shared', async () => {
    const view = await showDocument(XOR, [
      { name: 'narrow', units: 1 },
      { name: 'wide', units: 2 },
      { name: 'first', kind: 'scale' },
      { name: 'second', kind: 'scale' },
      {},
    ]);
    assert.deepEqual(
      view.layers.slice(3, 5).map(({ settings }) => settings.tieCandidates),
      [[], ['first']],
    );
  });
});
