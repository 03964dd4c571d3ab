export const omitIfEmpty = <T extends object>(value: T): T | undefined =>
  Object.values(value).some((member) => member !== undefined) ? value : undefined;

/** Returns a copy of `section` with `value` at the given path. Removes sections that become empty. */
export function setNestedValue(
  section: object | undefined,
  [key, ...rest]: readonly string[],
  value: unknown,
): object | undefined {
  const subsection = (section as Record<string, object | undefined> | undefined)?.[key];
  return omitIfEmpty({
    ...section,
    [key]: rest.length > 0 ? setNestedValue(subsection, rest, value) : value,
  });
}
