import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { HttpRequest } from '../../../document/request/request.js';
import { isTransient } from '../../../document/request/statuses.js';
import { startTimeout } from '../../../util/timeouts.js';
import { hostnameOf, hostOf, originOf } from '../../../util/urls.js';
import { type DownloadRequest, isIdempotent } from '../../model/queued-request.js';
import { headerOf, type Rendering, type StoredResponse } from '../../model/response.js';
import { siteOf } from '../cookies.js';
import type { HttpClient } from '../exchange.js';
import { DownloadError, faultOf } from '../faults.js';
import { basicAuthorization } from '../http/fields.js';
import type { DownloaderSettings } from '../settings.js';
import { Captures } from './captures.js';
import { LostData, type Purpose } from './lost-data.js';
import { type RenderNotices, shortened } from './notices.js';

/** Open requests of one page. The first is a browser's own limit. */
const MAX_PER_HOST = 6;
const MAX_AT_ONCE = 16;
const MAX_PER_PAGE = 1000;
/** These are about the page's own exchange, and say nothing of who is asking. */
const PAGE_ONLY_HEADER = /^(?:accept|content-.*|if-.*|range|origin|referer|cookie|sec-.*)$/;

export interface SubRequestParts {
  /** It adds no headers of the spider's. */
  readonly downloader: HttpClient;
  readonly settings: DownloaderSettings;
  readonly page: DownloadRequest;
  /** Gathers the POSTs and the like that may have reached a server. With one, the page is never loaded again. */
  readonly unsafeRequests: Set<HttpRequest>;
  /** The user named the page's host. */
  readonly named: boolean;
  readonly notices: RenderNotices;
  readonly signal: AbortSignal;
}

export interface SubRequest extends HttpRequest {
  /** The page may be built from it. */
  readonly isVital: boolean;
  /** An action had begun when the page made it. */
  readonly isOfAction: boolean;
  /** Aborted if the page no longer wants it. */
  readonly withdrawn: AbortSignal;
}

type Result = StoredResponse | DownloadError;

function isRead({ method }: HttpRequest): boolean {
  return method === 'GET' || method === 'HEAD';
}

/** What the spider sends along with the page. Any of it may be a credential. */
function collectSpiderHeaders(page: HttpRequest, settings: DownloaderSettings): Record<string, string> {
  const authorization = basicAuthorization(new URL(page.url));
  const all = { ...settings.headers, ...(authorization === undefined ? {} : { authorization }), ...page.headers };
  return Object.fromEntries(Object.entries(all).filter(([name]) => !PAGE_ONLY_HEADER.test(name)));
}

/** Downloads what one page asks for, a hop at a time: the browser follows redirects by asking again. */
export class SubRequests {
  /** Grows whenever one starts or ends. */
  events: number = 0;
  setback: Rendering['setback'];
  /** The setback, if a POST was kept for the next try because of it. */
  heldBackFor: Rendering['setback'];
  readonly captures: Captures;
  readonly lostData: LostData = new LostData();
  private readonly open: Set<HttpRequest> = new Set();
  private readonly all: PQueue = new PQueue({ concurrency: MAX_AT_ONCE });
  private readonly byHost: Map<string, PQueue> = new Map();
  private readonly spiderHeaders: Readonly<Record<string, string>>;
  private started: number = 0;
  private startedAt: number = performance.now();

  constructor(private readonly parts: SubRequestParts) {
    this.spiderHeaders = collectSpiderHeaders(parts.page, parts.settings);
    this.captures = new Captures(parts.page.render?.capture, parts.settings.maxBytes);
  }

  /** Each action has the limits of a page to itself. What is still open by then is a long poll, and is not waited for. */
  beginStep(): void {
    this.started = 0;
    this.startedAt = performance.now();
    this.open.clear();
  }

  /** The URL of the one that has been open longest. */
  get awaited(): string | undefined {
    const [oldest] = this.open;
    return this.open.size === 0 ? undefined : shortened(oldest.url);
  }

  /** Gives `answer` the response, or nothing if there is none. */
  async serve(request: SubRequest, answer: (response?: StoredResponse) => Promise<void>): Promise<void> {
    const { page, unsafeRequests } = this.parts;
    const isSafe = page.idempotent === true || isIdempotent(request);
    if (!isSafe && this.willRetryPage && page.render?.waitFor === undefined) {
      this.heldBackFor = this.setback;
      return answer();
    }
    if (!isSafe) unsafeRequests.add(request);
    this.open.add(request);
    this.events++;
    const capture = this.captures.expect(request);
    try {
      const result = await this.fetchWithRetries(request);
      if (result instanceof DownloadError && !result.fault.sent) unsafeRequests.delete(request);
      if (request.isVital && !request.withdrawn.aborted) {
        this.reportFailure(request, result);
        const purpose = capture === undefined ? this.guessPurpose(request, result) : 'data';
        if (page.render?.actions !== undefined) this.lostData.note(request, result, request.isOfAction, purpose);
      }
      if (!(result instanceof DownloadError)) capture?.(result);
      await answer(result instanceof DownloadError ? undefined : result);
    } finally {
      this.open.delete(request);
      this.events++;
    }
  }

