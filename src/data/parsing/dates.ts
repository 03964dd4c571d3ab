import type { InferenceVersion } from '../../document/column-format-schema';
import { LATEST_INFERENCE_VERSION } from '../../document/latest-inference';

export type DateOrder = 'dmy' | 'mdy';

export const MS_PER_DAY = 86_400_000;
/** 0001-01-01 and 9999-12-31, which databases write for no date, in days since 1970-01-01. */
export const PLACEHOLDER_DATES = [-719_162, 2_932_896];
const MINUTES_PER_DAY = 1440;
const MAX_EPOCH_DAYS = 1e8;
const MAX_DATE_LENGTH = 64;
/** As in Excel, a two-digit year below this is in the 2000s. */
const CENTURY_PIVOT = 30;
const UNIX_EPOCH_SERIAL = 25_569;
/** Spreadsheet serial dates from 1910 (inclusive) to 2100 (exclusive). */
const SERIAL_DATE_RANGE = { start: 3654, end: 73_051 };
export const MONTH_NAMES = [
  'january',
  'february',
  'march',
  'april',
  'may',
  'june',
  'july',
  'august',
  'september',
  'october',
  'november',
  'december',
];

/** These match lowercase text. Exports print them, so each must also be valid in Python. */
export const DATE_PATTERNS = {
  WEEKDAY: /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +/,
  TIME: /(?:t|,? +)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? *(am|pm)? *(?:z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?$/,
  YEAR_FIRST: /^(\d{4})([-/.])(\d{1,2})\2(\d{1,2})$/,
  YEAR_MONTH: /^(\d{4})-(\d\d)$/,
  YEAR_LAST: /^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)$/,
  DAY_MONTH_NAME: /^(\d{1,2})(?:st|nd|rd|th|\.)?[- /]?([a-z]{3,})\.?,?[- /]?(\d{4}|\d\d)$/,
  MONTH_NAME_DAY: /^([a-z]{3,})\.?[- ](\d{1,2})(?:st|nd|rd|th)?,?[- ](\d{4}|\d\d)$/,
};

const parseMonthName = (name: string): number => MONTH_NAMES.findIndex((month) => month.startsWith(name)) + 1;

function toEpochDays(yearText: string, month: number, day: number, inference: InferenceVersion): number {
  const rawYear = Number(yearText);
  const year = yearText.length > 2 ? rawYear : rawYear + (rawYear < CENTURY_PIVOT ? 2000 : 1900);
  const date = new Date(Date.UTC(year, month - 1, day));
  // Date.UTC maps the years 0 to 99 to the 1900s.
  if (inference > 1 && year < 100) date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 ? date.getTime() / MS_PER_DAY : NaN;
}

/** Returns the year as written, the month and the day. */
function splitCalendarDate(text: string, order: DateOrder): [string, number, number] | undefined {
  let match;
  if ((match = DATE_PATTERNS.YEAR_FIRST.exec(text))) return [match[1], Number(match[3]), Number(match[4])];
  if ((match = DATE_PATTERNS.YEAR_MONTH.exec(text))) return [match[1], Number(match[2]), 1];
  if ((match = DATE_PATTERNS.DAY_MONTH_NAME.exec(text)))
    return [match[3], parseMonthName(match[2]), Number(match[1])];
  if ((match = DATE_PATTERNS.MONTH_NAME_DAY.exec(text)))
    return [match[3], parseMonthName(match[1]), Number(match[2])];
  if (!(match = DATE_PATTERNS.YEAR_LAST.exec(text))) return undefined;
  const [first, second] = [Number(match[1]), Number(match[3])];
  return order === 'dmy' ? [match[4], second, first] : [match[4], first, second];
}

function parseCalendarDate(text: string, order: DateOrder, inference: InferenceVersion): number {
  const fields = splitCalendarDate(text, order);
  return fields ? toEpochDays(...fields, inference) : NaN;
}

/** Accepts 24:00 and a leap second. */
const isValidTime = (hour: number, minute: number, second: number): boolean =>
  (hour < 24 && minute < 60 && second < 61) || (hour === 24 && minute + second === 0);

/** Returns fractional days since 1970-01-01, or NaN. A time without a time zone is parsed as UTC. */
export function parseDate(
  cell: string,
  order: DateOrder,
  inference: InferenceVersion = LATEST_INFERENCE_VERSION,
): number {
  if (cell.length > MAX_DATE_LENGTH) return NaN;
  const text = cell.toLowerCase().replace(/\s/g, ' ').replace(DATE_PATTERNS.WEEKDAY, '');
  const time = DATE_PATTERNS.TIME.exec(text);
  if (!time) return parseCalendarDate(text, order, inference);
  const [, hours, minutes, seconds = '0', meridiem = '', zoneSign = '+', zoneHours = '0', zoneMinutes = '0'] =
    time;
  const second = Number(seconds.replace(',', '.'));
  if (inference > 1 && !isValidTime(Number(hours), Number(minutes), second)) return NaN;
  const hour = meridiem ? (Number(hours) % 12) + (meridiem === 'pm' ? 12 : 0) : Number(hours);
  const offsetMinutes = Number(`${zoneSign}1`) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const utcMinutes = hour * 60 + Number(minutes) + second / 60 - offsetMinutes;
  return parseCalendarDate(text.slice(0, time.index), order, inference) + utcMinutes / MINUTES_PER_DAY;
}

/**
 * Converts a spreadsheet serial date to days since 1970-01-01. Returns NaN outside `SERIAL_DATE_RANGE`, where
 * the number is more likely a year or a quantity.
 */
export function convertSerialDate(serial: number): number {
  return serial >= SERIAL_DATE_RANGE.start && serial < SERIAL_DATE_RANGE.end
    ? serial - UNIX_EPOCH_SERIAL
    : NaN;
}

/** Clamps `days` to the range of `Date`, which a prediction for an extreme row may exceed. */
export function formatDate(days: number): string {
  return new Date(Math.round(Math.max(-MAX_EPOCH_DAYS, Math.min(MAX_EPOCH_DAYS, days)) * MS_PER_DAY))
    .toISOString()
    .replace(/T00:00:00\.000Z$|\.000(?=Z)/, '');
}
