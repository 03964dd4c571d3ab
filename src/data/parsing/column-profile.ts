// The statistics of a column's cells that the rules in column-rules.ts test. Each is computed on first use.

import type { InferenceVersion } from '../../document/schema';
import { forEachDictionaryEntry } from '../table/dictionary';
import type { Column, Table } from '../table/table';
import { inferCellType, type CellType } from './cell-type';
import type { MissingValueRule } from './tokens';

/** Counting stops at this many distinct values. */
const MAX_COUNTED_VALUES = 20_000;
const MAX_SAMPLED_CELLS = 500;
const MAX_SAMPLED_CELL_LENGTH = 500;
const MIN_REPEATED_FRACTION = 2 / 3;
const WORD_PATTERN = /^\p{P}*\p{L}[\p{L}\p{M}\p{P}]*$/u;
/** Scripts without spaces between words, in which a word has about two characters. */
const UNSPACED_SCRIPT_PATTERN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

export const sumCounts = (counts: Iterable<number>): number =>
  Iterator.from(counts).reduce((sum, count) => sum + count, 0);

/** Returns whether most cells share their value with another cell, given the cell count of each value. */
export function hasRepeatedValues(counts: readonly number[]): boolean {
  const cellCount = sumCounts(counts);
  const repeatedCount = sumCounts(counts.filter((count) => count > 1));
  return counts.length <= cellCount / 2 || repeatedCount >= MIN_REPEATED_FRACTION * cellCount;
}

interface WordStatistics {
  readonly meanWordCount: number;
  /** The fraction of words that start with an uppercase letter. */
  readonly capitalizedFraction: number;
}

export class ColumnProfile {
  readonly name: string;
  private readonly cache = new Map<string, unknown>();

  constructor(
    readonly column: Column,
    readonly table: Table,
    private readonly missingRule: MissingValueRule,
    readonly inference: InferenceVersion,
  ) {
    this.name = column.name;
  }

  private memoize<Value>(key: string, compute: () => Value): Value {
    if (!this.cache.has(key)) this.cache.set(key, compute());
    return this.cache.get(key) as Value;
  }

  get cellType(): CellType {
    return this.memoize('cellType', () => inferCellType(this.column, this.missingRule, this.inference));
  }

  /** The range of a column whose cells are all plain integers or missing, else undefined. */
  get integerRange(): { min: number; max: number } | undefined {
    return this.memoize('integerRange', () => {
      if (this.cellType !== 'number') return undefined;
      let [min, max] = [Infinity, -Infinity];
      for (const { numbers } of this.column.blocks) {
        for (const value of numbers) {
          if (Number.isNaN(value)) continue;
          if (!Number.isInteger(value)) return undefined;
          if (value < min) min = value;
          if (value > max) max = value;
        }
      }
      return min <= max ? { min, max } : undefined;
    });
  }

  /** The distinct cells of a block that are not stored as decimals, such as "007" or "None". */
  get stringEntries(): string[] {
    return this.memoize('stringEntries', () =>
      this.column.blocks.flatMap(({ stringEntries }) => JSON.parse(stringEntries.toString()) as string[]),
    );
  }

  /** The number of cells of each plain number. */
  get numberCounts(): Map<number, number> {
    return this.memoize('numberCounts', () => {
      const counts = new Map<number, number>();
      for (const { codes, numbers } of this.column.blocks) {
        const entryCounts = new Int32Array(numbers.length);
        for (const code of codes) entryCounts[code]++;
        numbers.forEach((value, code) => counts.set(value, (counts.get(value) ?? 0) + entryCounts[code]));
        if (counts.size > MAX_COUNTED_VALUES) break;
      }
      counts.delete(NaN);
      return counts;
    });
  }

  /** The number of cells of each non-missing text. */
  get textCounts(): Map<string, number> {
    return this.memoize('textCounts', () => {
      const counts = new Map<string, number>();
      forEachDictionaryEntry(this.column, (text, occurrenceCount) => {
        if (!this.missingRule.isMissing(text)) counts.set(text, (counts.get(text) ?? 0) + occurrenceCount);
        return counts.size < MAX_COUNTED_VALUES;
      });
      return counts;
    });
  }

  /** Over a sample of the distinct cells. A token with a digit is not a word. */
  get words(): WordStatistics {
    return this.memoize('words', () => {
      const step = Math.ceil(this.textCounts.size / MAX_SAMPLED_CELLS);
      const cells = [...this.textCounts.keys()].filter((_, index) => index % step === 0);
      const text = cells.map((cell) => cell.slice(0, MAX_SAMPLED_CELL_LENGTH)).join(' ');
      const words = text
        .replace(UNSPACED_SCRIPT_PATTERN, ' ')
        .split(/\s+/)
        .filter((token) => WORD_PATTERN.test(token));
      const wordCount = words.length + (text.match(UNSPACED_SCRIPT_PATTERN)?.length ?? 0) / 2;
      return {
        meanWordCount: wordCount / cells.length,
        capitalizedFraction: words.filter((word) => /^\p{P}*\p{Lu}/u.test(word)).length / wordCount,
      };
    });
  }
}
