// Decides which cells of a category column are the same label, and whether "NA" is a label.

import { createBlock, decodeDictionary, type Column } from '../table/table';
import { stripZeroFraction } from './numbers';

/** Matches a cell that may have another spelling. Most columns have none. */
const VARIANT_PATTERN = /[^\S ]| {2}|[\u200b\ufeff]|^-?\d+\.0+$/;
const REGION_CODE_PATTERN = /^(?:[A-Z]{2}|EMEA|APAC|APJ|LATAM|MEA|ANZ)$/;

/** Ignores the differences that spreadsheets and pandas introduce: the kind of space, and "1.0" for "1". */
const getSpellingKey = (text: string): string =>
  stripZeroFraction(
    text
      .replace(/[\u200b\ufeff]/g, '')
      .replace(/\s+/g, ' ')
      .trim()
      .normalize(),
  );

/**
 * Returns `column` with one spelling per label: the one in `knownLabels`, else the shortest.
 * @param labels The distinct cells of `column`.
 */
export function unifySpellings(
  column: Column,
  labels: readonly string[],
  knownLabels: readonly string[],
): Column {
  const isVariant = (label: string) => VARIANT_PATTERN.test(label);
  if (!labels.some(isVariant) && !knownLabels.some(isVariant)) return column;
  const descending = labels.toSorted((a, b) => b.length - a.length || (a < b ? 1 : -1));
  const spellings = new Map([...descending, ...knownLabels].map((label) => [getSpellingKey(label), label]));
  const known = new Set(knownLabels);
  const getSpelling = (text: string) =>
    known.has(text) ? text : (spellings.get(getSpellingKey(text)) ?? text);
  if (labels.every((label) => getSpelling(label) === label)) return column;
  return {
    name: column.name,
    blocks: column.blocks.map((block) => createBlock(block.codes, decodeDictionary(block).map(getSpelling))),
  };
}

/** Returns whether "NA" is a code like the other labels, as North America is beside "EU" and "APAC". */
export function isNaLabel(labels: readonly string[], knownLabels: readonly string[]): boolean {
  if (knownLabels.includes('NA')) return true;
  const otherLabels = [...new Set([...labels, ...knownLabels])];
  const codes = otherLabels.filter((label) => /^[A-Z]{2,5}$/.test(label));
  return (
    codes.length >= 0.75 * otherLabels.length &&
    !(codes.includes('YES') && codes.includes('NO')) &&
    codes.some((code) => REGION_CODE_PATTERN.test(code))
  );
}
