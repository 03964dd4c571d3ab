// Generates the part of a C export that reads strings: the lookup of labels, and the tokenizer.

import { listUppercaseEntries } from './alphabet';
import { formatWrappedList } from './expression-printer';
import { getWords, type ExportProgram } from './program';

/** A pointer and a long on a 32-bit target. */
const ENTRY_BYTES = 8;
const MAX_UTF8_CHARACTER_BYTES = 4;

type StringEntry = readonly [key: string, value: number];

export interface CDeclarations {
  readonly code: string;
  readonly flashBytes: number;
}

/** Escapes `text` so that it has no trigraphs and is also safe inside a comment. */
export function toCStringLiteral(text: string): string {
  const escaped = Array.from(new TextEncoder().encode(text), (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w .,:;=()<>%+-]/.test(character) ? character : `\\${byte.toString(8).padStart(3, '0')}`;
  });
  return `"${escaped.join('')}"`;
}

/** Declares a table inside a function, in the order of `strcmp`. */
export function declareStringTable(prefix: string, name: string, entries: readonly StringEntry[]): string {
  const items = entries
    .map(([key, value]) => ({ bytes: Buffer.from(key), item: `{${toCStringLiteral(key)}, ${value}}` }))
    .sort((a, b) => a.bytes.compare(b.bytes))
    .map(({ item }) => item);
  return `  static const ${prefix}_entry ${name}[] = {\n${formatWrappedList(items, '    ')}\n  };`;
}

export const generateStringSearch = (prefix: string): string => `typedef struct {
  const char *key;
  long value;
} ${prefix}_entry;

/* Returns the value of key, or 0 if it is absent. The entries are sorted by key. */
static inline long ${prefix}_search(const ${prefix}_entry *entries, long count, const char *key) {
  for (long low = 0, high = count; low < high;) {
    const long middle = (low + high) / 2;
    const int order = strcmp(key, entries[middle].key);
    if (order == 0) return entries[middle].value;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return 0;
}`;

/** Generates `PREFIX_find_words_N` for the Nth text column, counted from 0. */
export function generateWordSearch(
  { columns, alphabet, missingTokens }: ExportProgram,
  prefix: string,
  floatType: string,
): CDeclarations {
  if (!alphabet) return { code: '', flashBytes: 0 };
  const { wordRanges } = alphabet;
  const vocabularies = columns.map(getWords).filter(({ length }) => length > 0);
  const toEntries = (keys: readonly string[]) => keys.map((key, index): StringEntry => [key, index + 1]);
  const uppercaseEntries = listUppercaseEntries(alphabet);
  // Each table has the key '', because C has no empty arrays.
  const tables = {
    missing_tokens: toEntries(missingTokens),
    uppercase: toEntries(['', ...uppercaseEntries.map(([character]) => character)]),
  };
  const lowercaseItems = ['', '', ...uppercaseEntries.map(([, lowercase]) => lowercase)];
  const maxWordBytes = vocabularies.flat().reduce((max, word) => Math.max(max, Buffer.byteLength(word)), 0);
  const formatSearch = (name: keyof typeof tables, key: string) =>
    `${prefix}_search(${name}, ${tables[name].length}, ${key})`;
  const columnFunctions = vocabularies.map(
    (
      words,
      index,
    ) => `static inline void ${prefix}_find_words_${index}(const char *text, ${floatType} *flags) {
${declareStringTable(prefix, 'words', toEntries(words))}
  ${prefix}_find_words(text, words, ${words.length}, flags);
}`,
  );
  const code = `/* Copies the first UTF-8 character of text to character. Returns whether it can be part of a longer word. */
static inline int ${prefix}_read_character(const char *text, char character[${MAX_UTF8_CHARACTER_BYTES + 1}]) {
  static const uint16_t word_ranges[][2] = {
${formatWrappedList(
  wordRanges.map((range) => `{${range.map((codePoint) => `0x${codePoint.toString(16)}`).join(', ')}}`),
  '    ',
)}
  };
  const unsigned char *bytes = (const unsigned char *)text;
  const int expected_length = bytes[0] < 0xc0 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
  long code_point = expected_length == 1 ? bytes[0] : bytes[0] & (0x7f >> expected_length);
  int length = 1;
  while (length < expected_length && (bytes[length] & 0xc0) == 0x80) code_point = code_point << 6 | (bytes[length++] & 0x3f);
  memcpy(character, text, (size_t)length);
  character[length] = 0;
  for (int i = 0; i < ${wordRanges.length} && length == expected_length; i++)
    if (code_point >= word_ranges[i][0] && code_point <= word_ranges[i][1]) return 1;
  return 0;
}

/* Sets the flag of each of the words that occurs in text. */
static inline void ${prefix}_find_words(const char *text, const ${prefix}_entry *words, long word_count, ${floatType} *flags) {
${Object.entries(tables)
  .map(([name, entries]) => declareStringTable(prefix, name, entries))
  .join('\n')}
  static const char *const lowercase[] = {
${formatWrappedList(lowercaseItems.map(toCStringLiteral), '    ')}
  };
  if (!text || ${formatSearch('missing_tokens', 'text')}) return;
  while (*text) {
    /* A token that fills the buffer is longer than every word. */
    char token[${maxWordBytes + MAX_UTF8_CHARACTER_BYTES + 1}] = "", character[${MAX_UTF8_CHARACTER_BYTES + 1}];
    const int is_run = ${prefix}_read_character(text, character);
    do {
      const long index = ${formatSearch('uppercase', 'character')};
      if (strlen(token) <= ${maxWordBytes}) strcat(token, index ? lowercase[index] : character);
      text += strlen(character);
    } while (is_run && ${prefix}_read_character(text, character));
    const long word_number = ${prefix}_search(words, word_count, token);
    if (word_number) flags[word_number - 1] = 1;
  }
}

${columnFunctions.join('\n\n')}

`;
  const strings = [missingTokens, uppercaseEntries.flat(), vocabularies.flat()].flat();
  const flashBytes = strings.reduce((sum, text) => sum + Buffer.byteLength(text) + 1 + ENTRY_BYTES, 0);
  return { code, flashBytes };
}
