// An evenly spaced grid of encoded rows over one or two input columns.

import { getFeatureNames } from '../../data/encoding/encode';
import { getColumnValues } from '../../data/parsing/parsed-column';
import type { InputEncoding } from '../../document/schema';
import type { InputView } from '../../protocol/view-types';
import type { EncodedRows } from '../encoded-rows';
import type { ModelView } from '../model-view';
import {
  encodeCells,
  formatInputCell,
  limitInputLabels,
  resolveInputCells,
  toInputView,
  type RawInputs,
} from './raw-inputs';

export interface InputGrid extends EncodedRows {
  /** Per axis, the index of its first feature in an encoded row. */
  readonly featureOffsets: number[];
  readonly axes: InputView[];
  /** Per axis, its input with only the labels that the axis has. */
  readonly axisInputs: InputEncoding[];
  readonly stepCount: number;
}

const MIN_GRID_STEPS = 12;
const GRID_MAC_BUDGET = 2e8;
const MAX_AXIS_LABELS = 24;
/** A longer date axis keeps the time of day constant, because its steps would alias the daily cycle. */
const MAX_HOURLY_AXIS_DAYS = 14;

/** Pads the training range, so that the outermost points are inside the plot. */
function buildAxis(modelView: ModelView, inputIndex: number, axisInput: InputEncoding): InputView {
  const view = toInputView(axisInput);
  const labelCount = toInputView(modelView.model.encoding.inputs[inputIndex]).labels?.length;
  const hasFewRows = (modelView.dataset?.train.rows.length ?? Infinity) < 30;
  const margin = view.labels ? 0.5 : (view.max - view.min || 1) * (hasFewRows ? 0.3 : 0.06);
  return { ...view, labelCount, min: view.min - margin, max: view.max + margin };
}

export function buildInputGrid(
  modelView: ModelView,
  inputIndices: readonly number[],
  fixedInputs: RawInputs,
  maxSteps: number,
): InputGrid {
  const { encoding } = modelView.model;
  const maxStepsInBudget = Math.floor((GRID_MAC_BUDGET / modelView.macCount) ** (1 / inputIndices.length));
  const stepCount = Math.max(MIN_GRID_STEPS, Math.min(maxSteps, maxStepsInBudget));
  const axisInputs = inputIndices.map((inputIndex) =>
    limitInputLabels(modelView, inputIndex, Math.min(MAX_AXIS_LABELS, stepCount)),
  );
  const axes = inputIndices.map((inputIndex, axis) => buildAxis(modelView, inputIndex, axisInputs[axis]));
  const { values: fixedFeatures, subset } = encodeCells(encoding, [
    resolveInputCells(modelView, fixedInputs),
  ]);
  const rowCount = stepCount ** inputIndices.length;
  const inputs = new Float64Array(rowCount * fixedFeatures.length);
  for (let row = 0; row < rowCount; row++) inputs.set(fixedFeatures, row * fixedFeatures.length);

  const featureOffsets = inputIndices.map(
    (inputIndex) => getFeatureNames({ inputs: encoding.inputs.slice(0, inputIndex) }).length,
  );
  inputIndices.forEach((inputIndex, axis) => {
    const input = encoding.inputs[inputIndex];
    const { min, max } = axes[axis];
    const holdsTime = input.type === 'date' && input.calendar && max - min > MAX_HOURLY_AXIS_DAYS;
    const fixedValue = getColumnValues(subset.inputs[inputIndex])[0] || 0;
    const cells = Array.from({ length: stepCount }, (_, step) => {
      const value = min + ((step + 0.5) * (max - min)) / stepCount;
      return [
        formatInputCell(axisInputs[axis], holdsTime ? fixedValue + Math.round(value - fixedValue) : value),
      ];
    });
    const { values } = encodeCells({ ...encoding, inputs: [input] }, cells);
    const [featureOffset, width] = [featureOffsets[axis], values.length / stepCount];
    for (let row = 0; row < rowCount; row++) {
      const step = axis === 0 ? row % stepCount : Math.floor(row / stepCount);
      inputs.set(
        values.subarray(step * width, (step + 1) * width),
        row * fixedFeatures.length + featureOffset,
      );
    }
  });
  return { axes, axisInputs, stepCount, rowCount, inputs, featureOffsets };
}
