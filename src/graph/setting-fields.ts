import { getChildNode, getSchemaNode, type SchemaNode } from '../document/schema-lookup';
import { STEP_ACTIVATION_KEYS, type Layer } from '../model/architecture';
import { DEFAULT_LAYER_KIND, getLayerType, toExplicitKind } from '../model/layers';
import type { DocumentPath } from '../util/diagnostics';
import { formatIdentifier } from '../util/setting-labels';
import type { SettingFieldView } from './types';

const ADVANCED_LAYER_KEYS = ['inputShape', 'padding', 'epsilon', 'levels'];

function getFieldKind(node: SchemaNode): SettingFieldView['kind'] {
  if (node.type === 'string') return 'text';
  if (node.type === 'number' || node.type === 'integer') return 'number';
  const itemType = getChildNode(node, 0)?.type;
  if (itemType === 'string') return 'names';
  if (itemType === 'array') return 'pairs';
  if (itemType) return node.anyOf ? 'numberOrNumbers' : 'numbers';
  return node.anyOf?.some(({ type }) => type === 'object') ? 'numbersByName' : 'scalar';
}

/** Removes the "For sgd:" of `description`, since a field appears only where it applies, and spells out keys. */
const formatHelp = (description: string): string =>
  description
    .replace(/^For [\w ]+: (.)/, (_, initial: string) => initial.toUpperCase())
    .replace(/\b[a-z]+[A-Z]\w+/g, formatIdentifier)
    .replaceAll('`from`', '“reads from”');

/** Builds a field for each setting that the schema defines under `path`. */
export function buildSettingFields(
  path: DocumentPath,
  explicitValues: Record<string, unknown>,
  effectiveValues: Record<string, unknown>,
  getTier: (key: string) => SettingFieldView['tier'],
): SettingFieldView[] {
  const { properties = {}, required = [] } = getSchemaNode(path) ?? {};
  return Object.entries(properties).map(([key, node = {}]) => ({
    path: [...path.map(String), key],
    tier: getTier(key),
    isRequired: required.includes(key),
    help: formatHelp(node.description ?? ''),
    kind: key === 'delimiter' ? key : getFieldKind(node),
    choices: node.type === 'boolean' ? [true, false] : node.enum,
    choiceDescriptions: node.enumDescriptions,
    explicitValue: explicitValues[key],
    effectiveValue: effectiveValues[key],
  }));
}

/** Returns the default that `help` ends with, if that is a single number or word. */
const findDocumentedDefault = (help: string): string | undefined => /Default: ([\w.-]+)$/.exec(help)?.[1];

/** Builds the `kind` field and the fields specific to the layer's type and activation. */
export function buildLayerFields({ kind, activation, settings }: Layer): SettingFieldView[] {
  const keys = [
    'kind',
    ...Object.keys(getLayerType({ kind }).settingsShape),
    ...(activation === 'step' ? STEP_ACTIVATION_KEYS : []),
  ];
  const allFields = buildSettingFields(
    ['layers', 0],
    { ...settings, kind: toExplicitKind(kind) },
    { kind: DEFAULT_LAYER_KIND },
    (key) => (ADVANCED_LAYER_KEYS.includes(key) ? 'advanced' : 'primary'),
  );
  return keys
    .flatMap((key) => allFields.filter(({ path }) => path[2] === key))
    .map((field) => ({
      ...field,
      effectiveValue: field.effectiveValue ?? findDocumentedDefault(field.help) ?? 'automatic',
    }));
}
