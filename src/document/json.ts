import { printParseErrorCode, visit, type JSONVisitor } from 'jsonc-parser';
import { getErrorMessage, InputError } from '../util/errors';
import { quoteString } from '../util/text';

/** Prevents stack overflow in code that traverses the parsed value recursively. */
const MAX_NESTING_DEPTH = 100;
const [QUOTE, BACKSLASH, OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = Buffer.from('"\\[]{}');

function checkNesting(text: string): void {
  let depth = 0;
  let isQuoted = false;
  for (let offset = 0; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code === QUOTE) isQuoted = !isQuoted;
    else if (isQuoted) offset += Number(code === BACKSLASH);
    else if (code === CLOSE_BRACKET || code === CLOSE_BRACE) depth = Math.max(0, depth - 1);
    else if ((code === OPEN_BRACKET || code === OPEN_BRACE) && ++depth > MAX_NESTING_DEPTH)
      throw new InputError(
        'limit-exceeded',
        `The JSON is nested past the limit of ${MAX_NESTING_DEPTH} levels.`,
        offset,
      );
  }
}

/** Parses strict JSON. Throws an `InputError` with the text offset of the error. */
export function parseJson(text: string): unknown {
  checkNesting(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    const onError: JSONVisitor['onError'] = (code, offset, length) => {
      const cause = printParseErrorCode(code)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
      const tokenText = cause.startsWith('invalid')
        ? ` ${quoteString(text.slice(offset, offset + length))}`
        : '';
      throw new InputError('invalid-json', `Invalid JSON: ${cause}${tokenText}.`, offset);
    };
    visit(text, { onError }, { disallowComments: true });
    throw new InputError('invalid-json', `Invalid JSON: ${getErrorMessage(error)}.`, 0);
  }
}

export function getLineAndColumn(text: string, offset: number): { line: number; column: number } {
  let [line, start] = [1, 0];
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', start))
    [line, start] = [line + 1, end + 1];
  return { line, column: offset - start + 1 };
}
