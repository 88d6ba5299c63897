import { optionChecker, wrongType } from '../../page/arguments.js';
import { INSTANT } from '../../page/options.js';
import { knownLocale, languageOf, LOCALE, lowerCased, unaccented } from '../locales.js';
import { DAY } from './calendars.js';
import { readShift, type Shift, type Unit } from './relative-dates.js';
import { type DateText, type TimeOfDay, timeReaderOf } from './times.js';
import { monthFinderOf, monthFinderOfAnyLanguage } from './vocabulary.js';
import { type DateContext, namedDates, numericDates, type WrittenDate } from './written-dates.js';
import { instantOf, offsetAt, parseOffset, TIME_ZONE, type Zone } from './zones.js';

export interface DateOptions {
  /** A language tag, such as `de` or `en-GB`. It gives the month names, the order of the fields and the calendar. */
  readonly locale?: string;
  /** What "3 days ago" counts from. By default, the present. */
  readonly now?: Date | number | string;
  /** The zone of a time that names none, and the one whose day "yesterday" counts from. */
  readonly timeZone?: string;
}

interface Context extends DateContext {
  readonly zone: Zone | undefined;
}

export const DATE_OPTIONS = { locale: LOCALE, now: INSTANT, timeZone: TIME_ZONE };
const checkOptions = optionChecker<DateOptions>('parseDate()', DATE_OPTIONS);

const ISO_BASIC = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:t(\d\d)(\d\d)(\d\d)?([.,]\d+)?(z|[+-]\d\d(?:\d\d)?)?)?$/i;
/** C's `ctime()` and Java put the time before the year. */
const CTIME = /\b([a-z]{3} \d{1,2}) (\d\d:\d\d:\d\d(?: (?:[a-z]{2,5}|[+-]\d{4}))?) (\d{4})$/i;
/** What stands before the last day of a span, and after the first. */
const SPAN_START =
  /(?<![\d:.])\d{1,2}(?:\.|st|nd|rd|th)?(?: (?:de |of )?(\p{L}{3,})\.?)?? ?(?:-|&|~|\/|\b(?:to|and|or|through|until|bis|und|au|et|al|y|e|a|tot|en)\b|по|и) ?$/u;
const SPAN_END = /^ ?(?:-|~|to) ?\d{1,2}(?![\d:.h]| ?\p{L})/u;
const MAY_NAME_MONTH = /\d[^\d]{0,8}[\p{L}\p{M}]{3}[^\d]{0,30}\d{4}|\d{4}[^\d]{1,30}\d/u;
const MAX_PHRASE_LENGTH = 200;
const MILLISECONDS: Partial<Record<Unit, number>> = { second: 1000, minute: 60_000, hour: 3_600_000 };
const MONTHS: Partial<Record<Unit, number>> = { month: 1, quarter: 3, year: 12 };

/** `null` past the years of four digits. */
function isoOf(time: number): string | null {
  const iso = new Date(time).toJSON() as string | null;
  return iso?.length === 24 ? iso : null;
}

function written(day: number, time: TimeOfDay | null, context: Context): string | null {
  if (time === null) return isoOf(day)?.slice(0, 10) ?? null;
  const zone = time.zone === undefined ? context.zone : time.zone;
  const wallTime = day + time.milliseconds;
  if (zone !== undefined && zone !== null) return isoOf(instantOf(wallTime, zone));
  return isoOf(wallTime)?.replace(/(?:\.000)?Z$/, '') ?? null;
}

/** The one answer, `null` if there are several, or `undefined` if there is none. */
function onlyAnswer(answers: readonly (string | null)[]): string | null | undefined {
  return answers.every((answer) => answer === answers[0]) ? answers[0] : null;
}

function datesIn(lower: string, context: Context): WrittenDate[] {
  const dates = numericDates(lower, context);
  if (/\p{L}/u.test(lower.replace(/(?<=\d)[tz]/g, '')))
    dates.push(...namedDates(lower, monthFinderOf(context.locale || 'en'), context));
  if (dates.length === 0 && MAY_NAME_MONTH.test(lower)) return namedDates(lower, monthFinderOfAnyLanguage(), context);
  return dates.toSorted((a, b) => a.start - b.start);
}

function endsSpan(lower: string, start: number, { locale }: Context): boolean {
  const [span, word] = SPAN_START.exec(lower.slice(Math.max(0, start - 30), start)) ?? [];
  return span !== undefined && (word === undefined || monthFinderOf(locale || 'en').months.has(word));
}

