// Chooses the column by which rows are split, where the document names none.

import type { AutomaticSplit, SplitReason } from '../../document/data-schema';
import type { DataSpec } from '../../document/schema';
import type { Diagnostic } from '../../util/diagnostics';
import { quoteString } from '../../util/text';
import { detectSeries } from './detect-series';
import { detectSubject } from './detect-subject';
import type { SplitEvidence } from './split-evidence';

/** The column that constrains a dataset's split. */
export interface SplitChoice extends Omit<AutomaticSplit, 'reason'> {
  /** Why the column was chosen automatically. Undefined if the document names it. */
  readonly reason?: SplitReason;
}

export const SPLIT_REASON_LABELS: Record<SplitReason, string> = {
  subjectName: 'it names a subject with several rows',
  sharedLabel: 'rows with the same value share their target',
  groupEffect: 'rows with the same value have similar targets',
  repeatedIdentifier: 'it is an identifier that repeats',
  series: 'the rows form a time series',
  panel: 'the rows form several time series',
};

/** Subjects with these reasons take precedence over a time series. Any other may be one series of a panel. */
const DECISIVE_REASONS: readonly SplitReason[] = ['subjectName', 'sharedLabel'];

/** Returns whether the document leaves the split open, and its main table supplies the test rows. */
export const allowsAutomaticSplit = (spec: DataSpec): boolean =>
  spec.inference !== 1 &&
  !(spec.group || spec.time || spec.rows || spec.generate) &&
  typeof spec.test !== 'string';

export function detectSplit(evidence: SplitEvidence, spec: DataSpec): AutomaticSplit | undefined {
  const subject = spec.group === false ? undefined : detectSubject(evidence);
  const isDecisive = subject && DECISIVE_REASONS.includes(subject.reason);
  const series = spec.time === false || isDecisive ? undefined : detectSeries(evidence);
  return series ? { by: 'time', ...series } : subject && { by: 'group', ...subject };
}

export function getExplicitSplit({ group, time }: DataSpec): SplitChoice | undefined {
  if (group) return { by: 'group', column: group };
  return time ? { by: 'time', column: time } : undefined;
}

/** Returns `choice` if it was made automatically. */
export const getAutomaticSplit = (choice?: SplitChoice): AutomaticSplit | undefined =>
  choice?.reason && { ...choice, reason: choice.reason };

/** The fix of a split by group writes its column to the document, so that later rows cannot change it. */
export function describeAutomaticSplit({ by, column, reason }: AutomaticSplit): Diagnostic {
  const effect = by === 'time' ? 'the latest rows are held out' : 'each value stays on one side';
  return {
    code: 'split-chosen',
    severity: 'info',
    message: `Split by ${quoteString(column)}, because ${SPLIT_REASON_LABELS[reason]}: ${effect}. To turn this off, set "data.${by}" to false.`,
    ...(by === 'group' && { fix: { key: by, column } }),
  };
}
