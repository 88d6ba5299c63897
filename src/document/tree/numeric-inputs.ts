/** HTML: the microsyntaxes of the input types that hold a number, a date or a time. */

const DAY_MS = 86_400_000;
const DAY_SECONDS = 86_400;

export function parseFloatingPoint(text: string): number {
  const number = /^-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(number) ? number : Number.NaN;
}

/** Days since 1970, or NaN for a day that doesn't exist. */
function parseDate(text: string): number {
  const [, year, month, day] = (/^(\d{4,})-(\d\d)-(\d\d)$/.exec(text) ?? []).map(Number);
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return year > 0 && date.getUTCMonth() === month - 1 ? date.getTime() / DAY_MS : Number.NaN;
}

function parseMonth(text: string): number {
  const date = new Date(parseDate(`${text}-01`) * DAY_MS);
  return date.getUTCFullYear() * 12 + date.getUTCMonth();
}

/** Weeks since 1970. A week belongs to the year of its Thursday, and 1970 began on one. */
function parseWeek(text: string): number {
  const [, year, week] = /^(\d{4,})-W(\d\d)$/.exec(text) ?? [];
  const weeks = Math.ceil(parseDate(`${year}-01-01`) / 7) + Number(week) - 1;
  return Number(week) > 0 && weeks * 7 <= parseDate(`${year}-12-31`) ? weeks : Number.NaN;
}

function parseTime(text: string): number {
  const [, hours, minutes, seconds = '0'] = /^([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d{1,3})?))?$/.exec(text) ?? [];
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
}

function parseDateAndTime(text: string): number {
  const [, date = '', time = ''] = /^([\d-]+)[T ](.+)$/.exec(text) ?? [];
  return parseDate(date) * DAY_SECONDS + parseTime(time);
}

export interface NumericType {
  /** Reads a value in the unit of the `step` attribute. It gives NaN for one that isn't valid. */
  readonly parse: (text: string) => number;
  readonly defaultStep: number;
}

export const NUMERIC_TYPES: ReadonlyMap<string, NumericType> = new Map([
  ['number', { parse: parseFloatingPoint, defaultStep: 1 }],
  ['date', { parse: parseDate, defaultStep: 1 }],
  ['month', { parse: parseMonth, defaultStep: 1 }],
  ['week', { parse: parseWeek, defaultStep: 1 }],
  ['time', { parse: parseTime, defaultStep: 60 }],
  ['datetime-local', { parse: parseDateAndTime, defaultStep: 60 }],
]);
