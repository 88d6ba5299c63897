/** The three ways in which a form's entries are written out. */
import { createHash } from 'node:crypto';
import { encodeToBytes, formEncode } from '../percent-encode.js';
import type { FormEntry } from './controls.js';

export interface FormBody {
  readonly contentType: string;
  readonly body: string | Uint8Array;
}

/** Not random, as a browser's is: the same submission must be the same request, so that it is found in the cache. */
const BOUNDARY = '----WeirFormBoundary7kQ2xZp9LmV4';

function withCrLf(text: string): string {
  return text.replaceAll(/\r\n?|\n/g, '\r\n');
}

/** HTML: "convert to a list of name-value pairs". */
function pairsOf(entries: readonly FormEntry[]): [string, string][] {
  return entries.map(([name, value]) => [withCrLf(name), withCrLf(typeof value === 'string' ? value : value.filename)]);
}

export function urlEncoded(entries: readonly FormEntry[], encoding: string): string {
  return pairsOf(entries)
    .map((pair) => pair.map((text) => formEncode(encoding, text)).join('='))
    .join('&');
}

function plainText(entries: readonly FormEntry[], encoding: string): Uint8Array {
  return Buffer.concat(
    pairsOf(entries).flatMap(([name, value]) =>
      [name, '=', value, '\r\n'].map((text) => encodeToBytes(encoding, text)),
    ),
  );
}

function quoted(text: string, encoding: string): string {
  const bytes = encodeToBytes(encoding, text).toString('latin1');
  return `"${bytes.replaceAll(/["\r\n]/g, encodeURIComponent)}"`;
}

function part([name, value]: FormEntry, encoding: string): Buffer {
  let head = `Content-Disposition: form-data; name=${quoted(withCrLf(name), encoding)}`;
  if (typeof value === 'string') {
    return Buffer.concat([Buffer.from(`${head}\r\n\r\n`, 'latin1'), encodeToBytes(encoding, withCrLf(value))]);
  }
  // As in a browser's File, a type that isn't printable ASCII counts as none.
  const type = value.type !== undefined && /^[ -~]+$/.test(value.type) ? value.type : 'application/octet-stream';
  head += `; filename=${quoted(value.filename, encoding)}\r\nContent-Type: ${type}\r\n\r\n`;
  return Buffer.concat([
    Buffer.from(head, 'latin1'),
    typeof value.content === 'string' ? Buffer.from(value.content) : value.content,
  ]);
}

function multipart(entries: readonly FormEntry[], encoding: string): FormBody {
  const parts = entries.map((entry) => part(entry, encoding));
  const isTaken = parts.some((bytes) => bytes.includes(BOUNDARY));
  const boundary = isTaken ? createHash('sha256').update(Buffer.concat(parts)).digest('hex') : BOUNDARY;
  const [opener, newline, closer] = [`--${boundary}\r\n`, '\r\n', `--${boundary}--\r\n`].map((text) =>
    Buffer.from(text),
  );
  return {
    contentType: `multipart/form-data; boundary=${boundary}`,
    body: Buffer.concat([...parts.flatMap((bytes) => [opener, bytes, newline]), closer]),
  };
}

export function bodyOf(enctype: string, entries: readonly FormEntry[], encoding: string): FormBody {
  if (enctype === 'multipart/form-data') return multipart(entries, encoding);
  if (enctype === 'text/plain') return { contentType: enctype, body: plainText(entries, encoding) };
  return { contentType: 'application/x-www-form-urlencoded', body: urlEncoded(entries, encoding) };
}
