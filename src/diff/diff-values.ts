/** `before` or `after` is undefined if that version lacks the setting. The keys are part of `--json`. */
export interface ValueChange {
  readonly key: string;
  readonly before?: unknown;
  readonly after?: unknown;
}

/** Serializes `value` with sorted object keys. */
export const toCanonicalJson = (value: unknown): string | undefined =>
  JSON.stringify(value, (_, member: unknown) =>
    member && typeof member === 'object' && !Array.isArray(member)
      ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)))
      : member,
  );

export function diffObjects(before: object = {}, after: object = {}): ValueChange[] {
  const [beforeValues, afterValues] = [before, after].map(
    (object) => new Map<string, unknown>(Object.entries(object)),
  );
  return [...new Set([...afterValues.keys(), ...beforeValues.keys()])]
    .map((key) => ({ key, before: beforeValues.get(key), after: afterValues.get(key) }))
    .filter((change) => toCanonicalJson(change.before) !== toCanonicalJson(change.after));
}
