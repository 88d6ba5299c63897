import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { causeOf, faultOf } from '../faults.js';
import { ChunkMender } from './chunk-mender.js';
import type { BodyLength, Receiver } from './connection.js';
import { hasBody, listOf } from './fields.js';
import { HeadReader, type Http1Head } from './head-reader.js';

type WriteCallback = (error?: Error | null) => void;

/** A Content-Length that is no number counts as absent. Two that differ leave the body's end in doubt. */
function lengthOf(method: string, head: Http1Head): BodyLength {
  if (!hasBody(method, head)) return 0;
  if (!head.isOld && listOf(head, 'transfer-encoding').includes('chunked')) return 'marked';
  const lengths = listOf(head, 'content-length');
  if (lengths.some((length) => length !== lengths[0]))
    throw faultOf('protocol', 'the response has Content-Length headers that disagree');
  return /^\d{1,15}$/.test(lengths[0] ?? '') ? Number(lengths[0]) : 'until-close';
}

function staysOpen(head: Http1Head): boolean {
  const serverLimits = listOf(head, 'connection');
  return !serverLimits.includes('close') && (!head.isOld || serverLimits.includes('keep-alive'));
}

function idleHint(head: Http1Head): string {
  const hint = listOf(head, 'keep-alive').find((member) => /^timeout=\d{1,9}$/.test(member));
  return hint === undefined ? '' : `keep-alive: ${hint}\r\n`;
}

/**
 * Stands between a socket and undici, whose parser rejects much that browsers accept. The real head goes to the
 * receiver, and undici gets a strict one that says only where the body ends and whether the socket stays open.
 */
export class LenientSocket extends Duplex {
  private awaited: { readonly method: string; readonly receiver: Receiver; readonly reader: HeadReader } | undefined;
  private chunks: ChunkMender | undefined;
  private bodyEndsAtClose: boolean = false;

  constructor(private readonly socket: Socket) {
    super();
    socket.on('data', (bytes: Buffer) => this.receive(bytes));
    socket.on('end', () => this.receiveEnd());
    // With its own code on the error, undici would take a reset for the end of a body that has no stated length.
    socket.on('error', (error) => this.destroy(faultOf('reset', `the server broke off: ${causeOf(error)}`)));
    socket.resume();
  }

  /** The next bytes are the response to a new request. */
  expectResponse(method: string, receiver: Receiver): void {
    this.awaited = { method, receiver, reader: new HeadReader() };
    this.chunks = undefined;
  }

  ref(): void {
    this.socket.ref();
  }

  unref(): void {
    this.socket.unref();
  }

  /** undici reads whatever is pushed, so there is never anything to hold back. */
  override _read(): void {}

  override _writev(pieces: { chunk: Buffer }[], done: WriteCallback): void {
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
      const body = this.awaited === undefined ? bytes : this.receiveHead(this.awaited, bytes);
      if (body === undefined || body.length === 0) return;
      if (this.chunks === undefined) this.push(body);
      else this.pushAll(this.chunks.take(body));
    } catch (error) {
      this.destroy(error as Error);
    }
  }

  /** Gives what follows the head, once that is complete. */
  private receiveHead(awaited: NonNullable<LenientSocket['awaited']>, bytes: Buffer): Buffer | undefined {
    const { method, receiver, reader } = awaited;
    const head = reader.take(bytes);
    if (head === undefined) return undefined;
    this.awaited = undefined;

    const length = lengthOf(method, head);
    this.bodyEndsAtClose = length === 'until-close';
    if (length === 'marked') this.chunks = new ChunkMender();
    let strict = 'HTTP/1.1 200 OK\r\n';
    if (length === 'marked') strict += 'transfer-encoding: chunked\r\n';
    if (typeof length === 'number') strict += `content-length: ${length}\r\n`;
    strict += staysOpen(head) ? idleHint(head) : 'connection: close\r\n';
    receiver.onHead({ status: head.status, headers: head.headers }, length);
    this.push(Buffer.from(`${strict}\r\n`, 'latin1'));
    // Read later, it would be joined to the body, which costs a copy of that.
    this.emit('readable');
    return reader.rest;
  }

  private receiveEnd(): void {
    if (this.awaited?.reader.hasBegun) {
      this.destroy(faultOf('cut-short', 'the connection closed before the end of any HTTP headers'));
      return;
    }
    this.pushAll(this.chunks?.end() ?? []);
    if (!this.bodyEndsAtClose || !this.socket.writable) {
      this.push(null);
      return;
    }
    // Node reports a reset that comes with the last bytes as a plain end. An empty write meets it, and sends nothing.
    this.socket.write(Buffer.alloc(0), (error) => {
      if (!error) this.push(null);
    });
  }

  private pushAll(pieces: readonly Buffer[]): void {
    if (pieces.length > 0) this.push(Buffer.concat(pieces));
  }
}
