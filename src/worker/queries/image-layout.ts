// Detects input and target columns that are the pixels of a greyscale image.

import type { ParsedColumn } from '../../data/parsing/parsed-column';
import type { InputEncoding } from '../../document/schema';
import { INPUT_LAYER } from '../../model/architecture';
import { memoizeByIdentity } from '../../util/memoize';
import { computeMean } from '../../util/statistics';
import type { ModelView } from '../model-view';
import { getCellValue } from './cell-value';

const MIN_IMAGE_SIDE = 5;
const MAX_SAMPLE_ROWS = 200;
const MAX_SAMPLE_CELLS = 40_000;
/** The minimum by which the correlation of adjacent pixels exceeds that of distant pixels. */
const MIN_CORRELATION_EXCESS = 0.1;
const MAX_BYTE = 255;
const PIXEL_NAME_PATTERN = /pixel|(?<![a-z])pi?x(?![a-z])/i;

interface PixelGrid {
  readonly width: number;
  readonly height: number;
  /** The column of each pixel, row-major. */
  readonly columns: readonly string[];
}

export interface ImageLayout extends PixelGrid {
  /** Per pixel, its index among the model's inputs or targets. −1 if the model does not use the column. */
  readonly indices: readonly number[];
  /** The bounds of the pixel values. `background` is the one that is closer to the typical value. */
  readonly background: number;
  readonly foreground: number;
  readonly isBinary: boolean;
}

const getNamePattern = (name: string): string => name.replace(/\d+/g, '0');

/** Arranges columns that are numbered consecutively as a square, and those with two numbers by these. */
function arrangeByName(columns: readonly string[]): PixelGrid | undefined {
  const numbers = columns.map((name) => (name.match(/\d+/g) ?? []).map(Number));
  const counters = (numbers.at(0) ?? [])
    .map((_, counterIndex) => numbers.map((nameNumbers) => nameNumbers[counterIndex]))
    .filter((counter) => new Set(counter).size > 1);
  const columnCounter = counters.find(([first, second]) => second === first + 1);
  if (!columnCounter || counters.length > 2) return undefined;
  const period = new Set(columnCounter).size;
  const width = counters.length === 1 ? Math.sqrt(period) : period;
  const height = columns.length / width;
  const isComplete = columnCounter.every((number, index) => number === columnCounter[0] + (index % period));
  return isComplete && [width, height].every((side) => Number.isInteger(side) && side >= MIN_IMAGE_SIDE)
    ? { width, height, columns }
    : undefined;
}

/** Arranges the largest group of `inputs` whose names differ only in digits. */
function findNumberedGrid(
  inputs: readonly InputEncoding[],
  tableColumns: readonly string[],
): PixelGrid | undefined {
  const groups = Map.groupBy(inputs, ({ column }) => getNamePattern(column));
  const [[pattern, group]] = [...groups].sort(([, a], [, b]) => b.length - a.length);
  if (group.some(({ type }) => type !== 'number')) return undefined;
  // The table also has the pixels that the model ignores.
  return (
    arrangeByName(tableColumns.filter((name) => getNamePattern(name) === pattern)) ??
    arrangeByName(group.map(({ column }) => column))
  );
}

/** Returns the grid in which a 2D convolution or pooling layer reads the input columns. */
function findDeclaredGrid({ model: { architecture, encoding } }: ModelView): PixelGrid | undefined {
  const reader = architecture.layers.find(({ from, grid }) => from.join() === INPUT_LAYER && grid);
  if (!reader || encoding.inputs.some(({ type }) => type !== 'number')) return undefined;
  const side = reader.grid?.height === 1 ? 0 : Math.sqrt(reader.fanIn);
  const [height, width] = reader.settings.inputShape ?? [side, side];
  return height * width === encoding.inputs.length && Math.min(height, width) >= MIN_IMAGE_SIDE
    ? { width, height, columns: encoding.inputs.map(({ column }) => column) }
    : undefined;
}

/** Returns, per pixel, its values in the first of `rows`. An unused pixel has none. */
function samplePixels(indices: readonly number[], columns: readonly ParsedColumn[], rows: Int32Array) {
  const sampledRows = rows.subarray(0, Math.min(MAX_SAMPLE_ROWS, MAX_SAMPLE_CELLS / indices.length + 1));
  return indices.map((index) =>
    index < 0 ? [] : Array.from(sampledRows, (row) => getCellValue(columns[index], row)),
  );
}

