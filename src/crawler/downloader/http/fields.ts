/** Header names and values. A value holds one character per byte. */
import { percentDecoded } from '../../../util/percent-decode.js';
import type { ResponseHead } from '../faults.js';

/** The size of a body as it is sent, or else how its end will be known: by a mark, or only by the socket closing. */
export type BodyLength = number | 'marked' | 'until-close';

/** Chromium's limit for a response's head. */
export const MAX_HEAD_BYTES: number = 256 * 1024;

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

export function isHeaderValue(value: string): boolean {
  return !/[\0-\x08\n-\x1f\x7f]/.test(value);
}

/** The value of an Authorization header for a URL's user name and password, if it has any. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (username === '' && password === '') return undefined;
  return `Basic ${percentDecoded(`${username}:${password}`).toString('base64')}`;
}

/** The comma-separated members of all the headers with this name, in lower case. */
export function listOf({ headers }: ResponseHead, name: string): string[] {
  const members: string[] = [];
  for (const header of headers)
    if (header[0] === name) for (const member of header[1].split(',')) members.push(member.trim().toLowerCase());
  return members;
}

export function hasBody(method: string, { status }: ResponseHead): boolean {
  return method !== 'HEAD' && status !== 204 && status !== 205 && status !== 304;
}

/** Whether Content-Range says that the body lacks its start or its end. */
export function isPart(head: ResponseHead): boolean {
  const range = /^bytes[ =]+(\d+)-(\d+)\/(\d+|\*)/i.exec(listOf(head, 'content-range').join());
  return range !== null && (Number(range[1]) > 0 || Number(range[2]) + 1 < Number(range[3]));
}
