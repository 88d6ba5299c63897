/** Finds the dates in a text that give their year, month and day. */
import { languageOf } from '../locales.js';
import { dayOf, fullYear, hasGregorianMonths } from './calendars.js';
import { calendarOf, fieldOrdersOf, type Month, type MonthFinder, SECOND_CALENDARS } from './vocabulary.js';

export interface WrittenDate {
  readonly start: number;
  readonly end: number;
  /** `null` if it could be more than one day, or is none. */
  readonly day: number | null;
}

export interface DateContext {
  /** '' if it is unknown. */
  readonly locale: string;
  readonly now: number;
}

const NUMERIC = /(?<!\d|\d[./-])(\d{1,4})( ?[./-] ?)(\d{1,2})( ?[./-] ?)(\d{1,4})(?!\d|[./:]\d)/g;
const EAST_ASIAN =
  /(?:(令和|平成|昭和|大正|明治|民國|民国) ?)?(?<!\d)(\d{1,4}|元) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2})(?!\d) ?[日일号號]?/g;
const JAPANESE_NUMERIC = /(?:^|[^a-z])([rhstm]|令和|平成|昭和|大正|明治) ?$/;
/** The Gregorian year before each era's first. */
// prettier-ignore
const ERAS: Readonly<Record<string, number>> = {
  令和: 2018, 平成: 1988, 昭和: 1925, 大正: 1911, 明治: 1867, 民國: 1911, 民国: 1911,
  r: 2018, h: 1988, s: 1925, t: 1911, m: 1867,
};
const LOOKED_BACK = 48;
/** A year outside these, in digits alone, is more likely another calendar's, or no year. */
const FIRST_YEAR = 1700;
const LAST_YEAR = 2399;

/** Sites that use another calendar use the Gregorian one too, and the year tells which. */
function calendarFor(year: string, { locale }: DateContext): string {
  const own = locale === '' ? 'gregory' : calendarOf(locale);
  if (year.length < 4) return own;
  if (Number(year) > LAST_YEAR) return languageOf(locale) === 'th' || own === 'buddhist' ? 'buddhist' : 'unknown';
  if (own === 'ethiopic' || own === 'indian' || own === 'coptic' || own === 'chinese' || own === 'dangi') return own;
  if (Number(year) >= FIRST_YEAR) return 'gregory';
  return hasGregorianMonths(own) ? (SECOND_CALENDARS[languageOf(locale)] ?? 'unknown') : own;
}

function dayOfDigits(year: string, month: string, day: string, context: DateContext): number | null {
  const calendar = calendarFor(year, context);
  if (month.length > 2 || day.length > 2) return null;
  if (year.length !== 2 && year.length !== 4 && calendar !== 'roc') return null;
  return dayOf(calendar, fullYear(calendar, year, context.now), Number(month), Number(day));
}

function readNumeric(fields: readonly string[], separator: string, context: DateContext): number | null {
  const read = (order: string): number | null =>
    dayOfDigits(fields[order.indexOf('y')], fields[order.indexOf('m')], fields[order.indexOf('d')], context);
  // ISO 8601 is the same everywhere.
  if (separator === '-' && fields[0].length === 4 && fields[1].length === 2 && fields[2].length === 2)
    return (
      read('ymd') ??
      (Number(fields[0]) > 0 && context.locale === ''
        ? dayOf('gregory', Number(fields[0]), Number(fields[1]), Number(fields[2]))
        : null)
    );
  for (const order of context.locale === '' ? [] : fieldOrdersOf(context.locale)) {
    // Those who put the month first don't write dots, so such a date was written elsewhere.
    const isForeign = order === 'mdy' && separator === '.';
    // Canada, Sweden and South Africa put only a whole year first, and write 03/04/25 in other orders.
    const isInformal =
      order === 'ymd' && separator === '/' && fields[0].length < 4 && /^(?:af|en|fr|sv)\b/.test(context.locale);
    const day = isForeign || isInformal ? null : read(order);
    if (day !== null) return day;
  }
  // A version, such as 1.2.30, would pass for a date.
  if (separator === '.' && fields.every(({ length }) => length < 4) && fields.some(({ length }) => length < 2))
    return null;
  const days = new Set(['dmy', 'mdy', 'ymd'].map(read));
  days.delete(null);
  return days.size === 1 ? [...days][0] : null;
}

