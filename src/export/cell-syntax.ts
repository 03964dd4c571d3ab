// The notation of table cells, for generated parsers. Each pattern is valid in JavaScript and in Python.
// test/interop/column-types.test.ts compares the generated parsers with those in src/data/parsing.

import { DATE_PATTERNS as DATE_EXPRESSIONS } from '../data/parsing/dates';
import { BOOLEAN_VALUES } from '../data/parsing/tokens';

export { MONTH_NAMES } from '../data/parsing/dates';

/** Missing in a column of any type, unless the document sets `data.missing`. */
export const DEFAULT_MISSING_TOKENS = String.raw`NA N/A N/a n/A n/a NaN Nan naN nan NAN null Null NULL ? \N
  <NA> NaT #N/A #NV #DIV/0! #VALUE! #REF! #NUM! #NULL!`.split(/\s+/);

export const BOOLEAN_TOKEN_VALUES = [...BOOLEAN_VALUES].filter(([token]) => !/\d/.test(token));

const createDigitsPattern = (groupMark: string, decimalMark: string): string =>
  String.raw`^([1-9]\d{0,2}(?:[${groupMark}'’\s]\d{2,3})*[${groupMark}'’\s]\d{3}|\d*)(?:[${decimalMark}](\d*))?(?:e([+-]?\d+))?\s*(%?)$`;

/** Matches lowercase text that is missing in a number, date or boolean column, whatever `data.missing` lists. */
export const NON_CATEGORY_MISSING_PATTERN = String.raw`^(?:n\/?a|n\.a\.|na[nt]|<na>|null|none|nil|missing|unknown|\?|\\n|[-–—.]+|#(?:n\/a|nv|(?:div\/0|value|ref|num|null)!))$`;

/** These match lowercase text. */
export const NUMBER_PATTERNS = {
  CURRENCY: String.raw`(?:us|r)?[$¢-¥֏৳฿៛₠-\u20cf]|ł(?=\d)|\b(?:usd|eur|gbp|chf|jpy)\b`,
  NEGATIVE: String.raw`^-(.*)$|^(.*)-$|^\((.*)\)$`,
  POINT_DIGITS: createDigitsPattern(',', '.'),
  COMMA_DIGITS: createDigitsPattern('.', ','),
  INFINITY: String.raw`^(?:\+|([-−]))?(?:inf|infinity|∞)$`,
  LIMIT: String.raw`^(?:([<≤⩽≦＜])|[>≥⩾≧＞])=?\s*(.*)$`,
  BELOW_DETECTION_LIMIT: String.raw`^(?:<\s*(?:l?lo[dq]|m?dl|rl)|bdl|blq|bql)$`,
};

/** These match lowercase text. */
export const DATE_PATTERNS = Object.fromEntries(
  Object.entries(DATE_EXPRESSIONS).map(([name, { source }]) => [name, source]),
);

/** What an error message says that a column of each type accepts. */
export const EXPECTED_CELLS = {
  number: 'a number',
  boolean: 'a boolean',
  date: 'an unambiguous date, or days since 1970-01-01',
  category: 'a label',
  text: 'a string',
};
