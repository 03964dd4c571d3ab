import type { ColumnType, InferenceVersion } from '../../document/schema';
import type { Column, ColumnBlock } from '../table/table';
import type { ColumnRule } from './column-rules';
import type { DateOrder } from './dates';
import type { DecimalMark } from './numbers';

/** How a column's text is parsed. These keys are serialized in `fitted`. */
export interface ColumnFormat {
  readonly column: string;
  readonly type: ColumnType;
  readonly decimal?: DecimalMark;
  readonly unit?: string;
  /** The percent sign or currency symbol of the training data. */
  readonly symbol?: string;
  readonly dateOrder?: DateOrder;
  /** Sentinel values that are parsed as missing. */
  readonly missingCodes?: number[];
}

/** A format, with the parts of a fitted encoding that determine how later tables are parsed. */
export interface StoredFormat extends ColumnFormat {
  readonly values?: readonly string[];
  readonly classes?: readonly string[];
  readonly min?: number;
  readonly max?: number;
}

/** A number that may be a sentinel for a missing value. */
export interface SentinelCandidate {
  readonly value: number;
  readonly cellCount: number;
  readonly firstRow: number;
  /** Whether the evidence suffices to treat `value` as missing automatically. */
  readonly isSentinel: boolean;
}

/** A column as numbers: NaN for a missing cell, days for a date, 0 or 1 for a boolean, an index for a category. */
export interface ColumnValues {
  readonly format: ColumnFormat;
  readonly source: { readonly blocks: readonly Pick<ColumnBlock, 'codes'>[] };
  /** For each block, the parsed value of each dictionary entry. */
  readonly values: readonly Float64Array[];
  /** The category labels, indexed by value. */
  readonly labels: readonly string[];
}

/** `ColumnValues` plus the original text and the irregularities found while parsing. */
export interface ParsedColumn extends ColumnValues {
  readonly source: Column;
  readonly inference: InferenceVersion;
  /** The rule that infers the type in `format`. Undefined if the rules infer another type. */
  readonly rule?: ColumnRule;
  /** Occurrence counts of the cells that are neither missing nor valid for the column's type. */
  readonly invalidCells: ReadonlyMap<string, number>;
  /** Maps each currency or percent symbol in the column to an example cell. The key '' means no symbol. */
  readonly unitSymbols: ReadonlyMap<string, string>;
  /** Maps each censored cell, such as "<0.01", to its parsed value. */
  readonly censoredValues: ReadonlyMap<string, number>;
  /** Excludes `format.missingCodes`, which are already masked. */
  readonly sentinelCandidates: readonly SentinelCandidate[];
}

/** Equivalent to `values.map`, but several times faster. */
export function mapValues(values: Float64Array, transform: (value: number) => number): Float64Array {
  const results = new Float64Array(values.length);
  for (let code = 0; code < values.length; code++) results[code] = transform(values[code]);
  return results;
}

/** Writes each row's value to `output`. `transform` is called once per dictionary entry, not once per row. */
export function expandColumn<Values extends Float64Array | Int32Array>(
  column: ColumnValues,
  output: Values,
  transform?: (value: number) => number,
): Values {
  let firstRow = 0;
  column.source.blocks.forEach(({ codes }, blockIndex) => {
    const values = transform ? mapValues(column.values[blockIndex], transform) : column.values[blockIndex];
    // A block with one dictionary entry per row stores its entries in row order.
    if (values.length === codes.length) output.set(values, firstRow);
    else for (let row = 0; row < codes.length; row++) output[firstRow + row] = values[codes[row]];
    firstRow += codes.length;
  });
  return output;
}

export const getRowCount = ({ source }: ColumnValues): number =>
  source.blocks.reduce((sum, { codes }) => sum + codes.length, 0);

export const getColumnValues = (column: ColumnValues, transform?: (value: number) => number): Float64Array =>
  expandColumn(column, new Float64Array(getRowCount(column)), transform);

export function countNonMissing(column: ColumnValues): number {
  let nonMissingCount = getRowCount(column);
  column.source.blocks.forEach(({ codes }, blockIndex) => {
    const values = column.values[blockIndex];
    if (!values.includes(NaN)) return;
    for (let row = 0; row < codes.length; row++) nonMissingCount -= Number(Number.isNaN(values[codes[row]]));
  });
  return nonMissingCount;
}

/** Returns the distinct non-missing values. Stops after `limit + 1` of them. */
export function collectDistinctValues({ values }: ColumnValues, limit = Infinity): Set<number> {
  const distinct = new Set<number>();
  for (const block of values) {
    for (const value of block) {
      if (!Number.isNaN(value) && distinct.add(value).size > limit) return distinct;
    }
  }
  return distinct;
}
