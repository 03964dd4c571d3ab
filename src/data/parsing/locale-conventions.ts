// Collects evidence for a column's decimal mark or date order.

import type { InferenceVersion } from '../../document/schema';
import { forEachDictionaryEntry } from '../table/dictionary';
import type { Column } from '../table/table';
import { parseCensoredNumber } from './censored-values';
import { parseDate, type DateOrder } from './dates';
import type { DecimalMark } from './numbers';

/** A locale-dependent notation with two alternatives, such as 1.5 or 1,5. */
export interface LocaleConvention<Choice extends string> {
  readonly key: 'decimal' | 'dateOrder';
  readonly choices: readonly [Choice, Choice];
  readonly parse: (text: string, choice: Choice, inference: InferenceVersion) => number;
  readonly description: string;
}

export const DECIMAL_CONVENTION: LocaleConvention<DecimalMark> = {
  key: 'decimal',
  choices: ['.', ','],
  parse: parseCensoredNumber,
  description: 'the decimal mark',
};
export const DATE_ORDER_CONVENTION: LocaleConvention<DateOrder> = {
  key: 'dateOrder',
  choices: ['dmy', 'mdy'],
  parse: parseDate,
  description: 'the order of day and month',
};

/** For each choice, a cell that only it can parse; and a cell that the two choices parse differently. */
interface ConventionEvidence {
  exclusiveCells: [string | undefined, string | undefined];
  ambiguousCell?: string;
}

export function collectEvidence<Choice extends string>(
  column: Column,
  { choices, parse }: LocaleConvention<Choice>,
  inference: InferenceVersion,
): ConventionEvidence {
  const evidence: ConventionEvidence = { exclusiveCells: [undefined, undefined] };
  forEachDictionaryEntry(column, (text, _, plainValue) => {
    // After one plain number has shown a decimal point, further ones add no evidence.
    if (!Number.isNaN(plainValue) && (evidence.exclusiveCells[0] !== undefined || !text.includes('.')))
      return;
    const [first, second] = choices.map((choice) => parse(text, choice, inference));
    if (Number.isNaN(first) !== Number.isNaN(second))
      evidence.exclusiveCells[Number(Number.isNaN(first))] ??= text;
    else if (!Object.is(first, second)) evidence.ambiguousCell ??= text;
  });
  return evidence;
}
