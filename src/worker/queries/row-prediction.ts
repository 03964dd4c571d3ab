// The query for the prediction on one row of inputs.

import { getClassTarget, getNumericTargets } from '../../data/encoding/targets';
import { formatDate } from '../../data/parsing/dates';
import { getColumnValues } from '../../data/parsing/parsed-column';
import { describeCensoredValues } from '../../data/quality/cell-diagnostics';
import { createValueFlagger } from '../../data/quality/prediction-flags';
import type { Subset } from '../../data/subset';
import { formatRowLocation, getCells } from '../../data/table/table';
import type { Encoding } from '../../document/schema';
import { getPredictedClass, toTargetUnit } from '../../evaluation/metrics';
import { getMaxMagnitude, getSampledIndex, quantizeForDisplay } from '../../graph/quantization';
import { formatInputRange } from '../../protocol/input-range';
import type { ActivationOverlay, QuantizedArray } from '../../protocol/view-types';
import { formatNumber } from '../../util/format';
import type { ModelView } from '../model-view';
import type { QueryContext } from './context';
import { getInputImageLayout, getOutputImageLayout, type ImageLayout } from './image-layout';
import { buildInputViews, encodeCells, resolveInputCells, resolveRowRef, type RawInputs } from './raw-inputs';

const MAX_OVERLAY_NEURONS = 128;
const MAX_CLASSES = 10;

export interface RowPrediction {
  /** One for each input column. */
  readonly cells: string[];
  /** One for each target. */
  readonly predicted: string[];
  /** For an out-of-fold row: the prediction of the member that held it out. */
  readonly outOfFoldPredicted?: string[];
  /** The classes with the highest outputs, in class order. */
  readonly classes?: { readonly classIndex: number; readonly output: number }[];
  /** Warnings about imputed, unseen, out-of-range and censored values. */
  readonly flags: string[];
  readonly row?: { readonly sourceLocation: string; readonly actual: string[] };
  readonly overlay: ActivationOverlay;
  /** Set if some of `cells` are the pixels of an image. */
  readonly inputImage?: ImageLayout;
  /** Set if `predicted` are the pixels of an image. */
  readonly outputImage?: ImageLayout;
}

/** A single output unit is the output for class 1, and its complement is the output for class 0. */
export const getClassOutput = (
  outputs: Float64Array,
  row: number,
  units: number,
  classIndex: number,
): number =>
  units > 1 ? outputs[row * units + classIndex] : classIndex === 1 ? outputs[row] : 1 - outputs[row];

/** Formats the prediction for `row`: the class label, or one value per target. */
export function formatRowPrediction(
  encoding: Encoding,
  outputs: Float64Array,
  row: number,
  units: number,
): string[] {
  const classes = getClassTarget(encoding)?.classes;
  if (classes) return [classes[getPredictedClass(outputs, row, units)]];
  return getNumericTargets(encoding).map((target, index) => {
    const value = toTargetUnit(target, outputs[row * units + index]);
    return target.type === 'date' && Math.abs(value) < 1e7 ? formatDate(value) : formatNumber(value, 4);
  });
}

/** @param minScale The lower bound of the quantization scale, so that small values are not amplified. */
function quantizeNeuronValues(values: Float64Array, minScale: number, maxCount: number): QuantizedArray {
  const sampleCount = Math.min(maxCount, values.length);
  const sample = Array.from(
    { length: sampleCount },
    (_, sampleIndex) => values[getSampledIndex(sampleIndex, sampleCount, values.length)],
  );
  return quantizeForDisplay(sample, Math.max(minScale, getMaxMagnitude(sample)));
}

/**
 * @param layers Each layer's values, with the input layer at index 0. An undefined entry is drawn as zeros.
 */
