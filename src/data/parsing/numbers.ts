export type DecimalMark = '.' | ',';

const MAX_EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: MAX_EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

/** Fast path: up to 15 digits and a power of ten are both exact, so their quotient equals Number(text). */
function parseShortDecimal(text: string): number {
  const isNegative = text.charCodeAt(0) === 0x2d;
  let significand = 0;
  let digitCount = 0;
  let pointIndex = -1;
  for (let index = Number(isNegative); index < text.length; index++) {
    const digit = text.charCodeAt(index) - 0x30;
    if (digit >= 0 && digit <= 9 && digitCount++ < MAX_EXACT_DIGITS) significand = significand * 10 + digit;
    else if (digit === -2 && pointIndex < 0) pointIndex = index;
    else return NaN;
  }
  return digitCount === 0
    ? NaN
    : (isNegative ? -significand : significand) /
        POWERS_OF_TEN[pointIndex < 0 ? 0 : text.length - 1 - pointIndex];
}

/** Parses a finite number in decimal or scientific notation. Returns NaN for any other text. */
export function parsePlainNumber(text: string): number {
  const fastResult = parseShortDecimal(text);
  if (!Number.isNaN(fastResult)) return fastResult;
  const value = Number(text);
  // Number() also accepts an empty string, Infinity, and the prefixes 0x, 0o and 0b.
  const isPrefixed = text.length > 2 && text.charCodeAt(0) === 0x30 && /^0[xob]/i.test(text);
  return text === '' || isPrefixed || !Number.isFinite(value) ? NaN : value;
}

function createNumberPattern(groupMark: string, decimalMark: string): RegExp {
  const grouped = String.raw`[1-9]\d{0,2}(?:[${groupMark}'’\s]\d{2,3})*[${groupMark}'’\s]\d{3}`;
  return new RegExp(String.raw`^(${grouped}|\d*)(?:[${decimalMark}](\d*))?(e[+-]?\d+)?$`, 'i');
}

const NUMBER_PATTERNS = { '.': createNumberPattern(',', '.'), ',': createNumberPattern('.', ',') };
/** Ł is how £ reads in Windows-1250, which a Windows-1252 file with no other non-ASCII text is taken for. */
const CURRENCY_PATTERN = /(?:US|R)?\p{Sc}|Ł(?=\d)|\b(?:USD|EUR|GBP|CHF|JPY)\b/u;
/** A leading or trailing minus sign, or accounting parentheses. */
const NEGATIVE_PATTERN = /^-(.*)$|^(.*)-$|^\((.*)\)$/;
const MAX_NUMBER_LENGTH = 64;

/** Parses a number with optional digit grouping, parentheses, currency or percent sign, or returns NaN. */
export function parseFormattedNumber(text: string, decimal: DecimalMark): number {
  if (text.length > MAX_NUMBER_LENGTH) return NaN;
  const signed = text
    .normalize('NFKC')
    .replace(/^'/, '')
    .replace(/[−–]/g, '-')
    .replace(CURRENCY_PATTERN, '')
    .trim();
  const negativeMatch = NEGATIVE_PATTERN.exec(signed);
  const unsigned = (negativeMatch ? negativeMatch.slice(1).join('') : signed.replace(/^\+/, '')).trim();
  const isPercent = unsigned.endsWith('%');
  const match = NUMBER_PATTERNS[decimal].exec(isPercent ? unsigned.slice(0, -1).trim() : unsigned);
  if (!match) return NaN;
  const [, integerPart, fraction = '', exponent = 'e0'] = match;
  if (integerPart + fraction === '') return NaN;
  const power = Number(exponent.slice(1)) - (isPercent ? 2 : 0);
  return parsePlainNumber(
    `${negativeMatch ? '-' : ''}${integerPart.replace(/\D/g, '')}.${fraction}e${power}`,
  );
}

/** Returns the percent sign or currency symbol in `text`, or an empty string. */
export const getUnitSymbol = (text: string): string =>
  text.includes('%') ? '%' : (CURRENCY_PATTERN.exec(text)?.[0].replace('Ł', '£') ?? '');

/** Returns ±Infinity for "inf", "-Infinity", "∞" and the like, else NaN. */
export function parseInfinity(text: string): number {
  const match = /^(?:\+|([-−]))?(?:inf|infinity|∞)$/i.exec(text);
  return match ? (match[1] ? -Infinity : Infinity) : NaN;
}

/** Returns "3" for "3.0", which is how pandas writes the integers of a column that has missing values. */
export const stripZeroFraction = (text: string): string => text.replace(/^(-?(?:0|[1-9]\d*))\.0+$/, '$1');
