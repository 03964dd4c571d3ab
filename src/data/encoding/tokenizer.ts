// Splits text into words. The rules are code point ranges, so that other languages can reproduce them exactly.

export type CodePointRange = readonly [first: number, last: number];

/** Each of these is a word by itself: currency signs, symbols, and scripts that are written without spaces. */
export const SINGLE_CHARACTER_RANGES: readonly CodePointRange[] = [
  [0x24, 0x24], // Dollar sign
  [0xa2, 0xa5], // Cent, pound, currency and yen signs
  [0xe00, 0x109f], // Thai, Lao, Tibetan, Myanmar
  [0x1780, 0x17ff], // Khmer
  [0x20a0, 0x20cf], // Currency signs
  [0x2600, 0x27bf], // Symbols and dingbats
  [0x3040, 0x9fff], // Kana and CJK ideographs
  [0x1f000, 0x3ffff], // Emoji and rare CJK ideographs
];

/** A run of these is a word. Any code point in neither list separates words. */
export const WORD_RANGES: readonly CodePointRange[] = [
  [0x30, 0x39], // ASCII digits
  [0x61, 0x7a], // ASCII letters
  [0xdf, 0xf6], // Latin-1 letters, before and after the division sign
  [0xf8, 0x5ff], // Latin, Greek, Cyrillic, Armenian, Hebrew
  [0x620, 0x6d3], // Arabic, without its punctuation
  [0x6d5, 0x963], // Arabic to Devanagari, up to the danda
  [0x966, 0xdff], // Devanagari to Sinhala
  [0x10a0, 0x135f], // Georgian, Hangul jamo, Ethiopic
  [0x1369, 0x177f], // Ethiopic digits to Tagbanwa
  [0x1800, 0x1fff], // Mongolian to extended Latin and Greek
  [0xa000, 0xd7ff], // Yi to Hangul
  [0xff10, 0xff19], // Fullwidth digits
  [0xff41, 0xff5a], // Fullwidth letters
  [0xff66, 0xff9f], // Halfwidth katakana
];

const toCharacterClass = (ranges: readonly CodePointRange[]): string =>
  `[${ranges.map((range) => range.map((codePoint) => `\\u{${codePoint.toString(16)}}`).join('-')).join('')}]`;

const WORD_PATTERN = new RegExp(
  `${toCharacterClass(WORD_RANGES)}+|${toCharacterClass(SINGLE_CHARACTER_RANGES)}`,
  'gu',
);

/** Maps each code point to one code point. For Σ and İ, `toLowerCase` alone does not. */
const toSimpleLowerCase = (text: string): string =>
  text.replaceAll('Σ', 'σ').replaceAll('İ', 'i').toLowerCase();

/** @param text In Unicode normalization form C, as the parser's labels are. */
export const tokenize = (text: string): string[] => toSimpleLowerCase(text).match(WORD_PATTERN) ?? [];
