import { isAnyArrayBuffer, isDate } from 'node:util/types';
import type { DecodeOptions } from '../encoding/report.js';
import { describe, FLAG, isRecord, type Kind, optionChecker, TEXT, TEXT_OR_NULL } from './arguments.js';

export type PageInput = string | ArrayBufferView | ArrayBufferLike;

export interface ParseOptions extends DecodeOptions {
  /** Where the page came from. Relative links need it. */
  readonly url?: string | URL;
  /** The response's status, for a test. The default is 200. */
  readonly status?: number;
  /** The response's headers, for a test. Their Content-Type applies unless `contentType` is given. */
  readonly headers?: Readonly<Record<string, string>> | Headers;
  /** Parse as a browser does with scripts on, so that `<noscript>` holds text. No script is ever run. */
  readonly scripting?: boolean;
  /** Parse a piece of HTML with no `<html>` or `<body>` around it. A tag name gives the element that it lies in. */
  readonly fragment?: boolean | string;
  /** A CSS selector. Only the elements that match are kept, with all that is inside them. */
  readonly only?: string;
  /** When the page was downloaded, which dates such as "3 days ago" count from. By default, the present. */
  readonly fetchedAt?: Date | number | string;
}

export const INSTANT: Kind = {
  expected: 'a Date, a number of milliseconds or an ISO 8601 string',
  accepts: (value) =>
    (isDate(value) || typeof value === 'number' || (typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value))) &&
    !Number.isNaN(new Date(value).getTime()),
};

export const checkParseOptions = optionChecker<ParseOptions>('parse()', {
  url: {
    expected: 'an absolute URL',
    accepts: (value) => value instanceof URL || (typeof value === 'string' && URL.canParse(value)),
  },
  status: {
    expected: 'an HTTP status, such as 404',
    accepts: (value) => typeof value === 'number' && /^[1-9]\d\d$/.test(String(value)),
  },
  headers: {
    expected: 'an object of header names and strings',
    accepts: (value) => (isRecord(value) ? Object.values(value).every(TEXT.accepts) : value instanceof Headers),
  },
  contentType: TEXT_OR_NULL,
  encoding: TEXT,
  fallbackEncoding: TEXT,
  trustBytes: { expected: "true, false or 'auto'", accepts: (value) => value === 'auto' || FLAG.accepts(value) },
  scripting: FLAG,
  fragment: {
    expected: 'true, false or a tag name',
    accepts: (value) => typeof value === 'boolean' || (typeof value === 'string' && /^[a-z][^\s/>]*$/i.test(value)),
  },
  only: TEXT,
  fetchedAt: INSTANT,
});

export function textOrBytesOf(input: PageInput): string | Uint8Array {
  if (typeof input === 'string' || input instanceof Uint8Array) return input;
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (isAnyArrayBuffer(input)) return new Uint8Array(input);
  const given: unknown = input;
  const hint =
    given instanceof Promise
      ? ' Await it first.'
      : given instanceof Response || given instanceof Blob
        ? ' Pass the result of its arrayBuffer().'
        : '';
  throw new TypeError(`parse() takes a page as a string or as bytes, not ${describe(given)}.${hint}`);
}
