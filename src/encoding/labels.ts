import { MIMEType } from 'node:util';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';

/** The WHATWG name, in lower case, of the encoding that `label` stands for. */
export function encodingOfLabel(label: string | null | undefined): string | null {
  return label === null || label === undefined ? null : normalizeEncoding(label);
}

/** The `charset` of a Content-Type header, as written. */
export function charsetOf(contentType: string | null | undefined): string | null {
  if (contentType === null || contentType === undefined) return null;
  try {
    return new MIMEType(contentType).params.get('charset');
  } catch {
    return null;
  }
}
