// Measures whether the integer values of a target are ordered, as counts are and class labels are not.

import { getColumnValues, type ParsedColumn } from './parsing/parsed-column';

const MAX_EXAMINED_INPUTS = 50;
/** An input is examined if the target's levels explain this multiple of the variance expected by chance. */
const MIN_F_STATISTIC = 5;

/** Returns the variance of `input` that the levels explain, and the part that is linear in their rank. */
function decomposeVariance(input: Float64Array, ranks: Float64Array, levelCount: number): [number, number] {
  const [counts, sums] = [new Float64Array(levelCount), new Float64Array(levelCount)];
  const origin = input.find(Number.isFinite) ?? 0;
  let [rowCount, sum, sumOfSquares, rankSum] = [0, 0, 0, 0];
  for (let row = 0; row < input.length; row++) {
    const [value, rank] = [input[row] - origin, ranks[row]];
    if (!Number.isFinite(value + rank)) continue;
    counts[rank]++;
    sums[rank] += value;
    rowCount++;
    sum += value;
    sumOfSquares += value * value;
    rankSum += rank;
  }
  let [between, covariance, rankVariance] = [0, 0, 0];
  counts.forEach((count, rank) => {
    if (count === 0) return;
    const [deviation, rankDeviation] = [sums[rank] / count - sum / rowCount, rank - rankSum / rowCount];
    between += count * deviation ** 2;
    covariance += count * deviation * rankDeviation;
    rankVariance += count * rankDeviation ** 2;
  });
  const total = sumOfSquares - sum ** 2 / rowCount;
  const noise = (total - between) / (rowCount - levelCount);
  if (!(total > 0 && between > MIN_F_STATISTIC * (levelCount - 1) * noise)) return [0, 0];
  return [(between - (levelCount - 1) * noise) / total, (covariance ** 2 / rankVariance - noise) / total];
}

/**
 * Returns the fraction of the differences between the levels' mean inputs that is a linear trend: near 1 for a
 * quantity, about 1 / (levels − 1) for labels, and NaN if no numeric input depends on the target.
 * @param levels The distinct values of `target`, ascending.
 */
export function measureTargetOrder(
  target: ParsedColumn,
  levels: readonly number[],
  inputs: readonly ParsedColumn[],
): number {
  const rankByLevel = new Map(levels.map((level, rank) => [level, rank]));
  const ranks = getColumnValues(target, (value) => rankByLevel.get(value) ?? NaN);
  const numericInputs = inputs.filter(({ labels }) => labels.length === 0);
  const step = Math.ceil(numericInputs.length / MAX_EXAMINED_INPUTS);
  let [explained, linear] = [0, 0];
  for (let index = 0; index < numericInputs.length; index += step) {
    const variances = decomposeVariance(getColumnValues(numericInputs[index]), ranks, levels.length);
    explained += variances[0];
    linear += variances[1];
  }
  return linear / explained;
}
