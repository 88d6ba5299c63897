/** Reads the time of day that stands directly before or after a date. */
import { memoize } from '../../../util/memoize.js';
import { anyOf, CACHED_LOCALES } from '../locales.js';
import { timeWordsOf } from './vocabulary.js';
import { parseOffset, type Zone, zoneCalled, zoneNamed } from './zones.js';

/** A text in lower case, and the same text with its capitals, which tell the zone "EST" from the word "est". */
export interface DateText {
  readonly lower: string;
  readonly cased: string;
}

export interface TimeOfDay {
  /** Since midnight. */
  readonly milliseconds: number;
  /** `null` if the text names a zone that can't be told, and `undefined` if it names none. */
  readonly zone: Zone | null | undefined;
  /** Where the time ends in the text. */
  readonly end: number;
}

const LETTER = '[\\p{L}\\p{M}]';
/** The scripts that have no spaces between their words. */
const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}]';
const WORD_END = `(?:(?<=${UNSPACED})|(?<=[a-z])(?!\\p{sc=Latn})|(?!${LETTER}))`;
const HOURS = '(?:h|時|时|点|點|시|นาฬิกา)';
const MINUTES = '(?:min|分|분|นาที)';
const SECONDS = '(?:s|秒|초|วินาที)';
const CLOCK =
  `(?<hour>\\d{1,2})(?:(?<mark>[:.])(?<minute>\\d\\d)(?:\\k<mark>(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?` +
  `| ?${HOURS} ?(?<minute2>\\d{1,2})(?: ?${MINUTES}(?: ?(?<second2>\\d{1,2}) ?${SECONDS})?)?)?(?![:.,/]?\\d)`;
const CLOCK_WORD = `(?: ?(?:uhr|uur|hs?|hrs|ч|น|hodin)(?!${LETTER})\\.?)?`;
const OFFSET =
  '(?: ?\\(?(?:utc|gmt) ?(?<near>[+-] ?\\d{1,2}(?::?\\d\\d)?)| ?(?<bare>[+-]\\d\\d:?\\d\\d)|(?<short>[+-]\\d\\d))(?![\\d:])';
const ZONE = `(?:${OFFSET}\\)?|,? ?\\(?(?<name>(?:\\p{L}+ ){1,3}time|\\p{L}{1,5})(?!${LETTER})\\)?)`;
/** The end of a span of times. Unlike an offset, it has no seconds before it. */
const UNTIL = / ?(?:-|to|bis|~) ?\d{1,2}(?:[:.h]\d\d| ?[ap]\.?m)/y;
const LOOKED_BACK = 80;

class TimeReader {
  private readonly after: RegExp;
  private readonly before: RegExp;
  private readonly periods: ReadonlyMap<string, ReadonlySet<number>>;

  constructor(private readonly locale: string) {
    const { connectors, periods } = timeWordsOf(locale);
    this.periods = periods;
    const gap = `(?:[ ,.:@|·•/()،၊、'_-]|${anyOf(connectors)}${WORD_END}){0,16}?`;
    const spelt = [...periods.keys()].toSorted((a, b) => b.length - a.length);
    const period = `(?:${spelt.map((name) => Array.from(name, (letter) => anyOf([letter])).join('\\.? ?')).join('|')})${WORD_END}\\.?`;
    // "am" before a time is Welsh for "at". Chinese puts the zone first.
    const time = `(?:(?<earlyZone>utc|gmt)(?<earlyOffset>[+-]\\d{1,2}(?::\\d\\d)?)? )?(?:(?<!\\p{sc=Latn})${connectors.has('am') ? '(?!am )' : ''}(?<early>${period}) ?)?(?<![\\d:])${CLOCK}${CLOCK_WORD}(?: ?(?<late>${period}))?`;
    this.after = new RegExp(`(?:t|${gap})${time}${ZONE}?`, 'duy');
    this.before = new RegExp(`(?<![\\d.,/-])${time}${ZONE}??${gap}$`, 'du');
  }

