// The query for the permutation importance of each input column.

import { getFeatureNames } from '../../data/encoding/encode';
import { getNumericTargets } from '../../data/encoding/targets';
import { computePrimaryMetric } from '../../evaluation/metrics';
import { Random } from '../../util/random';
import type { EncodedSubset } from '../model-view';
import type { QueryContext } from './context';
import type { SplitParams } from './evaluation';
import { extractColumn } from './layer-statistics';
import { resolveScoringContext } from './scores';

/** Multiply-accumulate operations per query. The budget is lower during a run, to keep Stop responsive. */
const MAC_BUDGET = { idle: 2e10, duringRun: 4e8 };
const MAX_LISTED_COLUMNS = 50;
/** Each column is shuffled repeatedly until about this many rows have been evaluated. */
const TARGET_SHUFFLED_ROW_COUNT = 2000;

export interface PermutationImportance {
  readonly rowCount: number;
  /**
   * Sorted by descending `importance`: the increase in the RMSE of one target, in its unit, or the decrease in
   * accuracy, in percentage points, when the column is shuffled.
   */
  readonly columns: { readonly column: string; readonly importance: number }[];
}

function shuffleFeatures(
  rows: EncodedSubset,
  destination: Float64Array,
  featureOffset: number,
  width: number,
  order: Int32Array,
): void {
  const stride = rows.inputs.length / rows.rowCount;
  order.forEach((sourceRow, row) =>
    destination.set(
      rows.inputs.subarray(sourceRow * stride + featureOffset, sourceRow * stride + featureOffset + width),
      row * stride + featureOffset,
    ),
  );
}

/** Returns undefined if even the minimum row count exceeds `MAC_BUDGET`. */
export async function computePermutationImportance(
  context: QueryContext,
  { split, table, ...params }: SplitParams,
): Promise<PermutationImportance | undefined> {
  const { modelView, inspection } = await resolveScoringContext(context, table);
  const { encoding, architecture } = modelView.model;
  const macBudget =
    (context.trackedRun?.isActive ? MAC_BUDGET.duringRun : MAC_BUDGET.idle) / encoding.inputs.length;
  const rows = modelView.getRows(modelView.resolveSplit(split), macBudget);
  if (!rows || rows.rowCount * modelView.macCount > macBudget) return undefined;
  const repeatCount = Math.max(
    1,
    Math.floor(Math.min(TARGET_SHUFFLED_ROW_COUNT, macBudget / modelView.macCount) / rows.rowCount),
  );
  const identityOrder = Int32Array.from({ length: rows.rowCount }, (_, row) => row);
  const inputs = rows.inputs.slice();
  const targetIndex = Math.min(params.targetIndex, rows.labels.length - 1);
  const numericTarget = getNumericTargets(encoding).at(targetIndex);
  const computeError = (): number => {
    const { outputs } = inspection.evaluate({ ...rows, inputs });
    const metric = computePrimaryMetric(
      numericTarget ? { ...encoding, targets: [numericTarget] } : encoding,
      [rows.labels[targetIndex]],
      numericTarget ? extractColumn(outputs, targetIndex, architecture.output.units) : outputs,
    );
    return 'rmse' in metric ? metric.rmse : 100 * (1 - metric.accuracy);
  };
  const unshuffledError = computeError();
  let featureOffset = 0;
  const columns = encoding.inputs.map((input) => {
    const width = getFeatureNames({ inputs: [input] }).length;
    const [order, random] = [identityOrder.slice(), new Random(1, 'importance')];
    let importance = 0;
    for (let repeat = 0; repeat < repeatCount; repeat++) {
      random.shuffle(order);
      shuffleFeatures(rows, inputs, featureOffset, width, order);
      importance += (computeError() - unshuffledError) / repeatCount;
    }
    shuffleFeatures(rows, inputs, featureOffset, width, identityOrder);
    featureOffset += width;
    return { column: input.column, importance };
  });
  return {
    rowCount: rows.rowCount,
    columns: columns.sort((a, b) => b.importance - a.importance).slice(0, MAX_LISTED_COLUMNS),
  };
}
