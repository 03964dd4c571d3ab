/** A narrower bin would resolve float32 rounding errors. */
const MIN_RELATIVE_BIN_WIDTH = 1e-6;
/** The inverse width of a narrower bin, or the square of its gradient, could overflow float32. */
const MIN_BIN_WIDTH = 1e-12;

/** The fraction of values above an edge. Bins shrink toward both ends, where rare classes and extreme targets lie. */
const getUpperFraction = (edgeIndex: number, binCount: number): number =>
  (1 + Math.cos((Math.PI * edgeIndex) / binCount)) / 2;

/**
 * Returns `binCount` + 1 non-decreasing quantiles of `sortedValues`. A frequent value takes one edge, and leaves the
 * other bins to the remaining values. Unused edges repeat the last one.
 */
export function computeBinEdges(sortedValues: Float64Array, binCount: number): number[] {
  const lastIndex = sortedValues.length - 1;
  const hasEdgePerValue = new Set(sortedValues).size <= binCount + 1;
  const edges = [sortedValues[0]];
  let valueIndex = 0;
  for (let edgeIndex = 1; edgeIndex <= binCount; edgeIndex++) {
    const previousEdge = edges[edgeIndex - 1];
    const minEdge = previousEdge + Math.max(MIN_BIN_WIDTH, MIN_RELATIVE_BIN_WIDTH * Math.abs(previousEdge));
    while (valueIndex < lastIndex && sortedValues[valueIndex] < minEdge) valueIndex++;
    const binFraction = 1 - getUpperFraction(edgeIndex, binCount) / getUpperFraction(edgeIndex - 1, binCount);
    if (!hasEdgePerValue) valueIndex += Math.floor((lastIndex - valueIndex) * binFraction);
    edges.push(sortedValues[valueIndex] < minEdge ? previousEdge : sortedValues[valueIndex]);
  }
  return edges;
}
