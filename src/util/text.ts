import { closest, distance } from 'fastest-levenshtein';
import { formatCount } from './format';

export const quoteString = (text: string): string =>
  JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}…` : text);

export const pluralize = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : plural}`;

export function formatTruncatedList(
  items: readonly string[],
  maxCount = 8,
  totalCount = items.length,
): string {
  const listedItems = items.slice(0, maxCount);
  return (
    listedItems.join(', ') +
    (totalCount > listedItems.length ? ` and ${totalCount - listedItems.length} more` : '')
  );
}

/** Edit distance is slow on longer names, which are unlikely to have been typed. */
const MAX_SUGGESTION_INPUT_LENGTH = 200;

/** Suggests the candidate closest to `name`. If none is close, returns `fallback` or lists `candidates`. */
export function formatSuggestion(name: string, candidates: readonly string[], fallback?: string): string {
  if (candidates.length === 0 || name.length > MAX_SUGGESTION_INPUT_LENGTH) return '';
  const caseInsensitiveMatch = candidates.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  const bestMatch = caseInsensitiveMatch ?? closest(name, candidates);
  if (caseInsensitiveMatch ?? distance(name, bestMatch) <= Math.max(2, name.length / 3))
    return `Did you mean ${quoteString(bestMatch)}?`;
  return fallback ?? `Choose from ${formatTruncatedList(candidates.map(quoteString), 16)}.`;
}

export function formatTextTable(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('   ')
        .trimEnd(),
    )
    .join('\n');
}
