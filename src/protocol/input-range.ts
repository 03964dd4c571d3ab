// Formats an input column's range in the table's notation.

import { formatDate } from '../data/parsing/dates';
import type { ParsedColumn } from '../data/parsing/parsed-column';
import { formatNumber } from '../util/format';
import type { InputView } from './view-types';

export const isPercentColumn = ({ unitSymbols }: ParsedColumn): boolean =>
  unitSymbols.size === 1 && unitSymbols.has('%');

export function formatInputRange({ type, min, max, isPercent }: Omit<InputView, 'column'>): string {
  const formatBound = (bound: number) =>
    type === 'date'
      ? formatDate(bound)
      : isPercent
        ? `${formatNumber(100 * bound, 4)}%`
        : formatNumber(bound, 4);
  return `${formatBound(min)} to ${formatBound(max)}`;
}
