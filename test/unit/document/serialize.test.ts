import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { computeTextEdit, serializeDocument } from '../../../src/document/serialize';

describe('document serialization', () => {
  it('preserves whitespace, number notation and line endings', () => {
    const before = '{\r\n\t"a" : 1.50,\r\n\r\n\t"b": {"c":[1,2],  "d":1e3}\r\n}';
    const after = serializeDocument(before, { a: 1.5, b: { c: [1, 5], d: 1000 }, e: [[1], [2]] });
    assert.equal(
      after,
      '{\r\n\t"a" : 1.50,\r\n\r\n\t"b": {"c":[1,5],  "d":1e3},\r\n\t"e": [\r\n\t\t[1],\r\n\t\t[2]\r\n\t]\r\n}',
    );
  });

  it('produces the new value with a single text edit, from any previous text', () => {
    const objectArbitrary = fc.dictionary(fc.constantFrom('a', 'b', 'name'), fc.jsonValue({ maxDepth: 3 }), {
      noNullPrototype: true,
    });
    return fc.assert(
      fc.property(
        objectArbitrary,
        objectArbitrary,
        fc.constantFrom(0, 2, '\t'),
        (oldValue, newValue, indent) => {
          const before = JSON.stringify(oldValue, undefined, indent);
          const after = serializeDocument(before, newValue);
          assert.deepEqual(JSON.parse(after), structuredClone(newValue));
          assert.equal(serializeDocument(after, newValue), after);
          const { offset, length, content } = computeTextEdit(before, after);
          assert.equal(before.slice(0, offset) + content + before.slice(offset + length), after);
        },
      ),
      { seed: 1, numRuns: 500 },
    );
  });

  it('rejects a result that exceeds the document size limit', () =>
    assert.throws(() => serializeDocument('', { description: 'é'.repeat(11 * 2 ** 20) }), {
      code: 'limit-exceeded',
      message: /20 MB/,
    }));

  it('locates a one-character change in a long text', () => {
    const longText = '0123456789'.repeat(20_000);
    for (const offset of [0, 255, 256, 65_535, 65_536, 134_464, 199_999]) {
      const changed = `${longText.slice(0, offset)}x${longText.slice(offset + 1)}`;
      assert.deepEqual(computeTextEdit(longText, changed), { offset, length: 1, content: 'x' });
    }
  });
});
