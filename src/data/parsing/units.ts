import type { InferenceVersion } from '../../document/schema';
import { createBlock, decodeDictionary, type Column } from '../table/table';
import { isCensoredValue, isNumericText } from './censored-values';
import { getConversionFactor } from './unit-conversion';

const NUMBER_WITH_UNIT_PATTERN = /^(.*\d) ?([\p{L}°][\p{L}°/²³]{0,7})$/u;
const SAMPLE_ENTRY_COUNT = 200;
/** A column with fewer distinct values, such as "9th" to "12th", works as well as a category. */
const MIN_ENTRIES_WITH_UNIT = 10;

export function parseUnit(text: string): string | undefined {
  const [, numberText = '', unit = ''] = NUMBER_WITH_UNIT_PATTERN.exec(text) ?? [];
  return isNumericText(numberText) ? unit : undefined;
}

const CURRENCY_CODES = new Set(Intl.supportedValuesOf('currency'));

/** A column that mixes these units is numeric, so that it is rejected instead of read as labels. */
const isCurrencyOrTemperature = (unit: string): boolean => CURRENCY_CODES.has(unit) || /^°[CF]$/.test(unit);

/** Version 1 does not convert units. */
const isConvertible = (unit: string, targetUnit: string, inference: InferenceVersion): boolean =>
  inference > 1 ? getConversionFactor(unit, targetUnit) > 0 : unit === targetUnit;

/** Returns the unit suffix of at least 80 % of the sampled entries, such as "mm" in "39.1 mm". Convertible units count as one. */
export function detectColumnUnit({ blocks }: Column, inference: InferenceVersion): string | undefined {
  const entries = blocks.length > 0 ? decodeDictionary(blocks[0]).slice(0, SAMPLE_ENTRY_COUNT) : [];
  if (entries.every(isCensoredValue)) return undefined;
  const units = entries.flatMap((text) => parseUnit(text) ?? []);
  const dominantUnit = units.toSorted().at(units.length >> 1) ?? '';
  const isSameDimension = (unit: string) =>
    isConvertible(unit, dominantUnit, inference) ||
    (inference > 1 && [unit, dominantUnit].every(isCurrencyOrTemperature));
  return units.filter(isSameDimension).length >= Math.max(MIN_ENTRIES_WITH_UNIT, 0.8 * entries.length)
    ? dominantUnit
    : undefined;
}

/** Cells with an inconvertible unit are left unchanged, so they do not parse as numbers. */
export function stripColumnUnit({ name, blocks }: Column, unit: string, inference: InferenceVersion): Column {
  const stripUnit = (text: string) => {
    const match = NUMBER_WITH_UNIT_PATTERN.exec(text);
    return match && isConvertible(match[2], unit, inference) ? match[1] : text;
  };
  return {
    name,
    blocks: blocks.map((block) => createBlock(block.codes, decodeDictionary(block).map(stripUnit))),
  };
}

/** Converts the `values` of each block of `column` from the unit of their cell to `unit`. */
export function convertToUnit(
  values: readonly Float64Array[],
  { blocks }: Column,
  unit: string,
): Float64Array[] {
  return blocks.map((block, blockIndex) =>
    Float64Array.from(decodeDictionary(block), (text, code) => {
      const value = values[blockIndex][code];
      const factor = getConversionFactor(NUMBER_WITH_UNIT_PATTERN.exec(text)?.[2] ?? unit, unit);
      // Rounding makes 1.1 kg equal to 1100 g.
      return factor === 1 || Number.isNaN(factor) ? value : Number((value * factor).toPrecision(15));
    }),
  );
}
