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

export function valuesOf({ headers }: ResponseHead, name: string): string[] {
  const values: string[] = [];
  for (const header of headers) if (header[0] === name) values.push(header[1]);
  return values;
}

/** The comma-separated members of all the headers with this name, in lower case. */
export function listOf(head: ResponseHead, name: string): string[] {
  const values = valuesOf(head, name);
  return values.length === 0
    ? values
    : values
        .join()
        .toLowerCase()
        .split(',')
        .map((member) => member.trim());
}

export function hasBody(method: string, { status }: ResponseHead): boolean {
  return method !== 'HEAD' && status !== 204 && status !== 205 && status !== 304;
}

/** Whether Content-Range says that the body lacks its start or its end. */
export function isPart(head: ResponseHead): boolean {
  const range = /^bytes[ =]+(\d+)-(\d+)\/(\d+|\*)/i.exec(valuesOf(head, 'content-range').join());
  return range !== null && (Number(range[1]) > 0 || Number(range[2]) + 1 < Number(range[3]));
}