export function buildNeuronOverlay(
  { graph, model }: ModelView,
  neuronQuantity: ActivationOverlay['neuronQuantity'],
  layers: readonly (Float64Array | undefined)[],
): Pick<ActivationOverlay, 'neurons' | 'neuronQuantity' | 'values'> {
  // A category index is no magnitude, and would set the color scale of the whole input layer.
  const inputs = layers[0]?.slice();
  for (const { featureIndex } of model.architecture.indexInputs)
    if (inputs) inputs[featureIndex] = Math.sign(inputs[featureIndex]);
  return {
    neurons: layers.with(0, inputs).map((values, index) =>
      quantizeNeuronValues(
        values ?? new Float64Array(graph.layers[index].units),
        neuronQuantity === 'delta' ? 0 : 1,
        // A sample would skip the columns that have few neurons.
        graph.layers[index].featureOffsets ? Infinity : MAX_OVERLAY_NEURONS,
      ),
    ),
    neuronQuantity,
    values: layers.map((values) => Array.from(values?.subarray(0, MAX_OVERLAY_NEURONS) ?? [])),
  };
}

/**
 * Omits pixels: a drawing is within the range of the image, although not within that of every column.
 * @param subset Has one row.
 */
function listInputWarnings(modelView: ModelView, subset: Subset): string[] {
  const views = buildInputViews(modelView);
  const pixelIndices = new Set(getInputImageLayout(modelView)?.indices);
  return modelView.model.encoding.inputs.flatMap((input, index) => {
    if (pixelIndices.has(index)) return [];
    const column = subset.inputs[index];
    const flag = createValueFlagger(input, column)(getColumnValues(column)[0]);
    const censoredValues = describeCensoredValues(column);
    return [
      flag === 'out of range' ? `${flag}. The training rows have ${formatInputRange(views[index])}.` : flag,
      censoredValues && `read ${censoredValues}`,
    ].flatMap((warning) => (warning ? `${input.column}: ${warning}` : []));
  });
}

export function predictRow({ modelView, inspection }: QueryContext, rawInputs: RawInputs): RowPrediction {
  const { encoding } = modelView.model;
  const { cells, inputs, flags } = modelView.memoizeLast('rowPrediction', rawInputs, () => {
    const rawCells = resolveInputCells(modelView, rawInputs);
    const { values, subset } = encodeCells(encoding, [rawCells]);
    return { cells: rawCells, inputs: values, flags: listInputWarnings(modelView, subset) };
  });
  const layers = [inputs, ...inspection.computeActivations({ rowCount: 1, inputs })];
  const { outputs } = inspection.evaluate({ rowCount: 1, inputs });
  const classOutputs = outputs.length === 1 ? [1 - outputs[0], outputs[0]] : [...outputs];
  const rankedClasses = classOutputs
    .map((output, classIndex) => ({ classIndex, output }))
    .sort((a, b) => b.output - a.output);
  const selectedRow = resolveRowRef(modelView, rawInputs.row);
  const memberIndices =
    rawInputs.row?.split === 'outOfFold'
      ? modelView.outOfFoldRows?.memberIndices.subarray(rawInputs.row.index, rawInputs.row.index + 1)
      : undefined;
  const outOfFold =
    selectedRow && memberIndices && inspection.evaluate({ rowCount: 1, inputs, memberIndices });
  return {
    cells,
    flags,
    outOfFoldPredicted: outOfFold && formatRowPrediction(encoding, outOfFold.outputs, 0, outputs.length),
    predicted: formatRowPrediction(encoding, outputs, 0, outputs.length),
    classes:
      getClassTarget(encoding) &&
      rankedClasses.slice(0, MAX_CLASSES).sort((a, b) => a.classIndex - b.classIndex),
    row: selectedRow && {
      sourceLocation: formatRowLocation(selectedRow.subset.table, selectedRow.row),
      actual: selectedRow.subset.targets.flatMap(({ source }) =>
        getCells(source, selectedRow.row, selectedRow.row + 1),
      ),
    },
    overlay: { linkQuantity: 'signal', ...buildNeuronOverlay(modelView, 'output', layers) },
    inputImage: getInputImageLayout(modelView),
    outputImage: getOutputImageLayout(modelView),
  };
}
