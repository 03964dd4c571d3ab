import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import { formatDocumentPath, type Diagnostic, type DocumentPath, type TextRange } from '../util/diagnostics';
import { getErrorMessage, InputError, MlpError } from '../util/errors';
import { getLineAndColumn } from './json';

const MAX_HIGHLIGHT_LENGTH = 100;

function findNearestNode(root: Node, path: DocumentPath): Node {
  const node = findNodeAtLocation(root, [...path]) ?? findNearestNode(root, path.slice(0, -1));
  return node.parent?.type === 'property' ? node.parent : node;
}

function findRange(path: DocumentPath, text: string): TextRange {
  const root = path.length > 0 ? parseTree(text) : undefined;
  if (!root) return { line: 1, column: 1 };
  const node = findNearestNode(root, path);
  // For a long value, highlight only its key or its first line.
  const { length } =
    node.type === 'property' && node.length > MAX_HIGHLIGHT_LENGTH ? (node.children?.[0] ?? node) : node;
  const [highlightedText] = text
    .slice(node.offset, node.offset + Math.min(length, MAX_HIGHLIGHT_LENGTH))
    .split(/\r?\n/);
  return { ...getLineAndColumn(text, node.offset), length: highlightedText.length };
}

/** Converts a thrown error. One that concerns the document gets its range in `text`, and its message names the key. */
export function toDiagnostic(error: unknown, text: string): Diagnostic {
  const code = error instanceof MlpError ? error.code : 'internal-error';
  const diagnostic = { code, severity: 'error', message: getErrorMessage(error) } as const;
  if (!(error instanceof InputError)) return diagnostic;
  const { path, offset } = error;
  if (offset !== undefined) return { ...diagnostic, range: getLineAndColumn(text, offset) };
  if (!path) return diagnostic;
  const prefix = path.length > 0 ? `${formatDocumentPath(path)}: ` : '';
  return { ...diagnostic, message: prefix + diagnostic.message, path, range: findRange(path, text) };
}

/** Formats as `name:line:column: message`, or the message alone if it has no range. */
export function formatDiagnostic({ message, range }: Diagnostic, documentName: string): string {
  return range ? `${documentName}:${range.line}:${range.column}: ${message}` : message;
}
