// Lists a table's columns as candidates for the prediction target.

import { detectExclusion } from '../data/column-exclusion';
import { hasTooManyClasses } from '../data/encoding/fit';
import { tryParseColumn } from '../data/parsing/infer-format';
import { collectDistinctValues, countNonMissing, type ParsedColumn } from '../data/parsing/parsed-column';
import type { TableParser } from '../data/parsing/table-parser';
import { getCells } from '../data/table/table';
import { pluralize } from '../util/text';

const SAMPLE_ROW_COUNT = 200;
const SAMPLE_VALUE_COUNT = 4;
const TARGET_NAME_PATTERN = /^(?:target|label|class|outcome|result|response|output)$/i;

export interface TargetCandidate {
  readonly name: string;
  /** The first few distinct cell values, comma-separated. */
  readonly sampleValues: string;
  /** Multiple targets must all be numeric. */
  readonly isNumber: boolean;
  /** Why the column cannot be a target. */
  readonly rejectionReason?: string;
}

function getRejectionReason(column: ParsedColumn): string | undefined {
  const { size: distinctCount } = collectDistinctValues(column, 1);
  if (distinctCount < 2) return distinctCount === 0 ? 'empty' : 'constant';
  const { length: labelCount } = column.labels;
  return labelCount > 0 && hasTooManyClasses(labelCount, countNonMissing(column))
    ? `${pluralize(labelCount, 'distinct value')}, too many for classes`
    : undefined;
}

/**
 * The best candidate is first: a column that matches `TARGET_NAME_PATTERN`, or else the last column that is
 * not a date, an identifier or free text.
 */
export function listTargetCandidates(parser: TableParser): TargetCandidate[] {
  const columns = parser.table.columns.map(({ name }) => tryParseColumn(parser, name));
  const candidates = parser.table.columns.map((source, index) => ({
    name: source.name,
    sampleValues: [...new Set(getCells(source, 0, SAMPLE_ROW_COUNT))]
      .filter(Boolean)
      .slice(0, SAMPLE_VALUE_COUNT)
      .join(', '),
    isNumber: columns[index]?.format.type === 'number',
    rejectionReason: columns[index] && getRejectionReason(columns[index]),
  }));
  const isPlausible = ({ rejectionReason }: TargetCandidate, index: number) => {
    const column = columns[index];
    return (
      !rejectionReason && column && column.format.type !== 'date' && !detectExclusion(column, index === 0)
    );
  };
  const bestCandidate =
    candidates.find(
      (candidate, index) => TARGET_NAME_PATTERN.test(candidate.name) && isPlausible(candidate, index),
    ) ?? candidates.findLast(isPlausible);
  return bestCandidate
    ? [bestCandidate, ...candidates.filter((candidate) => candidate !== bestCandidate)]
    : candidates;
}
