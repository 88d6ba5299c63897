import { charsetOf } from '../../document/encoding/content-type.js';
import { startTimeout } from '../../util/timeouts.js';
import { contentTypeOf, type StoredResponse } from '../model/queued-request.js';
import { type BodyLimit, BodyReader } from './body/body-reader.js';
import type { Reserve } from './body/budget.js';
import type { Connector } from './connect/connector.js';
import type { Pool } from './connect/pool.js';
import { causeOf, DownloadError, faultOf, type ResponseHead } from './faults.js';
import { type BodyLength, type Connection, type Outgoing, type Receiver, Refusal } from './http/connection.js';
import { isPart } from './http/fields.js';
import { isRedirect } from './location.js';

/** A browser doesn't read a redirect's body, so nothing about that body may hold the redirect up. */
const REDIRECT_BODY: BodyLimit = { bytes: 1024 * 1024, cuts: false };
const REDIRECT_BODY_MS = 1000;
/** A body that still came at the timeout, in pieces smaller than this, would take as long the next time. */
const TRICKLE_PIECE_BYTES = 32;

export interface Plan {
  /** As the request wrote it. */
  readonly address: string;
  readonly url: URL;
  readonly outgoing: Outgoing;
  readonly named: boolean;
  readonly limit: BodyLimit;
  readonly timeoutMs: number;
  readonly onSent: (() => void) | undefined;
  readonly reserve: Reserve | undefined;
}

/** One request and its response, from finding a connection to the decompressed body. */
export class Exchange implements Receiver {
  readonly result: Promise<StoredResponse>;
  private resolve!: (response: StoredResponse) => void;
  private reject!: (error: DownloadError) => void;
  private cancelTimeout: () => void;
  private readonly deadline: number;
  /** What is being waited for, in words that follow "while". */
  private step: string = 'waiting for the response';
  private state: 'unsent' | 'receiving' | 'expanding' | 'settled' = 'unsent';
  /** Stops whatever is under way on the network. */
  private cancel: (() => void) | undefined;
  private connection: Connection | undefined;
  private isReusing: boolean = false;
  private hasToldOfSending: boolean = false;
  private head: ResponseHead | null = null;
  private length: BodyLength | undefined;
  private body: BodyReader | undefined;
  private pieces: number = 0;
  private lastPieceTime: number = 0;

  constructor(
    private readonly plan: Plan,
    private readonly pool: Pool,
    private readonly connector: Connector,
  ) {
    this.result = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    this.deadline = performance.now() + plan.timeoutMs;
    this.cancelTimeout = startTimeout(plan.timeoutMs, () => this.fail(this.timedOut()));
    const connection = pool.take(this.poolKey, this.isRead);
    this.isReusing = connection !== undefined;
    if (connection === undefined) this.dial();
    else this.send(connection);
  }

  abort(): void {
    this.fail(faultOf('aborted', 'the download was stopped'));
  }

  onSend(): void {
    if (this.state !== 'unsent') return;
    this.state = 'receiving';
    if (!this.hasToldOfSending) this.plan.onSent?.();
    this.hasToldOfSending = true;
  }

  onHead(head: ResponseHead, length: BodyLength): void {
    if (this.state !== 'receiving') return;
    this.head = head;
    this.length = length;
    const redirects = isRedirect(head);
    if (redirects && performance.now() + REDIRECT_BODY_MS < this.deadline) {
      this.cancelTimeout();
      this.cancelTimeout = startTimeout(REDIRECT_BODY_MS, () => this.fail(this.timedOut()));
    }
    try {
      this.body = new BodyReader(head, length, redirects ? REDIRECT_BODY : this.plan.limit, this.plan.reserve);
    } catch (error) {
      this.fail(error);
    }
  }

  onData(bytes: Buffer): void {
    const { body } = this;
    if (this.state !== 'receiving' || body === undefined) return;
    this.pieces++;
    this.lastPieceTime = performance.now();
    try {
      body.add(bytes);
      if (body.isFull) this.stopReading();
      else
        body.look()?.then(
          (hasPassedLimit) => hasPassedLimit && this.stopReading(),
          (error: unknown) => this.fail(error),
        );
    } catch (error) {
      this.fail(error);
    }
  }

  onEnd(): void {
    if (this.state !== 'receiving') return;
    this.cancel = undefined;
    if (this.connection !== undefined) this.pool.keep(this.poolKey, this.connection);
    this.finish();
  }

  onError(error: unknown): void {
    if (error instanceof Refusal) this.onRefusal(error);
    else if (this.state === 'unsent' && this.isReusing) {
      // The server had closed the idle connection, and nothing was written to it.
      this.isReusing = false;
      this.cancel?.();
      this.dial();
    } else if (this.state === 'unsent' || this.state === 'receiving') {
      if (this.isReusing && this.head === null) this.pool.distrust(this.poolKey);
      this.fail(error instanceof DownloadError ? error : this.closedEarly());
    }
  }

