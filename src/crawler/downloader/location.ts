import { headerOf } from '../model/response.js';
import type { ResponseHead } from './faults.js';

const REDIRECT_STATUSES: ReadonlySet<number> = new Set([301, 302, 303, 307, 308]);

/**
 * Where a Location header leads from `base`, or `null` if it is no URL. The scheme is not checked.
 * A header's value holds one character per byte, and as in a browser those bytes go back to the server unchanged.
 */
export function resolveLocation(location: string, base: string): URL | null {
  const escaped = location.replaceAll(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const target = URL.parse(escaped, base);
  if (target === null) return null;
  const from = new URL(base);
  if (from.hash !== '' && !location.includes('#')) target.hash = from.hash;
  if (target.origin === from.origin && target.username === '' && target.password === '') {
    target.username = from.username;
    target.password = from.password;
  }
  return target;
}

export function isRedirect(head: ResponseHead): boolean {
  return REDIRECT_STATUSES.has(head.status) && headerOf(head, 'location') !== undefined;
}
