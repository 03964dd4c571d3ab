// Generates the part of a TypeScript export that converts a row's cells to numbers.

import type { ColumnEncoder } from '../data/encoding/encoders/column-encoder';
import type { ColumnType } from '../document/schema';
import { toEscapedJson } from '../util/escape';
import { formatWordClass, listUppercaseEntries, type Alphabet } from './alphabet';
import {
  BOOLEAN_TOKEN_VALUES,
  DATE_PATTERNS,
  EXPECTED_CELLS,
  MONTH_NAMES,
  NON_CATEGORY_MISSING_PATTERN,
  NUMBER_PATTERNS,
} from './cell-syntax';
import { formatWrappedList } from './expression-printer';
import { getWords, type ExportProgram } from './program';

const formatArray = (items: readonly unknown[], indent = ''): string =>
  `[\n${formatWrappedList(items.map(toEscapedJson), `${indent}  `)}\n${indent}]`;

const declarePatterns = (patterns: Record<string, string>): string =>
  Object.entries(patterns)
    .map(([name, pattern]) => `const ${name}_PATTERN = /${pattern}/;`)
    .join('\n');

const SCALAR_READER = `${declarePatterns({ MISSING: NON_CATEGORY_MISSING_PATTERN })}

/** \`parseText\` returns NaN for text that it cannot parse, which may still be a plain number. */
function readScalar(cell: unknown, parseText: (text: string) => number): number | undefined {
  if (isMissing(cell)) return NaN;
  if (typeof cell !== 'string') return typeof cell === 'object' ? undefined : Number(cell);
  if (MISSING_PATTERN.test(cell.trim().toLowerCase())) return NaN;
  return [parseText(cell.trim()), Number(cell)].find((value) => !Number.isNaN(value));
}`;

const NUMBER_READER = String.raw`${declarePatterns(NUMBER_PATTERNS)}

function parseNumber(text: string, decimal: string): number {
  const limit = LIMIT_PATTERN.exec(text);
  if (limit) {
    const value = parseNumber(limit[2]!, decimal);
    return limit[1] && value > 0 ? value / 2 : value;
  }
  const signed = text.normalize('NFKC').replace(/^'/, '').replace(/[−–]/g, '-').replace(CURRENCY_PATTERN, '').trim();
  const negative = NEGATIVE_PATTERN.exec(signed);
  const unsigned = (negative ? negative.slice(1).join('') : signed.replace(/^\+/, '')).trim();
  const [, integer = '', fraction = '', exponent = '0', percent] =
    (decimal === ',' ? COMMA_DIGITS_PATTERN : POINT_DIGITS_PATTERN).exec(unsigned) ?? [];
  const power = Number(exponent) - (percent ? 2 : 0);
  return Number((negative ? '-' : '') + integer.replace(/\D/g, '') + '.' + fraction + 'e' + power);
}

function createNumberReader(decimal: string | null, unit: string | null): CellReader {
  function parseText(cell: string): number {
    const text = (unit && cell.endsWith(unit) ? cell.slice(0, -unit.length) : cell).toLowerCase();
    const infinity = INFINITY_PATTERN.exec(text);
    if (infinity) return infinity[1] ? -Infinity : Infinity;
    if (text === 'true') return 1;
    if (text === 'false' || BELOW_DETECTION_LIMIT_PATTERN.test(text)) return 0;
    if (decimal) return parseNumber(text, decimal);
    const [withPoint, withComma] = [parseNumber(text, '.'), parseNumber(text, ',')];
    if (Number.isNaN(withPoint)) return withComma;
    return text.includes(',') && !Number.isNaN(withComma) ? NaN : withPoint;
  }
  return (cell) => readScalar(cell, parseText);
}`;

const BOOLEAN_READER = `const BOOLEAN_VALUES = new Map<string, number>(${formatArray(BOOLEAN_TOKEN_VALUES)});

function createBooleanReader(): CellReader {
  return (cell) => readScalar(cell, (text) => BOOLEAN_VALUES.get(text.toLowerCase()) ?? NaN);
}`;

