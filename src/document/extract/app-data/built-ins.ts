/** The few functions that pages wrap their data in. These are weir's own, and take only values that have been read. */
import { parseJson } from '../../../util/json.js';
import { type Holder, isHolder, put } from './plain-data.js';

/** What only running the script could tell. */
export const UNKNOWN: unique symbol = Symbol('unknown');

type BuiltIn = (first: unknown, all: readonly unknown[]) => unknown;

export const MAX_HOLES = 100_000;

function ofText(read: (text: string) => unknown): BuiltIn {
  return (text, all) => (typeof text === 'string' && all.length === 1 ? read(text) : UNKNOWN);
}

/** A date with no zone would depend on the visitor's. */
function dateOf(time: unknown, all: readonly unknown[]): unknown {
  const isExact =
    typeof time === 'number' || (typeof time === 'string' && /^\d{4}-\d\d-\d\d(?:T.*(?:Z|[+-]\d\d:\d\d))?$/.test(time));
  return isExact && all.length === 1 ? new Date(time).toISOString() : UNKNOWN;
}

function mapOf(entries: unknown = []): unknown {
  if (!Array.isArray(entries)) return UNKNOWN;
  const map = {};
  for (const entry of entries as unknown[])
    if (Array.isArray(entry) && !isHolder(entry[0])) put(map, String(entry[0]), entry[1]);
  return map;
}

function arrayOf(length: unknown, all: readonly unknown[]): unknown {
  if (all.length !== 1 || typeof length !== 'number') return all.map((member) => (member === UNKNOWN ? null : member));
  return length <= MAX_HOLES ? Array.from({ length }, () => null) : UNKNOWN;
}

export function assign(target: Holder, source: unknown): void {
  if (isHolder(source)) for (const [key, value] of Object.entries(source)) put(target, key, value);
}

function assigned(first: unknown, all: readonly unknown[]): unknown {
  // As in `Object.assign(window.config || {}, {...})`.
  const target = first === UNKNOWN ? {} : first;
  if (!isHolder(target) || Array.isArray(target)) return UNKNOWN;
  for (const source of all.slice(1)) assign(target, source);
  return target;
}

/** Each may throw, as the page's own would. */
export const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>([
  ['JSON.parse', ofText(parseJson)],
  ['$.parseJSON', ofText(parseJson)],
  ['jQuery.parseJSON', ofText(parseJson)],
  ['unescape', ofText(unescape)],
  ['decodeURIComponent', ofText(decodeURIComponent)],
  ['decodeURI', ofText(decodeURI)],
  ['atob', ofText(atob)],
  ['Object.assign', assigned],
  ['Object.freeze', (value) => value],
  ['Object.create', (prototype) => (prototype === null ? {} : UNKNOWN)],
  ['Object', (_, all) => (all.length === 0 ? {} : UNKNOWN)],
  ['Array', arrayOf],
  ['Date', dateOf],
  ['Map', mapOf],
  ['Set', (members = []) => (Array.isArray(members) ? [...new Set(members)] : UNKNOWN)],
]);
