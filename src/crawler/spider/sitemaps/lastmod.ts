/** The W3C's profile of ISO 8601, and the looser spellings that sites use. */
const W3C_DATE =
  /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
/** RSS has RFC 822's. */
const RFC_822_DATE = /^(?:[a-z]{3}, )?\d\d? [a-z]{3} \d{4} \d\d:\d\d(?::\d\d)? (?:[a-z]{1,3}|[+-]\d{4})$/i;
const MINUTE_MS = 60_000;

/** From the first millisecond up to, but not including, `end`. */
export interface TimeSpan {
  readonly start: number;
  readonly end: number;
}

function offsetMs(zone = ''): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** The time that a date covers: "2024-05" is all of May. With no zone it is in UTC, whatever the machine's is. */
export function spanOf(written: string): TimeSpan | undefined {
  const match = W3C_DATE.exec(written.trim());
  if (match === null) {
    const start = RFC_822_DATE.test(written) ? Date.parse(written) : Number.NaN;
    return Number.isNaN(start) ? undefined : { start, end: start + 1 };
  }
  const parts = (match.slice(1, 7) as (string | undefined)[]).filter((part) => part !== undefined).map(Number);
  const timeOf = ([year, month = 1, day = 1, hour = 0, minute = 0, second = 0]: readonly number[]): number =>
    Date.UTC(year, month - 1, day, hour, minute) + second * 1000 - offsetMs(match[7]);
  const [, month = 1, day = 1] = parts;
  // "0000-00-00" is how some databases say that they don't know.
  if (month < 1 || month > 12 || day < 1 || day > 31) return undefined;
  return { start: timeOf(parts), end: timeOf(parts.with(-1, parts[parts.length - 1] + 1)) };
}
