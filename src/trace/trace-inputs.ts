// The raw cells and encoded values of the traced row.

import { getFeatureNames } from '../data/encoding/encode';
import { getCells } from '../data/table/table';
import type { TraceContext } from './trace-context';

const MAX_COLUMNS = 8;
const MAX_VALUES = 6;
const LONG_CELL_PATTERN = /^(.{60}).+/su;

export interface TracedColumn {
  readonly column: string;
  readonly cell: string;
  /** The column's range in the encoded inputs or targets. A one-hot encoding has a `width` above 1. */
  readonly offset: number;
  readonly width: number;
  /** The first `MAX_VALUES` encoded values. */
  readonly values: number[];
}

export interface TraceInputs {
  /** The first `MAX_COLUMNS` input columns. */
  readonly inputs: TracedColumn[];
  readonly targets: TracedColumn[];
  /** Whether the encoding scales the cell values. */
  readonly isScaled: boolean;
}

export function getTraceInputs(
  { tracer, trace: { layers, targets } }: TraceContext,
  tableRowIndex: number,
): TraceInputs {
  const { encoding } = tracer.model;
  const { inputs: inputColumns, targets: targetColumns } = tracer.train;
  const describeColumns = (
    columns: typeof inputColumns,
    values: Float64Array,
    getWidth: (index: number) => number,
  ) => {
    let end = 0;
    return columns.slice(0, MAX_COLUMNS).map(({ source }, index): TracedColumn => {
      const [offset, width] = [end, getWidth(index)];
      end += width;
      return {
        column: source.name,
        cell: getCells(source, tableRowIndex, tableRowIndex + 1)[0].replace(LONG_CELL_PATTERN, '$1…'),
        offset,
        width,
        values: Array.from(values.subarray(offset, offset + Math.min(width, MAX_VALUES))),
      };
    });
  };
  return {
    isScaled: encoding.scale !== 'none',
    inputs: describeColumns(
      inputColumns,
      layers[0].incoming,
      (index) => getFeatureNames({ inputs: [encoding.inputs[index]] }).length,
    ),
    targets: describeColumns(targetColumns, targets, () => targets.length / targetColumns.length),
  };
}
