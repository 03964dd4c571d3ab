import assert from 'node:assert/strict';
import { parseDocument } from '../../../src/document/parse';
import { createDocument, DOCUMENT_TEMPLATES } from '../../../src/document/templates';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { validateDocument } from '../../../src/training/validate';
import { createTestContext, trainInProcess } from '../../support/core';

const applyCommand = (text, command) => applyEditCommand(text, command, createTestContext());

describe('a new document', () => {
  for (const shape of ['2-2-1', '1-8-1', '2-8-8-1', '784-128-64-10', '3-2', '5-4-1', '1-3', '4-8-30']) {
    it(`has the shape ${shape}`, async () => {
      const { text } = await applyCommand(' \n', { kind: 'start', from: shape });
      const { inputCount, layers } = (await validateDocument(parseDocument(text), createTestContext()))
        .architecture;
      assert.equal([inputCount, ...layers.map(({ units }) => units)].join('-'), shape);
    });
  }

  for (const name of Object.keys(DOCUMENT_TEMPLATES)) {
    it(`fits its dataset when created from the template ${name}`, async () => {
      const { train, test = train } = (await trainInProcess(createDocument(name))).report.metrics;
      assert.ok(name === 'Curve' ? test.rmse < 0.07 : test.accuracy >= 0.97, JSON.stringify(test));
    });
  }

  it('is rejected for an invalid shape or a non-empty file', async () => {
    await assert.rejects(applyCommand('', { kind: 'start', from: '2-0-1' }), {
      code: 'invalid-argument',
      message: /2-0-1/,
    });
    await assert.rejects(applyCommand('{}', { kind: 'start', from: 'XOR' }), { code: 'invalid-edit' });
  });
});
