// Censored values, such as "<0.01" for a result below the detection limit, are informative and not missing.

import { parseFormattedNumber, type DecimalMark } from './numbers';

const CENSORED_PATTERN = /^(?:([<≤⩽≦＜])|[>≥⩾≧＞])=?\s*(.*)$/;
const BELOW_DETECTION_LIMIT_PATTERN = /^(?:<\s*(?:L?LO[DQ]|M?DL|RL)|BDL|BLQ|BQL)$/i;

export const isCensoredValue = (text: string): boolean =>
  CENSORED_PATTERN.test(text) || BELOW_DETECTION_LIMIT_PATTERN.test(text);

/**
 * Parses a number or a censored value. "<x" gives x / 2 for positive x (the customary substitution), any
 * other limit gives x, and an unspecified limit such as "<LOD" gives 0.
 */
export function parseCensoredNumber(text: string, decimal: DecimalMark): number {
  const match = CENSORED_PATTERN.exec(text);
  if (BELOW_DETECTION_LIMIT_PATTERN.test(text)) return 0;
  if (!match) return parseFormattedNumber(text, decimal);
  const limit = parseFormattedNumber(match[2], decimal);
  return match[1] && limit > 0 ? limit / 2 : limit;
}

/** Returns whether `text` is a number or a censored value with either decimal mark. */
export const isNumericText = (text: string): boolean =>
  Number.isFinite(parseCensoredNumber(text, '.')) || Number.isFinite(parseCensoredNumber(text, ','));
