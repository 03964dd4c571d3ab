// Detects columns of group IDs (batch, run, subject), in which new rows are expected to have new values.

export const MIN_GROUP_COUNT = 8;
const GROUP_NAME_PATTERN =
  /(?:^|[^a-z])(?:batch|lot|subject|patient|participant|specimen|animal|plate|wafer|session|run|trial)(?:[ _-]?(?:id|no|nr|number|code|#))?\.?$/i;
/** A prefix followed by a number, as in "B017" or "run-2024-3". */
const SERIAL_ID_PATTERN = /^(\p{L}+)[ #._-]*\d[\d./_-]*$/u;

const getSerialPrefix = (value: string) => SERIAL_ID_PATTERN.exec(value)?.[1];

/** Returns the prefix of `values` if all are serial IDs with the same one. */
export function findSerialPrefix(values: readonly string[]): string | undefined {
  const prefix = getSerialPrefix(values[0]);
  return values.every((value) => getSerialPrefix(value) === prefix) ? prefix : undefined;
}

/**
 * A group column has at least `MIN_GROUP_COUNT` values, and either a name that matches `GROUP_NAME_PATTERN`
 * or serial IDs with one prefix.
 * @returns A predicate for whether a new value could be a group ID, or undefined for any other column.
 */
export function detectGroupColumn(
  column: string,
  values: readonly string[],
): ((value: string) => boolean) | undefined {
  if (values.length < MIN_GROUP_COUNT) return undefined;
  if (GROUP_NAME_PATTERN.test(column)) return () => true;
  const prefix = findSerialPrefix(values);
  return prefix === undefined ? undefined : (value) => getSerialPrefix(value) === prefix;
}
