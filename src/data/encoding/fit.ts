// Fits the input and target encoding, using only the training rows.

import type { EncodingOptions } from '../../document/encoding-schema';
import type {
  CategoryInput,
  ClassTarget,
  InputEncoding,
  NumericInput,
  NumericTarget,
  ScalingMethod,
} from '../../document/schema';
import type { DiagnosticCollector } from '../../util/diagnostics';
import { InputError } from '../../util/errors';
import { pluralize, quoteString } from '../../util/text';
import { expandColumn, getColumnValues, type ColumnValues } from '../parsing/parsed-column';
import type { Subset, SubsetValues } from '../subset';
import { getCells } from '../table/table';
import { fitCalendar } from './calendar';
import { createMissingnessFitter } from './fit-missingness';
import { fitText } from './fit-text';
import { hasLinearTails } from './linear-tails';
import {
  computeQuartiles,
  computeSummaryStatistics,
  countValues,
  toFraction,
  type SummaryStatistics,
} from './statistics';

export { countValues };

/** Version 1 keeps only the most frequent values of a category. */
export const MAX_CATEGORIES = 100;
export const MAX_ONE_HOT_VALUES = 32;
/** In a smaller table, such as a truth table, a value that occurs once is not rare. */
const MIN_ROWS_TO_POOL = 30;
const MAX_CLASSES = 1000;
/** Quartiles are estimated from a sample of rows. `MAX_QUARTILE_CELLS` reduces it for wide tables. */
const MAX_QUARTILE_ROWS = 20_000;
const MAX_QUARTILE_CELLS = 500_000;
/** With scale `auto`, scaled values are smoothly clipped to ±`SOFT_CLIP`. */
const SOFT_CLIP = 5;
/** The interquartile range of the standard normal distribution. */
const NORMAL_IQR = 1.349;
const MIN_PIXEL_COLUMNS = 32;

type Scaling = Pick<NumericInput, 'center' | 'factor' | 'clip'>;

const UNSCALED: Scaling = { center: 0, factor: 1 };
const compareCodePoints = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/**
 * Returns the common maximum of many sparse, non-negative columns on one scale, such as pixels or counts, or
 * undefined for other data. Centering such columns would destroy their sparsity.
 */
function findSharedMaximum(summaries: readonly SummaryStatistics[]): number | undefined {
  if (summaries.length < MIN_PIXEL_COLUMNS || summaries.some(({ min }) => min < 0)) return undefined;
  const maxima = summaries.map(({ max }) => max).sort((a, b) => a - b);
  const largest = maxima[maxima.length - 1];
  const zeroFraction =
    summaries.reduce((sum, { zeroCount, count }) => sum + zeroCount / Math.max(1, count), 0) /
    summaries.length;
  return zeroFraction >= 0.25 && largest > 0 && maxima[maxima.length >> 1] >= largest / 2
    ? largest
    : undefined;
}

function computeScaling(
  scale: ScalingMethod,
  { min, max, mean, standardDeviation }: SummaryStatistics,
  [lowerQuartile, median, upperQuartile]: number[],
): Scaling {
  if (scale === 'none') return UNSCALED;
  // Weights of a constant column are never trained, so factor 0 keeps later values from affecting the output.
  if (min === max) return { center: min, factor: 0 };
  if (scale === 'minmax') return { center: min, factor: 1 / (max - min) };
  if (scale === 'standard') return { center: mean, factor: 1 / standardDeviation };
  // Average two estimates of spread: the IQR is robust to outliers, and the standard deviation reflects a
  // long tail.
  const robustStdDev = (upperQuartile - lowerQuartile) / NORMAL_IQR;
  const spread =
    robustStdDev > 0 ? (robustStdDev + Math.min(standardDeviation, 3 * robustStdDev)) / 2 : standardDeviation;
  return { center: median, factor: 1 / spread, clip: SOFT_CLIP };
}

/** Returns `input` as an index or as one-hot features, whichever `options` call for. */
export function chooseCategoryForm(
  input: CategoryInput,
  { inference, allowsIndices }: EncodingOptions,
): CategoryInput {
  const { isIndex: _, ...oneHot } = input;
  return inference > 1 && allowsIndices && input.values.length > MAX_ONE_HOT_VALUES
    ? { ...oneHot, isIndex: true }
    : oneHot;
}

/**
 * Returns how many values, from the most frequent, are encoded individually. Values that occur once are
 * encoded like unseen ones, so that training fits a prediction for those.
 */
