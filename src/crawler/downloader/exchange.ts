import type { Dispatcher } from 'undici';
import { charsetOf } from '../../document/encoding/content-type.js';
import { isSuccess } from '../../document/request/statuses.js';
import { codeOf } from '../../util/errors.js';
import { startTimeout } from '../../util/timeouts.js';
import type { DownloadRequest } from '../model/queued-request.js';
import { contentTypeOf, type StoredResponse } from '../model/response.js';
import { type BodyLimit, BodyReader } from './body/body-reader.js';
import type { Reserve } from './body/budget.js';
import { FileBody } from './body/file-body.js';
import type { Dial } from './connect/connector.js';
import { isForwarded, type ProxyServer } from './connect/proxies.js';
import { credentialsRefused } from './connect/tunnels.js';
import { causeOf, DownloadError, faultOf, type ResponseHead } from './faults.js';
import { type BodyLength, hasBody, isPart } from './http/fields.js';
import { readHeaders } from './http/lenient-socket.js';
import type { WireRequest } from './http/outgoing.js';
import { isRedirect } from './location.js';

/** A browser doesn't read a redirect's body, so nothing about that body may hold the redirect up. */
const REDIRECT_BODY: BodyLimit = { bytes: 1024 * 1024, cuts: false };
const REDIRECT_BODY_MS = 1000;
/** A body that still came at the timeout, in pieces smaller than this, would take as long the next time. */
const TRICKLE_PIECE_BYTES = 32;
/** A file may take any time, while it comes at this rate. */
const LEAST_FILE_BYTES_PER_MS = 1;

export interface ExchangeOptions {
  /** The user named this URL's host, so it may be at a private address. */
  readonly named?: boolean;
  /** Called once at most, as the request is written to its socket: after DNS, the proxy and TLS. */
  readonly onSent?: () => void;
  readonly signal?: AbortSignal;
  /** Gives this many bytes of a longer body, where `maxBytes` would fail. For robots.txt. */
  readonly keepFirst?: number;
  /** Awaited before a large body, which has arrived whole, is read into memory. */
  readonly reserve?: Reserve;
}

/** What the browser needs of a `Downloader`. */
export interface HttpClient {
  fetch(request: DownloadRequest, options: ExchangeOptions): Promise<StoredResponse>;
  close(): Promise<void>;
}

interface ExchangePlan extends Pick<ExchangeOptions, 'onSent' | 'reserve'> {
  /** As the request wrote it. */
  readonly address: string;
  readonly url: URL;
  readonly proxy: ProxyServer | undefined;
  readonly outgoing: WireRequest;
  readonly named: boolean;
  readonly limit: BodyLimit;
  /** Where a 2xx body goes, and its own limit, if it is a file's. */
  readonly file?: { readonly folder: string; readonly maxBytes: number };
  readonly timeoutMs: number;
}

/** One request and its response, from finding a connection to the decompressed body. It is undici's handler. */
export class Exchange implements Dispatcher.DispatchHandler {
  private cancelTimeout: () => void;
  private deadline: number;
  /** How much of a file had come when its time was last renewed. */
  private sizeAtRenewal: number = 0;
  /** What is being waited for, in words that follow "while". */
  private step: string = 'waiting for the response';
  private state: 'unsent' | 'receiving' | 'expanding' | 'settled' = 'unsent';
  /** Stops whatever is under way on the network. */
  private cancel: (() => void) | undefined;
  private hasReportedSending: boolean = false;
  private head: ResponseHead | null = null;
  private length: BodyLength | undefined;
  private body: BodyReader | FileBody | undefined;
  private pieces: number = 0;
  private lastPieceTime: number = 0;

  /** `onEnd` is let go once it is called, or each map that has had the exchange would keep its body. */
  constructor(
    readonly plan: ExchangePlan,
    private onEnd: ((result: StoredResponse | DownloadError) => void) | undefined,
  ) {
    this.deadline = performance.now() + plan.timeoutMs;
    this.cancelTimeout = startTimeout(plan.timeoutMs, () => this.fail(this.timedOut()));
  }

  get isRead(): boolean {
    return this.plan.outgoing.method === 'GET' || this.plan.outgoing.method === 'HEAD';
  }

  abort(): void {
    this.fail(faultOf('aborted', 'the download was stopped'));
  }

  /** For opening a connection, which stops if the exchange does. */
  startDial(): Dial {
    const dialing = new AbortController();
    const { url, named, proxy } = this.plan;
    this.cancel = () => dialing.abort();
    if (this.state === 'settled') dialing.abort();
    return { url, named, proxy, signal: dialing.signal, onStep: (step) => (this.step = step) };
  }

