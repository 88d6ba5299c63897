import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type IncomingHttpHeaders,
} from 'node:http2';
import type { Socket } from 'node:net';
import type { Exchange } from '../exchange.js';
import { causeOf, faultOf, type ResponseHead } from '../faults.js';
import { hasBody, MAX_HEAD_BYTES } from './fields.js';

const STREAM_WINDOW = 1024 * 1024;
const { NGHTTP2_HTTP_1_1_REQUIRED, NGHTTP2_REFUSED_STREAM } = constants;

/** The server has turned a request away before any answer. RFC 9113, 7 and 8.7. */
interface Refusal {
  readonly isUnprocessed: boolean;
  readonly needsHttp1: boolean;
}

function readHead(fields: IncomingHttpHeaders): ResponseHead {
  const headers = Object.entries(fields)
    .filter(([name]) => !name.startsWith(':'))
    .flatMap(([name, values = []]) => [values].flat().map((value) => [name, value] as const));
  return { status: Number(fields[':status']), headers };
}

/**
 * Node also ends a stream that is reset, and a whole one has the code NO_ERROR too. Only the order tells them apart:
 * END_STREAM pushes the end of the data while the stream is open, and a reset closes it first.
 */
function watchForEndMark(stream: ClientHttp2Stream): () => boolean {
  const push = stream.push.bind(stream);
  let isMarked = false;
  stream.push = (chunk: unknown, encoding?: BufferEncoding): boolean => {
    if (chunk === null && !stream.closed && !stream.destroyed) isMarked = true;
    return push(chunk, encoding);
  };
  return () => isMarked;
}

/** On node:http2, because undici takes a stream that is cancelled midway for whole, and fails open ones at a GOAWAY. */
export class Http2Connection {
  private readonly session: ClientHttp2Session;
  private streams: number = 0;
  /** A stream was given up, so the whole connection may be dead. Node 24 says nothing after some protocol errors. */
  private isSuspect: boolean = false;
  private readonly idleTimer: NodeJS.Timeout;
  private goAway: { readonly code: number; readonly lastStream: number } | undefined;

  constructor(
    private readonly socket: Socket,
    origin: string,
    idleMs: number,
  ) {
    this.session = connect(origin, {
      createConnection: () => socket,
      maxHeaderListPairs: MAX_HEAD_BYTES / 32,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW, maxHeaderListSize: MAX_HEAD_BYTES },
    });
    this.session.once('connect', () => this.isOpen && this.session.setLocalWindowSize(4 * STREAM_WINDOW));
    // Each stream hears of it too.
    this.session.on('error', () => {});
    this.session.on('goaway', (code: number, lastStream: number) => (this.goAway = { code, lastStream }));
    this.idleTimer = setTimeout(() => this.streams === 0 && this.close(), idleMs).unref();
  }

  get isOpen(): boolean {
    return !this.session.closed && !this.session.destroyed && !this.isSuspect;
  }

  send(exchange: Exchange, onRefusal: (refusal: Refusal) => void): void {
    const { method, path, body } = exchange.plan.outgoing;
    const { host, ...headers } = exchange.plan.outgoing.headers;
    const length = body === null ? {} : { 'content-length': Buffer.byteLength(body) };
    const stream = this.session.request(
      { ':method': method, ':authority': host, ':path': path, ...headers, ...length },
      { endStream: body === null },
    );
    this.streams++;
    if (body !== null) stream.end(body);

    let isAnswered = false;
    let bytesLeft: number | undefined;
    stream.on('response', (fields) => {
      const head = readHead(fields);
      const stated = hasBody(method, head) ? fields['content-length'] : 0;
      isAnswered = true;
      bytesLeft = stated === undefined ? undefined : Number(stated);
      exchange.onHead(head, bytesLeft ?? 'marked');
    });
    stream.on('data', (bytes: Buffer) => {
      if (bytesLeft !== undefined) bytesLeft -= bytes.length;
      exchange.onResponseData(stream, bytes);
    });
    const hasEndMark = watchForEndMark(stream);
    stream.on('end', () => {
      if (isAnswered && (bytesLeft === undefined ? hasEndMark() : bytesLeft === 0)) exchange.onResponseEnd();
    });
    let hasFailed = false;
    const fail = (error: Error): void => {
      if (hasFailed) return;
      hasFailed = true;
      const refusal = isAnswered ? undefined : this.readRefusal(stream);
      if (refusal === undefined) exchange.onResponseError(stream, error);
      else onRefusal(refusal);
    };
    stream.on('error', (error) => fail(faultOf('reset', `the server broke off: ${causeOf(error)}`)));
    stream.on('close', () => {
      fail(new Error('the stream closed'));
      this.streams--;
      if (this.isOpen) this.idleTimer.refresh();
      else this.close();
    });
    const abort = (): void => {
      this.isSuspect = true;
      stream.close(constants.NGHTTP2_CANCEL);
      stream.destroy();
    };
    exchange.onRequestStart({ abort });
  }

  /** Lets the streams that are open finish first. */
  close(): void {
    clearTimeout(this.idleTimer);
    if (this.streams > 0) {
      this.session.close();
      return;
    }
    // A polite close would wait for a server that may never answer.
    this.session.destroy();
    this.socket.destroy();
  }

  private readRefusal({ id = 0, rstCode }: ClientHttp2Stream): Refusal | undefined {
    const { goAway } = this;
    const needsHttp1 = rstCode === NGHTTP2_HTTP_1_1_REQUIRED || goAway?.code === NGHTTP2_HTTP_1_1_REQUIRED;
    // After a GOAWAY, Node gives its code to every open stream, also to those that the server has taken.
    const isUnprocessed =
      goAway !== undefined && (id > goAway.lastStream || rstCode === goAway.code)
        ? id > goAway.lastStream
        : rstCode === NGHTTP2_REFUSED_STREAM || rstCode === NGHTTP2_HTTP_1_1_REQUIRED;
    return isUnprocessed || needsHttp1 ? { isUnprocessed, needsHttp1 } : undefined;
  }
}