function countKeptValues(countsDescending: readonly number[], { inference, scale }: EncodingOptions): number {
  const { length } = countsDescending;
  if (inference === 1) return Math.min(length, MAX_CATEGORIES);
  if (countsDescending.reduce((sum, count) => sum + count, 0) < MIN_ROWS_TO_POOL) return length;
  const repeatedCount = countsDescending.findLastIndex((count) => count > 1) + 1;
  // One row is no sample of unseen values, and a lookup table needs all of its keys.
  return scale === 'none' || repeatedCount === 0 || repeatedCount === length - 1 ? length : repeatedCount;
}

function fitCategory(
  column: ColumnValues,
  rows: Int32Array,
  options: EncodingOptions,
  diagnostics: DiagnosticCollector,
): CategoryInput {
  const { inference, scale } = options;
  const { labels, format } = column;
  const countsDescending = [...countValues(column, rows)].sort(
    ([a, countA], [b, countB]) => countB - countA || (labels[a] < labels[b] ? -1 : 1),
  );
  const keptCount = countKeptValues(
    countsDescending.map(([, count]) => count),
    options,
  );
  const rareCount = countsDescending.length - keptCount;
  if (inference === 1 && rareCount > 0) {
    diagnostics.info(
      'too-many-categories',
      `${quoteString(format.column)} has ${pluralize(countsDescending.length, 'category', 'categories')}. The ${MAX_CATEGORIES} most frequent are one-hot encoded, and the rest are treated as unseen.`,
    );
  }
  const values = countsDescending
    .slice(0, keptCount)
    .map(([index]) => labels[index])
    .sort(compareCodePoints);
  const isConstant = values.length === 0 || countsDescending[0][1] === rows.length;
  const isSigned = values.length === 2 && (scale === 'auto' || scale === 'standard');
  const scaling = isSigned
    ? { center: 0.5, factor: 2 }
    : { center: 0, factor: Number(!isConstant || scale === 'none') };
  return chooseCategoryForm(
    {
      column: format.column,
      type: 'category',
      values: values.length > 0 ? values : [''],
      ...scaling,
      ...(inference > 1 && rareCount > 0 && { rareFraction: toFraction(rareCount, rows.length) }),
    },
    options,
  );
}

/** Fits the features that hold each column's value. */
function fitColumnValues(
  train: SubsetValues,
  options: EncodingOptions,
  diagnostics: DiagnosticCollector,
): InputEncoding[] {
  const { inputs, rows, table } = train;
  const { scale } = options;
  const values = new Float64Array(table.rowCount);
  const sampledRows = rows.subarray(
    0,
    Math.min(MAX_QUARTILE_ROWS, Math.max(500, MAX_QUARTILE_CELLS / inputs.length)),
  );
  const statistics = inputs.map((column) =>
    column.format.type === 'category' || column.format.type === 'text'
      ? undefined
      : {
          summary: computeSummaryStatistics(expandColumn(column, values), rows),
          quartiles: computeQuartiles(values, sampledRows),
        },
  );
  const maximum =
    scale === 'auto'
      ? findSharedMaximum(statistics.flatMap((columnStatistics) => columnStatistics?.summary ?? []))
      : undefined;

  const sampleColumn = (column: ColumnValues) => {
    expandColumn(column, values);
    return Float64Array.from(sampledRows, (row) => values[row]);
  };
  const numericTargets =
    options.inference > 1 ? train.targets.filter(({ labels }) => labels.length === 0).map(sampleColumn) : [];

  return inputs.map((column, index) => {
    const { type } = column.format;
    const columnStatistics = statistics[index];
    if (type === 'text') return fitText(column, train, scale);
    if (type === 'category' || !columnStatistics) return fitCategory(column, rows, options, diagnostics);
    const { min, max, isBinary } = columnStatistics.summary;
    const range = { min, max, ...(options.inference > 1 && type === 'number' && isBinary && { isBinary }) };
    if (!Number.isFinite(columnStatistics.summary.standardDeviation))
      throw new InputError(
        'numeric-overflow',
        `${table.name}: ${quoteString(column.format.column)} has values up to ${Math.max(max, -min)}, which overflow when scaled. Rescale or exclude the column.`,
      );
    // Indicator column (one value or blank): encode a blank as the second value instead of imputing it.
    if (min === max && columnStatistics.summary.count > 0 && columnStatistics.summary.count < rows.length) {
      const factor = scale === 'none' ? 1 : 1 / (Math.abs(min) || 1);
      return { ...column.format, type, center: 0, factor, missing: Number(min === 0), ...range };
    }
    const { summary, quartiles } = columnStatistics;
    const missing = quartiles[1];
    let scaling =
      maximum && min < max ? { center: 0, factor: 1 / maximum } : computeScaling(scale, summary, quartiles);
    if (
      scaling.clip &&
      numericTargets.length > 0 &&
      hasLinearTails({ ...scaling, missing }, sampleColumn(column), numericTargets)
    )
      scaling = computeScaling('standard', summary, quartiles);
    return { ...column.format, type, ...scaling, missing, ...range };
  });
}