  /** The server has said that it did not act on the request, so even a POST may be sent again. */
  markUnsent(): void {
    if (this.state === 'receiving') this.state = 'unsent';
  }

  /** Comes just before the request is written. Should undici ever try that twice, the second is stopped. */
  onRequestStart(controller: Pick<Dispatcher.DispatchController, 'abort'>): void {
    this.cancel = () => controller.abort(new Error('the exchange was given up'));
    if (this.state !== 'unsent') return this.cancel();
    this.state = 'receiving';
    this.step = 'waiting for the response';
    if (!this.hasReportedSending) this.plan.onSent?.();
    this.hasReportedSending = true;
  }

  onResponseStart(
    { rawHeaders }: Dispatcher.DispatchController,
    status: number,
    parsed: Record<string, unknown>,
  ): void {
    const { url, proxy, outgoing } = this.plan;
    if (status === 407 && isForwarded(url, proxy)) return this.fail(credentialsRefused(proxy));
    const head = { status, headers: readHeaders(rawHeaders as Buffer[]) };
    const stated = hasBody(outgoing.method, head) ? parsed['content-length'] : 0;
    this.onHead(head, stated !== undefined ? Number(stated) : 'transfer-encoding' in parsed ? 'marked' : 'until-close');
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
      const { file, url, limit, reserve } = this.plan;
      this.body =
        file !== undefined && isSuccess(head.status)
          ? new FileBody(head, length, url, file.folder, file.maxBytes)
          : new BodyReader(head, length, redirects ? REDIRECT_BODY : limit, reserve);
    } catch (error) {
      this.fail(error);
    }
  }

  onResponseData(_: unknown, bytes: Buffer): void {
    const { body } = this;
    if (this.state !== 'receiving' || body === undefined) return;
    this.pieces++;
    this.lastPieceTime = performance.now();
    try {
      body.add(bytes);
      if (body instanceof FileBody) this.renewTimeout(body.size);
      if (body.isFull) this.stopReading();
      else
        body.measure()?.then(
          (hasPassedLimit) => hasPassedLimit && this.stopReading(),
          (error: unknown) => this.fail(error),
        );
    } catch (error) {
      this.fail(error);
    }
  }

  onResponseEnd(): void {
    if (this.state !== 'receiving') return;
    this.cancel = undefined;
    this.finish();
  }

  onResponseError(_: unknown, error: Error): void {
    if (this.state === 'expanding') return;
    if (codeOf(error) === 'UND_ERR_INVALID_ARG')
      return this.fail(faultOf('bad-request', `it can't be sent: ${error.message}`));
    this.fail([error, error.cause].find((each) => each instanceof DownloadError) ?? this.closedEarly());
  }

  fail(error: unknown): void {
    if (this.state === 'settled') return;
    const { head } = this;
    const { fault } =
      error instanceof DownloadError ? error : faultOf('reset', `the exchange failed: ${causeOf(error)}`);
    if (head !== null && isRedirect(head)) return this.succeed(head, new Uint8Array());
    const sent = this.state !== 'unsent' && fault.isProxyDown !== true;
    this.settle(new DownloadError({ ...fault, sent, head }));
  }

  private renewTimeout(size: number): void {
    const { timeoutMs } = this.plan;
    if (size - this.sizeAtRenewal < timeoutMs * LEAST_FILE_BYTES_PER_MS) return;
    this.sizeAtRenewal = size;
    this.deadline = performance.now() + timeoutMs;
    this.cancelTimeout();
    this.cancelTimeout = startTimeout(timeoutMs, () => this.fail(this.timedOut()));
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
      // undici frees the connection a turn later. A request that followed sooner would open another.
      (bytes) => setImmediate(() => this.succeed(head, bytes)),
      (error: unknown) => this.fail(error),
    );
  }

  private succeed(head: ResponseHead, body: Uint8Array): void {
    if (this.state === 'settled') return;
    if (head.status === 206 && this.plan.outgoing.headers.range === undefined && isPart(head))
      return this.fail(faultOf('cut-short', 'the server sent only a part of it, though no range was asked for'));
    const file = this.body instanceof FileBody ? this.body.takeFile() : undefined;
    const declaredCharset = charsetOf(contentTypeOf(head));
    const { status, headers } = head;
    const response = { url: this.plan.address, status, headers, body, declaredCharset, fetchedAt: Date.now() };
    this.settle(file === undefined ? response : { ...response, file });
  }

  private settle(result: StoredResponse | DownloadError): void {
    this.state = 'settled';
    this.cancelTimeout();
    this.cancel?.();
    this.body?.discard();
    this.onEnd?.(result);
    this.onEnd = undefined;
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
