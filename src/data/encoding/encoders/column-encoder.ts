import type { InputEncoding } from '../../../document/schema';
import type { Expr } from '../../../ir/expression';
import type { ColumnValues } from '../../parsing/parsed-column';
import type { ScalingParameters } from '../scaling';

export interface FiniteRange {
  readonly min: number;
  readonly max: number;
}

/** A number that is read from a cell, such as its value or its category index. It is NaN if missing. */
export interface RawValueSpec {
  readonly scaling: ScalingParameters;
  /** If set, −Infinity is read as `min` and Infinity as `max`. Finite values are not limited. */
  readonly finiteRange?: FiniteRange;
  /** Returns a function from a parsed value of `column` to the raw value. Default: the identity. */
  readonly createReader?: (column: ColumnValues) => (value: number) => number;
}

/** A raw value, before and after its scaling. Test `raw` for a missing cell with `ifMissing`. */
export interface RawValue {
  readonly raw: Expr;
  readonly scaled: Expr;
}

export interface DenseFeature {
  readonly kind: 'dense';
  readonly value: Expr;
}

/** `count` features that are 0, except for `activeValue` at each of `activeIndices`. −1 activates none. */
export interface IndicatorFeatures {
  readonly kind: 'indicators';
  readonly count: number;
  readonly activeIndices: readonly Expr[];
  readonly activeValue: number;
}

/** One feature per word: `activeValue` if `tokenize` finds the word in the cell, otherwise 0. */
export interface WordFeatures {
  readonly kind: 'words';
  readonly words: readonly string[];
  readonly activeValue: number;
}

export type FeatureGroup = DenseFeature | IndicatorFeatures | WordFeatures;

/** How one column becomes features. The table encoder and every export derive from this description. */
export interface ColumnEncoder {
  readonly input: InputEncoding;
  /** If set, an export takes the cell as one of these labels. Otherwise it takes a number or free text. */
  readonly categories?: readonly string[];
  /** The unit in which an export takes the number, if it differs from the table's. */
  readonly numberUnit?: string;
  /** Whether float32 is too imprecise for the raw values. */
  readonly needsFloat64?: boolean;
  readonly rawValues: readonly RawValueSpec[];
  readonly featureNames: readonly string[];
  /** A short description of each feature, without the column's name. */
  readonly featureLabels: readonly string[];
  /** @param values One per element of `rawValues`. */
  readonly buildFeatures: (values: readonly RawValue[]) => FeatureGroup[];
}

export const nameDerivedFeatures = (
  { column }: InputEncoding,
  labels: readonly string[],
): Pick<ColumnEncoder, 'featureNames' | 'featureLabels'> => ({
  featureNames: labels.map((label) => `${column} (${label})`),
  featureLabels: labels,
});

/** Returns undefined if another encoder handles `input`. */
export type ColumnEncoderFactory = (input: InputEncoding) => ColumnEncoder | undefined;
