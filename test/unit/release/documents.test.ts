import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { loadModel } from '../../../src/model/load-model';
import { createTestContext, roundTripDocument } from '../../support/core';
import {
  assertMatchesFrozen,
  copyFrozenDirectory,
  FROZEN_DIRECTORY,
  getPrecision,
  readFrozenJson,
  runJsonCommands,
  TOLERANCES,
} from './fixtures';

const SUFFIX = '.mlp.json';

const fixtures = readdirSync(FROZEN_DIRECTORY)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => {
    const name = file.slice(0, -SUFFIX.length);
    return { name, file, document: readFrozenJson(file), expected: readFrozenJson(`${name}.expected.json`) };
  });

describe('documents saved by a release', () => {
  const files = {};
  const commands = [];
  let directory, getOutput;

  function addCommand(...args) {
    commands.push(args);
    return args;
  }

  before(function () {
    this.timeout(120_000);
    directory = copyFrozenDirectory(files);
    getOutput = runJsonCommands(directory, commands);
  });

  it('cover every layer kind, column type and scaling in the schema', () => {
    const collectValues = (getValues) =>
      new Set(fixtures.flatMap(({ document }) => getValues(document) ?? []));
    const { data, layers } = readFrozenJson('../../dist/mlp.schema.json').properties;
    assert.deepEqual(
      collectValues((document) => document.layers.map(({ kind = 'dense' }) => kind)),
      new Set(layers.items.properties.kind.enum),
    );
    const columnTypes = new Set(data.properties.types.additionalProperties.enum);
    const collectTypes = (side) => collectValues(({ fitted }) => fitted?.[side].map(({ type }) => type));
    assert.deepEqual(collectTypes('inputs'), columnTypes);
    // Free text cannot be a target.
    assert.deepEqual(collectTypes('targets'), columnTypes.difference(new Set(['text'])));
    assert.deepEqual(
      collectValues(({ fitted }) => fitted?.scale),
      new Set(data.properties.scale.enum),
    );
  });

  for (const { name, file, document, expected } of fixtures) {
    describe(name, () => {
      const precision = getPrecision(document);
      const tolerance = TOLERANCES[precision];
      const tableArgs = expected.table ? [expected.table] : [];

      const predictArgs = addCommand('predict', file, ...tableArgs);
      it('has the same predictions, outputs and flags', () => {
        assertMatchesFrozen(getOutput(predictArgs), expected.predict, tolerance, 'predict');
      });

      // A model that was imported without a table has no status, split or metrics.
      if (expected.check) {
        const checkArgs = addCommand('check', file);
        it(`has the status ${expected.check.status}`, () => {
          assertMatchesFrozen(getOutput(checkArgs), expected.check, 0, 'check');
        });

        const evaluateArgs = addCommand('evaluate', file);
        it('has the same heldOut and the same loss on each split', () => {
          assertMatchesFrozen(getOutput(evaluateArgs), expected.evaluate, tolerance, 'evaluate');
        });

        // No command prints the row indices of a split.
        it('has the same rows in each split', async () => {
          const { dataset } = await loadModel(roundTripDocument(document), createTestContext(directory));
          for (const [splitName, rowIndices] of Object.entries(expected.split))
            assert.deepEqual(Array.from(dataset[splitName].rows.toSorted()), rowIndices, splitName);
        });
      }

      const oneStepFile = `${name}.one-step${SUFFIX}`;
      files[oneStepFile] = {
        ...document,
        data: expected.check ? document.data : { ...document.data, file: expected.table },
        training: { algorithm: 'sgd', batchSize: 'full', epochs: 1, learningRate: 1e-3, precision },
      };
      const trainArgs = addCommand('train', oneStepFile);
      it('continues training from its weights', () => {
        // One small step reproduces the frozen loss only if it starts from the saved weights.
        assertMatchesFrozen(getOutput(trainArgs), expected.trainOneStep, tolerance, 'train');
      });
    });
  }
});
