import assert from 'node:assert/strict';
import { parseDate } from '../../../../src/data/parsing/dates';
import { toCsvText } from '../../../support/core';
import { getMessagesByCode, readColumns } from '../../../support/table';

describe('date parsing', () => {
  it('parses ISO, numeric and month-name formats', () => {
    const cases = {
      '1970-01-02T18:00:00+06:00': 1.5,
      '2 Jan 1970': 1,
      '02-jan-70': 1,
      'Friday, January 2, 1970': 1,
      '2/1/1970 6:00 PM': 1.75,
      '31/02/1970': NaN,
    };
    for (const [text, days] of Object.entries(cases)) assert.equal(parseDate(text, 'dmy'), days, text);
  });

  it('parses serial dates in a date column, and reports a year-only cell', async () => {
    const days = ['2024-02-13', '45293', '45291.5', '2024-02-14', '2024-02-15', '2024'];
    const { columns, diagnostics } = await readColumns(
      toCsvText([['day', 'kind'], ...days.map((day) => [day, 'a'])]),
    );
    assert.deepEqual(columns[0], ['day', 'date', [19766, 19724, 19722.5, 19767, 19768, null]]);
    assert.match(getMessagesByCode(diagnostics, 'invalid-cell'), /: "2024"/);
    const explicitResult = await readColumns('day,kind\n45293,a\n45335,b\n', { types: { day: 'date' } });
    assert.deepEqual(explicitResult.columns[0][2], [19724, 19766]);
  });

  it('parses years below 100 literally and rejects impossible times, except in version 1', () => {
    assert.equal(parseDate('0001-01-01', 'dmy'), Date.parse('0001-01-01') / 86_400_000);
    assert.equal(parseDate('0001-01-01', 'dmy', 1), parseDate('1901-01-01', 'dmy'));
    for (const time of ['99:99', '24:01', '10:60', '10:00:75'])
      assert.equal(parseDate(`1970-01-01 ${time}`, 'dmy'), NaN, time);
    assert.equal(parseDate('1970-01-01 24:00', 'dmy'), 1);
    assert.equal(parseDate('1970-01-01 48:00', 'dmy', 1), 2);
  });
});
