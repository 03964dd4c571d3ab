// Raw inputs: values by column, in the table's units, before encoding.

import { createLabelIndexer, encodeInputs, getFeatureNames } from '../../data/encoding/encode';
import { countValues } from '../../data/encoding/statistics';
import { tokenize } from '../../data/encoding/tokenizer';
import { createInlineTable } from '../../data/load-table';
import { formatDate } from '../../data/parsing/dates';
import { getColumnValues } from '../../data/parsing/parsed-column';
import { TableParser } from '../../data/parsing/table-parser';
import type { Subset } from '../../data/subset';
import { getAllRowIndices } from '../../data/table/row-indices';
import type { CategoryInput, Encoding, InputEncoding, TextInput } from '../../document/schema';
import { quantizeForDisplay } from '../../graph/quantization';
import { getInferenceVersion } from '../../model/inference-version';
import { isPercentColumn } from '../../protocol/input-range';
import type { InputView, QuantizedArray } from '../../protocol/view-types';
import { memoizeByIdentity } from '../../util/memoize';
import type { ModelView } from '../model-view';
import type { ScoredSplit } from '../out-of-fold-rows';
import { getCellValue } from './cell-value';
import { getInputImageLayout } from './image-layout';

const MAX_DROPDOWN_LABELS = 100;
const WORD_SAMPLE_ROWS = 1000;

/** Identifies a table row by its index within a split. */
export interface RowRef {
  readonly split: ScoredSplit;
  readonly index: number;
}

/** The values of `row`, or typical values if it is undefined, overridden by `cells`. */
export interface RawInputs {
  readonly row?: RowRef;
  readonly cells: readonly (readonly [column: string, text: string])[];
}

export function toInputView(input: InputEncoding): InputView {
  const { column, type } = input;
  if (input.type === 'category')
    return { column, type, min: 0, max: input.values.length - 1, labels: input.values };
  if (input.type === 'text')
    return { column, type, min: 0, max: input.words.length - 1, labels: input.words };
  return type === 'boolean'
    ? { column, type, min: 0, max: 1, labels: ['false', 'true'] }
    : { column, type, min: input.min, max: input.max };
}

