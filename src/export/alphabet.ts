// Describes `tokenize` as tables, so that an export does not depend on its runtime's locale or Unicode version.

import { tokenize, type CodePointRange } from '../data/encoding/tokenizer';

/** The tokenizer joins no code point above this one into a longer word. */
const MAX_WORD_CODE_POINT = 0xffff;

export interface Alphabet {
  /** A run of these code points, in either case, is one token. Any other code point is a token by itself. */
  readonly wordRanges: readonly CodePointRange[];
  /** Maps each character of the vocabulary, in either case, to its lowercase form. */
  readonly lowercaseForms: ReadonlyMap<string, string>;
}

export function describeAlphabet(words: readonly string[]): Alphabet {
  const lowercaseForms = new Map(Array.from(words.join(''), (character) => [character, character]));
  const wordRanges: [number, number][] = [];
  for (let codePoint = 0; codePoint <= MAX_WORD_CODE_POINT; codePoint++) {
    const character = String.fromCodePoint(codePoint);
    const tokens = tokenize(character + character);
    if (tokens.length !== 1) continue;
    const [lowercase] = tokens[0];
    if (lowercaseForms.has(lowercase)) lowercaseForms.set(character, lowercase);
    const lastRange = wordRanges.at(-1);
    if (lastRange?.[1] === codePoint - 1) lastRange[1] = codePoint;
    else wordRanges.push([codePoint, codePoint]);
  }
  return { wordRanges, lowercaseForms };
}

/** Returns a regular expression's character class for `wordRanges`, by default for JavaScript and Python. */
export function formatWordClass(
  { wordRanges }: Alphabet,
  formatEscape = (hexDigits: string) => `\\u${hexDigits}`,
): string {
  const formatCodePoint = (codePoint: number) => formatEscape(codePoint.toString(16).padStart(4, '0'));
  return `[${wordRanges.map((range) => range.map(formatCodePoint).join('-')).join('')}]`;
}

/** Returns the entries of `lowercaseForms` that change a character. */
export const listUppercaseEntries = ({ lowercaseForms }: Alphabet): [string, string][] =>
  [...lowercaseForms].filter(([character, lowercase]) => character !== lowercase);
