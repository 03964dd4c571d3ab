// Describes in words the values that a schema node accepts.

import { formatCount } from '../util/format';
import { pluralize } from '../util/text';
import type { SchemaNode } from './schema-lookup';

const formatBound = (bound: number): string => (Number.isInteger(bound) ? formatCount(bound) : String(bound));

function describeRange({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: SchemaNode): string {
  // Zod bounds every integer by the safe range.
  const [min, max] = [minimum, maximum].map((bound) =>
    bound === undefined || Math.abs(bound) === Number.MAX_SAFE_INTEGER ? undefined : formatBound(bound),
  );
  if (exclusiveMinimum !== undefined) return ` above ${exclusiveMinimum}${max ? ` and up to ${max}` : ''}`;
  if (min === undefined) return '';
  if (exclusiveMaximum !== undefined) return ` from ${min} to below ${exclusiveMaximum}`;
  return max === undefined ? ` of at least ${min}` : ` from ${min} to ${max}`;
}

function describeList({ items, minItems, maxItems }: SchemaNode): string {
  const [min, max] = Array.isArray(items) ? [items.length, items.length] : [minItems, maxItems];
  if (max === undefined) return min ? `a list of at least ${pluralize(min, 'value')}` : 'a list';
  return `a list of ${min === max ? '' : min ? `${min} to ` : 'at most '}${pluralize(max, 'value')}`;
}

/** Returns a noun phrase such as "a number from 0 to below 1". */
export function describeSchemaNode(node: SchemaNode): string {
  const alternatives = Array.isArray(node.type) ? node.type.map((type) => ({ type })) : node.anyOf;
  if (alternatives) return alternatives.map(describeSchemaNode).join(', or ');
  if (node.const !== undefined) return JSON.stringify(node.const);
  if (node.enum) return `one of ${node.enum.map((value) => JSON.stringify(value)).join(', ')}`;
  switch (node.type) {
    case 'integer':
      return `a whole number${describeRange(node)}`;
    case 'number':
      return `a number${describeRange(node)}`;
    case 'string':
      return node.minLength ? 'text that is not empty' : 'text';
    case 'boolean':
      return 'true or false';
    case 'array':
      return describeList(node);
    case 'null':
      return 'null';
    default:
      return 'an object';
  }
}
