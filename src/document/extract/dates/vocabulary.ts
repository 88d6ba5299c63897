/** The words of a locale's dates and times, learnt from what `Intl` writes when they are first needed. */
import { words } from '../../../util/ascii.js';
import { memoize } from '../../../util/memoize.js';
import { anyOf, CACHED_LOCALES, folded, languageOf, MAJOR_LANGUAGES } from '../locales.js';
import { DAY, fieldsOf, hasGregorianMonths, isSearchable } from './calendars.js';

type Parts = readonly Intl.DateTimeFormatPart[];

export interface Month {
  readonly calendar: string;
  readonly number: number;
}

const LETTER = '[\\p{L}\\p{M}]';
const WORD = /[\p{L}\p{M}]+/gu;
const SAMPLE = Date.UTC(2025, 10, 23);
const HOUR = DAY / 24;
const STYLES = ['full', 'long', 'medium', 'short'] as const;

/** What people write between the fields, and `Intl` doesn't: mostly the endings of ordinal numbers. */
const FILLERS = words('st nd rd th of the day er re o a e de del den ste го е г года року nam ngay');
const CONNECTORS = words('at on um a as alle ore las la om kl klo в о godz h hs hrs uhr uur ч luc saat jam');
/** The calendar whose month names a language's sites use, whichever calendar `Intl` has for its default. */
export const SECOND_CALENDARS: Readonly<Record<string, string>> = { ar: 'islamic-umalqura', fa: 'persian' };
/** Other locales whose month names a language's sites use. */
const VARIANTS: Readonly<Record<string, readonly string[]>> = {
  ar: ['ar-EG', 'ar-SY', 'ar-MA', 'ar-DZ'],
  de: ['de-AT'],
  en: ['en-US', 'en-GB'],
  es: ['es-PE', 'es-MX'],
  sr: ['sr-Cyrl', 'sr-Latn'],
};

function formatter(locale: string, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat(locale, { timeZone: 'UTC', ...options });
}

function wordsOf(parts: Parts, ...types: string[]): string[] {
  return parts.flatMap(({ type, value }) => (types.includes(type) ? (folded(value).match(WORD) ?? []) : []));
}

/** A day in each month. */
const samplesOf = memoize(20, (calendar) => {
  const samples = new Map<number, number>();
  // The thirteenth month of the Ethiopic calendar has five days.
  for (let day = 0; day < 366; day += 5) samples.set(fieldsOf(calendar, SAMPLE + day * DAY)[1], SAMPLE + day * DAY);
  return samples;
});

/** The month's name, alone and with the letters that the pattern joins to it, as Hebrew's "in". */
function monthNamesOf(parts: Parts): string[] {
  const at = parts.findIndex(({ type }) => type === 'month');
  if (at === -1 || !/\p{L}/u.test(parts[at].value)) return [];
  const literal = (index: number): string => (parts[index]?.type === 'literal' ? parts[index].value : '');
  const joined = `${/[\p{L}\p{M}]*$/u.exec(literal(at - 1))?.[0]}${parts[at].value}${/^[\p{L}\p{M}]*/u.exec(literal(at + 1))?.[0]}`;
  return [parts[at].value, joined].map((name) => folded(name).replace(/\.$/, ''));
}

/** Month names, and the words that stand between the fields of a date. */
export class DateWords {
  /** `null` for a name that different months have. */
  readonly months: Map<string, Month | null> = new Map();
  readonly fillers: Set<string> = new Set(FILLERS);

  learn(locale: string, calendar: string, styles: readonly Intl.DateTimeFormatOptions[]): void {
    const kind = hasGregorianMonths(calendar) ? 'gregory' : calendar;
    for (const style of styles) {
      const format = formatter(locale, { ...style, calendar });
      for (const word of wordsOf(format.formatToParts(SAMPLE), 'literal', 'era')) this.fillers.add(word);
      for (const [number, time] of samplesOf(kind)) {
        for (const name of monthNamesOf(format.formatToParts(time))) {
          const known = this.months.get(name);
          const agrees = known === undefined || (known?.number === number && known.calendar === kind);
          this.months.set(name, agrees ? { calendar: kind, number } : null);
        }
      }
    }
  }

  /** Adds the names that mean nothing here yet. */
  fallBackOn(other: DateWords): void {
    for (const [name, month] of other.months) if (!this.months.has(name)) this.months.set(name, month);
  }
}

/** The patterns that find a date around a month's name. */
export class MonthFinder {
  readonly months: ReadonlyMap<string, Month | null>;
  readonly names: RegExp;
  /** Up to two numbers before the name, and up to two after it, each with the gap on the name's side. */
  readonly before: RegExp;
  readonly after: RegExp;

  constructor({ months, fillers }: DateWords) {
    this.months = months;
    const gap = `((?:[ .,/'()،၊-]|${anyOf(fillers)}(?!${LETTER})){0,12})`;
    // Vietnamese numbers its months: "tháng 03".
    const names = anyOf(months.keys()).replaceAll(/ (?=\d(?!\d))/g, ' 0?');
    this.names = new RegExp(`(?<!${LETTER})(?!(?<=\\d)\\d)${names}(?!${LETTER}|(?<=\\d)\\d)`, 'gu');
    this.before = new RegExp(`(?<!\\d)(?:(\\d+)(?!\\d)${gap})?(\\d+)${gap}$`, 'u');
    this.after = new RegExp(`${gap}(\\d+)(?!\\d)(?:${gap}(\\d+))?`, 'uy');
  }
}