function readWritten(text: DateText, context: Context): string | null | undefined {
  const { lower } = text;
  const answers: (string | null)[] = [];
  let readUpTo = 0;
  for (const { start, end, day } of datesIn(lower, context)) {
    // A time with dots looks like a date.
    if (start < readUpTo) continue;
    if (day === null || endsSpan(lower, start, context)) return null;
    const reader = end - start < lower.length ? timeReaderOf(context.locale || 'en') : undefined;
    const after = reader?.readAfter(text, end) ?? null;
    if (after === null && SPAN_END.test(lower.slice(end, end + 16))) return null;
    answers.push(written(day, after ?? reader?.readBefore(text, start) ?? null, context));
    readUpTo = after?.end ?? 0;
  }
  return onlyAnswer(answers);
}

function shifted({ unit, count }: Shift, time: TimeOfDay | null, context: Context): string | null {
  const { now, zone = 0 } = context;
  const milliseconds = MILLISECONDS[unit];
  if (milliseconds !== undefined) return time === null ? isoOf(now + count * milliseconds) : null;
  const today = new Date(now + offsetAt(time?.zone ?? zone, now));
  today.setUTCHours(0, 0, 0, 0);
  const months = MONTHS[unit];
  if (months === undefined) return written(today.getTime() + count * (unit === 'week' ? 7 : 1) * DAY, time, context);
  const date = today.getUTCDate();
  // A month before 31 March is the last of February.
  today.setUTCMonth(today.getUTCMonth() + count * months + 1, 0);
  today.setUTCDate(Math.min(date, today.getUTCDate()));
  return written(today.getTime(), time, context);
}

function readRelative(text: DateText, context: Context): string | null | undefined {
  const { locale } = context;
  const readings: [phrase: string, time: TimeOfDay | null][] = [[text.lower, null]];
  // "Yesterday at 10:30": each end of a word may be the end of the phrase.
  if (/\d[:.h時时시] ?\d|\d ?[ap]\.?m\b/.test(text.lower)) {
    for (const { index } of text.lower.matchAll(/(?<=[\p{L}\p{M}])(?:(?![\p{L}\p{M}])|(?<=\p{sc=Han}))/gu)) {
      const time = timeReaderOf(locale || 'en').readAfter(text, index);
      if (time !== null) readings.push([text.lower.slice(0, index), time]);
    }
  }
  for (const language of new Set([locale || 'en', languageOf(locale) === 'en' ? locale : 'en', ''])) {
    for (const [phrase, time] of readings) {
      const shift = readShift(phrase, language);
      if (shift !== undefined) return shift && shifted(shift, time, context);
    }
  }
  return undefined;
}

function textOf(cased: string): DateText {
  return { cased, lower: lowerCased(cased) };
}

/** Rewrites the formats whose fields run together or are out of order. */
function inUsualForm(text: string): string {
  const [, year, month, day, hour, minute, second = '00', fraction = '', zone = ''] = ISO_BASIC.exec(text) ?? [];
  if (year === undefined) return text.replace(CTIME, '$1 $3 $2');
  return `${year}-${month}-${day}${hour === undefined ? '' : `T${hour}:${minute}:${second}${fraction}${zone}`}`;
}

/** As `parseDate`, for options that have been checked. */
export function readDate(given: string, { locale = '', now = Date.now(), timeZone }: DateOptions): string | null {
  const context: Context = {
    locale: knownLocale(locale),
    now: new Date(now).getTime(),
    zone: timeZone === undefined ? undefined : (parseOffset(timeZone) ?? timeZone),
  };
  const text = inUsualForm(unaccented(given));
  const date = /\d/.test(text) ? readWritten(textOf(text), context) : undefined;
  if (date !== undefined || text.length > MAX_PHRASE_LENGTH) return date ?? null;
  const answers = text.split(/ [|·•] /).map((part) => readRelative(textOf(part), context));
  return onlyAnswer(answers.filter((answer) => answer !== undefined)) ?? null;
}

export function parseDate(text: string | null | undefined, options: DateOptions = {}): string | null {
  checkOptions(options);
  if (text === null || text === undefined) return null;
  if (typeof text !== 'string') throw wrongType('The text of parseDate()', 'a string or null', text);
  return readDate(text, options);
}
