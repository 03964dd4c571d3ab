// The rules that infer a column's type. The first rule that matches decides.

import type { ColumnType, InferenceVersion } from '../../document/schema';
import {
  IDENTIFIER_NAME_PATTERN,
  isCodeName,
  isPersonName,
  isQuantityName,
  isTextName,
} from './column-names';
import { hasRepeatedValues, sumCounts, type ColumnProfile } from './column-profile';
import { detectColumnUnit } from './units';

export interface ColumnRule {
  readonly name: string;
  /** The inference version that introduced the rule. */
  readonly since: InferenceVersion;
  /** Why the rule matches, in a few words for the user. */
  readonly evidence: string;
  /** Default: the type that the cells have by their syntax. */
  readonly type?: ColumnType;
  /** Default: both roles. */
  readonly role?: 'input' | 'target';
  /** Whether the column is excluded from the inputs, whatever its number of values. */
  readonly isIdentifier?: true;
  readonly matches: (profile: ColumnProfile) => boolean;
}

const INDEX_NAME_PATTERN = /^(?:Unnamed: 0(?:\.\d+)*|__index_level_\d+__)$/;
/** `reset_index` assigns these names, but a measurement may have them too. */
const RESET_INDEX_NAME_PATTERN = /^(?:index|level_0)$/;
/** A year, optionally followed by a month, a day and a time, or a Unix timestamp. */
const COMPACT_DATE_PATTERN = /^(?:1[89]|20)\d\d(?:(?:0[1-9]|1[0-2])(?:[0-3]\d(?:\d\d){0,3})?)?$|^1\d{9}$/;
const MIN_CODE_DIGITS = 4;
const MIN_CELLS_PER_CODE = 5;
/** The values of a measurement are adjacent where they are frequent, and those of a code are not. */
const MIN_MEDIAN_CODE_GAP = 4;
const MAX_LEVEL_COUNT = 10;
const MAX_NAME_WORDS = 6;

const hasRepeatedNumbers = ({ numberCounts }: ColumnProfile): boolean =>
  hasRepeatedValues([...numberCounts.values()]);

const hasRepeatedTexts = ({ textCounts }: ColumnProfile): boolean =>
  hasRepeatedValues([...textCounts.values()]);

const mayBeCode = ({ integerRange, name }: ColumnProfile): boolean =>
  integerRange !== undefined && !isQuantityName(name);

const hasFixedWidth = (texts: readonly string[]): boolean =>
  texts.every(({ length }) => length === texts[0].length);

function isPandasIndex(profile: ColumnProfile): boolean {
  const { name, table, column } = profile;
  if (RESET_INDEX_NAME_PATTERN.test(name)) {
    const range = profile.integerRange;
    if (!range || range.min < 0) return false;
    // Concatenated frames repeat the values 0 to n.
    const isComplete = range.max >= 2 * MAX_LEVEL_COUNT && profile.numberCounts.size === range.max + 1;
    return isComplete || !hasRepeatedNumbers(profile);
  }
  const isUnnamed = column === table.columns[0] && name === 'column1' && table.columns[1]?.name !== 'column2';
  if (!(isUnnamed || INDEX_NAME_PATTERN.test(name)) || profile.cellType === 'date') return false;
  return profile.integerRange !== undefined || !hasRepeatedTexts(profile);
}

function hasLeadingZeros(profile: ColumnProfile): boolean {
  const isPadded = (text: string) => /^0\d+$/.test(text);
  if (!mayBeCode(profile) || !profile.stringEntries.some(isPadded)) return false;
  // A few padded cells among numbers of any width are typos.
  const cells = [...profile.textCounts.keys()].filter((text) => /^\d+$/.test(text));
  return hasFixedWidth(cells) || cells.filter(isPadded).length >= 0.05 * cells.length;
}

function hasUnsafeIntegers(profile: ColumnProfile): boolean {
  if ((profile.integerRange?.max ?? 0) <= Number.MAX_SAFE_INTEGER) return false;
  const longCount = profile.textCounts
    .keys()
    .reduce((count, text) => count + Number(/^-?\d{16,}$/.test(text)), 0);
  if (longCount === 0 || /time|date|epoch/i.test(profile.name)) return false;
  return hasRepeatedTexts(profile) || (longCount >= profile.textCounts.size / 2 && mayBeCode(profile));
}

function hasCodeName(profile: ColumnProfile): boolean {
  const { name } = profile;
  const isIdentifier = IDENTIFIER_NAME_PATTERN.test(name);
  if (!(isIdentifier || isCodeName(name)) || !profile.integerRange) return false;
  if (/^(?:n|num|number|count)[\W_]/i.test(name) || profile.numberCounts.size <= 2) return false;
  return !isIdentifier || hasRepeatedNumbers(profile);
}

const computeGcd = (a: number, b: number): number => (b === 0 ? a : computeGcd(b, a % b));

