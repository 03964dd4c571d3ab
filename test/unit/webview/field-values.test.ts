import assert from 'node:assert/strict';
import {
  formatSettingValue,
  parseFieldValue,
  parseNumberInput,
  parseSettingValue,
} from '../../../webview/controls/field-values';

describe('field values', () => {
  it('parses decimal numbers with either separator', () => {
    assert.deepEqual(['1,000', '0,5', '−2', '.5', '1e-3'].map(parseNumberInput), [1000, 0.5, -2, 0.5, 0.001]);
  });

  it('refuses text that JSON would send as null or that a patch would read as a reset', () => {
    for (const text of ['30%', 'null', 'false', 'NaN', 'Infinity', '1e999', '0b10', '-', '[1e999]'])
      for (const kind of ['number', 'numbers', 'numberOrNumbers'] as const)
        assert.throws(() => parseSettingValue(kind, text), { code: 'invalid-value' }, `${kind}: ${text}`);
    assert.equal(parseSettingValue('scalar', 'null'), 'null');
    assert.equal(parseFieldValue('1e999'), '1e999');
  });

  it('suggests the fraction for a percentage', () => {
    assert.throws(() => parseSettingValue('scalar', '7 %'), { message: /type 0\.07\.$/ });
  });

  it('writes values without JSON syntax, and reads them back', () => {
    for (const [kind, value, text] of [
      ['names', ['a b', '2020'], 'a b, 2020'],
      ['numbers', [3, 3], '3, 3'],
      ['numbers', [3], '3'],
      ['numberOrNumbers', 0.5, '0.5'],
      ['numberOrNumbers', [1, -2], '1, -2'],
      [
        'pairs',
        [
          [0, 1],
          [2, 3],
        ],
        '0, 1; 2, 3',
      ],
      ['numbersByName', { yes: 3, 'a: b': 0.5 }, 'yes: 3, a: b: 0.5'],
      ['numbersByName', 'balanced', 'balanced'],
      ['scalar', false, 'no'],
      ['scalar', 'full', 'full'],
      ['delimiter', '\t', 'tab'],
      ['text', 'tab', 'tab'],
      ['number', undefined, ''],
    ] as const) {
      assert.equal(formatSettingValue(kind, value), text);
      assert.deepEqual(parseSettingValue(kind, text), value);
    }
  });

  it('uses JSON for names that a comma-separated list cannot hold', () => {
    for (const [kind, value] of [
      ['names', ['a,b', ' c']],
      ['names', []],
      ['numbersByName', { 'a,b': 2 }],
    ] as const)
      assert.deepEqual(parseSettingValue(kind, formatSettingValue(kind, value)), value);
  });
});
