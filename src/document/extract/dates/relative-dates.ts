/** Reads "3 days ago" and "yesterday", by the phrases that `Intl.RelativeTimeFormat` writes. */
import { memoize } from '../../../util/memoize.js';
import { CACHED_LOCALES, folded, languageOf, MAJOR_LANGUAGES } from '../locales.js';

const UNITS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'] as const;
export type Unit = (typeof UNITS)[number];

export interface Shift {
  readonly unit: Unit;
  /** Negative for the past. In a phrase with a number, it is what to multiply that by. */
  readonly count: number;
}

/** Between them, these take each plural form of each language. */
const COUNTS = [0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 20, 21, 22, 23, 100, 101, 102, 103, 1_000_000];
const NUMBER = /\d{1,3}(?:[ ,.'٬]\d{2,3})*[ ,.'٬]\d{3}(?!\d)|\d+/g;
/** A phrase with no number is an ordinary word too, as in "USA Today", so only a label may come before it. */
const LABEL =
  /^(?:[^:\d]{1,30}: ?|(?:last )?(?:posted|published|updated|edited|modified|added|listed|asked|answered|reviewed|seen|active) )/;
const LETTER = /[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}]/u;

const ONE: Readonly<Record<string, RegExp>> = {
  en: /(?<!(?:half|of|ty|and)[ -])\b(?:an?|one)\b/g,
  de: /\beine[mr]\b/g,
  es: /\buna?\b/g,
  fr: /\bune?\b/g,
  it: /\buna?\b'?/g,
  nl: /\been\b/g,
  pt: /\buma?\b/g,
};
const ENGLISH_UNITS: Readonly<Record<Unit, string>> = {
  second: 'second seconds sec secs s',
  minute: 'minute minutes min mins',
  hour: 'hour hours hr hrs h',
  day: 'day days d',
  week: 'week weeks wk wks w',
  month: 'month months mo mos',
  quarter: 'quarter quarters',
  year: 'year years yr yrs y',
};

/** The spelling in which phrases are compared: `#` for the number, with no space around it, and no dots. */
function keyOf(text: string): string {
  return text.replace(NUMBER, '#').replaceAll('.', '').replaceAll(/ ?# ?/g, '#').trim();
}

/** `null` for a phrase with two meanings, such as Hindi's word for both yesterday and tomorrow. */
type Phrases = Map<string, Shift | null>;

function add(phrases: Phrases, text: string, shift: Shift, key: string = keyOf(folded(text))): void {
  const known = phrases.get(key);
  const agrees = known === undefined || (known?.unit === shift.unit && known.count === shift.count);
  phrases.set(key, agrees ? shift : null);
}

function learn(phrases: Phrases, locale: string, style: Intl.RelativeTimeFormatStyle): void {
  const always = new Intl.RelativeTimeFormat(locale, { style });
  const auto = new Intl.RelativeTimeFormat(locale, { style, numeric: 'auto' });
  for (const unit of UNITS) {
    for (const count of COUNTS.flatMap((size) => [size, -size])) {
      const text = always.format(count, unit);
      if (!/\p{Nd}/u.test(text)) add(phrases, text, { unit, count });
      else if (count !== 0) add(phrases, text, { unit, count: Math.sign(count) });
      // An idiom is kept as it is, since Japanese for "this minute" has a 1 in it.
      const idiom = Math.abs(count) <= 3 ? auto.format(count, unit) : text;
      if (idiom !== text) add(phrases, idiom, { unit, count }, folded(idiom).replaceAll('.', ''));
    }
  }
}

const phrasesOf = memoize(CACHED_LOCALES, (locale) => {
  const phrases: Phrases = new Map();
  if (locale === '') for (const language of MAJOR_LANGUAGES) learn(phrases, language, 'long');
  else {
    learn(phrases, locale, 'long');
    const shorter: Phrases = new Map();
    for (const style of ['short', 'narrow'] as const) learn(shorter, locale, style);
    // A phrase in full means what it says, whatever an abbreviation that is spelt the same way stands for.
    for (const [key, shift] of shorter) if (!phrases.has(key)) phrases.set(key, shift);
  }
  if (languageOf(locale) !== 'en') return phrases;
  for (const unit of UNITS) {
    for (const name of ENGLISH_UNITS[unit].split(' ')) {
      add(phrases, `1 ${name} ago`, { unit, count: -1 });
      for (const text of [`in 1 ${name}`, `1 ${name} from now`]) add(phrases, text, { unit, count: 1 });
    }
  }
  for (const text of ['just now', 'right now', 'moments ago', 'a moment ago', 'a few seconds ago'])
    add(phrases, text, { unit: 'second', count: 0 });
  return phrases;
});

/** The longest phrase around the number. One of signs and initials, such as "-3 j", must be the whole text. */
function phraseAround(key: string, phrases: Phrases): Shift | null | undefined {
  if (phrases.has(key)) return phrases.get(key);
  let longest = '';
  for (const phrase of phrases.keys()) {
    const at = phrase.length > longest.length && /^[^+-]*#/.test(phrase) ? key.indexOf(phrase) : -1;
    // A word after a phrase for the future may make it one for the past.
    if (at === -1 || ((phrases.get(phrase)?.count ?? 0) > 0 && !key.endsWith(phrase))) continue;
    const splitsWord = (left: number): boolean => LETTER.test(key.charAt(left)) && LETTER.test(key.charAt(left + 1));
    if (!splitsWord(at - 1) && !splitsWord(at + phrase.length - 1)) longest = phrase;
  }
  return phrases.get(longest);
}

/** `undefined` if the locale has no such phrase, and `null` if it has two. With the locale '', any language will do. */
export function readShift(text: string, locale: string): Shift | null | undefined {
  const phrases = phrasesOf(locale);
  if (text.includes('#')) return undefined;
  const bare = text.replaceAll('.', '');
  for (const key of [bare, bare.replace(LABEL, '')]) if (phrases.has(key)) return phrases.get(key);
  const one: RegExp | undefined = ONE[languageOf(locale)];
  const counted = one === undefined ? text : text.replace(one, '1');
  const numbers = counted.match(NUMBER) ?? [];
  // With more, as in "2-3 days ago" or "1 year, 2 months ago", the phrase is only a part.
  if (numbers.length !== 1) return undefined;
  const shift = phraseAround(keyOf(counted), phrases);
  return shift && { unit: shift.unit, count: shift.count * Number(numbers[0].replaceAll(/\D/g, '')) };
}
