// Quick fixes for errors in a document.

import { distance } from 'fastest-levenshtein';
import { findNodeAtLocation, getNodeValue, parseTree, type Node } from 'jsonc-parser';
import type { LoadContext } from '../../data/load-table';
import { columnTypeSchema } from '../../document/column-format-schema';
import { getSchemaKeys, parseDocument } from '../../document/parse';
import type { LayerSpec, NetworkDocument } from '../../document/schema';
import { getSchemaNode } from '../../document/schema-lookup';
import { computeTextEdit, serializeDocument, type TextEdit } from '../../document/serialize';
import { validateDocument } from '../../training/validate';
import { DiagnosticCollector, type DocumentPath } from '../../util/diagnostics';
import { InputError } from '../../util/errors';
import { quoteString } from '../../util/text';
import { findCompletionCandidates } from './completion';

const MAX_SUGGESTIONS = 3;

export interface TextQuickFix {
  readonly title: string;
  readonly edit: TextEdit;
}

function suggestSpellingFixes(
  { offset, length, value }: Node,
  validNames: readonly string[],
): TextQuickFix[] {
  const getEditDistance = (name: string) => distance(name.toLowerCase(), String(value).toLowerCase());
  return validNames
    .filter((name) => name !== value)
    .sort((a, b) => getEditDistance(a) - getEditDistance(b))
    .slice(0, MAX_SUGGESTIONS)
    .map((name) => ({
      title: `Change to ${quoteString(name)}`,
      edit: { offset, length, content: JSON.stringify(name) },
    }));
}

function suggestStructuralFixes(
  text: string,
  document: NetworkDocument,
  [section, index, key]: DocumentPath,
): TextQuickFix[] {
  const { data, layers = [], training } = document;
  const createFix = (title: string, changes: object) => ({
    title,
    edit: computeTextEdit(text, serializeDocument(text, { ...document, ...changes })),
  });
  const createLayerFix = (title: string, layerIndex: number, change: LayerSpec) =>
    createFix(title, { layers: layers.with(layerIndex, { ...layers.at(layerIndex), ...change }) });
  if (section === 'data' && (index === 'group' || index === 'time'))
    return [createFix(`Do not split by ${index}`, { data: { ...data, [index]: false } })];
  if (section === 'data' && index === 'positiveClass')
    return [createFix('Use the default positive class', { data: { ...data, positiveClass: undefined } })];
  if (section === 'training' && index === 'loss') {
    return [
      createFix('Use the loss "mse"', { training: { ...training, loss: 'mse' } }),
      ...(layers.length > 0
        ? [createLayerFix('Use the default output activation', -1, { activation: undefined })]
        : []),
    ];
  }
  if (section !== 'layers' || typeof index !== 'number') return [];
  const { weights, units } = layers[index];
  const rowCount = Array.isArray(weights) ? weights.length : undefined;
  if (key === 'units')
    return [
      createLayerFix('Infer "units" from the targets', index, {
        units: undefined,
        weights: undefined,
        bias: undefined,
      }),
    ];
  if (key === 'bias') return [createLayerFix('Remove these biases', index, { bias: undefined })];
  if (key !== 'weights') return [];
  return [
    ...(rowCount && units !== undefined && rowCount !== units
      ? [createLayerFix(`Set "units" to ${rowCount}`, index, { units: rowCount })]
      : []),
    createLayerFix('Remove this layer’s weights', index, {
      weights: undefined,
      bias: undefined,
      units: units ?? rowCount,
    }),
  ];
}

async function findErrorPath(text: string, loadContext: LoadContext): Promise<DocumentPath | undefined> {
  try {
    await validateDocument(parseDocument(text), { ...loadContext, diagnostics: new DiagnosticCollector() });
    return undefined;
  } catch (error) {
    return error instanceof InputError ? error.path : undefined;
  }
}

/** `isMissingFile` is true for an error at `data.file`, which the user must fix by choosing a file. */
export async function provideQuickFixes(
  text: string,
  loadContext: LoadContext,
): Promise<{ fixes: TextQuickFix[]; isMissingFile?: boolean }> {
  const [path, root] = [await findErrorPath(text, loadContext), parseTree(text)];
  if (!path || !root) return { fixes: [] };
  const node = findNodeAtLocation(root, [...path]);
  const keyNode = node?.parent?.type === 'property' ? node.parent.children?.[0] : undefined;
  const keys = getSchemaKeys(path.slice(0, -1));
  if (keyNode && keys.length > 0 && !keys.includes(String(path.at(-1))))
    return { fixes: suggestSpellingFixes(keyNode, keys) };

  // An entry of `data.types` has a column name as its key and a type as its value.
  const enumValues = getSchemaNode(path)?.enum?.map(String);
  const isTypeEntry = path[1] === 'types' && path.length === 3;
  const isKeyMisspelled = isTypeEntry && columnTypeSchema.safeParse(node?.value).success;
  const misspelledNode = isKeyMisspelled ? keyNode : node;
  const validNames =
    isTypeEntry && !isKeyMisspelled
      ? columnTypeSchema.options
      : ((isTypeEntry ? undefined : enumValues) ??
        (await findCompletionCandidates(text, path, loadContext))?.names);
  const isMisspelled =
    misspelledNode?.type === 'string' && validNames && !validNames.includes(String(misspelledNode.value));
  return {
    fixes: [
      ...(isMisspelled ? suggestSpellingFixes(misspelledNode, validNames) : []),
      ...suggestStructuralFixes(text, getNodeValue(root) as NetworkDocument, path),
    ],
    isMissingFile: String(path) === 'data,file',
  };
}