const generateDateReader = ({ inference }: ExportProgram): string => String.raw`const MS_PER_DAY = 86400000;
const MONTHS = ${formatArray(MONTH_NAMES)};
${declarePatterns(DATE_PATTERNS)}

function toEpochDays(yearText: string, monthText: string, dayText: string): number {
  const month = /^\d/.test(monthText) ? Number(monthText) - 1 : MONTHS.findIndex((name) => name.startsWith(monthText));
  const year = Number(yearText) + (yearText.length > 2 ? 0 : Number(yearText) < 30 ? 2000 : 1900);
  const date = new Date(${inference > 1 ? '0);\n  date.setUTCFullYear(year, month, Number(dayText)' : 'Date.UTC(year, month, Number(dayText))'});
  return date.getUTCMonth() === month ? date.getTime() / MS_PER_DAY : NaN;
}

function parseCalendarDate(text: string, order: string | null): number {
  let match;
  if ((match = YEAR_FIRST_PATTERN.exec(text))) return toEpochDays(match[1]!, match[3]!, match[4]!);
  if ((match = YEAR_MONTH_PATTERN.exec(text))) return toEpochDays(match[1]!, match[2]!, '1');
  if ((match = DAY_MONTH_NAME_PATTERN.exec(text))) return toEpochDays(match[3]!, match[2]!, match[1]!);
  if ((match = MONTH_NAME_DAY_PATTERN.exec(text))) return toEpochDays(match[3]!, match[1]!, match[2]!);
  if (!(match = YEAR_LAST_PATTERN.exec(text))) return NaN;
  const dayFirst = toEpochDays(match[4]!, match[3]!, match[1]!);
  const monthFirst = toEpochDays(match[4]!, match[1]!, match[3]!);
  if (order) return order === 'dmy' ? dayFirst : monthFirst;
  if (Number.isNaN(dayFirst)) return monthFirst;
  return Number.isNaN(monthFirst) || monthFirst === dayFirst || match[2] === '.' ? dayFirst : NaN;
}

/** Returns days since 1970-01-01, or NaN. A time without a time zone is in UTC. */
function parseDate(cell: string, order: string | null): number {
  const text = cell.toLowerCase().replace(/\s/g, ' ').replace(WEEKDAY_PATTERN, '');
  const time = TIME_PATTERN.exec(text);
  if (!time) return parseCalendarDate(text, order);
  const [, hours, minutes, seconds = '0', meridiem, zoneSign, zoneHours = '0', zoneMinutes = '0'] = time;
  const [minute, second] = [Number(minutes), Number(seconds.replace(',', '.'))];
  if (minute >= 60 || second >= 61 || Number(hours) > (minute + second === 0 ? 24 : 23)) return NaN;
  const hour = meridiem ? (Number(hours) % 12) + (meridiem === 'pm' ? 12 : 0) : Number(hours);
  const offset = (zoneSign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  return parseCalendarDate(text.slice(0, time.index), order) + (hour * 60 + minute + second / 60 - offset) / 1440;
}

function createDateReader(order: string | null): CellReader {
  return (cell) => {
    if (!(cell instanceof Date)) return readScalar(cell, (text) => parseDate(text, order));
    return Number.isNaN(cell.getTime()) ? undefined : cell.getTime() / MS_PER_DAY;
  };
}`;

const generateCategoryReader = ({
  inference,
}: ExportProgram): string => String.raw`function getSpellingKey(text: string): string {
  return ${
    inference > 1
      ? String.raw`text
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .normalize()
    .replace(/^(-?(?:0|[1-9]\d*))\.0+$/, '$1')`
      : 'text.trim().normalize()'
  };
}

/** A number or boolean has no spelling, so 2134 matches the label "02134", and true matches "TRUE". */
function createCategoryReader(labels: readonly string[]): CellReader {
  const indices = new Map<unknown, number>();
  labels.forEach((label, index) => {
    indices.set(getSpellingKey(label), index);
    if (/^(?:true|false)$/i.test(label)) indices.set(label.toLowerCase() === 'true', index);
    if (/^[+-]?\d{0,15}(?:\.\d*)?$/.test(label)) indices.set(Number(label), index);
  });
  labels.forEach((label, index) => indices.set(label, index));
  return (cell) => {
    if (cell === null || Number.isNaN(cell as number)) return NaN;
    if (typeof cell === 'object') return undefined;
    const text = String(cell).trim().normalize();
    return indices.get(text) ?? indices.get(typeof cell === 'string' ? getSpellingKey(text) : cell) ?? NaN;
  };
}`;

