// Formats the values of settings for tables in the editor.

import { formatIdentifier } from './setting-labels';

/** The settings whose values are identifiers with a label, and never the user's own text. */
const LABELLED_KEYS = ['algorithm', 'loss', 'schedule', 'precision', 'data.scale', 'data.dateOrder'];

/** Formats a JSON value without quotes or brackets. Strings are returned unchanged. */
export function formatSettingText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object' || value === null) return String(value);
  const items = Array.isArray(value)
    ? value.map(formatSettingText)
    : Object.entries(value).map(([key, member]) => `${key}: ${formatSettingText(member)}`);
  return items.map((item) => item || '(empty)').join(', ') || 'none';
}

/** Formats the value of the setting `key`, such as `algorithm` or `data.ignore`. */
export const formatSettingValue = (key: string, value: unknown): string =>
  LABELLED_KEYS.includes(key) ? formatIdentifier(String(value)) : formatSettingText(value);

export type SettingTexts = Readonly<Record<string, string | undefined>>;

/** Returns the keys whose values are not the same in all `rows`, in order of first occurrence. */
export function findDifferingKeys(rows: readonly SettingTexts[]): string[] {
  const keys = new Set(rows.flatMap((row) => Object.keys(row)));
  return [...keys].filter((key) => rows.some((row) => row[key] !== rows[0][key]));
}
