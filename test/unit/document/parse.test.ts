import assert from 'node:assert/strict';
import { formatDiagnostic, toDiagnostic } from '../../../src/document/locate-error';
import { parseDocument, validateLayerSpec } from '../../../src/document/parse';
import { validateDocument } from '../../../src/training/validate';
import { formatDocumentPath } from '../../../src/util/diagnostics';
import { InputError } from '../../../src/util/errors';
import { createArray, createTestContext } from '../../support/core';

const DATA = { generate: { name: 'blobs', rows: 60 }, targets: ['class'] };
const createText = (overrides) => JSON.stringify({ version: 1, data: DATA, ...overrides }, undefined, 1);

async function getErrorDiagnostic(text) {
  try {
    await validateDocument(parseDocument(text), createTestContext());
  } catch (error) {
    assert.ok(error instanceof InputError, error.stack);
    return toDiagnostic(error, text);
  }
  assert.fail('The document was accepted');
}

describe('an invalid document', () => {
  // The text or the keys to override, the code, the path, and the facts in the formatted message.
  const cases = [
    ['{\n"version": 1,\n}', 'invalid-json', undefined, /^n:3:1: .*property name expected/],
    ['', 'invalid-document', undefined, /^n:1:1: /],
    ['[]', 'invalid-value', '', /^n:1:1: Expected an object/],
    [{ version: 2, future: 1 }, 'unsupported-version', 'version', /^n:2:2: version: .*version 2/],
    [
      { training: { learningrate: 1 } },
      'unknown-key',
      'training.learningrate',
      /^n:13:3: training.learningrate: .*"learningRate"/,
    ],
    [{ data: { file: 'x', target: ['y'] } }, 'unknown-key', 'data.target', /"target".*"targets"/],
    [{ data: { file: 'x' } }, 'missing-key', 'data.targets', /the columns to predict/],
    [{ description: 'x'.repeat(21 * 2 ** 20) }, 'limit-exceeded', '', /20 MB/],
    [{ layers: [{ activation: 'sigmod' }] }, 'invalid-value', 'layers[0].activation', /"sigmod".*"sigmoid"/],
    [
      { layers: [{ weights: [[1, 'x']] }] },
      'invalid-value',
      'layers[0].weights[0][1]',
      /Expected a number, or null/,
    ],
    [{ layers: [{ parameters: { weight: [[1]] } }] }, 'invalid-value', 'layers[0].parameters', /"weights"/],
    [
      { layers: [{ weights: [[1, 2], [1, 2], [1]] }] },
      'shape-mismatch',
      'layers[0].weights[2]',
      /1 value.* 2/,
    ],
    [{ layers: [{ units: 2, from: ['output'] }, {}] }, 'unknown-layer', 'layers[0].from[0]', /"output"/],
    [{ layers: [{ name: 'a', units: 2 }, { name: 'a' }] }, 'invalid-layer', 'layers[1].name', /"a"/],
    [
      { layers: [{ name: 'a', units: 4 }, { tiedTo: 'a' }] },
      'shape-mismatch',
      'layers[1].tiedTo',
      /3 × 4.*"a".*4 × 2/,
    ],
    [{ layers: [{ units: 2 }] }, 'shape-mismatch', 'layers[0].units', /2 units.*3 classes/],
    [{ layers: [{ units: 1e5 }, { units: 1e5 }, {}] }, 'limit-exceeded', 'layers', /20 million parameters/],
    [{ layers: createArray(257, () => ({ units: 3 })) }, 'limit-exceeded', 'layers', /256 layers/],
    [{ data: { ...DATA, targets: ['clas'] } }, 'unknown-column', 'data.targets[0]', /"clas".*"class"/],
    [
      { data: { file: 'absent.csv', targets: ['y'] } },
      'file-unreadable',
      'data.file',
      /^n:4:3: data.file: .*absent.csv: no such file/,
    ],
    [
      { data: { columns: ['a', 'b'], rows: [[1, 2], [3]], targets: ['b'] } },
      'malformed-table',
      'data.rows[1]',
      /1 cell/,
    ],
  ];
  for (const [source, code, path, messagePattern] of cases) {
    it(`is rejected with ${code} at ${path || 'the root'}, matching ${messagePattern}`, async () => {
      const diagnostic = await getErrorDiagnostic(typeof source === 'string' ? source : createText(source));
      assert.deepEqual(
        [diagnostic.code, diagnostic.path && formatDocumentPath(diagnostic.path)],
        [code, path],
      );
      assert.match(formatDiagnostic(diagnostic, 'n'), messagePattern);
    });
  }
});

describe('validateLayerSpec', () => {
  it('keeps the code of the schema error, and names the key', () => {
    assert.throws(() => validateLayerSpec({ dropout: 2 }), {
      code: 'invalid-value',
      path: ['layers', 0, 'dropout'],
    });
    assert.throws(() => validateLayerSpec({ unit: 2 }), { code: 'unknown-key', path: ['layers', 0, 'unit'] });
  });
});
