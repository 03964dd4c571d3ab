// Measures how often a column is missing, and whether that says anything about the targets.

import type { NumericInput } from '../../document/schema';
import { getColumnValues, type ColumnValues } from '../parsing/parsed-column';
import type { SubsetValues } from '../subset';
import { filterRows } from '../table/row-indices';
import { toFraction } from './statistics';
import { createAssociationTest } from './target-association';

/** From this many rows with and without a value, an indicator is too well determined to overfit. */
const AMPLE_ROW_COUNT = 100;

export type Missingness = Pick<NumericInput, 'missingFraction' | 'missingIndicator'>;

export function createMissingnessFitter(train: SubsetValues): (column: ColumnValues) => Missingness {
  const { rows } = train;
  const isAssociated = createAssociationTest(train);
  return (column) => {
    if (!column.values.some((block) => block.includes(NaN))) return {};
    const values = getColumnValues(column);
    const missingRows = filterRows(rows, (row) => Number.isNaN(values[row]));
    if (missingRows.length === 0) return {};
    const minorityCount = Math.min(missingRows.length, rows.length - missingRows.length);
    const isInformative = minorityCount >= AMPLE_ROW_COUNT || isAssociated(missingRows);
    return {
      missingFraction: toFraction(missingRows.length, rows.length),
      ...(isInformative && { missingIndicator: true }),
    };
  };
}
