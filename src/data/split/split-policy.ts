// Derives the split's fractions and constraints from the document, and applies them to the main table.

import type { AutomaticSplit } from '../../document/data-schema';
import type { DataSpec } from '../../document/schema';
import type { DiagnosticCollector } from '../../util/diagnostics';
import { InputError } from '../../util/errors';
import { pluralize, quoteString } from '../../util/text';
import type { ColumnRoles } from '../column-roles';
import { parseColumn } from '../parsing/infer-format';
import { getColumnValues, mapValues } from '../parsing/parsed-column';
import { TableParser } from '../parsing/table-parser';
import { formatRowLocation } from '../table/table';
import { fillMissingTimes } from './missing-times';
import { computeRowHashes, computeSeededRowHashes } from './row-hashes';
import { countGroups, splitRows, type SplitName, type SplitRule } from './split';
import type { SplitKeys, StoredSplitKeys } from './split-keys';

export const MIN_ROWS_TO_SPLIT = 30;
const MIN_TEST_GROUPS = 5;
const MIN_ROWS_TO_VALIDATE = 20_000;
export const DEFAULT_TEST_FRACTION = 0.1;
const DEFAULT_VALIDATION_FRACTION = 0.1;

/** Split settings that apply when the document specifies no fractions. */
export interface SplitDefaults extends StoredSplitKeys {
  /** Whether to create a validation split even below `MIN_ROWS_TO_VALIDATE` rows. */
  readonly forceValidation: boolean;
  readonly testFraction: number;
  /** The automatic split of the weights that are kept, or false if they had none. Default: detected. */
  readonly automaticSplit?: AutomaticSplit | false;
}

/** The main table before it is split. */
interface UnsplitDataset extends Pick<SplitKeys, 'splitKeys'> {
  readonly parser: TableParser;
  readonly roles: ColumnRoles;
}

/** Returns, for each row, 1 if another row has the same value. */
function markRepeatedValues(values: Float64Array): Uint8Array {
  const isRepeated = new Uint8Array(values.length);
  const firstRowByValue = new Map<number, number>();
  values.forEach((value, row) => {
    const firstRow = firstRowByValue.get(value);
    if (firstRow === undefined) firstRowByValue.set(value, row);
    else isRepeated[row] = isRepeated[firstRow] = 1;
  });
  return isRepeated;
}

function computeGroupKeys(
  { parser, splitKeys }: UnsplitDataset,
  rows: Int32Array,
  spec: DataSpec,
): Float64Array {
  if (spec.group && spec.time)
    throw new InputError('conflicting-keys', '"group" and "time" cannot both be set. Remove one of them.', [
      'data',
      'time',
    ]);
  if (spec.group) {
    const column = parseColumn(parser, spec, spec.group);
    const values = getColumnValues(column);
    // From version 2, a group of one row is split like an ungrouped row, which keeps it with its duplicates.
    const isRepeated = spec.inference === 1 ? undefined : markRepeatedValues(values);
    return computeSeededRowHashes([column], parser.table, spec).map((key, row) =>
      Number.isNaN(values[row]) || isRepeated?.[row] === 0 ? splitKeys[row] : key,
    );
  }
  if (!spec.time) return splitKeys;
  const column = parseColumn(parser, spec, spec.time);
  if (column.format.type === 'category')
    throw new InputError(
      'invalid-value',
      `${quoteString(spec.time)} is neither a date column nor a numeric column.`,
      ['data', 'time'],
    );
  const times = getColumnValues(column);
  if (spec.inference !== 1 && times.includes(NaN)) fillMissingTimes(times);
  const undatedRow = rows.find((row) => Number.isNaN(times[row]));
  if (undatedRow !== undefined)
    throw new InputError(
      'missing-values',
      `${formatRowLocation(parser.table, undatedRow)}: ${quoteString(spec.time)} is missing. A split by "data.time" requires a value in every row.`,
    );
  return mapValues(times, (time) => -time);
}

/** Returns the grouping, stratification and ordering constraints for splitting `rows`. */
export function createSplitRule(main: UnsplitDataset, rows: Int32Array, spec: DataSpec): SplitRule {
  const { parser, roles } = main;
  const isChronological = Boolean(spec.time);
  const isStratified = roles.task === 'classification' && !isChronological;
  return {
    groupKeys: computeGroupKeys(main, rows, spec),
    // Strata are class hashes, because a class index depends on the row order of the file.
    strata: isStratified ? computeRowHashes(roles.targets, parser.table.rowCount) : undefined,
    isChronological,
  };
}

export function splitMainTable(
  main: UnsplitDataset,
  rows: Int32Array,
  spec: DataSpec,
  defaults: SplitDefaults,
  diagnostics: DiagnosticCollector,
): Record<SplitName, Int32Array> {
  const isSmall = rows.length < MIN_ROWS_TO_SPLIT;
  const resolveFraction = (explicitValue: DataSpec['test'], defaultFraction: number) =>
    typeof explicitValue === 'string' ? 0 : (explicitValue ?? (spec.rows || isSmall ? 0 : defaultFraction));
  const hasValidation = defaults.forceValidation || rows.length >= MIN_ROWS_TO_VALIDATE;
  const fractions = {
    validation: resolveFraction(spec.validation, hasValidation ? DEFAULT_VALIDATION_FRACTION : 0),
    test: resolveFraction(spec.test, defaults.testFraction),
  };
  if (fractions.validation + fractions.test >= 1)
    throw new InputError(
      'invalid-value',
      `"validation" (${fractions.validation}) and "test" (${fractions.test}) leave no training rows. Their sum must be less than 1.`,
      ['data', 'test'],
    );
  if (isSmall && !spec.rows && spec.test === undefined && spec.validation === undefined) {
    diagnostics.warnAboutValidity(
      'not-held-out',
      `${pluralize(rows.length, 'row is', 'rows are')} too few to split, so all are used for training and no score is held out.`,
    );
  }

  const rule = createSplitRule(main, rows, spec);
  // The default fraction of a few groups would round to none.
  if (spec.group && spec.inference !== 1 && spec.test === undefined && fractions.test > 0)
    fractions.test = Math.max(fractions.test, 1 / Math.max(3, countGroups(rows, rule)));
  const splits = splitRows({ rows, ...fractions, ...rule });
  const testGroupCount = spec.group ? countGroups(splits.test, rule) : 0;
  if (testGroupCount > 0 && testGroupCount < MIN_TEST_GROUPS)
    diagnostics.warnAboutValidity(
      'too-few-groups',
      `The test split has only ${pluralize(testGroupCount, 'group')}, so the confidence intervals of its scores are too narrow. Use cross-validation to score every group.`,
    );
  for (const splitName of ['validation', 'test'] as const) {
    if (fractions[splitName] > 0 && splits[splitName].length === 0)
      diagnostics.warn(
        'too-few-rows',
        `There are too few distinct rows or groups to hold out any for ${splitName}.`,
        ['data', splitName],
      );
  }
  return splits;
}
