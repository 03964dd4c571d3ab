/** The fraction of steps that must go in one direction for the file to count as sorted by time. */
const MIN_SORTED_FRACTION = 0.9;

/**
 * Replaces each NaN in `times`. In a file that is sorted by time, an undated row takes the time of the row
 * above it, so that a row from the test period is not trained on. Otherwise it takes the earliest time.
 */
export function fillMissingTimes(times: Float64Array): void {
  const knownTimes = times.filter((time) => !Number.isNaN(time));
  let [increaseCount, decreaseCount, earliestTime] = [0, 0, knownTimes[0]];
  for (let index = 1; index < knownTimes.length; index++) {
    increaseCount += Number(knownTimes[index] > knownTimes[index - 1]);
    decreaseCount += Number(knownTimes[index] < knownTimes[index - 1]);
    earliestTime = Math.min(earliestTime, knownTimes[index]);
  }
  const isSorted =
    Math.max(increaseCount, decreaseCount) >= MIN_SORTED_FRACTION * (increaseCount + decreaseCount);
  for (let row = 0; row < times.length; row++)
    if (Number.isNaN(times[row])) times[row] = isSorted ? (times[row - 1] ?? knownTimes[0]) : earliestTime;
}
