import { type Kind, optionChecker, wrongType } from '../../page/arguments.js';
import { knownLocale, languageOf, LOCALE, normalized } from '../locales.js';
import { currencyOf, decimalsOf, type Marker } from './currencies.js';
import { type Mention, readMention } from './mentions.js';
import { DECIMAL, decimalSeparatorOf, numeralsIn } from './numerals.js';
import { COMMON_SIGNS } from './signs.js';

export interface PriceOptions {
  /** A language tag, such as `de` or `en-CA`. It settles `1.234`, and symbols such as `$` and `kr`. */
  readonly locale?: string;
  /** An ISO 4217 code, for a price that names no currency, or whose symbol this currency shares with others. */
  readonly currency?: string;
}

export interface Price {
  amount: number;
  /** An ISO 4217 code, or `null` if the text and the options don't settle it. */
  currency: string | null;
}

const CURRENCY: Kind = {
  expected: 'an ISO 4217 code, such as "EUR"',
  accepts: (value) => typeof value === 'string' && /^[a-z]{3}$/i.test(value),
};
export const PRICE_OPTIONS = { locale: LOCALE, currency: CURRENCY };
const checkOptions = optionChecker<PriceOptions>('parsePrice()', PRICE_OPTIONS);

const FREE =
  /^(?:[^:]{1,20}: ?)?(?:free(?: of charge)?|gr[aá]tis|gratuit[eoa]?|kostenlos|бесплатно|безкоштовно|zdarma|za darmo|ücretsiz|ingyenes|無料|免[费費]|무료)[!.* ]*$/iu;
const FORMER =
  /(?:^|\P{L})(?:was|save|rrp|ms?rp|uvp|statt|antes|(?:list|old|original|regular) price|compare at)[:.]? ?$/iu;
const FORMER_AFTER = /^ ?(?:off\b|original price was)/i;
const RAISED_CENTS = /(?<=\d)(?<![.,]\d\d?)[.,]?([⁰¹²³⁴-⁹]{2})(?!\p{No})/gu;
/** Currencies that are also units, initials or English words. */
const MEANS_MORE = /^(?!kr|tl|rs|rp|rm|ft|zl)(?:[a-z]{1,2}|all|top|cup|won)$/i;
const RANGE = /^ ?(?:[-~〜]|to|bis|à|a|al|do|до|tot|till?) ?$/iu;
const NO_AMOUNT_AFTER = /^(?: ?[%٪‰]| ?(?:ft|cm|mm|kg|ml|oz|lbs?|[GT]B)\b|:\d\d|([/-])\d{1,3}\1\d)/;
const NO_AMOUNT_BEFORE = /(?:(?<!\d ?)[%٪]|\d:|\d([/-])\d{1,3}\1|\d{4}-|\d\/)$/;
/** A number holds 15 digits exactly. */
const MAX_DIGITS = 15;

const enum Evidence {
  None,
  /** A letter or two, which may be a currency. */
  Initials,
  TwoDecimals,
  /** It has a currency, but is marked as an old price or a saving. */
  Former,
  Currency,
}

function markersOf({ prefix, suffix }: Mention): Marker[] {
  return [prefix, suffix].filter((marker) => marker !== undefined);
}

function evidenceFor(text: string, mention: Mention): Evidence {
  const markers = markersOf(mention);
  if (markers.some((marker) => !MEANS_MORE.test(marker.text)))
    return FORMER.test(text.slice(Math.max(0, mention.start - 20), mention.start)) ||
      FORMER_AFTER.test(text.slice(mention.end, mention.end + 20))
      ? Evidence.Former
      : Evidence.Currency;
  if (mention.numeral.fraction.length === 2) return Evidence.TwoDecimals;
  return markers.length > 0 ? Evidence.Initials : Evidence.None;
}

