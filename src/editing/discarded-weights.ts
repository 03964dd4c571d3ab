// Counts and reports the parameter values that an edit discards.

import { listParameters } from '../model/layers/parameter-spec';
import type { LabeledWeights } from '../model/remap-weights';
import type { LayerWeights } from '../model/weights';
import type { DiagnosticCollector } from '../util/diagnostics';
import { formatCount } from '../util/format';
import { quoteString } from '../util/text';

/** The number of one layer's parameter values before an edit, and how many of them it keeps. */
interface WeightCounts {
  readonly layerName: string;
  readonly totalCount: number;
  readonly keptCount: number;
}

const countValues = (weights: LayerWeights): number =>
  listParameters(weights).reduce((sum, [, { values }]) => sum + values.length, 0);

const countSharedLabels = (a: readonly string[], b: readonly string[]): number =>
  new Set(a).intersection(new Set(b)).size;

export const countRemovedWeights = (layerName: string, weights: LayerWeights): WeightCounts => ({
  layerName,
  totalCount: countValues(weights),
  keptCount: 0,
});

/** @param after The result of `remapLayerWeights` on `before`. */
export function countRemappedWeights(
  layerName: string,
  before: LabeledWeights,
  after: LabeledWeights,
): WeightCounts {
  const rowCount = countSharedLabels(before.rows, after.rows);
  const keptCount = listParameters(before.weights).reduce((sum, [name, { columnCount }]) => {
    const remapped = after.weights[name];
    if (!remapped) return sum;
    const keptColumnCount =
      name === 'weight'
        ? countSharedLabels(before.columns, after.columns)
        : Math.min(columnCount, remapped.columnCount);
    return sum + rowCount * keptColumnCount;
  }, 0);
  return { layerName, totalCount: countValues(before.weights), keptCount };
}

export function reportDiscardedWeights(
  counts: readonly WeightCounts[],
  diagnostics: DiagnosticCollector,
): void {
  const formatList = (items: string[]) => new Intl.ListFormat('en').format(items);
  const affectedLayers = counts.filter(({ totalCount, keptCount }) => keptCount < totalCount);
  const resetNames = affectedLayers.flatMap(({ layerName, keptCount }) =>
    keptCount === 0 ? quoteString(layerName) : [],
  );
  const descriptions = [
    ...(resetNames.length > 0 ? [`all weights of ${formatList(resetNames)}`] : []),
    ...affectedLayers.flatMap(({ layerName, totalCount, keptCount }) =>
      keptCount > 0
        ? `${formatCount(totalCount - keptCount)} of the ${formatCount(totalCount)} weights of ${quoteString(layerName)}`
        : [],
    ),
  ];
  if (descriptions.length > 0)
    diagnostics.warn('weights-discarded', `This discards ${formatList(descriptions)}.`);
}
