/** Finds the currency that is written beside a number. Each locale's symbols and names are learnt from `Intl`. */
import { words } from '../../../util/ascii.js';
import { memoize } from '../../../util/memoize.js';
import { CACHED_LOCALES, normalized } from '../locales.js';
import { COMMON_SIGNS, type Sign } from './signs.js';

export interface Marker {
  /** As it is written. */
  readonly text: string;
  readonly sign: Sign;
  /** What `Intl` writes this for, in the locale. */
  readonly local?: Sign;
}

const MAX_LENGTH = 60;
const MAX_SYMBOL_LENGTH = 10;
/** Of the scripts that put spaces between words. */
const WORD_LETTER = /(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}])[\p{L}\p{M}]/u;
const NAMED_DOLLAR = /^([A-Z]{2,3}) ?\$$|^\$ ?([A-Z]{2,3})$/;
/** Between them, these take each plural form of each language. */
const AMOUNTS = [0, 1, 1.5, 2, 3, 4.444, 5, 11, 21, 100, 1_000_000];
/** Their small coins are out of use, though ISO 4217 still counts them. */
const WHOLE_IN_PRACTICE: ReadonlySet<string> = new Set(words('COP HUF IDR TZS UZS'));
const UNKNOWN: Sign = { codes: [], usual: null };

let allCodes: ReadonlySet<string> | undefined;

function codes(): ReadonlySet<string> {
  return (allCodes ??= new Set(Intl.supportedValuesOf('currency')));
}

export function isCurrencyCode(text: string): boolean {
  return codes().has(text);
}

export const decimalsOf: (code: string) => number = memoize(400, (currency) =>
  WHOLE_IN_PRACTICE.has(currency)
    ? 0
    : (new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions().maximumFractionDigits ?? 2),
);

const regionOf = memoize(CACHED_LOCALES, (locale) => new Intl.Locale(locale).maximize().region ?? '');

/** A code begins with its country's. */
function codeOfRegion({ codes: candidates }: Sign, region: string): string | undefined {
  const own = candidates.filter((code) => region !== '' && code.startsWith(region));
  return own.length === 1 ? own[0] : undefined;
}

function learn(locale: string, currencyDisplay: 'symbol' | 'narrowSymbol' | 'name'): Map<string, Sign> {
  const signs = new Map<string, Sign>();
  for (const currency of codes()) {
    const format = new Intl.NumberFormat(locale, { style: 'currency', currency, currencyDisplay });
    for (const amount of currencyDisplay === 'name' ? AMOUNTS : [1]) {
      // With the words that join it to the number, as in Romanian's "20 de lei".
      const parts = format.formatToParts(amount).filter(({ type }) => type === 'currency' || type === 'literal');
      const written = normalized(parts.map(({ value }) => value).join(''));
      const key = currencyDisplay === 'name' ? written.toLowerCase() : written;
      const known = signs.get(key)?.codes ?? [];
      if (written !== currency && written !== '' && !known.includes(currency))
        signs.set(key, { codes: [...known, currency], usual: known.length === 0 ? currency : null });
    }
  }
  return signs;
}

const symbolsOf = memoize(CACHED_LOCALES, (locale) => learn(locale, 'symbol'));
const narrowSymbolsOf = memoize(CACHED_LOCALES, (locale) => learn(locale, 'narrowSymbol'));
const namesOf = memoize(CACHED_LOCALES, (locale) => learn(locale, 'name'));

/** `US $`, `SGD$` and `$ CA`. */
function namedDollar(text: string): Sign | undefined {
  const [, before, after] = NAMED_DOLLAR.exec(text) ?? [];
  const name: string | undefined = before ?? after;
  if (name === undefined) return undefined;
  const dollars = COMMON_SIGNS.get('$') ?? UNKNOWN;
  const code = dollars.codes.includes(name) ? name : name.length === 2 ? codeOfRegion(dollars, name) : undefined;
  return code === undefined ? undefined : { codes: [code], usual: code };
}

function commonSign(text: string, locale: string): Sign | undefined {
  // Feet, where Ft is forints.
  if (text === 'ft') return undefined;
  if (isCurrencyCode(text)) return { codes: [text], usual: text };
  const common = COMMON_SIGNS.get(text.toLowerCase()) ?? namedDollar(text);
  if (common !== undefined) return common;
  // A dollar that isn't known is not the locale's own.
  if (/^\p{L}{1,3}\$$/u.test(text)) return symbolsOf('en').get(text) ?? UNKNOWN;
  const sign = symbolsOf('en').get(text) ?? narrowSymbolsOf(locale || 'en').get(text);
  // Letters such as "R" and "L" mean too much else.
  return sign !== undefined && /^[a-z]{1,2}$/i.test(text) ? { codes: sign.codes, usual: null } : sign;
}

function markerOf(text: string, locale: string): Marker | undefined {
  const isShort = text.length <= MAX_SYMBOL_LENGTH;
  let local = isShort && locale !== '' ? symbolsOf(locale).get(text) : undefined;
  const sign = isShort ? commonSign(text, locale) : COMMON_SIGNS.get(text.toLowerCase());
  if (local === undefined && sign?.codes.length !== 1 && /\p{L}/u.test(text) && !/\p{Sc}/u.test(text))
    local = namesOf(locale || 'en').get(text.toLowerCase());
  const either = sign ?? local;
  return either && { text, sign: either, local };
}

/** The longest currency that begins at `at`, or with `direction` -1 ends there. */
export function markerAt(text: string, at: number, direction: 1 | -1, locale: string): Marker | undefined {
  const near = direction === 1 ? text.slice(at, at + MAX_LENGTH) : text.slice(Math.max(0, at - MAX_LENGTH), at);
  const room = near.split(/\d/).at(direction === 1 ? 0 : -1)?.length ?? 0;
  for (let length = room; length > 0; length--) {
    const edge = at + direction * length;
    const [inner, outer] = direction === 1 ? [text[edge - 1], text.charAt(edge)] : [text[edge], text.charAt(edge - 1)];
    if (inner === ' ' || (WORD_LETTER.test(inner) && WORD_LETTER.test(outer))) continue;
    const marker = markerOf(direction === 1 ? text.slice(at, edge) : text.slice(edge, at), locale);
    if (marker !== undefined) return marker;
  }
  return undefined;
}

/** What the markers on each side of a number come to. `stated` is the caller's currency, for where they leave a choice. */
export function currencyOf(markers: readonly Marker[], locale: string, stated: string | undefined): string | null {
  if (markers.length === 0) return stated ?? null;
  const exact = markers.find(({ sign }) => sign.codes.length === 1 && sign.usual !== null);
  const { sign, local } = exact ?? markers[0];
  if (stated !== undefined && (sign.codes.includes(stated) || local?.codes.includes(stated) === true)) return stated;
  const region = locale === '' ? '' : regionOf(locale);
  return local?.usual ?? codeOfRegion(local ?? sign, region) ?? sign.usual;
}
