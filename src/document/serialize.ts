// Format-preserving serialization: the original text is kept wherever a value is unchanged.

import { parseTree, type Node } from 'jsonc-parser';
import { checkLimit, formatMegabytes } from '../util/limits';

export interface TextEdit {
  readonly offset: number;
  readonly length: number;
  readonly content: string;
}

interface FormattingContext {
  readonly text: string;
  readonly indentUnit: string;
  readonly newline: string;
}

/** An object's property or an array's element. */
interface Member {
  readonly key?: string;
  readonly value: unknown;
}

interface ParsedMember {
  readonly key?: string;
  readonly node: Node;
  readonly value: Node;
}

const MAX_INLINE_OBJECT_LENGTH = 180;

const isContainer = (value: unknown): value is object => typeof value === 'object' && value !== null;
const getEndOffset = (node: Node): number => node.offset + node.length;
const formatKeyPrefix = (key?: string): string => (key === undefined ? '' : `${JSON.stringify(key)}: `);

function getMembers(value: object): Member[] {
  if (Array.isArray(value)) return value.map((element: unknown) => ({ value: element }));
  return Object.entries(value).flatMap(([key, property]: [string, unknown]) =>
    property === undefined ? [] : { key, value: property },
  );
}

function getParsedMembers({ children = [] }: Node): ParsedMember[] {
  return children.map((node) => {
    if (node.type !== 'property') return { node, value: node };
    const [key, value] = node.children ?? [];
    return { key: key.value as string, node, value };
  });
}

/** Arrays of primitives and short objects take one line, which gives one line per neuron, column or score. */
function formatContainer(
  value: object,
  parts: string[],
  indent: string,
  { indentUnit, newline }: FormattingContext,
): string {
  const isArray = Array.isArray(value);
  const joined = parts.join(', ');
  const fitsOnOneLine = isArray
    ? !value.some(isContainer)
    : !joined.includes('\n') && joined.length <= MAX_INLINE_OBJECT_LENGTH;
  if (fitsOnOneLine) return isArray ? `[${joined}]` : joined ? `{ ${joined} }` : '{}';
  const lines = parts.map((part) => newline + indent + indentUnit + part).join(',') + newline + indent;
  return isArray ? `[${lines}]` : `{${lines}}`;
}

function printValue(value: unknown, indent: string, style: FormattingContext): string {
  if (!isContainer(value)) return Object.is(value, -0) ? '-0' : JSON.stringify(value);
  const parts = getMembers(value).map(
    (member) => formatKeyPrefix(member.key) + printValue(member.value, indent + style.indentUnit, style),
  );
  return formatContainer(value, parts, indent, style);
}

