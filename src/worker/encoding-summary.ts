// Describes, for the Data page, the features that a column is encoded as.

import { createColumnEncoder } from '../data/encoding/encoders';
import type { CategoryInput, Encoding, InputEncoding, NumericInput } from '../document/schema';
import { formatCount, formatNumber } from '../util/format';
import { pluralize } from '../util/text';

function describeCategory({ values, isIndex, rareFraction }: CategoryInput): string {
  const form = isIndex ? 'embedding' : values.length === 2 ? 'indicator' : 'one-hot';
  return `${form} of ${pluralize(values.length, 'value')}${rareFraction ? ', rare values pooled' : ''}`;
}

function describeNumber({ type, calendar }: NumericInput): string {
  if (type !== 'date') return type === 'boolean' ? 'indicator' : 'value';
  const cycles = [
    calendar?.dayHarmonics && 'hour',
    calendar?.weekday && 'weekday',
    calendar?.yearHarmonics && 'day of year',
  ];
  return [...cycles.filter(Boolean), 'trend'].join(', ');
}

/** Returns, for example, "hour, weekday, trend (16 features)". */
export function describeInputEncoding(input: InputEncoding): string {
  if (input.type === 'text') return pluralize(input.words.length, 'word');
  const featureCount = createColumnEncoder(input).featureNames.length;
  const parts = [
    input.type === 'category' ? describeCategory(input) : describeNumber(input),
    ...(input.missingIndicator ? ['missing indicator'] : []),
  ].join(', ');
  return input.type === 'date' && featureCount > 1
    ? `${parts} (${formatCount(featureCount)} features)`
    : parts;
}

export function describeTargetEncoding(target: Encoding['targets'][number]): string {
  if ('classes' in target) return `${formatCount(target.classes.length)} classes`;
  return target.lowerBound === undefined ? 'value' : `value, at least ${formatNumber(target.lowerBound)}`;
}
