// Calendar arithmetic on days since 1970-01-01, and the cycles that a date column supports.

import type { CalendarFeatures } from '../../document/schema';

export const DAYS_PER_WEEK = 7;
/** The mean Gregorian year. Its phase is within about a day of the day of year. */
export const DAYS_PER_YEAR = 365.2425;

const MINUTES_PER_DAY = 1440;
const MIN_ROW_COUNT = 24;
const MAX_DAY_HARMONICS = 6;
const MAX_YEAR_HARMONICS = 4;
/** Eleven months, so that twelve monthly rows qualify. A shorter span leaves seasons that training never saw. */
const MIN_SEASONAL_SPAN = 334;

const getFraction = (value: number): number => value - Math.floor(value);

/** A cycle is used if the dates at `rows` cover it, and resolve several phases of it. */
export function fitCalendar(values: Float64Array, rows: Int32Array): CalendarFeatures {
  const [distinctDays, minutes] = [new Set<number>(), new Set<number>()];
  let rowCount = 0;
  for (const row of rows) {
    if (!Number.isFinite(values[row])) continue;
    rowCount++;
    distinctDays.add(Math.floor(values[row]));
    minutes.add(Math.round(getFraction(values[row]) * MINUTES_PER_DAY));
  }
  if (rowCount < MIN_ROW_COUNT) return {};
  const days = [...distinctDays].sort((a, b) => a - b);
  const span = days[days.length - 1] - days[0];
  const months = new Set(days.map((day) => Math.round(12 * getFraction(day / DAYS_PER_YEAR)) % 12));
  // n phases determine at most n / 2 harmonics, and more rows support a finer curve.
  const countHarmonics = (phaseCount: number, maxCount: number) =>
    Math.floor(Math.min(maxCount, phaseCount / 2, Math.max(1, Math.sqrt(rowCount) / 5))) || undefined;
  // In weekly or monthly data, the weekday is constant or arbitrary.
  const resolvesWeekdays = days.some((day, index) => index > 0 && day - days[index - 1] < DAYS_PER_WEEK);
  return {
    dayHarmonics: span >= 1 ? countHarmonics(minutes.size, MAX_DAY_HARMONICS) : undefined,
    weekday: (resolvesWeekdays && span >= 2 * DAYS_PER_WEEK - 1) || undefined,
    yearHarmonics: span >= MIN_SEASONAL_SPAN ? countHarmonics(months.size, MAX_YEAR_HARMONICS) : undefined,
  };
}
