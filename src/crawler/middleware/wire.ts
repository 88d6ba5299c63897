import { buildReferer } from '../../document/request/referrer.js';
import { isTransient } from '../../document/request/statuses.js';
import type { Clock } from '../../util/clock.js';
import { hostnameOf, hostOf } from '../../util/urls.js';
import { Cookies } from '../downloader/cookies.js';
import type { ExchangeOptions } from '../downloader/downloader.js';
import { DownloadError, type ResponseHead } from '../downloader/faults.js';
import type { Stats } from '../engine/stats.js';
import type { LoadedSpider } from '../executor/project.js';
import type { Claim, JobState, KeyValueState } from '../model/interfaces.js';
import type { DownloadRequest, StoredResponse } from '../model/queued-request.js';
import { OffsiteFilter } from '../scheduler/offsite-filter.js';
import type { Scheduler } from '../scheduler/scheduler.js';
import { Postponed, type SlotLease } from '../scheduler/slot-lease.js';
import type { Settings } from '../spider/settings.js';
import { CredentialScope } from './credentials.js';
import { backoffMs, retryAfterMs } from './retry.js';

/** A shorter pause is not worth a line. */
const NOTABLE_PAUSE_MS = 5000;

export interface WireParts {
  readonly downloader: {
    fetch(order: DownloadRequest, options: ExchangeOptions, lease: SlotLease): Promise<StoredResponse>;
  };
  readonly loaded: LoadedSpider;
  readonly scheduler: Scheduler;
  readonly jobState: JobState;
  readonly settings: Settings;
  readonly summary: Stats;
  readonly clock: Clock;
  readonly onNote: (line: string) => void;
}

/** Every request of a crawl goes out here: in its host's turn, with the run's cookies. */
export class Wire {
  readonly credentials: CredentialScope;
  private readonly cookies: Cookies | undefined;
  private readonly savedCookies: KeyValueState<string>;
  /** Hosts that the user named, which may be at private addresses. */
  private readonly named: KeyValueState<boolean>;
  private readonly aborter: AbortController = new AbortController();
  private hasLiveCookies: boolean;

  constructor(private readonly parts: WireParts) {
    const domains = new OffsiteFilter(parts.loaded.spider.allowedDomains, null).hostnames;
    this.credentials = new CredentialScope({ ...parts, domains });
    this.savedCookies = parts.jobState.notes('cookies');
    this.named = parts.jobState.notes('named');
    const saved = Array.from(this.savedCookies.entries(), ([, value]) => value);
    this.cookies = parts.settings.cookies ? new Cookies(saved) : undefined;
    this.hasLiveCookies = saved.length > 0;
  }

  name(hostname: string): void {
    if (this.named.get(hostname) === undefined) this.named.set(hostname, true);
  }

  /** A start request's host may be at a private address, and its origin gets the spider's credentials. */
  nameStart(url: string): void {
    this.name(hostnameOf(url));
    this.credentials.addStart(url);
  }

  /** The request's own headers, and a `Referer` unless the spider has set one. */
  withReferer(claim: Claim): DownloadRequest['headers'] {
    const { settings, jobState } = this.parts;
    const { url, headers, redirectedFrom = [] } = claim.request;
    if (!settings.referer || 'referer' in headers || 'referer' in settings.headers) return headers;
    const referrer = jobState.findReferrer(claim);
    const referer = referrer && buildReferer(referrer, [...redirectedFrom, url]);
    return referer === undefined ? headers : { referer, ...headers };
  }

  withCookies(request: DownloadRequest): DownloadRequest {
    return this.cookies?.attach(request) ?? request;
  }

  /**
   * One exchange, of any status. It uses `offered` if that is still good for the host, and else waits for a turn.
   * `finish` gets the request with its cookies, and gives what is sent.
   */
  async exchange(
    request: DownloadRequest,
    offered?: SlotLease,
    keepFirst?: number,
    finish?: (request: DownloadRequest) => DownloadRequest,
  ): Promise<StoredResponse> {
    const { downloader, scheduler, summary } = this.parts;
    const slotKey = hostOf(request.url);
    let lease = offered;
    while (lease?.slotKey !== slotKey || !lease.isGood) {
      lease?.end();
      lease = await scheduler.acquire(slotKey);
    }
    const granted = lease;
    const onSent = (): void => {
      summary.requests++;
      granted.sent();
    };
    let head: ResponseHead | null = null;
    let result: Parameters<SlotLease['end']>[0];
    try {
      const named = this.named.get(hostnameOf(request.url)) === true;
      const options = { named, onSent, keepFirst, signal: this.aborter.signal, reserve: offered?.reserve };
      const outgoing = this.credentials.attach(this.withCookies(request));
      const response = await downloader.fetch(finish?.(outgoing) ?? outgoing, options, granted);
      head = response;
      const setback = response.rendering?.setback;
      if (setback?.head) this.pauseIfAsked(hostOf(setback.url), setback.head);
      result = isTransient(response.status) ? 'faulted' : 'answered';
      return response;
    } catch (error) {
      if (this.aborter.signal.aborted) throw new Postponed();
      if (error instanceof DownloadError) {
        head = error.fault.head;
        if (error.retryable) result = 'faulted';
      }
      throw error;
    } finally {
      if (head !== null) this.pauseIfAsked(slotKey, head);
      const hasNewCookies = head !== null && this.keepCookies(request.url, head);
      granted.end(result);
      this.hasLiveCookies ||= hasNewCookies;
      // Before the page is cached: a resume reads a login's response from the cache, and must have its cookie too.
      if (hasNewCookies) await this.parts.jobState.written();
    }
  }

  hasCookieSince(url: string, time: number): boolean {
    return this.cookies?.hasOneSince(url, time) ?? false;
  }

  /** Drops the exchanges that are still open. */
  abort(): void {
    this.aborter.abort();
  }

  /** Takes the cookies of a stored response, unless they could replace those of a live session. */
  replayCookies(response: StoredResponse): void {
    if (!this.hasLiveCookies) this.keepCookies(response.url, response);
  }

  private keepCookies(url: string, head: ResponseHead): boolean {
    const changes = this.cookies?.receive(url, head) ?? [];
    for (const { key, value } of changes) this.savedCookies.set(key, value ?? undefined);
    return changes.length > 0;
  }

  private pauseIfAsked(slotKey: string, head: ResponseHead): void {
    if (head.status !== 429 && head.status !== 503) return;
    const { scheduler, settings, clock, onNote } = this.parts;
    // A 503 with no Retry-After may be one page's fault, but a 429 always speaks for the host.
    const asked = retryAfterMs(head, clock.now()) ?? (head.status === 429 ? backoffMs(settings.retryDelayMs, 2) : 0);
    const ms = Math.min(asked, settings.maxRetryAfterMs);
    if (ms > 0) scheduler.pause(slotKey, ms);
    if (asked < NOTABLE_PAUSE_MS) return;
    const cap = ms < asked ? ` It asked for ${Math.round(asked / 1000)} s, which is more than maxRetryAfterMs.` : '';
    onNote(`${slotKey} answered ${head.status}, and is paused for ${Math.round(ms / 1000)} s.${cap}`);
  }
}
