// Detects a time column along which the rows form one series, or a panel of several.

import { getColumnValues, type ParsedColumn } from '../parsing/parsed-column';
import { filterRows, sortRowsByKey } from '../table/row-indices';
import type { Column } from '../table/table';
import { computeRowHashes } from './row-hashes';
import { pairRowsByKey, type RowPairs } from './similarity';
import {
  createTargetSimilarity,
  MAX_SAMPLE_ROWS,
  normalizeColumnName,
  type SplitEvidence,
} from './split-evidence';

const MIN_SERIES_TIMES = 20;
const MIN_PANEL_TIMES = 8;
const MIN_ROWS_PER_SERIES = 5;
/** The autocorrelation of the target that makes a series. Evenly spaced times are evidence in themselves. */
const MIN_AUTOCORRELATION = { regular: 0.15, irregular: 0.4 };
/** The fraction of steps that must be about equal for the times to be evenly spaced. Weekends may be absent. */
const MIN_REGULAR_FRACTION = 0.7;
/** The fraction of a series' rows that must have a time of their own. */
const MIN_UNIQUE_FRACTION = 0.9;
const MAX_TIME_COLUMNS = 5;
const MAX_KEY_COLUMNS = 20;
const MAX_COMPOSITE_KEY_COLUMNS = 4;
/** March 1973 in Unix seconds. */
const MIN_UNIX_TIME = 1e8;

const TIME_NAME_PATTERN =
  /^(?:t|ts|step|tick|frame|cycle)$|(?:^| )(?:time|timestamp|timestep|datetime|date|epoch|unix|year|yr|quarter|month|week|day|hour|minute|seconds?|period)(?: |$)| at$/;
/** Dates that describe the row's subject, and not when it was observed. */
const ATTRIBUTE_NAME_PATTERN = /birth|\bdob\b|\bborn\b|\bbuilt\b|founded|expir|manufactur/;

export interface DetectedSeries {
  readonly column: string;
  readonly reason: 'series' | 'panel';
}

/** Returns the rows of the latest times, in the order of `rows`: all of them in a small table. */
function selectLatestRows(rows: Int32Array, times: Float64Array): Int32Array {
  if (rows.length <= MAX_SAMPLE_ROWS) return rows;
  const sorted = new Float64Array(rows.length).map((_, index) => times[rows[index]]).sort();
  let start = sorted.length - 1;
  for (let timeCount = 1; start > 0; start--) {
    if (timeCount >= MIN_SERIES_TIMES && sorted.length - start >= MAX_SAMPLE_ROWS) break;
    timeCount += Number(sorted[start - 1] !== sorted[start]);
  }
  return filterRows(rows, (row) => times[row] >= sorted[start]);
}

/** Pairs each row with one of the previous distinct time. */
function pairConsecutiveTimes(sortedRows: Int32Array, times: Float64Array): RowPairs & { timeCount: number } {
  const pairs = { first: [] as number[], second: [] as number[], timeCount: 1 };
  for (let index = 1, start = 0, previousStart = 0; index < sortedRows.length; index++) {
    if (times[sortedRows[index]] !== times[sortedRows[start]]) {
      [previousStart, start] = [start, index];
      pairs.timeCount++;
    }
    if (previousStart + index - start >= start) continue;
    pairs.first.push(sortedRows[previousStart + index - start]);
    pairs.second.push(sortedRows[index]);
  }
  return pairs;
}

const computeSteps = ({ first, second }: RowPairs, times: Float64Array): Float64Array =>
  new Float64Array(first.map((row, index) => times[second[index]] - times[row]));

/** The tolerance admits months of 28 to 31 days. */
function isRegular(steps: Float64Array): boolean {
  const median = steps.toSorted()[steps.length >> 1];
  const regularSteps = steps.filter((step) => Math.abs(step - median) <= 0.11 * median);
  return regularSteps.length >= MIN_REGULAR_FRACTION * steps.length;
}

/** Yields, for each column or pair of columns that may identify the series of a panel, each row's key. */
function* generateSeriesKeys({ parser, columns, tryParse }: SplitEvidence, time: ParsedColumn) {
  const keyColumns = columns
    .slice(0, MAX_KEY_COLUMNS)
    .flatMap((column) => tryParse(column) ?? [])
    .filter((column) => column !== time);
  for (const column of keyColumns) yield getColumnValues(column);
  const leadingColumns = keyColumns.slice(0, MAX_COMPOSITE_KEY_COLUMNS);
  for (const [index, column] of leadingColumns.entries())
    for (const other of leadingColumns.slice(0, index))
      yield computeRowHashes([other, column], parser.table.rowCount);
}

