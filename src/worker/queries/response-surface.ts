// The query for the model's output over a grid of one or two input columns.

import { getNumericTargets } from '../../data/encoding/targets';
import { getPredictedClass, toTargetUnit } from '../../evaluation/metrics';
import type { InputView } from '../../protocol/view-types';
import type { ModelView } from '../model-view';
import type { ScoredSplit } from '../out-of-fold-rows';
import type { QueryContext } from './context';
import { buildInputGrid, type InputGrid } from './input-grid';
import { extractColumn } from './layer-statistics';
import { getAxisValues, type RawInputs } from './raw-inputs';
import { computeResponseOverlays, type ResponseOverlays } from './response-overlays';
import { getClassOutput } from './row-prediction';

const MAX_GRID_STEPS = { line: 200, plane: 64 };
const MAX_SCATTER_POINTS = 600;
const MAX_CURVES = 10;

export interface ResponseSurfaceParams {
  /** The indices of one or two input columns. */
  readonly inputIndices: readonly number[];
  /** The constant values of the other input columns. */
  readonly fixedInputs: RawInputs;
  readonly split?: ScoredSplit;
  readonly targetIndex: number;
  /** The name of a hidden softmax layer whose outputs are plotted instead of the classes. */
  readonly gateLayer?: string;
}

export interface ScatterPoints {
  readonly split: ScoredSplit;
  /** One array per axis. */
  readonly coordinates: Float32Array[];
  /** The class index or target value of each point. For `outOfFold` and a numeric target, the predicted value. */
  readonly labels: Float32Array;
}

export interface ResponseSurface {
  /** Each axis is divided into `stepCount` intervals, and the model is evaluated at their midpoints. */
  readonly axes: InputView[];
  readonly stepCount: number;
  /**
   * Per grid point, first axis varying fastest: the predicted value, or the output for the predicted class.
   */
  readonly values: Float32Array;
  readonly classes?: Uint16Array;
  /** The output for each class. Set only if there is one axis. */
  readonly curves?: Float32Array[];
  readonly points: ScatterPoints[];
  readonly overlays: ResponseOverlays;
}

const getScatterRows = (modelView: ModelView, split: ScoredSplit) =>
  modelView.getRows(split, MAX_SCATTER_POINTS * modelView.macCount);

function getScatterPoints(
  modelView: ModelView,
  split: ScoredSplit,
  { axisInputs }: InputGrid,
  { inputIndices, targetIndex }: ResponseSurfaceParams,
): ScatterPoints[] {
  const rows = getScatterRows(modelView, split);
  if (!rows) return [];
  const subset = { ...rows.subset, rows: rows.subset.rows.subarray(0, rows.rowCount) };
  const coordinates = inputIndices.map(
    (inputIndex, axis) => new Float32Array(getAxisValues(axisInputs[axis], inputIndex, subset)),
  );
  return [{ split, coordinates, labels: new Float32Array(rows.labels[targetIndex]) }];
}

/**
 * The out-of-fold rows are already plotted as training rows. Of classes, this keeps the misclassified rows. Of a
 * numeric target, it plots the predictions, if there is a y axis for them.
 */
function applyOutOfFoldPredictions(
  { modelView, inspection }: QueryContext,
  points: ScatterPoints,
  targetIndex: number,
): ScatterPoints[] {
  const { split, coordinates, labels } = points;
  const rows = split === 'outOfFold' && getScatterRows(modelView, split);
  if (!rows) return [points];
  const { units } = modelView.model.architecture.output;
  const target = getNumericTargets(modelView.model.encoding).at(targetIndex);
  if (target && coordinates.length > 1) return [];
  const { outputs } = inspection.evaluate(rows);
  if (target)
    return [
      { ...points, labels: labels.map((_, row) => toTargetUnit(target, outputs[row * units + targetIndex])) },
    ];
  const isMisclassified = (_: number, row: number) => getPredictedClass(outputs, row, units) !== labels[row];
  return [
    {
      split,
      coordinates: coordinates.map((values) => values.filter(isMisclassified)),
      labels: labels.filter(isMisclassified),
    },
  ];
}

export function computeResponseSurface(
  context: QueryContext,
  params: ResponseSurfaceParams,
): ResponseSurface {
  const { modelView, inspection } = context;
  const { inputIndices, fixedInputs, split, targetIndex } = params;
  const { grid, rowPoints } = modelView.memoizeLast('responseSurface', params, () => {
    const maxSteps = inputIndices.length === 1 ? MAX_GRID_STEPS.line : MAX_GRID_STEPS.plane;
    const inputGrid = buildInputGrid(modelView, inputIndices, fixedInputs, maxSteps);
    const plottedSplits = [...new Set(['train', modelView.resolveSplit(split)] as const)];
    return {
      grid: inputGrid,
      rowPoints: plottedSplits.flatMap((name) => getScatterPoints(modelView, name, inputGrid, params)),
    };
  });
  const points = rowPoints.flatMap((splitPoints) =>
    applyOutOfFoldPredictions(context, splitPoints, targetIndex),
  );
  const { axes, stepCount, rowCount } = grid;
  const { architecture, encoding } = modelView.model;
  const gateIndex = architecture.layers.findIndex(({ name }) => name === params.gateLayer);
  const outputs =
    gateIndex < 0
      ? inspection.evaluate(grid).outputs
      : inspection.computeActivations(grid, (layerIndex) => layerIndex === gateIndex)[gateIndex];
  const { units } = architecture.layers.at(gateIndex) ?? architecture.output;
  const numericTarget = gateIndex < 0 ? getNumericTargets(encoding).at(targetIndex) : undefined;
  if (numericTarget) {
    const values = Float32Array.from(extractColumn(outputs, targetIndex, units), (output) =>
      toTargetUnit(numericTarget, output),
    );
    return {
      axes,
      stepCount,
      points,
      values,
      overlays: computeResponseOverlays(context, grid, targetIndex, values),
    };
  }

  const classes = new Uint16Array(rowCount).map((_, row) => getPredictedClass(outputs, row, units));
  const buildClassCurve = (classIndex: number) =>
    new Float32Array(rowCount).map((_, row) => getClassOutput(outputs, row, units, classIndex));
  return {
    axes,
    stepCount,
    points: gateIndex < 0 ? points : [],
    overlays: computeResponseOverlays(context, grid, targetIndex, new Float32Array()),
    classes,
    values: new Float32Array(rowCount).map((_, row) => getClassOutput(outputs, row, units, classes[row])),
    curves:
      inputIndices.length === 1
        ? Array.from({ length: Math.min(MAX_CURVES, Math.max(2, units)) }, (_, classIndex) =>
            buildClassCurve(classIndex),
          )
        : undefined,
  };
}
