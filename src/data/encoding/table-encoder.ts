// Applies column encoders to the rows of a table.

import type { TableView } from '../../engine/runtime';
import type { Expr } from '../../ir/expression';
import type { Tensor } from '../../ir/tensor';
import { mapValues, type ColumnValues } from '../parsing/parsed-column';
import type { SubsetValues } from '../subset';
import { applyScaling } from './apply-scaling';
import type { ColumnEncoder, FiniteRange } from './encoders/column-encoder';
import { compileExpression, createVariable } from './expression-compiler';
import { tokenize } from './tokenizer';

/** Rows are written in tiles across all columns, so that the output tile stays in the CPU cache. */
const TILE_ROW_COUNT = 64;

/** The results of one expression of a column, for each entry of a block's dictionary. */
interface EncodedEntries {
  readonly codes: ColumnValues['source']['blocks'][number]['codes'];
  readonly results: Float64Array;
  readonly featureIndex: number;
  /** If set, `results` holds indices from `featureIndex`, at which to write this value. */
  readonly activeValue: number | undefined;
}

/** The words of a text column, for each entry of a block's dictionary. */
interface EncodedWords extends Pick<EncodedEntries, 'codes' | 'featureIndex'> {
  readonly getWordIndices: (code: number) => readonly number[];
  readonly activeValue: number;
}

/** Tokenizes an entry on first use, since a subset has only some of a block's rows. */
function createWordReader(
  words: readonly string[],
  entries: Float64Array,
  labels: readonly string[],
): EncodedWords['getWordIndices'] {
  const indexByWord = new Map(words.map((word, index) => [word, index]));
  const wordIndices = new Array<number[] | undefined>(entries.length);
  return (code) =>
    (wordIndices[code] ??= Number.isNaN(entries[code])
      ? []
      : tokenize(labels[entries[code]]).flatMap((word) => indexByWord.get(word) ?? []));
}

function replaceInfinities(values: Float64Array, { min, max }: FiniteRange): Float64Array {
  if (!values.includes(Infinity) && !values.includes(-Infinity)) return values;
  return mapValues(values, (value) => (value === Infinity ? max : value === -Infinity ? min : value));
}

/** Evaluates `expr` for each element of `arrays`, which hold the values of `tensors`. */
function evaluateExpression(
  expr: Expr,
  tensors: readonly Tensor[],
  arrays: readonly Float64Array[],
): Float64Array {
  const tensorIndex = tensors.indexOf(expr as Tensor);
  if (tensorIndex >= 0) return arrays[tensorIndex];
  const evaluate = compileExpression(expr, tensors);
  const variables = new Float64Array(tensors.length);
  return arrays[0].map((_, element) => {
    for (let index = 0; index < arrays.length; index++) variables[index] = arrays[index][element];
    return evaluate(variables);
  });
}

/** Encodes the dictionary of one block of every column. */
function encodeDictionaries(
  encoders: readonly ColumnEncoder[],
  columns: readonly ColumnValues[],
  blockIndex: number,
): (EncodedEntries | EncodedWords)[] {
  const encoded: (EncodedEntries | EncodedWords)[] = [];
  let featureIndex = 0;
  encoders.forEach(({ rawValues, buildFeatures }, columnIndex) => {
    const column = columns[columnIndex];
    const { codes } = column.source.blocks[blockIndex];
    const entries = column.values[blockIndex];
    const tensors: Tensor[] = [];
    const arrays: Float64Array[] = [];
    const variables = rawValues.map(({ scaling, createReader, finiteRange }) => {
      const readValues = createReader ? mapValues(entries, createReader(column)) : entries;
      const values = finiteRange ? replaceInfinities(readValues, finiteRange) : readValues;
      const [raw, scaled] = [createVariable(), createVariable()];
      tensors.push(raw, scaled);
      arrays.push(values, applyScaling(scaling, values));
      return { raw, scaled };
    });
    for (const group of buildFeatures(variables)) {
      if (group.kind === 'words') {
        const getWordIndices = createWordReader(group.words, entries, column.labels);
        encoded.push({ codes, getWordIndices, featureIndex, activeValue: group.activeValue });
        featureIndex += group.words.length;
        continue;
      }
      const isDense = group.kind === 'dense';
      const activeValue = isDense ? undefined : group.activeValue;
      for (const expr of isDense ? [group.value] : group.activeIndices)
        encoded.push({
          codes,
          results: evaluateExpression(expr, tensors, arrays),
          featureIndex,
          activeValue,
        });
      featureIndex += isDense ? 1 : group.count;
    }
  });
  return encoded;
}

/** Writes row `rows[i]` of the block at `offsets[i]` of `values`. */
function writeRows(
  encoded: readonly (EncodedEntries | EncodedWords)[],
  rows: Int32Array,
  offsets: Uint32Array,
  values: TableView['values'],
): void {
  for (const entries of encoded) {
    if ('getWordIndices' in entries) {
      for (let index = 0; index < rows.length; index++)
        for (const wordIndex of entries.getWordIndices(entries.codes[rows[index]]))
          values[offsets[index] + entries.featureIndex + wordIndex] = entries.activeValue;
      continue;
    }
    const { codes, results, featureIndex, activeValue } = entries;
    if (activeValue === undefined) {
      for (let index = 0; index < rows.length; index++)
        values[offsets[index] + featureIndex] = results[codes[rows[index]]];
      continue;
    }
    for (let index = 0; index < rows.length; index++) {
      const activeIndex = results[codes[rows[index]]];
      if (activeIndex >= 0) values[offsets[index] + featureIndex + activeIndex] = activeValue;
    }
  }
}

/** Writes the rows of `subset` in order, starting at `firstRow` of a zero-initialized matrix. */
export function encodeRows(
  encoders: readonly ColumnEncoder[],
  subset: SubsetValues,
  { values, stride }: TableView,
  firstRow: number,
): void {
  if (subset.rows.length === 0) return;
  const rowOffsets = new Float64Array(subset.table.rowCount).fill(-1);
  subset.rows.forEach((row, subsetIndex) => (rowOffsets[row] = (firstRow + subsetIndex) * stride));

  let blockStart = 0;
  subset.inputs[0].source.blocks.forEach(({ codes: { length } }, blockIndex) => {
    const blockRowOffsets = rowOffsets.subarray(blockStart, (blockStart += length));
    const [rows, offsets] = [new Int32Array(length), new Uint32Array(length)];
    let rowCount = 0;
    for (let row = 0; row < length; row++) {
      if (blockRowOffsets[row] < 0) continue;
      rows[rowCount] = row;
      offsets[rowCount++] = blockRowOffsets[row];
    }
    if (rowCount === 0) return;
    const encoded = encodeDictionaries(encoders, subset.inputs, blockIndex);
    for (let start = 0; start < rowCount; start += TILE_ROW_COUNT) {
      const end = Math.min(start + TILE_ROW_COUNT, rowCount);
      writeRows(encoded, rows.subarray(start, end), offsets.subarray(start, end), values);
    }
  });
}