/** An indicator column has one value or a blank, and the blank counts as the second value. */
export function isIndicatorColumn(input: NumericInput | CategoryInput): boolean {
  if (input.type !== 'category') return input.min === input.max && input.missing !== input.min;
  return input.values.length === 1 && input.values[0] !== '' && input.factor !== 0;
}

/** Whether a missing cell is encoded like a possible value. In one-hot and index form it is distinct. */
const isImputed = (input: NumericInput | CategoryInput): boolean =>
  input.type === 'category' ? input.values.length === 2 : !isIndicatorColumn(input);

function hasInfinity(column: ColumnValues, rows: Int32Array): boolean {
  if (!column.values.some((block) => block.includes(Infinity) || block.includes(-Infinity))) return false;
  const values = getColumnValues(column);
  return rows.some((row) => Math.abs(values[row]) === Infinity);
}

export function fitInputs(
  train: SubsetValues,
  options: EncodingOptions,
  diagnostics: DiagnosticCollector,
): InputEncoding[] {
  const inputs = fitColumnValues(train, options, diagnostics);
  if (options.inference === 1) return inputs;
  // Unscaled inputs are literal: a column is its value, with no derived features.
  const derivesFeatures = options.scale !== 'none';
  const fitMissingness = createMissingnessFitter(train);
  return inputs.map((input, index) => {
    if (input.type === 'text') return input;
    const column = train.inputs[index];
    const { missingIndicator, ...missingness } = fitMissingness(column);
    return {
      ...input,
      ...missingness,
      ...(derivesFeatures && missingIndicator && isImputed(input) && { missingIndicator }),
      ...(input.type === 'number' && hasInfinity(column, train.rows) && { hasInfinity: true }),
      ...(derivesFeatures &&
        input.type === 'date' &&
        input.min < input.max && { calendar: fitCalendar(getColumnValues(column), train.rows) }),
    };
  });
}

export const hasTooManyClasses = (classCount: number, rowCount: number): boolean =>
  classCount > MAX_CLASSES || (classCount > 50 && classCount > rowCount / 2);

export function fitClasses({ targets: [column], rows, table }: Subset): ClassTarget {
  const { format } = column;
  const counts = countValues(column, rows);
  const path = ['data', 'targets', 0];
  if (hasTooManyClasses(counts.size, rows.length)) {
    throw new InputError(
      'too-many-classes',
      `${quoteString(format.column)} has ${pluralize(counts.size, 'distinct value')} in ${pluralize(rows.length, 'training row')}: too many to be classes.`,
      path,
    );
  }

  // A class label is the cell text from the file, or the shortest if several texts have the same value.
  const cells = getCells(column.source);
  const values = getColumnValues(column);
  const labelsByValue = new Map<number, string>();
  for (const row of rows) {
    const [cell, currentLabel] = [cells[row], labelsByValue.get(values[row])];
    if (
      currentLabel === undefined ||
      (cell.length - currentLabel.length || (cell < currentLabel ? -1 : 0)) < 0
    )
      labelsByValue.set(values[row], cell);
  }
  const sorted = [...labelsByValue].sort(([a, labelA], [b, labelB]) =>
    format.type === 'category' ? compareCodePoints(labelA, labelB) : a - b,
  );
  if (sorted.length < 2) {
    throw new InputError(
      'single-class',
      `Every training row of ${table.name} has the class ${quoteString(sorted[0][1])}. Classification needs at least two classes.`,
      path,
    );
  }
  const [, baseline] = sorted.reduce((mostFrequent, candidate) =>
    (counts.get(candidate[0]) ?? 0) > (counts.get(mostFrequent[0]) ?? 0) ? candidate : mostFrequent,
  );
  return { ...format, classes: sorted.map(([, label]) => label), baseline };
}

export function fitNumericTargets(
  { targets, rows }: SubsetValues,
  scale: ScalingMethod,
  boundsTargets = false,
): NumericTarget[] {
  return targets.map((column) => {
    const summary = computeSummaryStatistics(getColumnValues(column), rows);
    const { center, factor } = computeScaling(scale === 'auto' ? 'standard' : scale, summary, []);
    return {
      ...column.format,
      type: column.format.type as NumericTarget['type'],
      center,
      factor: factor || 1,
      baseline: summary.mean,
      ...(boundsTargets && column.format.type === 'number' && summary.min >= 0 && { lowerBound: 0 }),
    };
  });
}
