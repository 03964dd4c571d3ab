/** Keys whose string values come from a fixed set that scripts may compare with. */
const ENUM_KEYS = new Set([
  'activation',
  'algorithm',
  'changed',
  'ending',
  'key',
  'kind',
  'level',
  'origin',
  'scope',
  'status',
  'task',
]);

/**
 * Lists the distinct key paths of a JSON value with their types, such as `.rows.test: number`.
 * All elements of an array share the path `[]`. An enum adds its value: `.ending = epochs`.
 */
export function listKeyPaths(root) {
  const entries = new Set<string>();
  function visitValue(value, path, key) {
    const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
    entries.add(`${path || '.'}: ${type}`);
    if (type === 'string' && ENUM_KEYS.has(key)) entries.add(`${path} = ${value}`);
    if (type === 'array') for (const element of value) visitValue(element, `${path}[]`, key);
    if (type === 'object')
      for (const [childKey, child] of Object.entries(value))
        visitValue(child, `${path}.${childKey}`, childKey);
  }
  visitValue(root, '', '');
  return [...entries].sort();
}
