import type { InferenceVersion } from '../../document/column-format-schema';
import { LATEST_INFERENCE_VERSION } from '../../document/latest-inference';
import { parsePlainNumber, stripZeroFraction } from './numbers';

const TRUE_TOKENS = ['true', 'yes', 'y', 't', 'on', 'wahr', 'vrai', 'verdadero', 'ja', 'oui', '1'];
const FALSE_TOKENS = ['false', 'no', 'n', 'f', 'off', 'falsch', 'faux', 'falso', 'nein', 'non', '0'];
export const BOOLEAN_VALUES = new Map([
  ...TRUE_TOKENS.map((token) => [token, 1] as const),
  ...FALSE_TOKENS.map((token) => [token, 0] as const),
]);

/** Returns 1, 0, or NaN if `text` is not a boolean token. */
export const parseBoolean = (text: string): number => BOOLEAN_VALUES.get(text.toLowerCase()) ?? NaN;

/** Returns false if `tokens` are more likely categories: both N and F, both Y and T, or a third value. */
export function isBooleanTokenSet(tokens: ReadonlySet<string>): boolean {
  const hasConflict = (tokens.has('n') && tokens.has('f')) || (tokens.has('y') && tokens.has('t'));
  return !hasConflict && !['unknown', 'none'].some((token) => tokens.has(token));
}

const MISSING_PATTERN =
  /^(?:|NA|[Nn]\/[Aa]|[Nn]a[Nn]|NAN|null|Null|NULL|\?|\\N|<NA>|NaT|#N\/A|#NV|#DIV\/0!|#(?:VALUE|REF|NUM|NULL)!)$/;
/** Tokens that may be category labels, but mean missing in a number, date or boolean column. */
const NON_CATEGORY_MISSING_PATTERN = /^(?:na|n\.a\.|none|nil|missing|unknown|[-–—.]+)$/i;

export interface MissingValueRule {
  /** Applies to columns of every type. */
  readonly isMissing: (text: string) => boolean;
  readonly isMissingUnlessCategory: (text: string) => boolean;
  /** The numbers that are missing in any spelling. */
  readonly missingNumbers: readonly number[];
}

export function createMissingValueRule(
  missingTokens?: readonly string[],
  inference: InferenceVersion = LATEST_INFERENCE_VERSION,
): MissingValueRule {
  const matchesByValue = inference > 1;
  const normalize = matchesByValue ? stripZeroFraction : (text: string) => text;
  const tokens = new Set(['', ...(missingTokens ?? [])].map(normalize));
  const isMissing = (text: string) =>
    missingTokens ? tokens.has(normalize(text)) : MISSING_PATTERN.test(text);
  return {
    missingNumbers: matchesByValue
      ? [...tokens]
          .map((token) => parsePlainNumber(token.replace(/,(?!\d{3}$)/, '.')))
          .filter(Number.isFinite)
      : [],
    isMissing,
    isMissingUnlessCategory: (text) =>
      isMissing(text) || MISSING_PATTERN.test(text) || NON_CATEGORY_MISSING_PATTERN.test(text),
  };
}
