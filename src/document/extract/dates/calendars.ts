/** Days, as the milliseconds of their midnight in UTC, from the fields of a calendar. */
import { memoize } from '../../../util/memoize.js';

export const DAY = 86_400_000;

/** These have the Gregorian months, and count their years from another one. */
const YEARS_AHEAD: Readonly<Record<string, number>> = { gregory: 0, iso8601: 0, buddhist: 543, roc: -1911 };
/** Their months are numbered the same way in every year, which the Hebrew and Chinese ones are not. */
const SEARCHABLE = /^(?:persian|islamic|ethiopic$|coptic|indian)/;
const FIRST_SEARCHED = Date.UTC(1800, 0, 1) / DAY;
const LAST_SEARCHED = Date.UTC(2200, 0, 1) / DAY;
/** As in ICU, a year of two digits lies at most this far ahead, and otherwise in the past. */
const YEARS_OF_FUTURE = 20;

const formatterOf = memoize(
  20,
  (calendar) =>
    new Intl.DateTimeFormat('en', { calendar, timeZone: 'UTC', year: 'numeric', month: 'numeric', day: 'numeric' }),
);

export function hasGregorianMonths(calendar: string): boolean {
  return calendar in YEARS_AHEAD || calendar === 'japanese';
}

export function isSearchable(calendar: string): boolean {
  return SEARCHABLE.test(calendar);
}

export function fieldsOf(calendar: string, time: number): [year: number, month: number, day: number] {
  if (calendar in YEARS_AHEAD) {
    const date = new Date(time);
    return [date.getUTCFullYear() + YEARS_AHEAD[calendar], date.getUTCMonth() + 1, date.getUTCDate()];
  }
  const parts = formatterOf(calendar).formatToParts(time);
  const field = (name: string): number => Number(parts.find(({ type }) => type === name)?.value);
  return [field('year'), field('month'), field('day')];
}

/** `null` if there is no such day, or no way to find it. */
export function dayOf(calendar: string, year: number, month: number, day: number): number | null {
  if (month < 1 || month > 13 || day < 1 || day > 31) return null;
  if (calendar in YEARS_AHEAD) {
    const date = new Date(0);
    date.setUTCFullYear(year - YEARS_AHEAD[calendar], month - 1, day);
    return date.getUTCMonth() === month - 1 ? date.getTime() : null;
  }
  if (!isSearchable(calendar)) return null;
  // Intl only converts from the Gregorian calendar, so the way back is a binary search.
  for (let low = FIRST_SEARCHED, high = LAST_SEARCHED; low <= high;) {
    const middle = Math.floor((low + high) / 2);
    const found = fieldsOf(calendar, middle * DAY);
    const order = found[0] - year || found[1] - month || found[2] - day;
    if (order === 0) return middle * DAY;
    if (order < 0) low = middle + 1;
    else high = middle - 1;
  }
  return null;
}

/** The year that `written` stands for. Taiwan's calendar has had years of two digits. */
export function fullYear(calendar: string, written: string, now: number): number {
  if (written.length > 2 || calendar === 'roc' || !(calendar in YEARS_AHEAD || isSearchable(calendar)))
    return Number(written);
  const latest = fieldsOf(calendar, now)[0] + YEARS_OF_FUTURE;
  return latest - ((latest - Number(written)) % 100);
}
