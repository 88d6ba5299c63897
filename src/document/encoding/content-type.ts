import { MIMEType } from 'node:util';
import { memoize } from '../../util/memoize.js';

export interface ContentType {
  /** Such as `text/html`. Empty when the header is missing or unreadable. */
  readonly essence: string;
  /** As written. */
  readonly charset: string | null;
}

const UNKNOWN: ContentType = { essence: '', charset: null };
const HEADER_VALUE = /(?:[^,"]|"(?:[^"\\]|\\[^])*"?)+/g;
/** Far above any real header, and it bounds the work on a crafted one. */
const LONGEST_HEADER = 4096;

function mimeTypeOf(value: string): MIMEType | null {
  try {
    return new MIMEType(value.trim());
  } catch {
    return null;
  }
}

/** Fetch: "extract a MIME type". Repeated headers come joined by commas, and the last readable one counts. */
const extractMimeType = memoize(64, (header: string): ContentType => {
  let found = UNKNOWN;
  for (const [value] of header.matchAll(HEADER_VALUE)) {
    const type = mimeTypeOf(value);
    if (type === null || type.essence === '*/*') continue;
    const inherited = type.essence === found.essence ? found.charset : null;
    found = { essence: type.essence, charset: type.params.get('charset') ?? inherited };
  }
  return found;
});

export function parseContentType(header: string | null | undefined): ContentType {
  return header === null || header === undefined ? UNKNOWN : extractMimeType(header.slice(0, LONGEST_HEADER));
}

/** The `charset` of a Content-Type header, as written. */
export function charsetOf(header: string | null | undefined): string | null {
  return parseContentType(header).charset;
}
