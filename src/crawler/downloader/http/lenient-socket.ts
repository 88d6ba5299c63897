import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { errors } from 'undici';
import { causeOf, faultOf, type ResponseHead } from '../faults.js';
import { ChunkRepair } from './chunk-repair.js';
import { type BodyLength, hasBody, isHeaderValue, listOf, MAX_HEAD_BYTES } from './fields.js';
import { HeadReader, type Http1Head } from './head-reader.js';

type WriteCallback = (error?: Error | null) => void;

const OTHER_HEADERS = String.raw`(?:(?!content-length:|transfer-encoding:)[\w-]+:[\t -~\x80-\xff]*(?<![\t ])\r\n)*`;
/** A head that undici reads as a browser does. It has a body, and one plain header that says where that ends. */
const WELL_FORMED = new RegExp(
  String.raw`^HTTP/1\.1 (?!20[45]|304)[2-5]\d\d [ -~]*\r\n${OTHER_HEADERS}` +
    String.raw`(?:content-length: \d{1,15}|transfer-encoding: (chunked))\r\n${OTHER_HEADERS}\r\n$`,
  'i',
);

/** Carries a repaired head's own headers past undici's parser, byte for byte. No server can guess its name. */
const AS_RECEIVED = `weir-${randomUUID()}`;
export const MAX_REPAIRED_HEAD_BYTES: number = 10 * MAX_HEAD_BYTES;

/** A Content-Length that is no number counts as absent. Two that differ leave the body's end in doubt. */
function readLength(head: Http1Head): BodyLength {
  if (!hasBody('GET', head)) return 0;
  if (!head.isOld && listOf(head, 'transfer-encoding').includes('chunked')) return 'marked';
  const lengths = listOf(head, 'content-length');
  if (lengths.some((length) => length !== lengths[0]))
    throw faultOf('protocol', 'the response has Content-Length headers that disagree');
  return /^\d{1,15}$/.test(lengths[0] ?? '') ? Number(lengths[0]) : 'until-close';
}

function repairHead({ isOld, status, headers }: Http1Head, length: BodyLength): Buffer {
  const lines = [`HTTP/1.${isOld ? 0 : 1} ${status} `, `${AS_RECEIVED}: ${btoa(JSON.stringify(headers))}`];
  for (const [name, value] of headers)
    if ((name === 'connection' || name === 'keep-alive') && isHeaderValue(value)) lines.push(`${name}: ${value}`);
  if (length !== 'until-close')
    lines.push(length === 'marked' ? 'transfer-encoding: chunked' : `content-length: ${length}`);
  return Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1');
}

/** The headers as the server sent them, from undici's list of names and values. */
export function readHeaders(raw: readonly Buffer[]): ResponseHead['headers'] {
  const headers: [string, string][] = [];
  for (let at = 0; at < raw.length; at += 2)
    headers.push([raw[at].toString('latin1').toLowerCase(), raw[at + 1].toString('latin1')]);
  return headers[0]?.[0] === AS_RECEIVED ? (JSON.parse(atob(headers[0][1])) as ResponseHead['headers']) : headers;
}

/**
 * Stands between a socket and undici, whose parser rejects much that browsers accept. A well-formed head passes
 * as it is, and any other is repaired.
 */
export class LenientSocket extends Duplex {
  requests: number = 0;
  /** Present from a request until the end of its response's head. */
  private head: HeadReader | undefined;
  private chunks: ChunkRepair | undefined;
  private bodyEndsAtClose: boolean = false;

  constructor(private readonly socket: Socket) {
    super();
    socket.on('data', (bytes: Buffer) => this.receive(bytes));
    socket.on('end', () => this.receiveEnd());
    socket.on('error', (error) => this.fail(faultOf('reset', `the server broke off: ${causeOf(error)}`)));
    socket.resume();
  }

  /** Whether a request has had no byte in answer. */
  get isUnanswered(): boolean {
    return this.head?.hasBegun === false;
  }

  close(): void {
    this.destroy();
  }

  ref(): void {
    this.socket.ref();
  }

  unref(): void {
    this.socket.unref();
  }

  /** undici reads whatever is pushed, so there is never anything to hold back. */
  override _read(): void {}

  /** undici writes a request in one go, and none before the last one is answered. */
  override _writev(pieces: { chunk: Buffer }[], done: WriteCallback): void {
    this.requests++;
    this.head = new HeadReader();
    this.chunks = undefined;
    const bytes = pieces.length === 1 ? pieces[0].chunk : Buffer.concat(pieces.map(({ chunk }) => chunk));
    // A failed write is reported by the socket's error event.
    this.socket.write(bytes, () => done());
  }

  override _destroy(error: Error | null, done: WriteCallback): void {
    this.socket.destroy();
    done(error);
  }

  private receive(bytes: Buffer): void {
    try {
      const body = this.head === undefined ? bytes : this.receiveHead(this.head, bytes);
      if (body !== undefined) for (const piece of this.chunks?.take(body) ?? [body]) this.deliver(piece);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Gives what follows the head, once that is complete. */
  private receiveHead(reader: HeadReader, bytes: Buffer): Buffer | undefined {
    const end = bytes.indexOf('\r\n\r\n') + 4;
    const text = reader.hasBegun ? '' : bytes.toString('latin1', 0, end);
    const wellFormed = text.startsWith('HTTP') ? WELL_FORMED.exec(text) : null;
    if (wellFormed !== null) {
      this.head = undefined;
      if (wellFormed[1] === undefined) return bytes;
      this.chunks = new ChunkRepair();
      this.deliver(bytes.subarray(0, end));
      return bytes.subarray(end);
    }
    const head = reader.take(bytes);
    if (head === undefined) return undefined;
    const length = readLength(head);
    this.head = undefined;
    this.bodyEndsAtClose = length === 'until-close';
    if (length === 'marked') this.chunks = new ChunkRepair();
    this.deliver(repairHead(head, length));
    return reader.rest;
  }

  private receiveEnd(): void {
    if (this.head?.hasBegun)
      return this.fail(faultOf('cut-short', 'the connection closed before the end of any HTTP headers'));
    for (const piece of this.chunks?.end() ?? []) this.deliver(piece);
    // Node reports a reset that comes with the last bytes as a plain end. An empty write meets it, and sends nothing.
    if (this.bodyEndsAtClose && this.socket.writable)
      this.socket.write(Buffer.alloc(0), (error) => error || this.push(null));
    else this.push(null);
  }

  /** At once: read later, the bytes would be copied to join them to the next, or lost to a fault that follows. */
  private deliver(bytes: Buffer): void {
    if (bytes.length === 0 || this.destroyed) return;
    this.push(bytes);
    this.emit('readable');
  }

  /**
   * After its own kind of error undici reconnects for a request that is not yet written. After ECONNRESET it would
   * take a body of no stated length for whole.
   */
  private fail(cause: unknown): void {
    this.destroy(Object.assign(new errors.SocketError(), { cause }));
  }
}
