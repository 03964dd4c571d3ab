import type { CategoryInput, ClassTarget } from '../../document/schema';
import type { ColumnValues } from '../parsing/parsed-column';
import { createCellParser } from '../parsing/table-parser';

/** Returns a function from a column value to its index in `labels`: −1 if absent, NaN if missing. */
export function createLabelIndexer(
  labels: readonly string[],
  column: ColumnValues,
  encoding: CategoryInput | ClassTarget,
): (value: number) => number {
  const isText = encoding.type === 'category';
  const parseCell = createCellParser(encoding);
  const indexByLabel = new Map(
    labels.map((label, index) => [isText ? label.normalize() : parseCell(label), index]),
  );
  return (value) =>
    Number.isNaN(value) ? NaN : (indexByLabel.get(isText ? column.labels[value] : value) ?? -1);
}

/** Returns a function from a column value to its index in `input.values`: NaN if missing or unseen. */
export function createCategoryReader(input: CategoryInput, column: ColumnValues): (value: number) => number {
  const getLabelIndex = createLabelIndexer(input.values, column, input);
  return (value) => {
    const index = getLabelIndex(value);
    return index < 0 ? NaN : index;
  };
}
