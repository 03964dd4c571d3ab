import type * as z from 'zod';
import { checkLayerCount } from '../model/architecture';
import type { DocumentPath } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { checkLimit, formatMegabytes } from '../util/limits';
import { formatSuggestion, quoteString } from '../util/text';
import { describeSchemaNode } from './describe-schema';
import { parseJson } from './json';
import { documentSchema, FORMAT_VERSION, layerSchema, type NetworkDocument } from './schema';
import { getSchemaNode } from './schema-lookup';

export const DOCUMENT_SUFFIX = '.mlp.json';
const MAX_FULL_VALIDATION_LENGTH = 100_000;

export const getSchemaKeys = (path: DocumentPath): string[] =>
  Object.keys(getSchemaNode(path)?.properties ?? {});

function toInputError(issue: z.core.$ZodIssue, outerPath: DocumentPath = []): InputError {
  const path = [...outerPath, ...(issue.path as DocumentPath)];
  if (issue.code === 'invalid_union') {
    const nestedIssue = issue.errors.flat().find((branchIssue) => branchIssue.path.length > 0);
    // Prefer a union branch whose type matches but whose value does not, such as a misspelled name or an
    // empty list.
    const bestIssue =
      nestedIssue ??
      issue.errors.flat().find(({ code }) => code === 'too_small' || code === 'too_big') ??
      issue.errors
        .flat()
        .find(
          (branchIssue) =>
            branchIssue.code === 'invalid_value' &&
            branchIssue.values.length > 1 &&
            typeof branchIssue.input === 'string',
        );
    if (bestIssue) return toInputError(bestIssue, path);
  }
  if (issue.code === 'unrecognized_keys') {
    const [key] = issue.keys;
    return new InputError(
      'unknown-key',
      `Unknown key ${quoteString(key)}. ${formatSuggestion(key, getSchemaKeys(path))}`,
      [...path, key],
    );
  }
  if (issue.input === undefined) {
    const purpose = getSchemaNode(path)?.description?.replace(/^./, (initial) => initial.toLowerCase());
    return new InputError('missing-key', `Missing required key${purpose ? ` (${purpose})` : ''}.`, path);
  }
  if (issue.code === 'invalid_value' && typeof issue.input === 'string') {
    return new InputError(
      'invalid-value',
      `Unknown value ${quoteString(issue.input)}. ${formatSuggestion(issue.input, issue.values.map(String))}`,
      path,
    );
  }
  // A message that the schema itself supplies begins with "Expected". Zod's own are replaced.
  const node = issue.message.startsWith('Expected') ? undefined : getSchemaNode(path);
  return new InputError(
    'invalid-value',
    node ? `Expected ${describeSchemaNode(node)}.` : `${issue.message}.`,
    path,
  );
}

export function parseDocument(text: string): NetworkDocument {
  const byteCount = Buffer.byteLength(text);
  checkLimit('documentBytes', byteCount, `The document is ${formatMegabytes(byteCount)}`, []);
  if (text.trim() === '') {
    const minimalDocument = '{ "version": 1, "data": { "file": "table.csv", "targets": ["column"] } }';
    throw new InputError(
      'invalid-document',
      `The document is empty. A minimal document is ${minimalDocument}`,
      0,
    );
  }
  const value = parseJson(text);
  const { version, layers } = (value ?? {}) as Record<string, unknown>;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new InputError(
      'unsupported-version',
      `This is format version ${version}, and this MLP Studio reads up to version ${FORMAT_VERSION}. Update MLP Studio.`,
      ['version'],
    );
  }
  if (Array.isArray(layers)) checkLayerCount(layers);
  // Collecting every issue of a long document could take gigabytes.
  const context = { reportInput: true, abortEarly: text.length > MAX_FULL_VALIDATION_LENGTH };
  const { error } = documentSchema.safeParse(value, context);
  // A misspelled key is also reported as a missing key. Prefer the misspelling.
  if (error)
    throw toInputError(error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0]);
  // Return the original value, because Zod's copy reorders the keys.
  return value as NetworkDocument;
}

/** Validates a layer spec that is not yet in a document. An error's path has the layer index 0. */
export function validateLayerSpec(spec: object): void {
  const { error } = layerSchema.safeParse(spec, { reportInput: true });
  if (error) throw toInputError(error.issues[0], ['layers', 0]);
}
