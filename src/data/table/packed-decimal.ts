// Packs a decimal such as -12.50 into one integer that preserves both its value and its exact text.

/** With more digits, the packed value would exceed the exact integer range of a double. */
const MAX_DIGITS = 14;
const SCALE_BITS = 4;
const SCALE_RADIX = 1 << SCALE_BITS;
const POWERS_OF_TEN = Float64Array.from({ length: SCALE_RADIX }, (_, power) => Number(`1e${power}`));

/** Cell i is the packed decimal `packed[i]`, or `texts[i]` if that is NaN. */
export interface CellBuffer {
  readonly packed: Float64Array;
  readonly texts: string[];
}

/**
 * Parses an ASCII decimal at `start` and returns its end offset. Sets `output[outputIndex]` to the packed
 * value, or to NaN if `toFixed` would not reproduce the text exactly.
 */
export function packDecimalBytes(
  bytes: Uint8Array,
  start: number,
  output: Float64Array,
  outputIndex: number,
): number {
  const signLength = +(bytes[start] === 0x2d);
  const digitsStart = start + signLength;
  let index = digitsStart;
  let significand = 0;
  for (let digit; (digit = bytes[index] ^ 0x30) <= 9; index++) significand = significand * 10 + digit;
  const integerDigitCount = index - digitsStart;
  let decimalPlaces = 0;
  if (bytes[index] === 0x2e && (bytes[index + 1] ^ 0x30) <= 9) {
    const fractionStart = ++index;
    for (let digit; (digit = bytes[index] ^ 0x30) <= 9; index++) significand = significand * 10 + digit;
    decimalPlaces = index - fractionStart;
  }
  const hasLeadingZero = integerDigitCount > 1 && bytes[digitsStart] === 0x30;
  const isUnpackable =
    integerDigitCount < 1 ||
    hasLeadingZero ||
    integerDigitCount + decimalPlaces > MAX_DIGITS ||
    (significand === 0 && signLength > 0);
  output[outputIndex] = isUnpackable ? NaN : significand * (1 - 2 * signLength) * SCALE_RADIX + decimalPlaces;
  return index;
}

const MAX_DECIMAL_LENGTH = MAX_DIGITS + '-.'.length;
const scratch = Buffer.alloc(MAX_DECIMAL_LENGTH + 2);

export function packText(text: string, { packed, texts }: CellBuffer, outputIndex: number): void {
  const length = text.length > MAX_DECIMAL_LENGTH ? 0 : text.length;
  for (let index = 0; index < length; index++) scratch[index] = Math.min(0xff, text.charCodeAt(index));
  scratch[length] = 0;
  if (packDecimalBytes(scratch, 0, packed, outputIndex) < text.length) packed[outputIndex] = NaN;
  if (Number.isNaN(packed[outputIndex])) texts[outputIndex] = text;
}

/** Below this magnitude, `String` uses exponent notation. */
const MIN_FIXED_NOTATION_VALUE = 1e-6;

/** Equivalent to `packText` on `String(value)`, but ten times faster. Returns NaN if it cannot be packed. */
export function packNumber(value: number): number {
  const magnitude = Math.abs(value);
  if (magnitude < MIN_FIXED_NOTATION_VALUE) return magnitude === 0 ? 0 : NaN;
  for (let decimalPlaces = 0; decimalPlaces < MAX_DIGITS; decimalPlaces++) {
    const significand = Math.round(value * POWERS_OF_TEN[decimalPlaces]);
    if (!(Math.abs(significand) < POWERS_OF_TEN[MAX_DIGITS])) break;
    if (significand / POWERS_OF_TEN[decimalPlaces] === value)
      return significand * SCALE_RADIX + decimalPlaces;
  }
  return NaN;
}

export const SMALL_INTEGER_COUNT = 1024;

/** Returns the value if it is an integer in [0, `SMALL_INTEGER_COUNT`), otherwise −1. */
export const unpackSmallInteger = (packed: number): number =>
  (packed & ((SMALL_INTEGER_COUNT - 1) * SCALE_RADIX)) === packed ? packed >> SCALE_BITS : -1;

export const getDecimalPlaces = (packed: number): number => packed & (SCALE_RADIX - 1);

/** The significand and the power of ten are both exact, so their quotient equals the result of Number(). */
export function unpackDecimal(packed: number): number {
  const decimalPlaces = getDecimalPlaces(packed);
  return (packed - decimalPlaces) / SCALE_RADIX / POWERS_OF_TEN[decimalPlaces];
}