function hasFixedWidthCodes(profile: ColumnProfile): boolean {
  const { min = 0, max = 0 } = profile.integerRange ?? {};
  if (min < 10 ** (MIN_CODE_DIGITS - 1) || !hasFixedWidth([String(min), String(max)]) || !mayBeCode(profile))
    return false;
  const { numberCounts } = profile;
  if (numberCounts.size < 3 || sumCounts(numberCounts.values()) < MIN_CELLS_PER_CODE * numberCounts.size)
    return false;
  const values = [...numberCounts.keys()].sort((a, b) => a - b);
  const gaps = values.slice(1).map((value, index) => value - values[index]);
  // Prices and settings are round, such as 1500 or 1299, or lie on a grid.
  const roundCount = values.filter((value) => value % 5 === 0 || value % 50 === 49).length;
  return (
    gaps.sort((a, b) => a - b)[gaps.length >> 1] >= MIN_MEDIAN_CODE_GAP &&
    roundCount < 0.7 * values.length &&
    gaps.reduce(computeGcd) < MIN_MEDIAN_CODE_GAP &&
    !values.every((value) => COMPACT_DATE_PATTERN.test(String(value)))
  );
}

function hasNoneLevel(profile: ColumnProfile): boolean {
  const isNone = (text: string) => /^none$/i.test(text);
  if (!mayBeCode(profile) || !profile.stringEntries.some(isNone)) return false;
  const { size } = profile.numberCounts;
  // Beside a level 0, "None" is more likely Python's missing value.
  return size >= 2 && size <= MAX_LEVEL_COUNT && profile.integerRange?.min === 1;
}

function hasPersonNames(profile: ColumnProfile): boolean {
  if (profile.cellType !== 'category' || hasRepeatedTexts(profile)) return false;
  if (isPersonName(profile.name)) return true;
  const { meanWordCount, capitalizedFraction } = profile.words;
  const hasNameLength = meanWordCount >= 1.5 && meanWordCount <= MAX_NAME_WORDS;
  return hasNameLength && capitalizedFraction >= 0.85 && !isTextName(profile.name);
}

function hasFreeText(profile: ColumnProfile): boolean {
  if (profile.cellType !== 'category' || IDENTIFIER_NAME_PATTERN.test(profile.name)) return false;
  const { size } = profile.textCounts;
  if (size <= 8) return false;
  // The longer the cells are, the more they may repeat.
  const { meanWordCount, capitalizedFraction } = profile.words;
  const isProse = meanWordCount >= 4 && (capitalizedFraction < 0.85 || isTextName(profile.name));
  if (isProse && (size > 100 || size > sumCounts(profile.textCounts.values()) / 7)) return true;
  return meanWordCount >= 2 && size >= 20 && !hasRepeatedTexts(profile);
}

const hasUnitSuffix = ({ cellType, column, inference }: ColumnProfile): boolean =>
  cellType === 'category' && detectColumnUnit(column, inference) !== undefined;

const hasCellType = (type: string) => (profile: ColumnProfile) => profile.cellType === type;

// prettier-ignore
const COLUMN_RULES: readonly ColumnRule[] = [
  { name: 'empty', since: 1, evidence: 'no values', type: 'category', matches: hasCellType('empty') },
  { name: 'pandas-index', since: 2, evidence: 'a pandas index', role: 'input', isIdentifier: true, matches: isPandasIndex },
  { name: 'leading-zeros', since: 2, evidence: 'leading zeros', type: 'category', matches: hasLeadingZeros },
  { name: 'unsafe-integers', since: 2, evidence: 'integers above 2^53', type: 'category', matches: hasUnsafeIntegers },
  { name: 'code-name', since: 2, evidence: 'named as a code', type: 'category', matches: hasCodeName },
  { name: 'fixed-width', since: 2, evidence: 'scattered integers of one width', type: 'category', matches: hasFixedWidthCodes },
  { name: 'none-level', since: 2, evidence: '"None" among numbered levels', type: 'category', role: 'target', matches: hasNoneLevel },
  { name: 'numbers', since: 1, evidence: 'numbers', matches: hasCellType('number') },
  { name: 'booleans', since: 1, evidence: 'true and false values', matches: hasCellType('boolean') },
  { name: 'dates', since: 1, evidence: 'dates', matches: hasCellType('date') },
  { name: 'unit-suffix', since: 1, evidence: 'numbers with a unit', type: 'number', matches: hasUnitSuffix },
  { name: 'person-names', since: 2, evidence: 'proper names', role: 'input', matches: hasPersonNames },
  { name: 'free-text', since: 2, evidence: 'several words per cell', type: 'text', role: 'input', matches: hasFreeText },
];

const DEFAULT_RULE: ColumnRule = { name: 'labels', since: 1, evidence: 'labels', matches: () => true };

export const findColumnRule = (profile: ColumnProfile, role: 'input' | 'target'): ColumnRule =>
  COLUMN_RULES.find(
    (rule) => rule.since <= profile.inference && (rule.role ?? role) === role && rule.matches(profile),
  ) ?? DEFAULT_RULE;
