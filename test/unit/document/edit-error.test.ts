import assert from 'node:assert/strict';
import { toEditError } from '../../../src/document/edit-error';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { createTestContext } from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';

const TEXT = serializeDocument(
  '',
  createTestDocument(XOR, [{ name: 'hidden', units: 2 }, { name: 'output' }], { loss: 'crossEntropy' }),
);

const getRefusal = (command) =>
  applyEditCommand(TEXT, command, createTestContext()).then(
    () => assert.fail('Expected the edit to be rejected'),
    (error) => (toEditError(error, command.path) as Error).message,
  );
const createPatchEdit = (layer, patch) => [{ kind: 'changeLayer', layer, patch }];

describe('the message of a rejected edit', () => {
  for (const [path, value, expectedMessage] of [
    ['training.epochs', 1.5, 'Expected a whole number of at least 1.'],
    ['training.learningRate', 0, 'Expected a number above 0.'],
    ['training.momentum', 1, 'Expected a number from 0 to below 1.'],
    ['training.restarts', -1, 'Expected a whole number from 0 to 10,000.'],
    ['training.batchSize', 0, 'Expected a whole number of at least 1, or "full".'],
    ['training.classWeights', { yes: -1 }, 'Expected a number of at least 0.'],
    ['training.shuffle', 1, 'Expected true or false.'],
    ['data.delimiter', '', 'Expected text that is not empty.'],
    ['data.targets', undefined, 'A value is required.'],
  ] as const)
    it(`states what ${path} accepts`, async () => {
      assert.equal(await getRefusal({ kind: 'setSetting', path: path.split('.'), value }), expectedMessage);
    });

  it('states what a key of a layer accepts', async () => {
    const refusal = await getRefusal(createPatchEdit('hidden', { activation: 'step', levels: [0, 1, 2] }));
    assert.equal(refusal, 'Expected a list of 2 values.');
  });

  it('names a conflicting setting and its values by their labels', async () => {
    const refusal = await getRefusal(createPatchEdit('output', { activation: 'linear' }));
    assert.match(
      refusal,
      /^Conflicts with the setting "loss"\. "cross-entropy" requires .* "mean squared error"/,
    );
  });
});
