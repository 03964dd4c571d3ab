import type { Encoding, LayerSpec } from '../document/schema';
import type { Weights } from '../model/weights';
import type { ColumnNames } from './column-names';

/** The network of an ONNX model, before its columns are matched to a table. */
export interface ImportedNetwork {
  readonly specs: LayerSpec[];
  readonly members: readonly Weights[];
  readonly precision: 'f32' | 'f64';
  readonly columnCounts: Record<keyof ColumnNames, number>;
  /** The names that the model gives its columns. */
  readonly columnNames: Partial<ColumnNames>;
  readonly classes?: readonly string[];
  /** Whether `classes` are the output indices, because neither the model nor the user named them. */
  readonly hasDefaultClasses?: boolean;
  /** `data.missing`. */
  readonly missing?: string[];
  readonly createEncoding: (names: ColumnNames) => Encoding;
}