const ALL_NAMES: readonly Intl.DateTimeFormatOptions[] = [
  { dateStyle: 'full' },
  { dateStyle: 'long' },
  { dateStyle: 'medium' },
  { month: 'long' },
  { month: 'short' },
  { month: 'short', day: 'numeric', year: 'numeric' },
];

export const calendarOf: (locale: string) => string = memoize(
  CACHED_LOCALES,
  (locale) => formatter(locale, {}).resolvedOptions().calendar,
);

const dateWordsOf: (locale: string) => DateWords = memoize(CACHED_LOCALES, (locale) => {
  const language = languageOf(locale);
  const own = new DateWords();
  for (const calendar of new Set([calendarOf(locale), 'gregory', SECOND_CALENDARS[language] ?? 'gregory']))
    if (hasGregorianMonths(calendar) || isSearchable(calendar)) own.learn(locale, calendar, ALL_NAMES);
  const others = new DateWords();
  for (const variant of VARIANTS[language] ?? []) others.learn(variant, 'gregory', ALL_NAMES.slice(3));
  own.fallBackOn(others);
  if (language === 'de') own.months.set('mrz', { calendar: 'gregory', number: 3 });
  if (language !== 'en') own.fallBackOn(dateWordsOf('en'));
  return own;
});

export const monthFinderOf: (locale: string) => MonthFinder = memoize(
  CACHED_LOCALES,
  (locale) => new MonthFinder(dateWordsOf(locale)),
);

let anyLanguage: MonthFinder | undefined;

/** Only whole names, since one language's abbreviation is another's word: "15 Pro 2023" is no Czech date. */
export function monthFinderOfAnyLanguage(): MonthFinder {
  if (anyLanguage !== undefined) return anyLanguage;
  const all = new DateWords();
  for (const language of MAJOR_LANGUAGES) all.learn(language, calendarOf(language), [{ dateStyle: 'long' }]);
  for (const language of Object.keys(SECOND_CALENDARS)) all.learn(language, 'gregory', [{ dateStyle: 'long' }]);
  return (anyLanguage = new MonthFinder(all));
}

/** The orders of the fields in the locale's dates of digits alone, such as `dmy`. */
export const fieldOrdersOf: (locale: string) => readonly string[] = memoize(CACHED_LOCALES, (locale) => {
  const styles: Intl.DateTimeFormatOptions[] = [{ dateStyle: 'short' }, { dateStyle: 'medium' }, {}];
  return styles.flatMap((style) => {
    const parts = formatter(locale, style).formatToParts(SAMPLE);
    const fields = parts.filter(({ type }) => type === 'year' || type === 'month' || type === 'day');
    return monthNamesOf(parts).length > 0 ? [] : fields.map(({ type }) => type[0]).join('');
  });
});

export interface TimeWords {
  /** What may stand between a date and its time. */
  readonly connectors: ReadonlySet<string>;
  /** The hours that each of "PM", "at night" and the like is written with. */
  readonly periods: ReadonlyMap<string, ReadonlySet<number>>;
  /** Whether half past ten is `10.30`. */
  readonly usesDots: boolean;
}

export const timeWordsOf: (locale: string) => TimeWords = memoize(CACHED_LOCALES, (locale) => {
  const connectors = new Set([...CONNECTORS, ...dateWordsOf(locale).fillers]);
  const periods = new Map<string, Set<number>>();
  const addPeriod = (name: string, hour: number): void => {
    const key = folded(name).replaceAll(/[. ]/g, '');
    periods.set(key, (periods.get(key) ?? new Set<number>()).add(hour));
  };
  const styles: Intl.DateTimeFormatOptions[] = [
    ...STYLES.map((dateStyle) => ({ dateStyle, timeStyle: 'short' as const })),
    { weekday: 'short' },
  ];
  for (const format of styles.map((style) => formatter(locale, style))) {
    for (let day = 0; day < 7; day++)
      for (const word of wordsOf(format.formatToParts(SAMPLE + day * DAY), 'literal', 'weekday')) connectors.add(word);
  }
  const clocks: Intl.DateTimeFormatOptions[] = [
    { timeStyle: 'short' },
    { timeStyle: 'full' },
    { hour: 'numeric', hour12: true },
    { hour: 'numeric', hour12: true, dayPeriod: 'long' },
  ];
  for (const format of clocks.map((style) => formatter(locale, style))) {
    for (let half = 0; half < 48; half++) {
      const period = format.formatToParts(SAMPLE + (half * HOUR) / 2).find(({ type }) => type === 'dayPeriod');
      if (period !== undefined) addPeriod(period.value, Math.floor(half / 2));
    }
  }
  for (let hour = 0; hour < 24; hour++) addPeriod(hour < 12 ? 'am' : 'pm', hour);
  return { connectors, periods, usesDots: /\d\.\d/.test(folded(formatter(locale, clocks[0]).format(SAMPLE))) };
});
