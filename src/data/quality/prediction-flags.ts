// Flags the input values that make a prediction less reliable. Each row is flagged independently.

import type { InputEncoding, TextInput } from '../../document/schema';
import { createLabelIndexer } from '../encoding/encode';
import { isIndicatorColumn } from '../encoding/fit';
import { tokenize } from '../encoding/tokenizer';
import { expandColumn, type ParsedColumn } from '../parsing/parsed-column';
import type { Subset } from '../subset';
import { detectGroupColumn } from './group-columns';

const FLAG_LABELS = [
  '',
  'imputed',
  'unseen',
  'out of range',
  'a new value',
  'later than in training',
] as const;
type FlagLabel = (typeof FLAG_LABELS)[number];
/** These apply to nearly all new rows, so they are reported per column instead of per row. */
const EXPECTED_FLAGS: readonly FlagLabel[] = ['a new value', 'later than in training'];

export interface PredictionFlags {
  /** The flags of each table row, or undefined for a row without any. */
  readonly flags: (string[] | undefined)[];
  /** The `EXPECTED_FLAGS` that occurred, each prefixed with its column name. */
  readonly expectedFlags: string[];
}

/** A missing or rare value is usual, and not flagged, if this fraction of the training rows had one. */
const MIN_USUAL_FRACTION = 0.02;

const isUsual = (fraction = 0): boolean => fraction >= MIN_USUAL_FRACTION;

function createTextFlagger({ words }: TextInput, { labels }: ParsedColumn): (value: number) => FlagLabel {
  const vocabulary = new Set(words);
  return (value) =>
    Number.isNaN(value) || tokenize(labels[value]).some((word) => vocabulary.has(word)) ? '' : 'unseen';
}

export function createValueFlagger(input: InputEncoding, column: ParsedColumn): (value: number) => FlagLabel {
  if (input.type === 'text') return createTextFlagger(input, column);
  const missingFlag = isIndicatorColumn(input) || isUsual(input.missingFraction) ? '' : 'imputed';
  if (input.type === 'category') {
    const getLabelIndex = createLabelIndexer(input.values, column, input);
    const isGroupId = detectGroupColumn(input.column, input.values);
    return (value) => {
      if (Number.isNaN(value)) return missingFlag;
      if (getLabelIndex(value) >= 0) return '';
      return isUsual(input.rareFraction) || isGroupId?.(column.labels[value]) ? 'a new value' : 'unseen';
    };
  }
  const { type, min, max } = input;
  // A date may exceed the training maximum by the training span. A later one suggests a typo or an outdated
  // model.
  const upperLimit = type === 'date' ? max + (max - min) : max;
  return (value) => {
    if (Number.isNaN(value)) return missingFlag;
    if (input.hasInfinity && !Number.isFinite(value)) return '';
    if (value < min || value > upperLimit) return 'out of range';
    return value > max ? 'later than in training' : '';
  };
}

export function flagRows(
  inputs: readonly InputEncoding[],
  { inputs: columns, table }: Subset,
): PredictionFlags {
  const flags = new Array<string[] | undefined>(table.rowCount);
  const expectedFlags = new Set<string>();
  const flagIndices = new Int32Array(table.rowCount);
  inputs.forEach((input, index) => {
    const messages = FLAG_LABELS.map((label) => `${input.column}: ${label}`);
    const getFlag = createValueFlagger(input, columns[index]);
    expandColumn(columns[index], flagIndices, (value) => FLAG_LABELS.indexOf(getFlag(value)));
    for (let row = 0; row < flagIndices.length; row++) {
      if (flagIndices[row] === 0) continue;
      if (EXPECTED_FLAGS.includes(FLAG_LABELS[flagIndices[row]]))
        expectedFlags.add(messages[flagIndices[row]]);
      else (flags[row] ??= []).push(messages[flagIndices[row]]);
    }
  });
  return { flags, expectedFlags: [...expectedFlags] };
}
