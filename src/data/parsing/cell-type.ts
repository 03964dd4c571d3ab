// Infers the type that a column's cells have by their syntax alone.

import type { ColumnType, InferenceVersion } from '../../document/schema';
import { forEachDictionaryEntry, hasOnlyPlainNumbers } from '../table/dictionary';
import type { Column } from '../table/table';
import { isCensoredValue, isNumericText } from './censored-values';
import { convertSerialDate, parseDate } from './dates';
import { parseInfinity } from './numbers';
import { isBooleanTokenSet, parseBoolean, type MissingValueRule } from './tokens';

/** The minimum fraction of non-missing cells that must parse as a type for the column to get that type. */
const MIN_TYPE_FRACTION = 0.8;
/**
 * Up to this cardinality, non-numeric cells such as "3+" make a numeric column categorical if they exceed
 * `MIN_LEVEL_FRACTION` of its cells.
 */
const MAX_DISCRETE_LEVELS = 10;
const MIN_LEVEL_FRACTION = 0.05;
/** The scan stops at this many entries that are neither number nor date, if they are the majority. */
const MAX_NON_NUMERIC_ENTRIES = 2000;

export type CellType = Exclude<ColumnType, 'text'> | 'empty';

export function inferCellType(
  column: Column,
  missingRule: MissingValueRule,
  inference: InferenceVersion,
): CellType {
  const isDate = (text: string) =>
    Number.isFinite(parseDate(text, 'dmy', inference)) || Number.isFinite(parseDate(text, 'mdy', inference));
  if (hasOnlyPlainNumbers(column)) return 'number';
  const counts = {
    nonMissing: 0,
    number: 0,
    censored: 0,
    date: 0,
    serial: 0,
    boolean: 0,
    distinct: 0,
    other: 0,
  };
  const distinctWords = new Set<string>();
  forEachDictionaryEntry(column, (text, occurrenceCount, plainValue) => {
    if (Number.isNaN(plainValue) && !missingRule.isMissing(text) && distinctWords.size < MAX_DISCRETE_LEVELS)
      distinctWords.add(text.toLowerCase());
    if (Number.isNaN(plainValue) && missingRule.isMissingUnlessCategory(text)) return true;
    counts.nonMissing += occurrenceCount;
    counts.distinct++;
    if (Number.isFinite(convertSerialDate(plainValue))) counts.serial += occurrenceCount;
    if (Number.isFinite(parseBoolean(text))) counts.boolean += occurrenceCount;
    if (Number.isFinite(plainValue)) counts.number += occurrenceCount;
    else if (isNumericText(text)) counts[isCensoredValue(text) ? 'censored' : 'number'] += occurrenceCount;
    else if (inference > 1 && parseInfinity(text)) counts.number += occurrenceCount;
    else if (isDate(text)) counts.date += occurrenceCount;
    else counts.other++;
    return counts.other < MAX_NON_NUMERIC_ENTRIES || counts.other < counts.distinct / 2;
  });
  const {
    nonMissing: nonMissingCount,
    number: numberCount,
    censored: censoredCount,
    date: dateCount,
    serial: serialCount,
    boolean: booleanCount,
    distinct: distinctCount,
  } = counts;
  if (nonMissingCount === 0) return 'empty';
  if (numberCount === nonMissingCount) return 'number';
  if (booleanCount === nonMissingCount && isBooleanTokenSet(distinctWords)) return 'boolean';
  // In a discrete column, "<18" is a category. In a continuous one it is a censored number at any frequency.
  const uncensoredCount = nonMissingCount - censoredCount;
  const isDiscrete = distinctCount <= MAX_DISCRETE_LEVELS && uncensoredCount > 2 * distinctCount;
  if (
    numberCount > 0 &&
    numberCount >=
      (isDiscrete ? (1 - MIN_LEVEL_FRACTION) * nonMissingCount : MIN_TYPE_FRACTION * uncensoredCount)
  )
    return 'number';
  return dateCount + serialCount >= MIN_TYPE_FRACTION * nonMissingCount ? 'date' : 'category';
}
