/** HTTP messages as a WARC record's block holds them. A header has one character for each byte. */
import { STATUS_CODES } from 'node:http';
import { codingsOf, decode, joined } from '../../crawler/downloader/body/codings.js';
import { DownloadError, type ResponseHead } from '../../crawler/downloader/faults.js';
import { hasBody, listOf } from '../../crawler/downloader/http/fields.js';
import { HeadReader } from '../../crawler/downloader/http/head-reader.js';
import { headerOf, type StoredResponse } from '../../crawler/model/response.js';

/** The store has bodies decoded, so the headers that tell how they were sent go under this, and come back on import. */
const AS_SENT = 'x-weir-sent-';
const CHUNK_LINE = /^[ \t]*([\da-f]{1,12})[ \t]*(?:;[^\n]*)?\r?\n/i;
const LONGEST_CHUNK_LINE = 1024;
const INLINE_BYTES = 1024 * 1024;
const CUT_SHORT = 'its body stops before its end';

export type ArchivedResponse = Pick<StoredResponse, 'status' | 'headers' | 'body'>;

/** A record that holds no whole response. The message says why. */
export class Unusable extends Error {}

export function headBytesOf({ status, headers, body }: ArchivedResponse): Buffer {
  const lines = headers.map(([name, value]) => {
    const isOutdated =
      /^(?:content|transfer)-encoding$/.test(name) || (name === 'content-length' && value !== `${body.length}`);
    return `${isOutdated ? AS_SENT : ''}${name}: ${value.replaceAll(/[\r\n]/g, ' ')}\r\n`;
  });
  return Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}\r\n`, 'latin1');
}

/** Some tools join the chunks and leave the header, so a body that doesn't start with a chunk is taken as it is. */
function unchunked(sent: Buffer): Buffer {
  const pieces: Buffer[] = [];
  for (let at = 0; ;) {
    const lineEnd = Math.min(sent.indexOf(0x0a, at) + 1, at + LONGEST_CHUNK_LINE);
    const line = CHUNK_LINE.exec(sent.toString('latin1', at, lineEnd));
    if (line === null && at === 0 && !/^[\da-f]*\r?$/i.test(sent.toString('latin1', 0, 16))) return sent;
    if (line === null) throw new Unusable(lineEnd === 0 ? CUT_SHORT : 'its chunks are damaged');
    const size = Number.parseInt(line[1], 16);
    if (size === 0) return Buffer.concat(pieces);
    at = lineEnd + size;
    pieces.push(sent.subarray(lineEnd, at));
    at += sent[at] === 0x0d ? 2 : 1;
  }
}

async function bodyOf(head: ResponseHead, sent: Buffer, most: number): Promise<Buffer> {
  const isChunked = listOf(head, 'transfer-encoding').includes('chunked');
  if (!isChunked && sent.length < Number(headerOf(head, 'content-length'))) throw new Unusable(CUT_SHORT);
  const [whole, codings] = [isChunked ? unchunked(sent) : sent, codingsOf(head)];
  let expanded = await decode(whole, codings, { bytes: Math.min(INLINE_BYTES, most), mode: 'inline' });
  if (expanded.end === 'too-large') expanded = await decode(whole, codings, { bytes: most, mode: 'keep' });
  if (expanded.end === 'too-large' || expanded.size > most) throw new Unusable(`its body passes maxBytes (${most})`);
  if (expanded.end === 'whole') return joined(expanded.pieces);
  throw new Unusable(expanded.end === 'corrupt' ? 'its compressed body is damaged' : CUT_SHORT);
}

/** The response as a crawl would have kept it. `known` is the body, for a record that only refers to it. */
export async function readResponse(
  block: Buffer,
  method: string,
  most: number,
  known?: Uint8Array,
): Promise<ArchivedResponse> {
  try {
    const reader = new HeadReader();
    const head = reader.take(block);
    if (head === undefined) throw new Unusable('its HTTP headers have no end');
    const body = known ?? (hasBody(method, head) ? await bodyOf(head, reader.rest, most) : Buffer.alloc(0));
    const headers = head.headers.map(
      ([name, value]) => [name.startsWith(AS_SENT) ? name.slice(AS_SENT.length) : name, value] as const,
    );
    return { status: head.status, headers, body };
  } catch (error) {
    throw error instanceof DownloadError ? new Unusable(error.message) : error;
  }
}

export function readRequest(block: Buffer): { readonly method: string; readonly body: Buffer } {
  const text = block.toString('latin1');
  const blankLine = /\r?\n\r?\n/.exec(text);
  const body = block.subarray(blankLine === null ? block.length : blankLine.index + blankLine[0].length);
  return { method: /^[A-Z]+(?= )/.exec(text)?.[0] ?? 'GET', body };
}