/**
 * Whether pixels correlate with their horizontal and vertical neighbours more than with pixels half a row away.
 * Independent columns, the items of a questionnaire and the samples of a series do not.
 */
function hasSpatialCorrelation(samples: readonly number[][], width: number): boolean {
  const centered = samples.map((values) => {
    const mean = computeMean(values.filter(Number.isFinite));
    return values.map((value) => value - mean || 0);
  });
  const computeCovariance = (offset: number) =>
    computeMean(
      centered
        .slice(offset)
        .map((values, pixel) =>
          values.reduce((sum, value, row) => sum + value * (centered[pixel].at(row) ?? 0), 0),
        ),
    );
  const adjacent = Math.min(computeCovariance(1), computeCovariance(width));
  const distant = computeMean([width - (width >> 1), width + (width >> 1)].map(computeCovariance));
  const samplingError = 2 / Math.sqrt(centered.flat().length);
  return (adjacent - distant) / computeCovariance(0) > MIN_CORRELATION_EXCESS + samplingError;
}

function describePixelValues(
  values: readonly number[],
  typicalValue: number,
): Pick<ImageLayout, 'background' | 'foreground' | 'isBinary'> {
  const distinctValues = Float64Array.from(new Set(values.filter(Number.isFinite))).sort();
  const [min, max] = [distinctValues.at(0) ?? 0, distinctValues.at(-1) ?? 1];
  const [background, foreground] = typicalValue > (min + max) / 2 ? [max, min] : [min, max];
  return { background, foreground, isBinary: distinctValues.length === 2 };
}

/** Numbered columns are an image only with further evidence: from the layers, their names or their values. */
export const getInputImageLayout = memoizeByIdentity((modelView: ModelView): ImageLayout | undefined => {
  const { model, dataset } = modelView;
  const { inputs, targets } = model.encoding;
  const targetColumns = new Set(targets.map(({ column }) => column));
  const tableColumns = dataset?.train.table.columns.map(({ name }) => name) ?? [];
  const declaredGrid = findDeclaredGrid(modelView);
  const grid =
    declaredGrid ??
    findNumberedGrid(
      inputs,
      tableColumns.filter((name) => !targetColumns.has(name)),
    );
  if (!grid) return undefined;
  const indexByColumn = new Map(inputs.map(({ column }, index) => [column, index]));
  const indices = grid.columns.map((column) => indexByColumn.get(column) ?? -1);
  const pixelInputs = indices.flatMap((index) => inputs[index] ?? []).filter((input) => 'min' in input);
  const samples = dataset ? samplePixels(indices, dataset.train.inputs, dataset.train.rows) : [];
  const levels = describePixelValues(
    [...samples.flat(), ...pixelInputs.flatMap(({ min, max }) => [min, max])],
    computeMean(pixelInputs.map(({ missing }) => missing)),
  );
  const isImage =
    declaredGrid !== undefined ||
    PIXEL_NAME_PATTERN.test(grid.columns[0]) ||
    Math.abs(levels.foreground - levels.background) === MAX_BYTE ||
    // The patterns of an associative memory are too few for a correlation.
    (levels.isBinary && targets.length === indices.length) ||
    hasSpatialCorrelation(samples, grid.width);
  return isImage ? { ...grid, ...levels, indices } : undefined;
});

/** The targets are an image if there is one for each pixel of an input image, or on their own evidence. */
export const getOutputImageLayout = memoizeByIdentity((modelView: ModelView): ImageLayout | undefined => {
  const { model, dataset } = modelView;
  const { targets } = model.encoding;
  if (targets.some(({ type }) => type !== 'number')) return undefined;
  const columns = targets.map(({ column }) => column);
  const inputLayout = getInputImageLayout(modelView);
  const matchesInput = inputLayout?.indices.length === columns.length;
  const grid = matchesInput ? inputLayout : arrangeByName(columns);
  if (!grid) return undefined;
  const indices = [...columns.keys()];
  if (!dataset) return matchesInput ? { ...inputLayout, columns, indices } : undefined;
  const samples = samplePixels(indices, dataset.train.targets, dataset.train.rows);
  const values = samples.flat();
  return matchesInput || PIXEL_NAME_PATTERN.test(columns[0]) || hasSpatialCorrelation(samples, grid.width)
    ? { ...grid, ...describePixelValues(values, computeMean(values)), columns, indices }
    : undefined;
});
