// Detects the rows of another table that also occur in the training split.

import type { DiagnosticCollector } from '../../util/diagnostics';
import { pluralize } from '../../util/text';
import type { HashedSubset } from '../subset';
import { computeSubsetFingerprint, disambiguateDuplicates } from './row-hashes';

/** Returns `subset` without the rows whose hash also occurs in `excluded`. */
function excludeRows(subset: HashedSubset, excluded: HashedSubset): HashedSubset {
  const excludedHashes = new Set(Array.from(excluded.rows, (row) => excluded.rowHashes[row]));
  return { ...subset, rows: subset.rows.filter((row) => !excludedHashes.has(subset.rowHashes[row])) };
}

export interface TrainingRowInfo {
  readonly train: HashedSubset;
  /** Whether duplicate rows count as separate observations. */
  readonly hasNaturalDuplicates: boolean;
  /** Fingerprint of all labeled rows of the main table. */
  readonly mainFingerprint: string;
}

/** With natural duplicates, training rows can be identified only in an exact copy of the main table. */
export function canDetectTrainingRows(
  subset: HashedSubset,
  { hasNaturalDuplicates, mainFingerprint }: TrainingRowInfo,
): boolean {
  return !hasNaturalDuplicates || computeSubsetFingerprint(subset) === mainFingerprint;
}

/** Returns the rows of `subset` that do not occur among the training rows. */
export function excludeTrainingRows(
  subset: HashedSubset,
  trainingInfo: TrainingRowInfo,
  diagnostics: DiagnosticCollector,
): HashedSubset {
  const { train, hasNaturalDuplicates } = trainingInfo;
  if (!canDetectTrainingRows(subset, trainingInfo)) {
    diagnostics.warn(
      'duplicate-rows',
      `Duplicate rows occur by chance in this data, so training rows cannot be detected in ${subset.table.name}. All its rows are scored.`,
    );
    return subset;
  }
  const rowHashes = hasNaturalDuplicates
    ? disambiguateDuplicates(subset.rowHashes, subset.rows)
    : subset.rowHashes;
  const unseen = excludeRows({ ...subset, rowHashes }, train);
  const overlapCount = subset.rows.length - unseen.rows.length;
  if (overlapCount > 0)
    diagnostics.warn(
      'rows-overlap',
      `${subset.table.name} has ${pluralize(overlapCount, 'row')} in common with the training split. They are excluded from the scores.`,
    );
  return unseen;
}
