/** Reads a number with what belongs to it: its currency, its sign, its cents and its multiplier. */
import { type Marker, markerAt } from './currencies.js';
import { multiplierAt } from './multipliers.js';
import { type Numeral, numeralOf } from './numerals.js';

export interface Mention {
  readonly numeral: Numeral;
  /** The power of ten to multiply by, or `null` if it can't be told. */
  readonly exponent: number | null;
  /** The lesser terms of an amount such as `1万2000円`. */
  readonly rest: number;
  readonly prefix: Marker | undefined;
  readonly suffix: Marker | undefined;
  readonly isNegative: boolean;
  readonly start: number;
  readonly end: number;
}

/** Markup has put a space beside the separator: `119. 95`. */
const LOOSE_END = / ?[.,] ?\d{2,3}(?:[.,]\d\d)?(?![\d%]|[.,]\d)/y;
/** For whole amounts: `1.899,-`. */
const NO_CENTS = /[.,:] ?-{1,2}(?!\d)|\/-/y;
const CENTS_AFTER_SIGN = / ?(\d\d)(?=$| ?[*(/]| (?:TTC|HT)\b)/y;
const LESSER_TERM = / ?(\d{1,3},\d{3}|\d{1,4})/y;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function pastSpace(text: string, at: number): number {
  return text[at] === ' ' ? at + 1 : at;
}

function readPrefix(text: string, numeral: Numeral, locale: string): Pick<Mention, 'prefix' | 'isNegative' | 'start'> {
  // A dash is a minus only if it touches the amount and follows no word, unlike that of "Price - $5" or "5-10".
  const isMinus = (at: number): boolean => text[at] === '-' && !WORD_CHARACTER.test(text.charAt(at - 1));
  const hasDash = text[numeral.start - 1] === '-';
  let end = numeral.start - (hasDash ? 1 : 0);
  while (end > 0 && numeral.start - end < 3 && (text[end - 1] === ' ' || text[end - 1] === ':')) end--;
  const prefix = markerAt(text, end, -1, locale);
  if (prefix === undefined) return { prefix, isNegative: isMinus(numeral.start - 1), start: numeral.start };
  const start = end - prefix.text.length;
  return { prefix, isNegative: hasDash || isMinus(start - 1), start };
}

/** Mends `119. 95`, and `$5 100 sold`, whose space groups no digits. */
function wholeNumeral(text: string, numeral: Numeral, hasPrefix: boolean, locale: string): Numeral {
  const written = text.slice(numeral.start, numeral.end);
  const endsAmount = (at: number): boolean =>
    !/^ ?[\p{L}%]/u.test(text.slice(at, at + 2)) || markerAt(text, pastSpace(text, at), 1, locale) !== undefined;
  const loose =
    numeral.fraction === '' || numeral.doubtful !== undefined ? matchAt(LOOSE_END, text, numeral.end) : null;
  if (loose !== null && endsAmount(numeral.end + loose[0].length)) {
    const joined = numeralOf(written + loose[0].replaceAll(' ', ''), numeral.start);
    if (joined !== null) return { ...joined, end: numeral.end + loose[0].length };
  }
  const isSplit =
    hasPrefix && /^\d+ \d+$/.test(written) && locale.startsWith('en') && locale !== 'en-ZA' && !endsAmount(numeral.end);
  return (isSplit ? numeralOf(written.split(' ')[0], numeral.start) : null) ?? numeral;
}

function readMultiplier(
  text: string,
  at: number,
  hasPrefix: boolean,
  locale: string,
): Pick<Mention, 'exponent' | 'rest' | 'end'> {
  const multiplier = multiplierAt(text, at, locale);
  const none = { exponent: 0, rest: 0, end: at };
  if (multiplier === undefined) return none;
  const { exponent, isInitial } = multiplier;
  let { end } = multiplier;
  const isCurrency = (markerAt(text, pastSpace(text, at), 1, locale)?.text.length ?? 0) > end - pastSpace(text, at);
  const hasSuffix = markerAt(text, pastSpace(text, end), 1, locale) !== undefined;
  if (isCurrency || (isInitial && !hasSuffix && !(hasPrefix && text[at] !== ' '))) return none;
  let rest = 0;
  const isEastAsian = /[\p{sc=Han}\p{sc=Hang}]/u.test(text[end - 1]);
  for (let terms = 0; isEastAsian && terms < 3; terms++) {
    const term = matchAt(LESSER_TERM, text, end);
    if (term === null) break;
    const own = multiplierAt(text, end + term[0].length, locale);
    const termEnd = own?.end ?? end + term[0].length;
    if (own === undefined && markerAt(text, pastSpace(text, termEnd), 1, locale) === undefined && termEnd < text.length)
      break;
    rest += Number(term[1].replace(',', '')) * 10 ** (own?.exponent ?? 0);
    end = termEnd;
  }
  return { exponent, rest, end };
}

/** In `2 $10` and `42 € 59,00`, the sign is the next number's. */
function belongsToNext(text: string, start: number, end: number, numeral: Numeral, locale: string): boolean {
  if (text[start - 1] === ' ' && /\d/.test(text.charAt(end)))
    return !/^\d\d$/.test(text.slice(end, end + 3)) || text[start] !== '€';
  const next = numeral.fraction === '' ? matchAt(/ \d+[.,]\d\d ?/y, text, end) : null;
  return next !== null && markerAt(text, end + next[0].length, 1, locale) === undefined;
}

export function readMention(text: string, found: Numeral, locale: string): Mention {
  const { prefix, isNegative, start } = readPrefix(text, found, locale);
  let numeral = wholeNumeral(text, found, prefix !== undefined, locale);
  const scale = readMultiplier(text, numeral.end, prefix !== undefined, locale);
  let end = scale.end + (matchAt(NO_CENTS, text, scale.end)?.[0].length ?? 0);
  const suffixStart = pastSpace(text, end);
  let suffix = markerAt(text, suffixStart, 1, locale);
  if (suffix !== undefined && belongsToNext(text, suffixStart, suffixStart + suffix.text.length, numeral, locale))
    suffix = undefined;
  if (suffix !== undefined) end = suffixStart + suffix.text.length;
  // In France, the sign may stand for the decimal separator: 35€99.
  const cents = prefix === undefined && suffix?.text.length === 1 ? matchAt(CENTS_AFTER_SIGN, text, end) : null;
  if (cents !== null && (numeral.fraction === '' || numeral.doubtful !== undefined) && /\p{Sc}/u.test(text[end - 1])) {
    numeral = { ...numeral, whole: numeral.whole + numeral.fraction, fraction: cents[1], doubtful: undefined };
    end += cents[0].length;
  }
  return { numeral, exponent: scale.exponent, rest: scale.rest, prefix, suffix, isNegative, start, end };
}