function getLineIndent(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

/**
 * Matches each member to an old one: by key, else by `name` (layers) or `column` (encodings), else by index.
 */
function matchMembers(members: Member[], oldMembers: ParsedMember[]): (ParsedMember | undefined)[] {
  const isIdentityKey = ({ key }: { key?: string }) => key === 'name' || key === 'column';
  const byIdentity = new Map(
    oldMembers.map((member) => [
      member.key ?? (getParsedMembers(member.value).find(isIdentityKey)?.value.value as unknown),
      member,
    ]),
  );
  return members.map(({ key, value }, index) => {
    if (key !== undefined) return byIdentity.get(key);
    const identity =
      isContainer(value) && !Array.isArray(value) ? getMembers(value).find(isIdentityKey)?.value : undefined;
    return (identity === undefined ? undefined : byIdentity.get(identity)) ?? oldMembers.at(index);
  });
}

/** Whether the node equals `value`, for primitives and nested arrays of them. False for objects. */
const isNodeEqual = ({ type, value: nodeValue, children }: Node, value: unknown): boolean =>
  !children
    ? Object.is(nodeValue, value)
    : type === 'array' &&
      Array.isArray(value) &&
      value.length === children.length &&
      children.every((child, index) => isNodeEqual(child, value[index]));

function renderNode(node: Node, value: unknown, indent: string, style: FormattingContext): string {
  const { text } = style;
  const source = text.slice(node.offset, getEndOffset(node));
  if (isNodeEqual(node, value)) return source;
  if (!isContainer(value)) return printValue(value, indent, style);
  const members = getMembers(value);
  const oldMembers = getParsedMembers(node);
  if (node.type !== (Array.isArray(value) ? 'array' : 'object')) return printValue(value, indent, style);
  if (oldMembers.length === 0 || members.length === 0)
    return oldMembers.length === members.length ? source : printValue(value, indent, style);

  const getSeparator = (index: number) =>
    text.slice(getEndOffset(oldMembers[index - 1].node), oldMembers[index].node.offset);
  const opening = text.slice(node.offset, oldMembers[0].node.offset);
  const closing = text.slice(getEndOffset(oldMembers[oldMembers.length - 1].node), getEndOffset(node));
  const wasOneLine = !source.includes('\n');
  const innerIndent = opening.includes('\n')
    ? getLineIndent(text, oldMembers[0].node.offset)
    : indent + style.indentUnit;

  const parts = matchMembers(members, oldMembers).map((previous, index) => {
    const { key, value: member } = members[index];
    if (!previous) return formatKeyPrefix(key) + printValue(member, innerIndent, style);
    return (
      text.slice(previous.node.offset, previous.value.offset) +
      renderNode(previous.value, member, innerIndent, style)
    );
  });
  if (wasOneLine && parts.some((part) => part.includes('\n')))
    return formatContainer(value, parts, indent, style);

  const defaultSeparator =
    oldMembers.length > 1
      ? getSeparator(oldMembers.length - 1).replace(/\n\s*\n/, '\n')
      : `,${opening.includes('\n') ? opening.slice(1) : ' '}`;
  const getPrefix = (index: number) =>
    index === 0 ? opening : index < oldMembers.length ? getSeparator(index) : defaultSeparator;
  return parts.map((part, index) => getPrefix(index) + part).join('') + closing;
}

function formatDocument(text: string, value: object): string {
  const style = {
    text,
    indentUnit: /^[ \t]+/m.exec(text)?.[0] ?? '  ',
    newline: text.includes('\r\n') ? '\r\n' : '\n',
  };
  const root = parseTree(text);
  if (root)
    return text.slice(0, root.offset) + renderNode(root, value, '', style) + text.slice(getEndOffset(root));
  const lines = getMembers(value).map(
    (member) =>
      style.indentUnit + formatKeyPrefix(member.key) + printValue(member.value, style.indentUnit, style),
  );
  return `{\n${lines.join(',\n')}\n}\n`;
}

/**
 * Serializes `value` in the formatting of `text`, which is valid JSON or empty. Throws if the result exceeds
 * the document size limit.
 */
export function serializeDocument(text: string, value: object): string {
  const serialized = formatDocument(text, value);
  const byteCount = Buffer.byteLength(serialized);
  checkLimit('documentBytes', byteCount, `The document would be ${formatMegabytes(byteCount)}`, []);
  return serialized;
}

/**
 * Returns the longest matching length up to `maxLength`. Large strides come first, for texts of megabytes.
 */
function measureCommonLength(maxLength: number, isRangeEqual: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const stride of [65_536, 256, 1])
    while (length + stride <= maxLength && isRangeEqual(length, length + stride)) length += stride;
  return length;
}

/** Returns the shortest single replacement that turns `before` into `after`. */
export function computeTextEdit(before: string, after: string): TextEdit {
  const minLength = Math.min(before.length, after.length);
  const areSlicesEqual = (getSlice: (text: string) => string) => getSlice(before) === getSlice(after);
  let start = measureCommonLength(minLength, (from, to) => areSlicesEqual((text) => text.slice(from, to)));
  let suffixLength = measureCommonLength(minLength - start, (from, to) =>
    areSlicesEqual((text) => text.slice(-to, text.length - from)),
  );
  // An edit must not split a CRLF or a surrogate pair.
  if (/[\r\ud800-\udbff]/.test(before.charAt(start - 1))) start--;
  if (suffixLength > 0 && /[\n\udc00-\udfff]/.test(before[before.length - suffixLength])) suffixLength--;
  return {
    offset: start,
    length: before.length - suffixLength - start,
    content: after.slice(start, after.length - suffixLength),
  };
}

export const computeDocumentEdit = (text: string, value: object): TextEdit =>
  computeTextEdit(text, serializeDocument(text, value));
