import type { DocumentPath } from '../util/diagnostics';
import { buildJsonSchema } from './schema';

export interface SchemaNode {
  readonly description?: string;
  readonly type?: string | string[];
  readonly const?: string | number | boolean;
  readonly enum?: (string | number)[];
  readonly enumDescriptions?: string[];
  readonly anyOf?: SchemaNode[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: number;
  readonly exclusiveMaximum?: number;
  readonly minLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly properties?: Partial<Record<string, SchemaNode>>;
  readonly required?: string[];
  readonly additionalProperties?: SchemaNode | false;
  /** An array for a tuple. */
  readonly items?: SchemaNode | SchemaNode[];
}

let rootSchema: SchemaNode | undefined;

/** For a union, returns the child of the first alternative that has one. */
export function getChildNode(parent: SchemaNode | undefined, key: string | number): SchemaNode | undefined {
  const { anyOf, items, properties, additionalProperties } = parent ?? {};
  if (anyOf) return anyOf.map((alternative) => getChildNode(alternative, key)).find(Boolean);
  if (typeof key === 'number') return Array.isArray(items) ? items[key] : items;
  return properties?.[key] ?? (additionalProperties || undefined);
}

/** Returns the JSON Schema node for `path`, or undefined if there is none. */
export const getSchemaNode = (path: DocumentPath): SchemaNode | undefined =>
  path.reduce(getChildNode, (rootSchema ??= buildJsonSchema()));
