import type { ResponseHead } from '../faults.js';

/** A request as it goes on the wire. */
export interface Outgoing {
  readonly method: string;
  /** The Host header. */
  readonly authority: string;
  /** The path and the query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | null;
}

/** The size of a body as it is sent, or else how its end will be known: by a mark, or only by the socket closing. */
export type BodyLength = number | 'marked' | 'until-close';

/** Hears of one response. After `onEnd` or `onError` it must ignore whatever else comes. */
export interface Receiver {
  /** The request is about to be written. */
  onSend(): void;
  onHead(head: ResponseHead, length: BodyLength): void;
  onData(bytes: Buffer): void;
  /** The body is as long as its framing says. */
  onEnd(): void;
  onError(error: unknown): void;
}

/** An HTTP/2 server has turned a request away before any answer. RFC 9113, 7 and 8.7. */
export class Refusal extends Error {
  constructor(
    readonly isUnprocessed: boolean,
    readonly needsHttp1: boolean,
  ) {
    super(`the server turned the request away (${needsHttp1 ? 'HTTP_1_1_REQUIRED' : 'REFUSED_STREAM'})`);
  }
}

/** One open socket to one origin. It never opens another, so no request can go out twice. */
export interface Connection {
  /** Whether it carries many exchanges at once. */
  readonly isShared: boolean;
  /** Whether it can take another request. */
  readonly isOpen: boolean;
  /** Whether it is very unlikely that the server is closing it at this moment. */
  readonly isDependable: boolean;
  /** Gives a function that gives the exchange up. */
  send(request: Outgoing, receiver: Receiver): () => void;
  /** Lets the exchanges that it carries finish first. */
  close(): void;
}

/** How long a connection waits for another request. Many servers hang up at 5 s, and a request may cross that. */
export const IDLE_MS = 4000;