const generateTextReader = (
  alphabet: Alphabet,
): string => `const TOKEN_PATTERN = /${formatWordClass(alphabet)}+|[^]/gu;
const LOWERCASE_FORMS = new Map<string, string>(${formatArray(listUppercaseEntries(alphabet))});

function createTextReader(words: readonly string[]): CellReader {
  return (cell) => {
    if (isMissing(cell)) return words.map(() => 0);
    if (typeof cell === 'object') return undefined;
    const text = Array.from(String(cell).normalize(), (character) => LOWERCASE_FORMS.get(character) ?? character);
    const tokens = new Set<string>(text.join('').match(TOKEN_PATTERN) ?? []);
    return words.map((word) => Number(tokens.has(word)));
  };
}`;

function generateReaderCall(column: ColumnEncoder): string {
  const { type, decimal = null, unit = null, dateOrder = null } = column.input;
  const labels = column.categories?.map((label) => label.normalize()) ?? [];
  return {
    number: `createNumberReader(${toEscapedJson(decimal)}, ${toEscapedJson(unit)})`,
    boolean: 'createBooleanReader()',
    date: `createDateReader(${toEscapedJson(dateOrder)})`,
    category: `createCategoryReader(${formatArray(labels, '  ')})`,
    text: `createTextReader(${formatArray(getWords(column), '  ')})`,
  }[type];
}

/** Generates `encode`, and only the readers that the program's columns need. */
export function generateTypeScriptEncoder(program: ExportProgram): string {
  const { columns, alphabet, missingTokens } = program;
  const hasType = (...types: ColumnType[]) => columns.some(({ input }) => types.includes(input.type));
  const missingTest = `const MISSING_TOKENS = new Set<string>(${formatArray(missingTokens)});

const isMissing = (cell: unknown): boolean =>
  cell === null || Number.isNaN(cell as number) || (typeof cell === 'string' && MISSING_TOKENS.has(cell.trim()));`;
  const declarations = [
    hasType('number', 'boolean', 'date', 'text') && missingTest,
    hasType('number', 'boolean', 'date') && SCALAR_READER,
    hasType('number') && NUMBER_READER,
    hasType('boolean') && BOOLEAN_READER,
    hasType('date') && generateDateReader(program),
    hasType('category') && generateCategoryReader(program),
    alphabet && generateTextReader(alphabet),
  ];
  const entries = columns.map((column) => {
    const { column: name, type } = column.input;
    return `  [${toEscapedJson(name)}, '${EXPECTED_CELLS[type]}', ${generateReaderCall(column)}],`;
  });
  return `/**
 * Returns one number per column: its value, its category index, or NaN if missing or unseen.
 * Text columns come last, with a 0 or 1 for each word.
 */
export function encode(row: Row): number[] {
  const values: number[] = [];
  let wordFlags: number[] = [];
  for (const [name, expected, readCell] of COLUMNS) {
    const cell: unknown = row[name];
    if (cell === undefined) throw new Error(\`The row has no column \${JSON.stringify(name)}.\`);
    const value = readCell(cell);
    if (value === undefined)
      throw new TypeError(\`\${JSON.stringify(name)} must be \${expected} or null, but is \${JSON.stringify(String(cell))}.\`);
    if (typeof value === 'number') values.push(value);
    else wordFlags = wordFlags.concat(value);
  }
  return values.concat(wordFlags);
}

/** Returns undefined for an invalid cell. */
type CellReader = (cell: unknown) => number | number[] | undefined;

${declarations.filter(Boolean).join('\n\n')}

const COLUMNS: readonly (readonly [name: keyof Row, expected: string, readCell: CellReader])[] = [
${entries.join('\n')}
];`;
}
