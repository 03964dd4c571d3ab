import type { ColumnValues, ParsedColumn } from './parsing/parsed-column';
import type { Table } from './table/table';

/** A subset of a table's rows, with the values of the model's input and target columns. */
export interface SubsetValues {
  readonly table: Pick<Table, 'name' | 'rowCount'>;
  readonly inputs: readonly ColumnValues[];
  readonly targets: readonly ColumnValues[];
  readonly rows: Int32Array;
}

/** `SubsetValues` plus the original cell text. */
export interface Subset extends SubsetValues {
  readonly table: Table;
  readonly inputs: readonly ParsedColumn[];
  readonly targets: readonly ParsedColumn[];
}

export interface HashedSubset extends Subset {
  /** A hash of the inputs and targets for every row of `table`, not only those in `rows`. */
  readonly rowHashes: Float64Array;
}