export function numericDates(text: string, context: DateContext): WrittenDate[] {
  const dates: WrittenDate[] = [];
  for (const { 0: whole, 1: a, 2: first, 3: b, 4: second, 5: c, index } of text.matchAll(NUMERIC)) {
    const separator = first.trim();
    const era = JAPANESE_NUMERIC.exec(text.slice(Math.max(0, index - 4), index))?.[1];
    const hasEra = era !== undefined && a.length < 3 && languageOf(context.locale) === 'ja';
    const hasYear = hasEra || a.length > 1 || c.length > 1;
    if (separator !== second.trim() || !hasYear) continue;
    const day = hasEra
      ? dayOf('gregory', ERAS[era] + Number(a), Number(b), Number(c))
      : readNumeric([a, b, c], separator, context);
    dates.push({ start: index, end: index + whole.length, day });
  }
  for (const { 0: whole, 1: era, 2: written, 3: month, 4: date, index } of text.matchAll(EAST_ASIAN)) {
    const year = written === '元' ? '1' : written;
    const day =
      era === undefined
        ? dayOfDigits(year, month, date, context)
        : dayOf('gregory', ERAS[era] + Number(year), Number(month), Number(date));
    dates.push({ start: index, end: index + whole.length, day });
  }
  return dates;
}

function dayOfMonthName(
  year: string,
  month: Month | null,
  day: string,
  name: string,
  context: DateContext,
): number | null {
  if (month === null) return null;
  let { calendar } = month;
  if (calendar === 'gregory') {
    const own = context.locale === '' ? calendar : calendarOf(context.locale);
    const isBuddhist = own === 'buddhist' || /\p{sc=Thai}/u.test(name);
    if (isBuddhist && (year.length === 2 || Number(year) > LAST_YEAR)) calendar = 'buddhist';
    else if (year.length === 4 && (Number(year) > LAST_YEAR || Number(year) < 1000)) return null;
  }
  return dayOf(calendar, fullYear(calendar, year, context.now), month.number, Number(day));
}

/** In "4 March 25 comments", 25 is no year. It is one after an apostrophe, a dash or a slash, before a time, or at the end. */
function isYear(digits: string | undefined, gap: string, text: string, end: number): boolean {
  if (digits === undefined || /^[:.,]\d/.test(text.slice(end, end + 2))) return false;
  return (
    digits.length === 4 ||
    (digits.length === 2 && (/'$|^[/-]$/.test(gap) || /^(?:$|,? \d\d?:\d\d)/.test(text.slice(end, end + 7))))
  );
}

export function namedDates(text: string, finder: MonthFinder, context: DateContext): WrittenDate[] {
  const dates: WrittenDate[] = [];
  for (const { 0: name, index } of text.matchAll(finder.names)) {
    const month = finder.months.get(name.replace(/ 0(?=\d)/, ' ')) ?? null;
    const add = (start: number, end: number, year: string, day: string): void => {
      if (day.length <= 2) dates.push({ start, end, day: dayOfMonthName(year, month, day, name, context) });
    };
    const before = finder.before.exec(text.slice(Math.max(0, index - LOOKED_BACK), index));
    const [left = '', farLeft, , nearLeft, gapLeft = ''] = before ?? [];
    finder.after.lastIndex = index + name.length;
    const [right = '', gapRight = '', nearRight, farGap = '', farRight] = finder.after.exec(text) ?? [];
    const [start, end] = [index - left.length, index + name.length + right.length];
    const nearStart = index - gapLeft.length - (nearLeft?.length ?? 0);
    const nearEnd = index + name.length + gapRight.length + (nearRight?.length ?? 0);
    const endsClock = /\d:$/.test(text.slice(Math.max(0, nearStart - 2), nearStart));
    if (
      nearRight !== undefined &&
      isYear(farRight, farGap, text, end) &&
      !/^ ?- ?$/.test(farGap === gapRight ? '' : farGap)
    ) {
      add(index, end, farRight, nearRight);
      if (nearRight.length <= 2) continue;
    }
    if (nearLeft === undefined || endsClock) continue;
    if (nearLeft.length <= 2 && isYear(nearRight, gapRight, text, nearEnd))
      add(nearStart, nearEnd, nearRight, nearLeft);
    else if (nearLeft.length === 4 && nearRight !== undefined && !/^:\d/.test(text.slice(nearEnd, nearEnd + 2)))
      add(nearStart, nearEnd, nearLeft, nearRight);
    else if (farLeft?.length === 4) add(start, index + name.length, farLeft, nearLeft);
  }
  return dates;
}
