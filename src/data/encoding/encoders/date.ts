// A date is a trend that is constant beyond the training range, plus its hour, weekday and day of year.

import { add, clamp, div, floor, mul, sin, sub, type Expr } from '../../../ir/expression';
import { applyScaling } from '../apply-scaling';
import { DAYS_PER_WEEK, DAYS_PER_YEAR } from '../calendar';
import { ifMissing } from '../scaling';
import { nameDerivedFeatures, type ColumnEncoderFactory, type FeatureGroup } from './column-encoder';
import { createNumericEncoder } from './numeric';

/** Day 0, 1970-01-01, is a Thursday. */
const WEEKDAYS = ['Thursday', 'Friday', 'Saturday', 'Sunday', 'Monday', 'Tuesday', 'Wednesday'];

const listHarmonics = (count = 0): number[] => Array.from({ length: count }, (_, index) => index + 1);

const getHarmonicLabels = (cycle: string, count?: number): string[] =>
  listHarmonics(count).flatMap((harmonic) => [`${cycle} sin ${harmonic}`, `${cycle} cos ${harmonic}`]);

/** @param cycles The number of cycles since day 0. */
function buildHarmonics(raw: Expr, cycles: Expr, count?: number): FeatureGroup[] {
  const phase = sub(cycles, floor(cycles));
  return listHarmonics(count).flatMap((harmonic) =>
    [0, Math.PI / 2].map((shift) => ({
      kind: 'dense',
      value: ifMissing(raw, 0, sin(add(mul(phase, 2 * Math.PI * harmonic), shift))),
    })),
  );
}

function buildWeekday(raw: Expr): FeatureGroup {
  const day = floor(raw);
  // Adding half a day keeps the quotient away from an integer, where rounding could change its floor.
  const weekday = sub(day, mul(floor(div(add(day, 0.5), DAYS_PER_WEEK)), DAYS_PER_WEEK));
  return {
    kind: 'indicators',
    count: DAYS_PER_WEEK,
    activeIndices: [ifMissing(raw, -1, weekday)],
    activeValue: 1,
  };
}

export const createDateEncoder: ColumnEncoderFactory = (input) => {
  const numericEncoder = createNumericEncoder(input);
  if (input.type !== 'date' || !input.calendar || !numericEncoder) return undefined;
  const { dayHarmonics, weekday, yearHarmonics } = input.calendar;
  const [low, high] = applyScaling(input, Float64Array.of(input.min, input.max));
  return {
    ...numericEncoder,
    // In float32, a count of days has steps of about three minutes, so 23:59 would be the next day.
    needsFloat64: Boolean(dayHarmonics ?? weekday ?? yearHarmonics) || numericEncoder.needsFloat64,
    ...nameDerivedFeatures(input, [
      'trend',
      ...getHarmonicLabels('hour', dayHarmonics),
      ...(weekday ? WEEKDAYS : []),
      ...getHarmonicLabels('day of year', yearHarmonics),
    ]),
    buildFeatures: ([{ raw, scaled }]) => [
      { kind: 'dense', value: clamp(scaled, low, high) },
      ...buildHarmonics(raw, raw, dayHarmonics),
      ...(weekday ? [buildWeekday(raw)] : []),
      ...buildHarmonics(raw, div(raw, DAYS_PER_YEAR), yearHarmonics),
    ],
  };
};
