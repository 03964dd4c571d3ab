// Builds a table from rows that a program holds in memory.

import { InputError } from '../../util/errors';
import type { Table } from '../table/table';
import { checkTableSize, TableBuilder, toCellText } from '../table/table-builder';

/** Raw cells by column name, as a table has them: text, numbers, booleans, dates, or null for a missing value. */
export type Row = Readonly<Record<string, unknown>> | object;

/** @param defaultColumns The columns of a table without rows. */
export function readRows(rows: readonly Row[], defaultColumns: readonly string[] = []): Table {
  const keys = new Set(rows.length === 0 ? defaultColumns : []);
  let hasFractions = false;
  for (const [index, row] of (rows as readonly unknown[]).entries()) {
    if (typeof row !== 'object' || row === null || Array.isArray(row))
      throw new InputError('malformed-table', `rows[${index}] must be an object of cells by column name.`);
    for (const [key, cell] of Object.entries(row)) {
      keys.add(key);
      hasFractions ||= typeof cell === 'number' && !Number.isInteger(cell);
    }
    checkTableSize('rows', keys.size, index + 1);
  }
  const names = [...keys];
  const builder = new TableBuilder('rows', names);
  (rows as readonly Record<string, unknown>[]).forEach((row, index) =>
    builder.addRow(
      names.map((name) => toCellText(Object.hasOwn(row, name) ? row[name] : null)),
      index + 1,
    ),
  );
  // Numbers are formatted with a decimal point. Cells that are all text may use either mark, as in a CSV file.
  return builder.build({ locationUnit: 'row', decimalHint: hasFractions ? 'point' : 'unknown' });
}
