// Conversions between the text of a field and the value in the document.

import type { SettingFieldView } from '../../src/protocol/view-types';
import { InputError } from '../../src/util/errors';

type FieldKind = SettingFieldView['kind'];

const THOUSANDS_SEPARATOR_PATTERN = /^[-−+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const DECIMAL_NUMBER_PATTERN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
/** A name that survives being joined with commas, split and trimmed. */
const PLAIN_NAME_PATTERN = /^[^\s,[{](?:[^,]*[^\s,])?$/;

/** Values that a field shows as words. */
const KEYWORDS: Partial<Record<FieldKind, ReadonlyMap<string, unknown>>> = {
  delimiter: new Map([
    ['tab', '\t'],
    ['space', ' '],
  ]),
  scalar: new Map([
    ['yes', true],
    ['no', false],
    ['true', true],
    ['false', false],
  ]),
};

export const formatFieldValue = (value: unknown): string =>
  value === undefined ? '' : typeof value === 'string' ? value : JSON.stringify(value);

/**
 * Parses commas as thousands separators if they fit that pattern (1,000), else as a decimal separator.
 * Returns NaN if `text` is not a finite decimal number.
 */
export function parseNumberInput(text: string): number {
  const normalized = (
    THOUSANDS_SEPARATOR_PATTERN.test(text) ? text.replaceAll(',', '') : text.replace(',', '.')
  )
    .replaceAll('−', '-')
    .trim();
  const number = DECIMAL_NUMBER_PATTERN.test(normalized) ? Number(normalized) : NaN;
  return Number.isFinite(number) ? number : NaN;
}

/** Throws an `InputError` if `text` is not a number. */
export function requireNumber(text: string): number {
  const number = parseNumberInput(text);
  if (!Number.isNaN(number)) return number;
  const percentage = text.endsWith('%') ? parseNumberInput(text.slice(0, -1)) : NaN;
  const hint = Number.isNaN(percentage)
    ? ''
    : ` For ${text}, type ${Number((percentage / 100).toPrecision(12))}.`;
  throw new InputError('invalid-value', `Expected a number.${hint}`);
}

/** Returns undefined if `text` is not JSON, or has a number that overflows, which would be sent as null. */
function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text, (_, value: unknown) =>
      typeof value === 'number' ? requireNumber(String(value)) : value,
    );
  } catch {
    return undefined;
  }
}

/** Parses `text` as a number, else as JSON, else returns it unchanged. Returns undefined if it is empty. */
export function parseFieldValue(text: string): unknown {
  if (text === '') return undefined;
  const number = parseNumberInput(text);
  const value = Number.isNaN(number) ? tryParseJson(text) : number;
  return value === undefined ? text : value;
}

export function formatSettingValue(kind: FieldKind, value: unknown): string {
  const keyword = KEYWORDS[kind]?.entries().find(([, keywordValue]) => keywordValue === value)?.[0];
  if (keyword) return keyword;
  if (typeof value !== 'object' || value === null) return formatFieldValue(value);
  if (kind === 'pairs') return (value as number[][]).map((pair) => pair.join(', ')).join('; ');
  const items = Array.isArray(value)
    ? value.map(String)
    : Object.entries(value).map(([name, number]) => `${name}: ${String(number)}`);
  const isPlain = items.length > 0 && items.every((item) => PLAIN_NAME_PATTERN.test(item));
  return isPlain ? items.join(', ') : formatFieldValue(value);
}

function parseNumberList(text: string): number[] {
  const numbers = text.split(/\s*[,×x]\s*|\s+/).map(parseNumberInput);
  if (numbers.some(Number.isNaN))
    throw new InputError('invalid-value', 'Expected numbers that are separated by commas.');
  return numbers;
}

function parseNamedNumber(text: string): [name: string, number: number] {
  const separatorIndex = text.lastIndexOf(':');
  if (separatorIndex < 0)
    throw new InputError(
      'invalid-value',
      'Expected a name and a number for each entry, as in "yes: 3, no: 1".',
    );
  return [text.slice(0, separatorIndex).trim(), requireNumber(text.slice(separatorIndex + 1).trim())];
}

const PARSERS: Record<FieldKind, (text: string) => unknown> = {
  text: (text) => text,
  delimiter: (text) => text,
  number: requireNumber,
  scalar: (text) =>
    text.endsWith('%') || !Number.isNaN(parseNumberInput(text)) ? requireNumber(text) : text,
  names: (text) => text.split(',').map((name) => name.trim()),
  numbers: parseNumberList,
  numberOrNumbers(text) {
    const numbers = parseNumberList(text);
    return numbers.length === 1 ? numbers[0] : numbers;
  },
  pairs: (text) => text.split(/\s*;\s*/).map(parseNumberList),
  numbersByName: (text) =>
    text.includes(':') ? Object.fromEntries(text.split(',').map(parseNamedNumber)) : text,
};

/**
 * Returns undefined, which restores the default, only if `text` is empty. Throws an `InputError` if `text` is not
 * of that `kind`. The worker checks the value's range.
 */
export function parseSettingValue(kind: FieldKind, text: string): unknown {
  if (text === '') return undefined;
  const collection = kind !== 'text' && /^[[{]/.test(text) ? tryParseJson(text) : undefined;
  return collection ?? KEYWORDS[kind]?.get(text) ?? PARSERS[kind](text);
}
