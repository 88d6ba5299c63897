/** The words for thousands and millions, as in `$1.2M`, `3,5 Mio. €` and `12万円`. */
import { words } from '../../../util/ascii.js';
import { memoize } from '../../../util/memoize.js';
import { anyOf, CACHED_LOCALES, normalized } from '../locales.js';

export interface Multiplier {
  /** A power of ten, or `null` if the word means different ones. */
  readonly exponent: number | null;
  readonly end: number;
  /** A single letter may as well be a unit or a size. */
  readonly isInitial: boolean;
}

const COMMON: Readonly<Record<number, string>> = {
  3: 'k thousand tsd tys тыс 千 천 rb ribu nghìn ngàn هزار ألف',
  4: '万 萬 만',
  5: 'lakh lakhs lac lacs',
  6: 'm mn million millions millionen millones milhões milioni mio mln млн 百万 jt juta triệu میلیون مليون',
  7: 'cr crore crores 千万',
  8: '億 亿 억',
  9: 'b bn billion mrd mld milliard milliards milliarden млрд tỷ',
  12: 'trillion 兆',
};

const tableOf = memoize(CACHED_LOCALES, (locale) => {
  const exponents = new Map<string, number | null>([['mil', null]]);
  for (const [exponent, names] of Object.entries(COMMON))
    for (const name of words(names)) exponents.set(name, Number(exponent));
  for (const compactDisplay of locale === '' ? [] : (['long', 'short'] as const)) {
    const format = new Intl.NumberFormat(locale, { notation: 'compact', compactDisplay, numberingSystem: 'latn' });
    for (let power = 3; power <= 12; power++) {
      for (const digit of [1, 2, 5]) {
        const [, digits, name] = /^(\d+) ?(\D+?)\.?$/.exec(normalized(format.format(digit * 10 ** power))) ?? [];
        if (name !== undefined) exponents.set(name.toLowerCase(), power - digits.length + 1);
      }
    }
  }
  const ending = '(?:(?<=[\\p{sc=Han}\\p{sc=Hang}\\p{sc=Thai}])|(?![\\p{L}\\p{M}\\d])(?:\\.(?!\\d))?)';
  return { exponents, pattern: new RegExp(` ?(${anyOf(exponents.keys())})${ending}`, 'iuy') };
});

export function multiplierAt(text: string, at: number, locale: string): Multiplier | undefined {
  if (!/\p{L}/u.test(text.slice(at, at + 2))) return undefined;
  const { exponents, pattern } = tableOf(locale);
  pattern.lastIndex = at;
  const name = pattern.exec(text)?.[1];
  if (name === undefined) return undefined;
  return {
    exponent: exponents.get(name.toLowerCase()) ?? null,
    end: pattern.lastIndex,
    isInitial: /^[a-z]$/i.test(name),
  };
}