  readAfter(text: DateText, start: number): TimeOfDay | null {
    this.after.lastIndex = start;
    return this.timeOf(this.after.exec(text.lower), text, 0);
  }

  readBefore(text: DateText, end: number): TimeOfDay | null {
    const start = Math.max(0, end - LOOKED_BACK);
    const match = this.before.exec(text.lower.slice(start, end));
    const isEndOfSpan =
      match !== null && /\d(?: ?[ap]\.?m\.?)? ?(?:-|to|bis|~) ?$/.test(match.input.slice(0, match.index));
    return isEndOfSpan ? null : this.timeOf(match, text, start);
  }

  private timeOf(match: RegExpExecArray | null, text: DateText, shift: number): TimeOfDay | null {
    if (match?.groups === undefined) return null;
    const groups: Readonly<Record<string, string | undefined>> = match.groups;
    const period = groups.late ?? groups.early;
    const minute = groups.minute ?? groups.minute2;
    const second = groups.second ?? groups.second2;
    if (minute === undefined && period === undefined) return null;
    const endOf = (name: string): number => match.indices?.groups?.[name]?.[1] ?? 0;
    const clockEnd = shift + Math.max(...['hour', 'minute', 'minute2', 'second', 'late'].map(endOf));
    const end = shift + match.index + match[0].length;
    // "10:00-11:00" is a span, except in ISO 8601.
    UNTIL.lastIndex = clockEnd;
    const isIso = second !== undefined || /^t\d|\d -0\d/.test(match[0]);
    if (UNTIL.test(text.lower) && !(isIso && groups.bare !== undefined)) return null;
    // A price or a version looks the same, so a dot needs the locale's custom or a word for a clock.
    if (groups.mark === '.' && period === undefined && !this.takesDots(match[0])) return null;
    const hour = this.hourOf(Number(groups.hour), period);
    const [minutes, seconds] = [Number(minute ?? 0), Number(second ?? 0)];
    if (hour === null || minutes > 59 || seconds > 60 || (hour === 24 && minutes + seconds > 0)) return null;
    const fraction = Number((groups.fraction ?? '').padEnd(3, '0').slice(0, 3));
    const name =
      groups.name === undefined
        ? ''
        : text.cased.slice(shift + endOf('name') - groups.name.length, shift + endOf('name'));
    return {
      milliseconds: ((hour * 60 + minutes) * 60 + Math.min(seconds, 59)) * 1000 + fraction,
      zone: this.zoneOf(groups.earlyOffset ?? groups.near ?? groups.bare ?? groups.short, groups.earlyZone ?? name),
      end,
    };
  }

  private takesDots(time: string): boolean {
    return /\b(?:kl|klo|uhr|uur|at|ore|gmt|utc)\b|น/.test(time) || timeWordsOf(this.locale).usesDots;
  }

  private hourOf(hour: number, period: string | undefined): number | null {
    if (hour > 24) return null;
    if (period === undefined || hour > 12) return hour;
    const hours = this.periods.get(period.replaceAll(/[. ]/g, ''));
    const fitting = [hour % 12, (hour % 12) + 12].filter((one) => hours?.has(one));
    return fitting.length === 1 ? fitting[0] : null;
  }

  private zoneOf(offset: string | undefined, name: string): TimeOfDay['zone'] {
    if (offset !== undefined) return parseOffset(offset);
    if (/ time$/i.test(name)) return zoneNamed(name.toLowerCase());
    if (/^(?:z|utc|gmt|мск)$/.test(name)) return zoneCalled(name.toUpperCase(), this.locale);
    return /^\p{Lu}{2,}$|^Z$/u.test(name) ? zoneCalled(name, this.locale) : undefined;
  }
}

export const timeReaderOf: (locale: string) => TimeReader = memoize(CACHED_LOCALES, (locale) => new TimeReader(locale));