/** Returns whether `keys` divide the rows into series that have one row per time, and several rows each. */
function isPanelKey(keys: Float64Array, sortedRows: Int32Array, times: Float64Array): boolean {
  const lastTimeByKey = new Map<number, number>();
  const maxKeyCount = sortedRows.length / MIN_ROWS_PER_SERIES;
  let remainingTieCount = (1 - MIN_UNIQUE_FRACTION) * sortedRows.length;
  for (const row of sortedRows) {
    if (Number.isNaN(keys[row]) || lastTimeByKey.get(keys[row]) === times[row]) remainingTieCount--;
    if (remainingTieCount < 0 || lastTimeByKey.set(keys[row], times[row]).size > maxKeyCount) return false;
  }
  return true;
}

/** A table that was recorded class by class has only one class before its latest rows. */
function hasSingleEarlyClass({ roles }: SplitEvidence, rows: Int32Array, times: Float64Array): boolean {
  if (roles.task !== 'classification') return false;
  const labels = getColumnValues(roles.targets[0]);
  const earlyRows = sortRowsByKey(rows, times).subarray(0, 0.8 * rows.length);
  return earlyRows.every((row) => labels[row] === labels[earlyRows[0]]);
}

function classifyTimeColumn(
  evidence: SplitEvidence,
  column: ParsedColumn,
): DetectedSeries['reason'] | undefined {
  const times = getColumnValues(column);
  const datedRows = filterRows(evidence.shuffledRows, (row) => !Number.isNaN(times[row]));
  if (datedRows.length < evidence.shuffledRows.length / 2) return undefined;
  const rows = selectLatestRows(datedRows, times);
  const sortedRows = sortRowsByKey(rows, times);
  const consecutivePairs = pairConsecutiveTimes(sortedRows, times);
  const { timeCount } = consecutivePairs;
  if (timeCount < MIN_PANEL_TIMES || hasSingleEarlyClass(evidence, datedRows, times)) return undefined;

  // Any other number, such as a model year or a duration, is a time only if it indexes the rows at even steps.
  const isTimestamp = column.format.type === 'date' || times[sortedRows[0]] >= MIN_UNIX_TIME;
  const measureTarget = createTargetSimilarity(evidence.roles, rows);
  function isAutocorrelated(pairs: RowPairs, isIndex: boolean, keys?: Float64Array): boolean {
    const hasEvenSteps = isRegular(computeSteps(pairs, times));
    if (!isTimestamp && !(isIndex && hasEvenSteps)) return false;
    const threshold = MIN_AUTOCORRELATION[hasEvenSteps ? 'regular' : 'irregular'];
    return measureTarget(pairs, keys) > threshold;
  }

  const hasUniqueTimes = timeCount >= MIN_UNIQUE_FRACTION * rows.length;
  if (timeCount >= MIN_SERIES_TIMES && isAutocorrelated(consecutivePairs, hasUniqueTimes)) return 'series';
  if (hasUniqueTimes && !isTimestamp) return undefined;
  for (const keys of generateSeriesKeys(evidence, column)) {
    if (!isPanelKey(keys, sortedRows, times)) continue;
    // Random pairs within a series are the reference, so that its constant level is no autocorrelation.
    if (isAutocorrelated(pairRowsByKey(sortedRows, keys), true, keys)) return 'panel';
  }
  return undefined;
}

export function detectSeries(evidence: SplitEvidence): DetectedSeries | undefined {
  const { parser, roles, columns, tryParse } = evidence;
  const inputTypes = new Map(roles.inputs.map(({ format }) => [format.column, format.type]));
  const getType = (column: Column) => inputTypes.get(column.name) ?? parser.inferType(column);
  const eligibleColumns = columns.filter(
    ({ name }) => !ATTRIBUTE_NAME_PATTERN.test(normalizeColumnName(name)),
  );
  const candidates = [
    ...eligibleColumns.filter((column) => getType(column) === 'date'),
    ...eligibleColumns.filter(
      (column) => TIME_NAME_PATTERN.test(normalizeColumnName(column.name)) && getType(column) === 'number',
    ),
  ];
  for (const source of candidates.slice(0, MAX_TIME_COLUMNS)) {
    const column = tryParse(source);
    const reason = column && column.format.type !== 'category' && classifyTimeColumn(evidence, column);
    if (reason) return { column: source.name, reason };
  }
  return undefined;
}
