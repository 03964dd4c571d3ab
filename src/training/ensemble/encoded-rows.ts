// Copies encoded rows from the run's session to the sessions of its members.

import type { FloatArray, TableView } from '../../engine/runtime';
import type { ModelSession } from '../model-session';

export const getTableViews = ({ runtime, objective }: ModelSession): TableView[] =>
  objective.tables.map((table) => runtime.getTableView(table));

/** Copies the first `rowCount` rows into memory that threads can share. */
export function shareTable({ values, stride }: TableView, rowCount: number): TableView {
  const buffer = new SharedArrayBuffer(rowCount * stride * values.BYTES_PER_ELEMENT);
  const sharedValues = new (values.constructor as new (buffer: SharedArrayBuffer) => FloatArray)(buffer);
  sharedValues.set(values.subarray(0, rowCount * stride));
  return { values: sharedValues, stride };
}

/** Fills the tables of `session` with `rows` of `sourceTables`. */
export function copyRows(sourceTables: readonly TableView[], rows: Int32Array, session: ModelSession): void {
  getTableViews(session).forEach(({ values, stride }, tableIndex) => {
    const source = sourceTables[tableIndex].values;
    rows.forEach((row, index) =>
      values.set(source.subarray(row * stride, (row + 1) * stride), index * stride),
    );
  });
}
