import { words } from '../../../util/ascii.js';
import { memoize } from '../../../util/memoize.js';
import type { Kind } from '../../page/arguments.js';
import { DAY } from './calendars.js';

/** Minutes east of UTC, or the name of a zone of the IANA database. */
export type Zone = number | string;

const MINUTE = 60_000;
const OFFSET = /^([+-]) ?(\d{1,2})(?::?(\d\d))?$/;

/** Those that name one zone. IST, for one, names three. */
const ABBREVIATIONS: ReadonlyMap<string, Zone> = new Map<string, Zone>([
  ...Object.entries({
    'Z UT UTC GMT WET': 0,
    'BST CET MEZ WEST WAT': 1,
    'CEST MESZ EET SAST': 2,
    'EEST MSK МСК EAT': 3,
    WIB: 7,
    'HKT SGT AWST WITA': 8,
    'JST KST': 9,
    ACST: 9.5,
    AEST: 10,
    ACDT: 10.5,
    AEDT: 11,
    NZST: 12,
    NZDT: 13,
    BRT: -3,
    EDT: -4,
    'EST CDT': -5,
    'CST MDT': -6,
    'MST PDT': -7,
    'PST AKDT': -8,
    AKST: -9,
    HST: -10,
  }).flatMap(([names, hours]) => words(names).map((name) => [name, hours * 60] as const)),
  ['ET', 'America/New_York'],
  ['CT', 'America/Chicago'],
  ['MT', 'America/Denver'],
  ['PT', 'America/Los_Angeles'],
]);

const formatterOf = memoize(100, (timeZone) => {
  try {
    return new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return null;
  }
});

/** Reads `+05:30`, `-0800` and `+2`. */
export function parseOffset(text: string): number | null {
  const [, sign, hours, minutes = '0'] = OFFSET.exec(text) ?? [];
  if (sign === undefined || Number(hours) > 14 || Number(minutes) > 59) return null;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** CST is also China's and Cuba's, PST the Philippines' and Pakistan's, and BST Bangladesh's. */
const ELSEWHERE = /^(?:CST (?!en\b)|PST (?:fil|ur|.*-P[HK])\b|BST (?:bn|.*-BD)\b)/;

export function zoneCalled(abbreviation: string, locale: string): Zone | null {
  return ELSEWHERE.test(`${abbreviation} ${locale}`) ? null : (ABBREVIATIONS.get(abbreviation) ?? null);
}

/** Reads the English names whose initials are the zone's abbreviation, such as "pacific daylight time". */
export function zoneNamed(name: string): Zone | null {
  if (name === 'coordinated universal time') return 0;
  const hasInitials =
    /^(?:(?:eastern|central|mountain|pacific)(?: european)?(?: daylight| summer)?|(?:eastern|central|mountain|pacific|japan) standard|greenwich mean|british summer) time$/;
  return hasInitials.test(name) ? zoneCalled(name.replaceAll(/(?<=\w)\w+ ?/g, '').toUpperCase(), 'en') : null;
}

export const TIME_ZONE: Kind = {
  expected: 'a time zone, such as "Europe/Berlin" or "+05:30"',
  accepts: (value) => typeof value === 'string' && (parseOffset(value) !== null || formatterOf(value) !== null),
};

/** How far the zone's clocks are ahead of UTC at an instant, in milliseconds. */
export function offsetAt(zone: Zone, instant: number): number {
  if (typeof zone === 'number') return zone * MINUTE;
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([+\-−])(\d+):(\d+)(?::(\d+))?/.exec(formatterOf(zone)?.format(instant) ?? '') ?? [];
  return (sign === '+' ? 1 : -1) * ((Number(hours) * 60 + Number(minutes)) * MINUTE + Number(seconds) * 1000);
}

/** As in Temporal, a time that the clocks show twice is the first, and one that they skip moves on with them. */
export function instantOf(wallTime: number, zone: Zone): number {
  const before = offsetAt(zone, wallTime - DAY);
  const after = offsetAt(zone, wallTime + DAY);
  const fits = (offset: number): boolean => offsetAt(zone, wallTime - offset) === offset;
  return wallTime - (before === after || fits(before) || !fits(after) ? before : after);
}
