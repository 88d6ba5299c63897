/** Header names and values. A value holds one character per byte. */
import type { ResponseHead } from '../faults.js';

/** Chromium's limit for a response's head. */
export const MAX_HEAD_BYTES: number = 256 * 1024;

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

export function isHeaderValue(value: string): boolean {
  return !/[\0-\x08\n-\x1f\x7f]/.test(value);
}

/** The comma-separated members of all the headers with this name, in lower case. */
export function listOf({ headers }: ResponseHead, name: string): string[] {
  const members: string[] = [];
  for (const header of headers) {
    if (header[0] !== name) continue;
    for (const member of header[1].split(',')) members.push(member.trim().toLowerCase());
  }
  return members;
}

export function hasBody(method: string, { status }: ResponseHead): boolean {
  return method !== 'HEAD' && status !== 204 && status !== 205 && status !== 304;
}
