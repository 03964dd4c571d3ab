// Control characters in user text could move a terminal's cursor, or end or reorder a line of generated code.

const CONTROL_CHARACTER_PATTERN = /(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

export const replaceControlCharacters = (text: string): string =>
  text.replace(CONTROL_CHARACTER_PATTERN, '\uFFFD');

/**
 * Serializes `value` as JSON with control characters escaped. Its strings are valid JavaScript and Python.
 */
export const toEscapedJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    CONTROL_CHARACTER_PATTERN,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Replaces each character that could start a link, image, formula or other markup with a numeric entity. */
export const escapeMarkdown = (text: string): string =>
  text.replace(
    /[!#$&*<>[\\\]^_`{|}~@\r\n]|:(?! )|(?<=www)\./gi,
    (character) => `&#${character.charCodeAt(0)};`,
  );

/** Matches a cell that a spreadsheet would evaluate as a formula. A signed number does not match. */
export const SPREADSHEET_FORMULA_PATTERN = /^(?:[=@\t\r]|[+-](?![\d.,\s]*(?:e[+-]?\d+)?%?$))/i;
