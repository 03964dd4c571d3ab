import assert from 'node:assert/strict';
import { findDifferingKeys, formatSettingText, formatSettingValue } from '../../../src/util/setting-text';

describe('setting text', () => {
  it('formats values without JSON syntax, and never relabels the user’s text', () => {
    assert.deepEqual(
      ['algorithm', 'data.group'].map((key) => formatSettingValue(key, 'sgd')),
      ['SGD', 'sgd'],
    );
    assert.deepEqual([['NA', ''], { zipCode: 'category' }, [], false, '"a"'].map(formatSettingText), [
      'NA, (empty)',
      'zipCode: category',
      'none',
      'no',
      '"a"',
    ]);
  });

  it('finds the keys that differ or that only some rows have', () => {
    const rows = [
      { a: '1', b: '1' },
      { a: '1', b: '2' },
      { a: '1', b: '1', c: '1' },
    ];
    assert.deepEqual(findDifferingKeys(rows), ['b', 'c']);
    assert.deepEqual(findDifferingKeys(rows.slice(2)), []);
  });
});
