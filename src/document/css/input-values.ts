/** HTML: each input type's "value sanitization algorithm", which a browser runs on the `value` attribute. */
import { trimAscii } from '../../util/ascii.js';
import { NUMERIC_TYPES, parseFloatingPoint } from '../tree/numeric-inputs.js';

type Attributes = (name: string) => string | null;

function withoutNewlines(value: string): string {
  return value.replaceAll(/[\r\n]/g, '');
}

function numberOf(value: string | null): number | undefined {
  const number = parseFloatingPoint(value ?? '');
  return Number.isNaN(number) ? undefined : number;
}

/** A valid date and time, with a "T" between them and no zeros that it can do without. */
function shortestDateAndTime(value: string): string {
  return value
    .replace(' ', 'T')
    .replace(/\.0+$|(?<=\.\d*[1-9])0+$/, '')
    .replace(/(?<=:\d\d):00$/, '');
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
  if (Number.isNaN(NUMERIC_TYPES.get(type)?.parse(value))) return '';
  switch (type) {
    case 'hidden':
      return value;
    case 'email':
      if (attribute('multiple') !== null) return withoutNewlines(value).split(',').map(trimAscii).join(',');
      return trimAscii(withoutNewlines(value));
    case 'url':
      return trimAscii(withoutNewlines(value));
    case 'range':
      return rangeValue(value, attribute);
    case 'color':
      return colorValue(value);
    case 'datetime-local':
      return shortestDateAndTime(value);
    default:
      return withoutNewlines(value);
  }
}
