// The query for the curves and worst rows of a split.

import { getClassTarget, getNumericTargets } from '../../data/encoding/targets';
import { getCells } from '../../data/table/table';
import { getPredictedClass, toTargetUnit } from '../../evaluation/metrics';
import { getTrainedPositiveClass, resolvePositiveClass } from '../../evaluation/positive-class';
import type { ScoredSplit } from '../out-of-fold-rows';
import { ScoredModelView, type EvaluationTable } from '../scored-model';
import type { QueryContext } from './context';
import { extractColumn } from './layer-statistics';
import { formatRowPrediction, getClassOutput } from './row-prediction';
import { evaluateRows, resolveScoringContext } from './scores';

/** Multiply-accumulate operations per query. The budget is lower during a run, to keep Stop responsive. */
const MAC_BUDGET = { idle: 4e9, duringRun: 4e8 };
const MAX_WORST_ROWS = 50;
const MAX_SCATTER_POINTS = 1000;
const MAX_CURVE_POINTS = 200;
const MAX_CURVES = 10;

interface EvaluatedRow {
  /** The row's index within the split. */
  readonly index: number;
  readonly sourceLocation: string;
  readonly actual: string;
  readonly predicted: string;
  /** The output for the true class, or the residual (predicted − actual) for regression. */
  readonly score: number;
}

interface Curve {
  readonly x: number[];
  readonly y: number[];
}

export interface ClassCurves {
  readonly classIndex: number;
  readonly roc: Curve;
  readonly precisionRecall: Curve;
}

export interface EvaluationView {
  readonly split: ScoredSplit;
  readonly rowCount: number;
  /** Whether the `index` of a row also refers to the displayed model's split. */
  readonly hasDisplayedRows: boolean;
  /** Sorted by descending error. */
  readonly worstRows: EvaluatedRow[];
  readonly curves?: ClassCurves[];
  readonly points?: { readonly actual: number[]; readonly predicted: number[] };
}

export interface SplitParams {
  readonly split?: ScoredSplit;
  readonly table?: EvaluationTable;
  /** Clamped to the target count of the scored model. */
  readonly targetIndex: number;
}

interface EvaluationParams extends SplitParams {
  /** Restricts `worstRows` to this cell of the confusion matrix. */
  readonly confusionCell?: readonly [actual: number, predicted: number];
}

/** Computes one-vs-rest ROC and precision-recall curves, using each distinct score as a threshold. */
function computeClassCurves(scores: Float64Array, labels: Float64Array, classIndex: number): ClassCurves[] {
  const positiveCount = labels.filter((label) => label === classIndex).length;
  if (positiveCount === 0 || positiveCount === labels.length) return [];
  const order = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
  let truePositives = 0;
  const allPoints = order.flatMap((row, rank) => {
    truePositives += Number(labels[row] === classIndex);
    return scores[row] === scores[order[rank + 1]] ? [] : { truePositives, predictedPositives: rank + 1 };
  });
  const stride = Math.ceil(allPoints.length / MAX_CURVE_POINTS);
  const points = allPoints.filter((_, index) => index % stride === 0 || index === allPoints.length - 1);
  const recall = [0, ...points.map((point) => point.truePositives / positiveCount)];
  const falsePositiveRate = points.map(
    (point) => (point.predictedPositives - point.truePositives) / (labels.length - positiveCount),
  );
  const precision = points.map((point) => point.truePositives / point.predictedPositives);
  return [
    {
      classIndex,
      roc: { x: [0, ...falsePositiveRate], y: recall },
      precisionRecall: { x: recall, y: [precision[0], ...precision] },
    },
  ];
}

export async function evaluateSplit(
  context: QueryContext,
  { confusionCell, ...params }: EvaluationParams,
): Promise<EvaluationView | undefined> {
  const { modelView, inspection } = await resolveScoringContext(context, params.table);
  const split = modelView.resolveSplit(params.split);
  const rows = modelView.getRows(
    split,
    context.trackedRun?.isActive ? MAC_BUDGET.duringRun : MAC_BUDGET.idle,
  );
  if (!rows) return undefined;
  const { encoding, architecture } = modelView.model;
  const { units } = architecture.output;
  const { outputs } = evaluateRows({ inspection }, split, rows);
  const targetIndex = Math.min(params.targetIndex, rows.labels.length - 1);
  const labels = rows.labels[targetIndex];
  const hasDisplayedRows = !(modelView instanceof ScoredModelView) || modelView.hasDisplayedRows;
  const common = { split, rowCount: rows.rowCount, hasDisplayedRows };
  const listWorstRows = (indices: number[], scores: Float64Array, getError: (score: number) => number) =>
    indices
      .sort((a, b) => getError(scores[b]) - getError(scores[a]))
      .slice(0, MAX_WORST_ROWS)
      .map((index) => {
        const { table, targets, rows: tableRowIndices } = rows.subset;
        const row = tableRowIndices[index];
        return {
          index,
          sourceLocation: `${table.locationUnit} ${table.lineNumbers[row]}`,
          actual:
            getClassTarget(encoding)?.classes[labels[index]] ??
            getCells(targets[targetIndex].source, row, row + 1)[0],
          predicted: formatRowPrediction(encoding, outputs, index, units)[targetIndex],
          score: scores[index],
        };
      });

  const numericTarget = getNumericTargets(encoding).at(targetIndex);
  if (numericTarget) {
    const predicted = extractColumn(outputs, targetIndex, units).map((output) =>
      toTargetUnit(numericTarget, output),
    );
    const takeFirstPoints = (values: Float64Array) => Array.from(values.subarray(0, MAX_SCATTER_POINTS));
    const residuals = predicted.map((value, row) => value - labels[row]);
    return {
      ...common,
      worstRows: listWorstRows([...labels.keys()], residuals, Math.abs),
      points: { actual: takeFirstPoints(labels), predicted: takeFirstPoints(predicted) },
    };
  }

  const trueClassOutputs = labels.map((classIndex, row) =>
    classIndex < 0 ? 0 : getClassOutput(outputs, row, units, classIndex),
  );
  const isInCell = (row: number) =>
    !confusionCell ||
    ((labels[row] < 0 ? Math.max(2, units) : labels[row]) === confusionCell[0] &&
      getPredictedClass(outputs, row, units) === confusionCell[1]);
  const plottedClassIndices =
    units <= 2
      ? [resolvePositiveClass(encoding, getTrainedPositiveClass(modelView.model)) ?? 1]
      : Array.from({ length: Math.min(units, MAX_CURVES) }, (_, classIndex) => classIndex);
  return {
    ...common,
    worstRows: listWorstRows([...labels.keys()].filter(isInCell), trueClassOutputs, (output) => -output),
    curves: plottedClassIndices.flatMap((classIndex) =>
      computeClassCurves(
        labels.map((_, row) => getClassOutput(outputs, row, units, classIndex)),
        labels,
        classIndex,
      ),
    ),
  };
}
