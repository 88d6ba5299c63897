import { editDistance } from '../../util/nearest.js';
import { unicodeEscaped } from '../../util/printable.js';

const MOST_NEAR_MISSES = 3;
const LONGEST_COMPARED = 200;
const LEAST_PART = 3;
/** What a build tool appends to a class name, and changes with each release. */
const HASH = /[-_]+(?=[a-z]*\d|[a-z]+[A-Z])[\dA-Za-z]{4,}$/;

export function withoutHash(name: string): string {
  return name.replace(HASH, '');
}

/** The lower, the more alike. Names that have nothing in common are infinitely far apart. */
function distanceBetween(wanted: string, name: string): number {
  const [a, b] = [wanted, name].map((each) => each.toLowerCase().replaceAll(/[-_\s]/g, ''));
  if (a === b) return 0;
  if (withoutHash(wanted) === withoutHash(name)) return 0.5;
  const allowed = Math.min(Math.floor(Math.min(a.length, b.length) / 4), 3);
  if (a.length <= LONGEST_COMPARED && Math.abs(a.length - b.length) <= Math.max(allowed, 1)) {
    const edits = editDistance(a, b);
    const isSwap = edits === 2 && Array.from(a).sort().join() === Array.from(b).sort().join();
    if (edits <= allowed || (isSwap && a.length > 2) || (edits === 1 && a.length > 2)) return isSwap ? 1 : edits;
  }
  const [shorter, longer] = a.length < b.length ? [a, b] : [b, a];
  return shorter.length >= LEAST_PART && longer.includes(shorter) ? 5 - shorter.length / longer.length : Infinity;
}

/** The names most like `wanted`, the nearest first. */
export function nearMisses(wanted: string, names: Iterable<string>): string[] {
  return Array.from(new Set(names), (name) => ({ name, distance: distanceBetween(wanted, name) }))
    .filter(({ name, distance }) => name !== wanted && distance < Infinity)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MOST_NEAR_MISSES)
    .map(({ name }) => name);
}

/** CSSOM: "serialize an identifier". */
export function cssName(name: string): string {
  return name
    .replaceAll(/[^\w\u0080-\uffff-]/g, '\\$&')
    .replace(/^(-?)(\d)/, (_, dash: string, digit: string) => `${dash}\\3${digit} `);
}

/** Neither language needs an escape where the other kind of quote will do. */
export function literal(text: string): string {
  return text.includes('"') ? `'${text}'` : `"${text}"`;
}

/** For a message: short, and with white space that looks like a plain space spelt out. */
export function quoted(text: string): string {
  const shown = JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
  return shown.replaceAll(/[^\S ]|\p{Cf}/gu, unicodeEscaped);
}
