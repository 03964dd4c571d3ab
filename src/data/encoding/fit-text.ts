import type { ScalingMethod, TextInput } from '../../document/schema';
import { getColumnValues, type ColumnValues } from '../parsing/parsed-column';
import type { SubsetValues } from '../subset';
import { countValues } from './statistics';
import { createAssociationTest } from './target-association';
import { tokenize } from './tokenizer';

const MAX_WORDS = 2000;
const MIN_WORD_LIMIT = 100;
/** Encoded rows are dense, so the vocabulary shrinks to keep rows × words below this count. */
const MAX_WORD_CELLS = 50_000_000;
/** A longer token is a hash or encoded data. */
const MAX_WORD_LENGTH = 40;

/** With fewer rows, the many weights of a full vocabulary overfit and spoil what the other inputs predict. */
const MIN_ROWS_FOR_ALL_WORDS = 2000;

/** Returns the words whose rows have a significantly different mean target. */
function findAssociatedWords(column: ColumnValues, train: SubsetValues): Set<string> {
  const values = getColumnValues(column);
  const occurrences = Array.from(train.rows).flatMap((row) =>
    Array.from(new Set(tokenize(column.labels[values[row]] ?? '')), (word) => ({ word, row })),
  );
  const isAssociated = createAssociationTest(train);
  return new Set(
    [...Map.groupBy(occurrences, ({ word }) => word)]
      .filter(([, group]) => isAssociated(Int32Array.from(group, ({ row }) => row)))
      .map(([word]) => word),
  );
}

/** The vocabulary is the words that occur in the most training rows. */
export function fitText(column: ColumnValues, train: SubsetValues, scale: ScalingMethod): TextInput {
  const { rows, inputs } = train;
  const isSelective =
    scale !== 'none' &&
    rows.length < MIN_ROWS_FOR_ALL_WORDS &&
    inputs.some(({ format }) => format.type !== 'text');
  const allowedWords = isSelective ? findAssociatedWords(column, train) : undefined;
  const rowCounts = new Map<string, number>();
  for (const [value, rowCount] of countValues(column, rows))
    for (const word of new Set(tokenize(column.labels[value])))
      if (word.length <= MAX_WORD_LENGTH && allowedWords?.has(word) !== false)
        rowCounts.set(word, (rowCounts.get(word) ?? 0) + rowCount);
  const repeated = [...rowCounts].filter(([, rowCount]) => rowCount > 1);
  const words = (scale === 'none' || repeated.length === 0 ? [...rowCounts] : repeated)
    .sort(([a, countA], [b, countB]) => countB - countA || (a < b ? -1 : 1))
    .slice(0, Math.min(MAX_WORDS, Math.max(MIN_WORD_LIMIT, MAX_WORD_CELLS / rows.length)))
    .map(([word]) => word)
    .sort();
  return {
    column: column.format.column,
    type: 'text',
    words: words.length > 0 ? words : [''],
    center: 0,
    factor: 1,
  };
}
