/** Hands a downloaded page to the browser, so that both read it in the same encoding. */
import { parseContentType } from '../../../document/encoding/content-type.js';
import { type Decoded, toUtf8 } from '../../../document/encoding/decode.js';
import { decodeOptionsFor } from '../../../document/encoding/settings.js';
import { isXml, mayBeHtml } from '../../../document/page/format.js';
import { isTransient } from '../../../document/request/statuses.js';
import { parseOrNot } from '../../../util/json.js';
import { contentTypeOf, type StoredResponse } from '../../model/response.js';
import { isRedirect } from '../location.js';
import type { DownloaderSettings } from '../settings.js';

export type TabResponse = Pick<StoredResponse, 'status' | 'headers' | 'body'>;

/** These describe the bytes that came. Without the validators, a rendered page is never taken to be unchanged. */
const ABOUT_THE_BYTES = /^(?:content-(?:type|length|encoding|disposition)|transfer-encoding|etag|last-modified)$/;
const SNIFFED_BYTES = 1024;

/** Gives the text of a response that is a page. JSON and feeds often come as text/html, and files with no type. */
export function readHtml(response: StoredResponse, settings: DownloaderSettings): Decoded | undefined {
  const contentType = contentTypeOf(response);
  if (isRedirect(response) || isTransient(response.status) || !mayBeHtml(contentType)) return undefined;
  const decoded = toUtf8(response.body, { contentType, ...decodeOptionsFor(settings, response.url) });
  const start = decoded.utf8.toString('latin1', 0, SNIFFED_BYTES);
  const isFile = contentType === undefined ? !/^\s*</.test(start) : /^(?:%PDF-|[^<]*\0)/.test(start);
  const isJson = /^\s*[[{]/.test(start) && parseOrNot(decoded.utf8.toString()) !== undefined;
  return isFile || isJson || isXml(decoded.utf8, contentType) ? undefined : decoded;
}

export function withBody(response: StoredResponse, body: Uint8Array, charset: string): TabResponse {
  const type = parseContentType(contentTypeOf(response)).essence || 'text/html';
  const kept = response.headers.filter(([name]) => !ABOUT_THE_BYTES.test(name));
  return { status: response.status, headers: [...kept, ['content-type', `${type}; charset=${charset}`]], body };
}

export function toTabDocument(response: StoredResponse, decoded: Decoded): TabResponse {
  return withBody(response, decoded.wrongLabel === undefined ? response.body : decoded.utf8, decoded.urlEncoding);
}
