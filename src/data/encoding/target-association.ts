import { getColumnValues, type ColumnValues } from '../parsing/parsed-column';
import type { SubsetValues } from '../subset';
import { computeSummaryStatistics, countValues } from './statistics';

const MIN_ROW_COUNT = 3;
const MIN_Z_SCORE = 2.5;
const MAX_TESTED_CLASSES = 10;

/** Returns the values of a numeric target, or an indicator for each of its most frequent labels. */
function getTargetSeries(target: ColumnValues, rows: Int32Array): Float64Array[] {
  if (target.labels.length === 0) return [getColumnValues(target)];
  return [...countValues(target, rows)]
    .sort(([, countA], [, countB]) => countB - countA)
    .slice(0, MAX_TESTED_CLASSES)
    .map(([label]) => getColumnValues(target, (value) => Number(value === label)));
}

/** Returns a z-test of whether the mean target of `sample`, a subset of `rows`, differs from that of all `rows`. */
export function createAssociationTest({ targets, rows }: SubsetValues): (sample: Int32Array) => boolean {
  const summarizeTargets = () =>
    targets
      .flatMap((target) => getTargetSeries(target, rows))
      .map((values) => ({ values, ...computeSummaryStatistics(values, rows) }));
  let series: ReturnType<typeof summarizeTargets> | undefined;

  return (sample) => {
    if (Math.min(sample.length, rows.length - sample.length) < MIN_ROW_COUNT) return false;
    const relativeError = Math.sqrt(1 / sample.length - 1 / rows.length);
    return (series ??= summarizeTargets()).some(
      ({ values, mean, standardDeviation }) =>
        standardDeviation > 0 &&
        Math.abs(computeSummaryStatistics(values, sample).mean - mean) >
          MIN_Z_SCORE * standardDeviation * relativeError,
    );
  };
}
