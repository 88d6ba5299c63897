/** What the page cache keeps of a response beside its body. */
import type { CachedResponse } from '../model/response.js';
import { addChecksum, stripChecksum } from './checksum.js';

export type ResponseRecord = Omit<CachedResponse, 'body'> & { readonly bodyHash: string; readonly bodyLength: number };

/** Stored as a list, since the names would take a quarter of it. */
type Row = [
  bodyHash: string,
  bodyLength: number,
  url: string,
  status: number,
  headers: ResponseRecord['headers'],
  declaredCharset: ResponseRecord['declaredCharset'],
  fetchedAt: number,
  request?: ResponseRecord['request'] | null,
  rendering?: ResponseRecord['rendering'] | null,
];

export const PAGE_PREFIX = 'page:';

export function pageKey(run: number, fingerprint: string): string {
  return `${PAGE_PREFIX}${run}:${fingerprint}`;
}

export function encodeRecord(key: string, record: ResponseRecord): Buffer {
  const { bodyHash, bodyLength, url, status, headers, declaredCharset, fetchedAt, request, rendering } = record;
  const row: Row = [bodyHash, bodyLength, url, status, headers, declaredCharset, fetchedAt, request, rendering];
  return addChecksum(key, Buffer.from(JSON.stringify(row)));
}

export function parseRecord(key: string, value: Buffer | undefined): ResponseRecord | undefined {
  const content = stripChecksum(key, value);
  const stored = content && (JSON.parse(content.toString()) as Row | ResponseRecord);
  // Format 1 has the names.
  if (!Array.isArray(stored)) return stored;
  const [bodyHash, bodyLength, url, status, headers, declaredCharset, fetchedAt] = stored;
  const [request, rendering] = [stored[7] ?? undefined, stored[8] ?? undefined];
  return { bodyHash, bodyLength, url, status, headers, declaredCharset, fetchedAt, request, rendering };
}

export function buildResponse(record: ResponseRecord, body: Uint8Array): CachedResponse {
  const { url, status, headers, declaredCharset, fetchedAt, rendering, request } = record;
  return { url, status, headers, declaredCharset, fetchedAt, body, rendering, request };
}
