// Iterates over a column's dictionary entries, which are usually far fewer than its rows.

import { memoizeByIdentity } from '../../util/memoize';
import { decodeDictionary, type Column } from './table';

export const hasOnlyPlainNumbers = memoizeByIdentity(({ blocks }: Column) =>
  blocks.every(({ numbers }) => !numbers.includes(NaN)),
);

/** Calls `visit` for each dictionary entry of each block. Stops when `visit` returns false. */
export function forEachDictionaryEntry(
  { blocks }: Column,
  visit: (text: string, occurrenceCount: number, plainValue: number) => unknown,
): void {
  for (const block of blocks) {
    const occurrenceCounts = new Int32Array(block.numbers.length);
    for (const code of block.codes) occurrenceCounts[code]++;
    if (
      decodeDictionary(block).some(
        (text, code) => visit(text, occurrenceCounts[code], block.numbers[code]) === false,
      )
    )
      return;
  }
}
