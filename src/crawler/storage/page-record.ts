/** What the page cache keeps of a response beside its body. */
import type { CachedResponse } from '../model/response.js';
import { addChecksum, stripChecksum } from './checksum.js';

export type ResponseRecord = Omit<CachedResponse, 'body'> & { readonly bodyHash: string; readonly bodyLength: number };

/** A number stands for one of `COMMON_TEXTS`. */
type Text = string | number;

/** Stored as a list, since the names would take a quarter of it. */
type Row = [
  bodyHash: string,
  bodyLength: number,
  url: string,
  status: number,
  headers: readonly (readonly [name: Text, value: Text])[],
  declaredCharset: ResponseRecord['declaredCharset'],
  fetchedAt: number,
  request?: ResponseRecord['request'] | null,
  rendering?: ResponseRecord['rendering'] | null,
];

/** Part of the store's format, so a new one goes at the end. */
// prettier-ignore
const COMMON_TEXTS: readonly string[] = [
  'content-type', 'content-length', 'date', 'connection', 'keep-alive', 'server', 'cache-control', 'vary',
  'content-encoding', 'transfer-encoding', 'etag', 'last-modified', 'expires', 'set-cookie', 'age', 'accept-ranges',
  'alt-svc', 'link', 'strict-transport-security', 'content-security-policy', 'referrer-policy', 'x-frame-options',
  'x-content-type-options', 'text/html', 'text/html; charset=utf-8', 'text/html; charset=UTF-8', 'application/json',
  'Accept-Encoding', 'chunked', 'gzip', 'nosniff', 'SAMEORIGIN', 'timeout=5',
];
const NUMBERS: ReadonlyMap<string, number> = new Map(COMMON_TEXTS.map((text, number) => [text, number]));

export const PAGE_PREFIX = 'page:';

export function pageKey(run: number, fingerprint: string): string {
  return `${PAGE_PREFIX}${run}:${fingerprint}`;
}

function shorten(text: string): Text {
  return NUMBERS.get(text) ?? text;
}

function spell(text: Text): string {
  return typeof text === 'number' ? COMMON_TEXTS[text] : text;
}

export function encodeRecord(key: string, record: ResponseRecord): Buffer {
  const { bodyHash, bodyLength, url, status, declaredCharset, fetchedAt, request, rendering } = record;
  const headers = record.headers.map(([name, value]) => [shorten(name), shorten(value)] as const);
  const row: Row = [bodyHash, bodyLength, url, status, headers, declaredCharset, fetchedAt, request, rendering];
  return addChecksum(key, Buffer.from(JSON.stringify(row)));
}

export function parseRecord(key: string, value: Buffer | undefined): ResponseRecord | undefined {
  const content = stripChecksum(key, value);
  const stored = content && (JSON.parse(content.toString()) as Row | ResponseRecord);
  // Format 1 has the names.
  if (!Array.isArray(stored)) return stored;
  const [bodyHash, bodyLength, url, status, texts, declaredCharset, fetchedAt] = stored;
  const headers = texts.map(([name, value]): [string, string] => [spell(name), spell(value)]);
  const [request, rendering] = [stored[7] ?? undefined, stored[8] ?? undefined];
  return { bodyHash, bodyLength, url, status, headers, declaredCharset, fetchedAt, request, rendering };
}

export function buildResponse(record: ResponseRecord, body: Uint8Array): CachedResponse {
  const { url, status, headers, declaredCharset, fetchedAt, rendering, request } = record;
  return { url, status, headers, declaredCharset, fetchedAt, body, rendering, request };
}
