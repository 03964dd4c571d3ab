import assert from 'node:assert/strict';
import { parseDocument } from '../../../../src/document/parse';
import { applyEditCommand } from '../../../../src/editing/apply-edit';
import { loadModel } from '../../../../src/model/load-model';
import { createArray, createTempDirectory, createTestContext, toCsvText } from '../../../support/core';
import { createClaimsCsv, createClaimsDocument } from '../../../support/claims';

describe('the default validation rows of a single network', () => {
  // Each category becomes 32 features, which exceeds the input limit of the default ensemble.
  const wideTable = toCsvText([
    [...createArray(320, (column) => `c${column}`), 'y'],
    ...createArray(128, (row) => [...createArray(320, (column) => `v${(row + column) % 32}`), row / 7]),
  ]);
  const directory = createTempDirectory({ 'claims.csv': createClaimsCsv(), 'wide.csv': wideTable });
  const getValidationRows = async (document) =>
    (await loadModel(document, createTestContext(directory))).dataset.validation.rows;

  it('exist if the table is too wide for the default ensemble', async () => {
    const data = { file: 'wide.csv', targets: ['y'], group: false, time: false };
    assert.equal((await getValidationRows({ version: 1, data })).length, 13);
    assert.equal((await getValidationRows({ version: 1, data: { ...data, inputs: ['c1'] } })).length, 0);
  });

  it('stay the same when a weight of an untrained network is edited', async () => {
    const document = createClaimsDocument('claims.csv');
    const edit = {
      kind: 'setWeight',
      from: { layer: 'input', unit: 0 },
      to: { layer: 'hidden1', unit: 0 },
      value: 0.5,
    };
    const { text } = await applyEditCommand(JSON.stringify(document), [edit], createTestContext(directory));
    const expectedRows = await getValidationRows(document);
    assert.ok(expectedRows.length > 0 && parseDocument(text).layers[0].weights);
    assert.deepEqual(await getValidationRows(parseDocument(text)), expectedRows);
  });
});
