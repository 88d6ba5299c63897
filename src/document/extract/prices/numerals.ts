/** Finds the numbers in a text, and tells their decimal separators from those that group digits. */
import { memoize } from '../../../util/memoize.js';
import { CACHED_LOCALES } from '../locales.js';

/** The Arabic decimal separator, which never groups digits. */
export const DECIMAL = '٫';

export interface Numeral {
  readonly start: number;
  readonly end: number;
  readonly whole: string;
  readonly fraction: string;
  /** The separator, if it could be either kind, as in `1,234`. The digits after it are then in `fraction`. */
  readonly doubtful?: string;
}

/** A space groups only threes, and never follows the decimals. */
const NUMERAL = /(?:\d{1,3}(?: \d{3})+(?!\d)|\d+|(?<![\p{L}\p{M}\d.,/])(?=\.\d|,\d\d(?!\d)))(?:[.,'٫٬،]\d+)*/gu;
const SEPARATOR = /([ .,'٫٬،])/;
/** In threes, or as in India. */
const GROUPED = /^[1-9]\d{0,2}(?:(?:_\d{3})+|(?:_\d\d)+_\d{3})$/;

export const decimalSeparatorOf: (locale: string) => string = memoize(CACHED_LOCALES, (locale) => {
  const format = new Intl.NumberFormat(locale, { style: 'currency', currency: 'USD', numberingSystem: 'latn' });
  return format.formatToParts(1.5).find(({ type }) => type === 'decimal')?.value ?? '.';
});

/** `null` for what is no amount, such as a date or a version. */
export function numeralOf(written: string, start: number): Numeral | null {
  const pieces = written.split(SEPARATOR);
  const groups = pieces.filter((_, at) => at % 2 === 0);
  const separators = pieces.filter((_, at) => at % 2 === 1);
  const place = { start, end: start + written.length };
  const last = separators.at(-1);
  if (last === undefined) return { ...place, whole: written, fraction: '' };
  const isGrouping = (count: number): boolean =>
    count === 1 ||
    (GROUPED.test(groups.slice(0, count).join('_')) && new Set(separators.slice(0, count - 1)).size === 1);
  const asDecimal = { ...place, whole: groups.slice(0, -1).join(''), fraction: groups[groups.length - 1] };
  if (last !== DECIMAL && isGrouping(groups.length)) {
    const isDoubtful = groups.length === 2 && (last === '.' || last === ',');
    return isDoubtful ? { ...asDecimal, doubtful: last } : { ...place, whole: groups.join(''), fraction: '' };
  }
  // Spain writes 12'50, and some sites 1.234.56.
  const isDecimal =
    separators.at(-2) === last || last === "'" ? asDecimal.fraction.length <= 2 : last !== ' ' && last !== '٬';
  return isDecimal && isGrouping(groups.length - 1) ? asDecimal : null;
}

export function* numeralsIn(text: string): Generator<Numeral> {
  for (const { 0: written, index } of text.matchAll(NUMERAL)) {
    const numeral = numeralOf(written, index);
    if (numeral !== null) yield numeral;
  }
}
