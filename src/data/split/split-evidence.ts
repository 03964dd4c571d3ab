// The view of a table from which subjects and time series are detected.

import type { DataSpec } from '../../document/schema';
import { InputError } from '../../util/errors';
import { memoizeByIdentity } from '../../util/memoize';
import type { ColumnRoles } from '../column-roles';
import { parseColumn } from '../parsing/infer-format';
import type { ParsedColumn } from '../parsing/parsed-column';
import type { TableParser } from '../parsing/table-parser';
import type { Column } from '../table/table';
import { createSimilarityMeasure, type SimilarityMeasure } from './similarity';

export const MAX_SAMPLE_ROWS = 20_000;
const MAX_MEASURED_TARGETS = 5;

export interface SplitEvidence {
  readonly parser: TableParser;
  readonly roles: ColumnRoles;
  /** The labeled rows in split key order, which is random and independent of the file's order. */
  readonly shuffledRows: Int32Array;
  /** Every column but the targets, whether it is an input or not. */
  readonly columns: readonly Column[];
  /** Returns undefined if the column is no input and cannot be parsed. */
  readonly tryParse: (column: Column) => ParsedColumn | undefined;
}

export function createSplitEvidence(
  parser: TableParser,
  roles: ColumnRoles,
  shuffledRows: Int32Array,
  spec: DataSpec,
): SplitEvidence {
  const inputsByName = new Map(roles.inputs.map((input) => [input.format.column, input]));
  const tryParse = memoizeByIdentity(({ name }: Column) => {
    try {
      return inputsByName.get(name) ?? parseColumn(parser, spec, name);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return undefined;
    }
  });
  const columns = parser.table.columns.filter(({ name }) => !spec.targets.includes(name));
  return { parser, roles, shuffledRows, columns, tryParse };
}

/** Returns a measure of the highest similarity among the targets. */
export function createTargetSimilarity({ task, targets }: ColumnRoles, rows: Int32Array): SimilarityMeasure {
  let measures: SimilarityMeasure[] | undefined;
  return (pairs, keys) => {
    measures ??= targets
      .slice(0, MAX_MEASURED_TARGETS)
      .map((target) => createSimilarityMeasure(target, task === 'classification', rows));
    return Math.max(...measures.map((measure) => measure(pairs, keys)));
  };
}

/** Converts "PatientID" and "patient_id" to "patient id". */
export const normalizeColumnName = (name: string): string =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/#/g, ' no')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();
