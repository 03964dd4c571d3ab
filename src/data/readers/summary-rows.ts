// Detects summary rows below a table. Labels such as "Average" and "Max" may also be category values.

import { isNumericText } from '../parsing/censored-values';
import { createMissingValueRule } from '../parsing/tokens';

const TOTAL_PATTERN = /^(?:(?:grand )?totals?|sum|summe|gesamt)$/;
const STATISTIC_PATTERN =
  /^(?:(?:overall |grand )?(?:averages?|avg|means?)|median|(?:std?|standard) ?dev(?:iation)?|std|variance|mittelwert|durchschnitt|standardabweichung|moyenne|promedio)$/;
/** These are also names and abbreviations, so they mark a summary only together with another label. */
const AMBIGUOUS_LABEL_PATTERN = /^(?:min(?:imum)?|max(?:imum)?|range|count|n|sd|sem?|cv|rsd|var)$/;
const MAX_LABEL_LENGTH = 30;
const MAX_TOTAL_ROWS = 2;
const { isMissingUnlessCategory: isMissing } = createMissingValueRule();

/**
 * Returns the normalized label of a possible summary row. A statistic's other cells must be numeric or
 * missing.
 */
export function parseSummaryLabel(cells: readonly string[]): string | undefined {
  const column = cells.findIndex((cell) => cell.trim() !== '');
  if (cells[column].length > MAX_LABEL_LENGTH) return undefined;
  const label = cells[column].toLowerCase().replace(/[.:]/g, '').trim();
  if (TOTAL_PATTERN.test(label)) return label;
  if (!STATISTIC_PATTERN.test(label) && !AMBIGUOUS_LABEL_PATTERN.test(label)) return undefined;
  const remainingCells = cells.slice(column + 1).map((cell) => cell.trim());
  return remainingCells.every((cell) => isMissing(cell) || isNumericText(cell)) ? label : undefined;
}

export const isTotalLabel = (label: string): boolean => TOTAL_PATTERN.test(label);

/**
 * Returns how many of the trailing rows, counted from the first, are data rather than a footer.
 * @param labels The `parseSummaryLabel` result of each trailing row, or undefined for a footnote.
 * @param dataRowLabels The labels that also occur in rows followed by data.
 */
export function countLeadingDataRows(
  labels: readonly (string | undefined)[],
  dataRowLabels: ReadonlySet<string>,
): number {
  const labelCounts = new Map<string, number>();
  for (const label of labels)
    if (label !== undefined) labelCounts.set(label, (labelCounts.get(label) ?? 0) + 1);
  const isCategory = (label: string) =>
    isTotalLabel(label)
      ? (labelCounts.get(label) ?? 0) > MAX_TOTAL_ROWS
      : labelCounts.get(label) !== 1 ||
        dataRowLabels.has(label) ||
        (AMBIGUOUS_LABEL_PATTERN.test(label) && labelCounts.size === 1);
  return labels.findLastIndex((label) => label !== undefined && isCategory(label)) + 1;
}