/** The first of the numbers that most look like a price. Of `26 to 50 €`, that is 26, with the currency of 50. */
function bestMention(text: string, locale: string): Mention | undefined {
  let best: Mention | undefined;
  let bestEvidence = -1;
  let previous: Mention | undefined;
  for (const numeral of numeralsIn(text)) {
    const { start, end } = numeral;
    if (start < (previous?.end ?? 0) || NO_AMOUNT_AFTER.test(text.slice(end, end + 6))) continue;
    if (NO_AMOUNT_BEFORE.test(text.slice(Math.max(0, start - 6), start))) continue;
    const mention = readMention(text, numeral, locale);
    const evidence = evidenceFor(text, mention);
    if (evidence > bestEvidence) {
      const low = mention.prefix === undefined && RANGE.test(text.slice(previous?.end, start)) ? previous : undefined;
      best = low === undefined ? mention : { ...low, suffix: mention.suffix, exponent: lowExponent(low, mention) };
      bestEvidence = evidence;
    }
    if (evidence === Evidence.Currency) break;
    previous = mention;
  }
  return best;
}

/** `1-2 Mio. €` begins at a million, and `900-2 Mio. €` at what nobody can tell. */
function lowExponent(low: Mention, high: Mention): number | null {
  if (low.exponent !== 0 || high.exponent === 0) return low.exponent;
  return Number(low.numeral.whole) <= Number(high.numeral.whole) ? high.exponent : null;
}

/** Whether the separator of `1.234` is a decimal one. */
function isDecimal(separator: string, { exponent }: Mention, currency: string | null, locale: string): boolean {
  const decimals = currency === null ? 2 : decimalsOf(currency);
  if (decimals === 0 && exponent === 0) return false;
  // Whatever the country's custom, sites in English write R1,299 and €1,299 for thousands.
  if (separator === ',' && decimals < 3 && languageOf(locale) === 'en') return false;
  if (locale !== '') return separator === decimalSeparatorOf(locale);
  return decimals === 3 && (separator === '.' || currency === 'TND');
}

/** `99¢`, and in Britain `99p`. */
function minorUnitOf(text: string, { end, prefix, suffix }: Mention, locale: string): Marker | undefined {
  if (prefix !== undefined || suffix !== undefined) return undefined;
  const after = text.slice(end, end + 7);
  const major = /^ ?(?:¢|cents?\b)/.test(after) ? '$' : locale === 'en-GB' && /^p\b/.test(after) ? '£' : '';
  const sign = COMMON_SIGNS.get(major);
  return sign && { text: major, sign };
}

/** As `parsePrice`, for options that have been checked. */
export function readPrice(given: string, options: PriceOptions): Price | null {
  const text = normalized(given.replace(RAISED_CENTS, (_, cents: string) => DECIMAL + cents.normalize('NFKC')));
  const locale = knownLocale(options.locale ?? '');
  const stated = options.currency?.toUpperCase();
  const mention = bestMention(text, locale);
  if (mention === undefined) return FREE.test(text) ? { amount: 0, currency: stated ?? null } : null;
  const minor = minorUnitOf(text, mention, locale);
  const currency = currencyOf(minor === undefined ? markersOf(mention) : [minor], locale, stated);
  const { whole, fraction, doubtful } = mention.numeral;
  const groups = doubtful !== undefined && !isDecimal(doubtful, mention, currency, locale);
  if (mention.exponent === null || (groups ? whole + fraction : whole).length > MAX_DIGITS) return null;
  // By way of text, because 1.1 * 1e6 is not 1100000.
  const exponent = mention.exponent - (minor === undefined ? 0 : 2);
  const amount = Number(`${whole}${groups ? '' : '.'}${fraction}e${exponent}`) + mention.rest;
  return { amount: mention.isNegative && amount > 0 ? -amount : amount, currency };
}

export function parsePrice(text: string | null | undefined, options: PriceOptions = {}): Price | null {
  checkOptions(options);
  if (text === null || text === undefined) return null;
  if (typeof text !== 'string') throw wrongType('The text of parsePrice()', 'a string or null', text);
  return readPrice(text, options);
}
