/** What prices and dates share: locales, and text in any script's digits. */
import { words } from '../../util/ascii.js';
import { memoize } from '../../util/memoize.js';
import type { Kind } from '../page/arguments.js';

/** Text with no locale is searched for the words of these. */
export const MAJOR_LANGUAGES: readonly string[] = words(`
  en ar bg bn ca cs da de el es et fa fi fil fr he hi hr hu id it ja ko lt lv ms nb nl pl pt ro ru sk sl sr sr-Latn
  sv sw ta th tr uk ur vi zh zh-Hant
`);

/** Pages choose their own tags, so what is built for each must be bounded. */
export const CACHED_LOCALES = 200;

const PLAIN = /^[ -~]*$/;
const INVISIBLE = /[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g;
const OTHER_DIGIT = /[^\P{Nd}0-9]/gu;
const DIGIT = /\p{Nd}/u;
const ACCENT = /[\u0300-\u036f]/g;
const NON_ASCII = /[^\0-\x7f]/;
/** As NFKC would make digits of these, 10² would be 102. */
const RAISED_OR_FRACTION = /\p{No}/gu;

/** The tag as `Intl` spells it, or `null` if it is malformed. `en_US` will do. */
function canonical(tag: string): string | null {
  try {
    return Intl.getCanonicalLocales(tag.trim().replaceAll('_', '-'))[0];
  } catch {
    return null;
  }
}

/** The locale, or '' if `Intl` doesn't know it and would use this machine's in its place. */
export const knownLocale: (tag: string) => string = memoize(CACHED_LOCALES, (tag) => {
  const locale = canonical(tag);
  return locale === null ? '' : (Intl.DateTimeFormat.supportedLocalesOf(locale).at(0) ?? '');
});

export const LOCALE: Kind = {
  expected: 'a language tag, such as "de" or "en-GB"',
  accepts: (value) => typeof value === 'string' && (knownLocale(value) !== '' || canonical(value) !== null),
};

export function languageOf(locale: string): string {
  return locale.split('-', 1)[0];
}

/** Unicode keeps each script's digits together, from zero to nine. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (DIGIT.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** Gives text ASCII digits and single plain spaces, and takes its marks of direction away. */
export function normalized(text: string): string {
  const plain = PLAIN.test(text)
    ? text
    : text
        .replace(INVISIBLE, '')
        .replace(RAISED_OR_FRACTION, '\ufffd')
        .normalize('NFKC')
        .replace(OTHER_DIGIT, asciiDigit)
        .replace(/[’ʼ‘]/g, "'")
        .replace(/[\u2010-\u2015\u2212]/g, '-');
  return plain.replace(/\s+/g, ' ').trim();
}

/** Sites drop accents, most of all in capitals. Lower-casing the result doesn't change its length. */
export function unaccented(text: string): string {
  const plain = normalized(text);
  if (!NON_ASCII.test(plain)) return plain;
  return plain.normalize('NFD').replace(ACCENT, '').normalize('NFC').replaceAll('ı', 'i');
}

export function lowerCased(text: string): string {
  return text.toLowerCase().replaceAll('ς', 'σ');
}

/** The spelling in which words are compared. */
export function folded(text: string): string {
  return lowerCased(unaccented(text));
}

/** The source of a RegExp that matches the longest of `texts` that fits. */
export function anyOf(texts: Iterable<string>): string {
  const sorted = [...new Set(texts)].filter((text) => text !== '').toSorted((a, b) => b.length - a.length);
  return `(?:${sorted.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|') || '(?!)'})`;
}