/** Returns the indices of `input.values` by descending training frequency, or in order without a dataset. */
function rankCategories({ dataset }: ModelView, input: CategoryInput, inputIndex: number): number[] {
  const counts = new Int32Array(input.values.length);
  if (dataset)
    for (const value of getAxisValues(input, inputIndex, dataset.train)) if (value >= 0) counts[value]++;
  return [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
}

/** Returns `input.words` by descending frequency in a sample of the training rows. */
function rankWords({ dataset }: ModelView, { words }: TextInput, inputIndex: number): string[] {
  if (!dataset) return words;
  const column = dataset.train.inputs[inputIndex];
  const counts = new Map<string, number>();
  for (const [value, rowCount] of countValues(column, dataset.train.rows.subarray(0, WORD_SAMPLE_ROWS)))
    for (const word of new Set(tokenize(column.labels[value])))
      counts.set(word, (counts.get(word) ?? 0) + rowCount);
  return words.toSorted((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
}

/** Returns an input with only its `maxCount` most frequent values or words. For display, not for encoding. */
export function limitInputLabels(modelView: ModelView, inputIndex: number, maxCount: number): InputEncoding {
  const input = modelView.model.encoding.inputs[inputIndex];
  if (input.type === 'text')
    return { ...input, words: rankWords(modelView, input, inputIndex).slice(0, maxCount) };
  if (input.type !== 'category' || input.values.length <= maxCount) return input;
  const indices = rankCategories(modelView, input, inputIndex).slice(0, maxCount);
  return { ...input, values: indices.map((index) => input.values[index]) };
}

/** Omits the labels of a column that takes typed text: free text, or a category too large for a dropdown. */
export function buildInputViews({ model, dataset }: ModelView): InputView[] {
  const percentColumns = new Set(
    dataset?.roles.inputs.filter(isPercentColumn).map(({ format }) => format.column),
  );
  return model.encoding.inputs.map(toInputView).map(({ labels, ...view }) => ({
    ...view,
    labels: labels && view.type !== 'text' && labels.length <= MAX_DROPDOWN_LABELS ? labels : undefined,
    labelCount: labels?.length,
    isPercent: percentColumns.has(view.column),
  }));
}

/** Returns cell text that parses to `value`. A fractional label index is rounded. */
export function formatInputCell(input: InputEncoding, value: number): string {
  if (Number.isNaN(value)) return '';
  const { labels, max, type } = toInputView(input);
  if (labels) return labels[Math.max(0, Math.min(max, Math.round(value)))];
  return type === 'date' ? formatDate(value) : String(value);
}

/** Returns each row's coordinate on the axis of `input`. NaN for a missing value, an unlisted category or text. */
export function getAxisValues(
  input: InputEncoding,
  inputIndex: number,
  { inputs, rows }: Subset,
): Float64Array {
  if (input.type === 'text') return new Float64Array(rows.length).fill(NaN);
  const column = inputs[inputIndex];
  const getCategoryIndex =
    input.type === 'category' ? createLabelIndexer(input.values, column, input) : undefined;
  const values = getColumnValues(
    column,
    getCategoryIndex && ((value) => (getCategoryIndex(value) < 0 ? NaN : getCategoryIndex(value))),
  );
  return Float64Array.from(rows, (row) => values[row]);
}

/** Returns the median of each numeric column, the mode of each categorical column, and a blank image. */
const getTypicalCells = memoizeByIdentity((modelView: ModelView): string[] => {
  const image = getInputImageLayout(modelView);
  const pixelIndices = new Set(image?.indices);
  return modelView.model.encoding.inputs.map((input, inputIndex) => {
    if (pixelIndices.has(inputIndex)) return String(image?.background);
    if (input.type === 'text') return '';
    if (input.type === 'category') return input.values[rankCategories(modelView, input, inputIndex)[0]];
    const hasWholeDays = input.type === 'date' && Number.isInteger(input.min) && Number.isInteger(input.max);
    return formatInputCell(input, hasWholeDays ? Math.round(input.missing) : input.missing);
  });
});

export function resolveRowRef(
  modelView: ModelView,
  rowRef?: RowRef,
): { subset: Subset; row: number } | undefined {
  const subset = rowRef && modelView.getSubset(rowRef.split);
  const row = subset?.rows.at(rowRef?.index ?? 0);
  return subset && row !== undefined ? { subset, row } : undefined;
}

/** Returns one cell per input column. */
export function resolveInputCells(modelView: ModelView, rawInputs: RawInputs): string[] {
  const { inputs } = modelView.model.encoding;
  const selectedRow = resolveRowRef(modelView, rawInputs.row);
  const overrides = new Map(rawInputs.cells);
  return inputs.map((input, inputIndex) => {
    if (!selectedRow) return overrides.get(input.column) ?? getTypicalCells(modelView)[inputIndex];
    const column = selectedRow.subset.inputs[inputIndex];
    const value = getCellValue(column, selectedRow.row);
    return (
      overrides.get(input.column) ??
      (input.type === 'category' || input.type === 'text'
        ? (column.labels[value] ?? '')
        : formatInputCell(input, value))
    );
  });
}

/** Parses and encodes `rows` in the same way as prediction. */
export function encodeCells(
  encoding: Encoding,
  rows: readonly (readonly string[])[],
): { values: Float64Array; subset: Subset } {
  const table = createInlineTable(
    'The inputs',
    encoding.inputs.map(({ column }) => column),
    rows,
  );
  const parser = new TableParser(table, { inference: getInferenceVersion(encoding) });
  const subset = {
    table,
    // Cells are in canonical notation, so the table's decimal mark, unit and date order do not apply.
    inputs: encoding.inputs.map((input) =>
      parser.parse(
        input.type === 'category'
          ? input
          : { column: input.column, type: input.type, missingCodes: input.missingCodes },
      ),
    ),
    targets: [],
    rows: getAllRowIndices(table),
  };
  const stride = getFeatureNames(encoding).length;
  const values = new Float64Array(rows.length * stride);
  encodeInputs(encoding, subset, { values, stride }, 0);
  return { values, subset };
}

/** Reshapes one value per input feature into an image. Returns undefined if the inputs are no image. */
export function buildInputImage(
  modelView: ModelView,
  getValues: () => ArrayLike<number>,
): HeatMap | undefined {
  const image = getInputImageLayout(modelView);
  if (!image) return undefined;
  const { inputs } = modelView.model.encoding;
  const values = getValues();
  let featureCount = 0;
  const featureOffsets = inputs.map((input) => {
    const offset = featureCount;
    featureCount += getFeatureNames({ inputs: [input] }).length;
    return offset;
  });
  const pixels = image.indices.map((inputIndex) => values[featureOffsets[inputIndex]] ?? NaN);
  return { rows: image.height, columns: image.width, ...quantizeForDisplay(pixels) };
}

export interface HeatMap extends QuantizedArray {
  readonly rows: number;
  readonly columns: number;
}
