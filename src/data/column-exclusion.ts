// Detects columns that are unusable as inputs: identifiers, free text, and empty or sparse columns.

import { IDENTIFIER_NAME_PATTERN, isSubjectName } from './parsing/column-names';
import { hasRepeatedValues } from './parsing/column-profile';
import { countNonMissing, getColumnValues, getRowCount, type ParsedColumn } from './parsing/parsed-column';

export { IDENTIFIER_NAME_PATTERN };

/** A column with fewer distinct values is never classified as an identifier. */
const MIN_IDENTIFIER_CARDINALITY = 20;
/** A column is sparse if at most this fraction of its cells are non-missing. */
const MAX_SPARSE_FRACTION = 0.1;
const MIN_NON_MISSING_CELLS = 10;
const COUNTER_NAME_PATTERN =
  /^(?:#|index|idx|row|no\.?|nr\.?|unnamed: 0|__index_level_0__)$|(?:^|[\W_])(?:number|no\.?|key)$/i;

export const EXCLUSION_REASON_LABELS = {
  empty: 'empty',
  sparse: 'nearly always blank',
  identifier: 'an identifier',
  freeText: 'free text',
};

export type ExclusionReason = keyof typeof EXCLUSION_REASON_LABELS;

interface Exclusion {
  readonly reason: ExclusionReason;
}

const isIntegerColumn = ({ format, values }: ParsedColumn): boolean =>
  format.type === 'number' &&
  values.every((block) => block.every((value) => Number.isNaN(value) || value % 1 === 0));

function computeValueSpread(column: ParsedColumn) {
  const sorted = getColumnValues(column).sort().subarray(0, countNonMissing(column));
  const distinctCount = sorted.reduce((sum, value, index) => sum + Number(value !== sorted[index - 1]), 0);
  const [min, span] = [sorted[0], sorted[sorted.length - 1] - sorted[0]];
  return { nonMissingCount: sorted.length, distinctCount, min, span, isDense: span < 2 * distinctCount };
}

/** Returns whether the values are unique integers with few gaps between them. */
export function isRowCounter(column: ParsedColumn): boolean {
  const hasRepeatedEntries = column.source.blocks.some(({ codes, numbers }) => numbers.length < codes.length);
  if (hasRepeatedEntries || !isIntegerColumn(column)) return false;
  const { nonMissingCount, distinctCount, isDense } = computeValueSpread(column);
  return distinctCount === nonMissingCount && isDense;
}

/** A category whose values repeat is an input, unless it identifies the subjects of the rows. */
function checkCategoryColumn(column: ParsedColumn): Exclusion | undefined {
  const { format, labels } = column;
  if (labels.length < MIN_IDENTIFIER_CARDINALITY) return undefined;
  const counts = labels.map(() => 0);
  for (const index of getColumnValues(column)) if (!Number.isNaN(index)) counts[index]++;
  const isSubject = IDENTIFIER_NAME_PATTERN.test(format.column) && isSubjectName(format.column);
  return isSubject || !hasRepeatedValues(counts) ? { reason: 'identifier' } : undefined;
}

/** Version 1 has no text type, and excludes every named identifier. */
function checkTextColumn(column: ParsedColumn): Exclusion | undefined {
  const { format, labels } = column;
  const [distinctCount, nonMissingCount] = [labels.length, countNonMissing(column)];
  const isNamedIdentifier = IDENTIFIER_NAME_PATTERN.test(format.column);
  const meanWordCount = labels.reduce((sum, label) => sum + label.split(' ', 20).length, 0) / distinctCount;
  if (meanWordCount >= 4 && distinctCount > Math.max(8, nonMissingCount / 7)) return { reason: 'freeText' };
  if (
    distinctCount < MIN_IDENTIFIER_CARDINALITY ||
    !(isNamedIdentifier || distinctCount > nonMissingCount / 2)
  )
    return undefined;
  return { reason: meanWordCount >= 2 ? 'freeText' : 'identifier' };
}

function checkNumericColumn(column: ParsedColumn, isFirstColumn: boolean): Exclusion | undefined {
  const { column: name } = column.format;
  const [isNamedIdentifier, isNamedCounter] = [
    IDENTIFIER_NAME_PATTERN.test(name),
    COUNTER_NAME_PATTERN.test(name),
  ];
  if (!(isFirstColumn || isNamedIdentifier || isNamedCounter) || !isIntegerColumn(column)) return undefined;
  const { nonMissingCount, distinctCount, min, span, isDense } = computeValueSpread(column);
  if (distinctCount < MIN_IDENTIFIER_CARDINALITY) return undefined;
  const isRowNumber =
    distinctCount === nonMissingCount && span === distinctCount - 1 && (min === 0 || min === 1);
  const isIdentifier =
    isNamedIdentifier || (isNamedCounter ? distinctCount > nonMissingCount / 3 && isDense : isRowNumber);
  return isIdentifier ? { reason: 'identifier' } : undefined;
}

/** Returns undefined if `column` is usable as an input. */
export function detectExclusion(column: ParsedColumn, isFirstColumn: boolean): Exclusion | undefined {
  const nonMissingCount = countNonMissing(column);
  if (nonMissingCount === 0) return { reason: 'empty' };
  if (column.rule?.isIdentifier) return { reason: 'identifier' };
  // Sparse indicators and numbers can be informative, but sparse text with several values is usually
  // comments.
  const isUninformative = nonMissingCount < MIN_NON_MISSING_CELLS || column.labels.length > 1;
  if (isUninformative && nonMissingCount <= MAX_SPARSE_FRACTION * getRowCount(column))
    return { reason: 'sparse' };
  if (column.format.type !== 'category') return checkNumericColumn(column, isFirstColumn);
  return column.inference > 1 ? checkCategoryColumn(column) : checkTextColumn(column);
}
