import assert from 'node:assert/strict';
import { createDocument } from '../../../src/document/templates';
import { createArray } from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createMoonsSpec, createTestDocument } from '../../support/networks';

describe('training hints', () => {
  const getHintCodes = async (document) => {
    const testEditor = createTestEditor();
    await testEditor.train(document);
    return (await testEditor.sendQuery('trainingHints')).map(({ code }) => code);
  };
  const sgd = { algorithm: 'sgd', epochs: 40 };

  it('are empty for runs that converge', async () => {
    for (const name of ['XOR', 'Circles', 'Spirals', 'Curve'])
      assert.deepEqual(await getHintCodes(createDocument(name)), [], name);
    assert.deepEqual(
      await getHintCodes(createTestDocument({ file: 'penguins.csv', targets: ['sex'], validation: 0.2 })),
      [],
    );
  });

  it('report overfitting', async () => {
    const document = createTestDocument(
      createMoonsSpec(80, { validation: 0.5 }),
      [{ units: 64 }, { units: 64 }, {}],
      {
        algorithm: 'adam',
        learningRate: 0.01,
        epochs: 400,
      },
    );
    assert.deepEqual(await getHintCodes(document), ['overfitting']);
  });

  it('report a loss plateau', async () => {
    assert.deepEqual(
      await getHintCodes(
        createTestDocument({ generate: { name: 'circles' }, targets: ['class'] }, [{}], sgd),
      ),
      ['loss-plateau'],
    );
  });

  it('report dead neurons', async () => {
    assert.deepEqual(
      await getHintCodes(
        createTestDocument(createMoonsSpec(200), [{ units: 4, bias: [-50, -50, 0, 0] }, {}], sgd),
      ),
      ['dead-neurons'],
    );
  });

  it('report vanishing gradients', async () => {
    const hiddenLayers = createArray(8, () => ({ units: 6, activation: 'sigmoid' }));
    assert.equal(
      (await getHintCodes(createTestDocument(createMoonsSpec(200), [...hiddenLayers, {}], sgd)))[0],
      'vanishing-gradients',
    );
  });
});
