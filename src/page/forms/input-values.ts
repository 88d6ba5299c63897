/** HTML: each input type's "value sanitization algorithm", which a browser runs on the `value` attribute. */
import type { Attributes } from '../scan.js';
import { trimAscii } from '../strings.js';

const NUMBER = /^-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?$/i;
const TIME = /^([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,3}))?)?$/;
const THURSDAY = 4;

function withoutNewlines(value: string): string {
  return value.replaceAll(/[\r\n]/g, '');
}

function numberOf(value: string | null): number | undefined {
  return value !== null && NUMBER.test(value) && Number.isFinite(Number(value)) ? Number(value) : undefined;
}

/** Midnight of a date, or `null` if the calendar has no such day. */
function dateOf(value: string): Date | null {
  const [year, month, day] = /^(\d{4,})-(\d\d)-(\d\d)$/.exec(value)?.slice(1).map(Number) ?? [0, 0, 0];
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return year > 0 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date : null;
}

function isWeek(value: string): boolean {
  const [, year, week] = /^(\d{4,})-W(0[1-9]|[1-4]\d|5[0-3])$/.exec(value) ?? [];
  const ends = [dateOf(`${year}-01-01`), dateOf(`${year}-12-31`)];
  return ends[0] !== null && (week !== '53' || ends.some((date) => date?.getUTCDay() === THURSDAY));
}

/** In its shortest form. */
function localDateTime(value: string): string {
  const [, date = '', time = ''] = /^([^T ]*)[T ](.*)$/.exec(value) ?? [];
  const [, hour, minute, second = '00', fraction = ''] = TIME.exec(time) ?? [];
  if (hour === undefined || dateOf(date) === null) return '';
  const rest = `:${second}.${fraction}`.replace(/\.0*$|(?<=\.\d*[1-9])0+$/, '');
  return `${date}T${hour}:${minute}${rest === ':00' ? '' : rest}`;
}

/** Browsers step in decimal, where three times 0.1 is 0.3. */
function asDecimal(number: number): number {
  return Number(number.toPrecision(15));
}

function rangeValue(value: string, attribute: Attributes): string {
  const min = numberOf(attribute('min')) ?? 0;
  const max = Math.max(numberOf(attribute('max')) ?? 100, min);
  let result = Math.min(Math.max(numberOf(value) ?? min + (max - min) / 2, min), max);
  if (attribute('step')?.toLowerCase() !== 'any') {
    const given = numberOf(attribute('step')) ?? 0;
    const step = given > 0 ? given : 1;
    const base = numberOf(attribute('min')) ?? numberOf(value) ?? 0;
    const rounded = asDecimal(base + Math.round(asDecimal((result - base) / step)) * step);
    const stepped = asDecimal(rounded > max ? rounded - step : rounded < min ? rounded + step : rounded);
    if (stepped >= min && stepped <= max) result = stepped;
  }
  return String(asDecimal(result));
}

function colorValue(value: string): string {
  const color = trimAscii(value).toLowerCase();
  if (/^#[\da-f]{3,4}$/.test(color)) return color.slice(0, 4).replaceAll(/\w/g, '$&$&');
  return /^#[\da-f]{6}(?:[\da-f]{2})?$/.test(color) ? color.slice(0, 7) : '#000000';
}

/** What an untouched `<input>` of a type that takes text, a number or a date holds. */
export function inputValue(type: string, attribute: Attributes): string {
  const value = attribute('value') ?? '';
  switch (type) {
    case 'hidden':
      return value;
    case 'email':
      if (attribute('multiple') !== null) return withoutNewlines(value).split(',').map(trimAscii).join(',');
      return trimAscii(withoutNewlines(value));
    case 'url':
      return trimAscii(withoutNewlines(value));
    case 'number':
      return numberOf(value) === undefined ? '' : value;
    case 'range':
      return rangeValue(value, attribute);
    case 'color':
      return colorValue(value);
    case 'date':
      return dateOf(value) === null ? '' : value;
    case 'month':
      return dateOf(`${value}-01`) === null ? '' : value;
    case 'week':
      return isWeek(value) ? value : '';
    case 'time':
      return TIME.test(value) ? value : '';
    case 'datetime-local':
      return localDateTime(value);
    default:
      return withoutNewlines(value);
  }
}