  /** Fails a page whose actions lost data. One that will be retried keeps its setback, which has the `Retry-After`. */
  checkWhole(): void {
    const { description } = this.lostData;
    if (description !== undefined && !this.willRetryPage) throw faultOf('sub-request', description);
  }

  private get willRetryPage(): boolean {
    return this.setback !== undefined && this.parts.page.willRetry === true && this.parts.unsafeRequests.size === 0;
  }

  /** `capture` says which requests have the page's data. */
  private guessPurpose(request: HttpRequest, result: Result): Purpose {
    if (this.parts.page.render?.capture !== undefined || !this.isOnSite(request.url)) return 'other';
    return this.isSetback(request, result) ? 'data' : 'maybeData';
  }

  private isOnSite(url: string): boolean {
    return siteOf(hostnameOf(url)) === siteOf(hostnameOf(this.parts.page.url));
  }

  /** Where the page can't be loaded again, what it needs is retried in place. */
  private async fetchWithRetries(request: SubRequest): Promise<Result> {
    const { settings, unsafeRequests, signal } = this.parts;
    for (let tries = 1; ; tries++) {
      const result = await this.fetch(request).catch((error: unknown) => {
        if (error instanceof DownloadError) return error;
        throw error;
      });
      const isFault = result instanceof DownloadError;
      const mayRepeat = isIdempotent(request) || (isFault && !result.fault.sent);
      const isWanted = request.isVital && unsafeRequests.size > 0 && this.isSetback(request, result);
      if (!isWanted || !mayRepeat || tries > settings.retries) return result;
      // A Retry-After that is a date gives NaN, and no retry.
      const askedMs = isFault ? 0 : Number(headerOf(result, 'retry-after') ?? 0) * 1000;
      const waitMs = Math.max(askedMs, settings.retryDelayMs * 2 ** (tries - 1));
      if (!(performance.now() + waitMs - this.startedAt < settings.timeoutMs / 2)) return result;
      await sleep(waitMs, undefined, { signal: AbortSignal.any([signal, request.withdrawn]) }).catch(() => {});
    }
  }

  /** A transient error of the page's own site. */
  private isSetback({ url }: HttpRequest, result: Result): boolean {
    return (result instanceof DownloadError ? result.retryable : isTransient(result.status)) && this.isOnSite(url);
  }

  private async fetch(request: SubRequest): Promise<StoredResponse> {
    if (++this.started > MAX_PER_PAGE) throw faultOf('too-large', `the page made over ${MAX_PER_PAGE} requests`);
    const { downloader, page, settings } = this.parts;
    const { url, method, body, withdrawn } = request;
    const headers =
      originOf(url) === originOf(page.url) ? { ...this.spiderHeaders, ...request.headers } : request.headers;
    const named = this.parts.named && hostnameOf(url) === hostnameOf(page.url);
    // Another site's tracker that never answers must not cost the page.
    const maxWaitMs = Math.ceil(settings.timeoutMs / 2);
    const cutoff = new AbortController();
    const cancel = this.isOnSite(url) ? undefined : startTimeout(maxWaitMs, () => cutoff.abort());
    const signal = AbortSignal.any([this.parts.signal, withdrawn, cutoff.signal]);
    const { proxy, proxyIndex, timeoutMs } = page;
    const send = (): Promise<StoredResponse> =>
      downloader.fetch({ url, method, headers, body, proxy, proxyIndex, timeoutMs }, { named, signal });
    const sendAgainIfReset = (): Promise<StoredResponse> =>
      send().catch((error: unknown) => {
        if (cutoff.signal.aborted) throw faultOf('timeout', `no answer in ${maxWaitMs} ms (half of timeoutMs)`);
        // A server may close an idle connection just as it is used, or refuse a stream.
        const fault = error instanceof DownloadError ? error.fault : undefined;
        if (fault?.code === 'reset' && (isRead(request) || !fault.sent)) return send();
        throw error;
      });
    const queue = this.byHost.get(hostOf(url)) ?? new PQueue({ concurrency: MAX_PER_HOST });
    this.byHost.set(hostOf(url), queue);
    return queue.add(() => this.all.add(sendAgainIfReset)).finally(cancel);
  }

  private reportFailure(request: HttpRequest, result: Result): void {
    const { url } = request;
    const isFault = result instanceof DownloadError;
    if (this.parts.signal.aborted || (!isFault && result.status < 400)) return;
    this.parts.notices.add('request', `${shortened(url)}: ${isFault ? result.message : `HTTP ${result.status}`}`);
    if (!this.isSetback(request, result) || this.setback?.head?.status === 429) return;
    const headers = isFault ? [] : result.headers.filter(([name]) => name === 'retry-after' || name === 'date');
    this.setback = { url: `${originOf(url)}/`, head: isFault ? null : { status: result.status, headers } };
  }
}