  private get isRead(): boolean {
    return this.plan.outgoing.method === 'GET' || this.plan.outgoing.method === 'HEAD';
  }

  /** A connection that only a named host may have must not serve a request without that right. */
  private get poolKey(): string {
    return this.plan.named ? `named ${this.plan.url.origin}` : this.plan.url.origin;
  }

  /** A request that the server has not acted on counts as unsent, so that a POST is tried again too. */
  private onRefusal({ isUnprocessed, needsHttp1, message }: Refusal): void {
    if (this.state !== 'receiving') return;
    if (isUnprocessed) this.state = 'unsent';
    if (needsHttp1) this.connector.http1Only.add(this.plan.url.origin);
    if (!needsHttp1 || !(isUnprocessed || this.isRead)) return this.fail(faultOf('reset', message));
    this.cancel?.();
    this.state = 'unsent';
    this.isReusing = false;
    this.dial();
  }

  private dial(): void {
    const dialing = new AbortController();
    const { url, named } = this.plan;
    this.cancel = () => dialing.abort();
    this.connector.connect({ url, named, signal: dialing.signal, onStep: (step) => (this.step = step) }).then(
      (connection) => {
        if (this.state === 'settled') return connection.close();
        if (connection.isShared) this.pool.keep(this.poolKey, connection);
        this.step = 'waiting for the response';
        return this.send(connection);
      },
      (error: unknown) => this.fail(error),
    );
  }

  private send(connection: Connection): void {
    this.connection = connection;
    this.cancel = undefined;
    try {
      const cancel = connection.send(this.plan.outgoing, this);
      // A receiver can be called before `send` returns.
      if (this.state === 'settled') cancel();
      else this.cancel ??= cancel;
    } catch (error) {
      this.fail(error);
    }
  }

  private stopReading(): void {
    if (this.state !== 'receiving') return;
    this.finish();
    this.cancel?.();
    this.cancel = undefined;
  }

  /** The timeout ends with the last byte: waiting for memory, or for a turn to decompress, is not the server's fault. */
  private finish(): void {
    this.state = 'expanding';
    this.cancelTimeout();
    const { head, body } = this;
    if (head === null || body === undefined) return this.fail(this.closedEarly());
    body.finish().then(
      (bytes) => this.succeed(head, bytes),
      (error: unknown) => this.fail(error),
    );
  }

  private succeed(head: ResponseHead, body: Uint8Array): void {
    if (this.state === 'settled') return;
    if (head.status === 206 && this.plan.outgoing.headers.range === undefined && isPart(head))
      return this.fail(faultOf('cut-short', 'the server sent only a part of it, though no range was asked for'));
    this.settle();
    const declaredCharset = charsetOf(contentTypeOf(head));
    this.resolve({ url: this.plan.address, ...head, body, declaredCharset, fetchedAt: Date.now() });
  }

  private fail(error: unknown): void {
    if (this.state === 'settled') return;
    const { head } = this;
    const { fault } =
      error instanceof DownloadError ? error : faultOf('reset', `the exchange failed: ${causeOf(error)}`);
    if (head !== null && isRedirect(head)) return this.succeed(head, new Uint8Array());
    const sent = this.state !== 'unsent';
    this.settle();
    this.reject(new DownloadError({ ...fault, sent, head }));
  }

  private settle(): void {
    this.state = 'settled';
    this.cancelTimeout();
    this.cancel?.();
    this.body?.discard();
  }

  private get progress(): string {
    return `${this.body?.size ?? 0}${typeof this.length === 'number' ? ` of ${this.length}` : ''} bytes`;
  }

  private closedEarly(): DownloadError {
    if (this.head === null) return faultOf('reset', 'the server closed the connection without an answer');
    return faultOf('cut-short', `its body was cut short after ${this.progress}`);
  }

  private timedOut(): DownloadError {
    const { timeoutMs } = this.plan;
    const limit = `timed out after ${timeoutMs} ms (timeoutMs)`;
    if (this.body === undefined) return faultOf('timeout', `${limit} while ${this.step}`);
    const wasStillComing = this.deadline - this.lastPieceTime < timeoutMs / 2;
    if (wasStillComing && this.pieces > 2 && this.body.size < this.pieces * TRICKLE_PIECE_BYTES)
      return faultOf('trickle', `${limit} as its body trickled in, with ${this.progress} so far`);
    return faultOf('timeout', `${limit} while reading its body, with ${this.progress} so far`);
  }
}
