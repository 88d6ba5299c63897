import type { HttpRequest } from '../../document/request/request.js';
import { isTransient } from '../../document/request/statuses.js';
import { UsageError } from '../../util/errors.js';
import { RecentMap } from '../../util/recent-map.js';
import { DownloadError, faultOf } from '../downloader/faults.js';
import { withRenewals } from '../downloader/own-cookies.js';
import { withMiddlewareTimeout } from '../engine/middleware-timeout.js';
import type { Watch } from '../engine/scraper.js';
import { YieldQueue } from '../engine/yield-queue.js';
import type { LoadedSpider } from '../executor/project.js';
import type { Cache, Claim, KeyValueState, CachedResponse } from '../model/interfaces.js';
import { FetchError, isIdempotent, type StoredResponse, type QueuedRequest } from '../model/queued-request.js';
import { NotShared, readerOf } from '../model/redirect-chain.js';
import { Postponed, type SlotLease } from '../scheduler/slot-lease.js';
import { packedBodyOf } from '../storage/packed-response.js';
import type { EarlierCrawls, EarlierPage } from './cache/earlier-crawls.js';
import { type Answer, CachePolicy, cookiesIn, isWrite } from './cache/policy.js';
import { Attempt, confirmed } from './cache/revalidation.js';
import { afterTries, backoffMs } from './retry.js';
import { type RobotsParts, RobotsPolicy } from './robots/middleware.js';
import { throughMiddleware } from './spider-middleware.js';
import { Wire, type WireParts } from './wire.js';

/** With no cache, these stand in for it, so that the page to which many URLs redirect is not fetched for each. */
const RECENT_HOPS = 8;
const LARGEST_RECENT_HOP = 2 * 1024 * 1024;

export interface LiveParts extends WireParts, Omit<RobotsParts, 'wire'> {
  readonly loaded: LoadedSpider;
  readonly cache: Cache;
  readonly run: number;
  /** Absent in a reparse, which downloads only what its crawl lacks, and that once. */
  readonly earlier?: EarlierCrawls;
  readonly watch: Watch;
  /** Told as soon as a request has its body, before that is stored. */
  readonly onBody?: (claim: Claim, bytes: number) => void;
}

function asAnswer(stored: CachedResponse | undefined): Answer | undefined {
  return stored && { response: stored, request: stored.request };
}

/** A crawl's fetcher. It keeps each response, and gives it to each callback that asks and may share it. */
export class LiveFetcher {
  readonly wire: Wire;
  private readonly robots: RobotsPolicy | undefined;
  private readonly underWay: Map<string, Promise<Answer>> = new Map();
  /** Exchanges that must not be made twice, from just before they are sent. */
  private readonly sent: KeyValueState<boolean>;
  private readonly policy: CachePolicy;
  private readonly vagueHosts: Set<string> = new Set();
  private readonly recentHops: RecentMap<Answer> = new RecentMap(RECENT_HOPS);
  private readonly yieldQueue: YieldQueue = new YieldQueue();

  constructor(private readonly parts: LiveParts) {
    const { settings, jobState, loaded } = parts;
    this.wire = new Wire(parts);
    this.robots = settings.robots ? new RobotsPolicy({ ...parts, wire: this.wire }) : undefined;
    this.sent = jobState.notes('sent');
    this.policy = new CachePolicy(
      jobState.fingerprints,
      settings,
      jobState.notes('writes'),
      loaded.spider.middleware.length > 0,
    );
  }

  /** Throws `NotShared` if the answer that the run has for the request was meant for another. */
  async fetch(claim: Claim, lease: SlotLease): Promise<StoredResponse> {
    const { earlier, settings, jobState } = this.parts;
    // Stored answers go to the callbacks that had them, in whichever order those come now.
    const recorded = settings.cache === 'prefer' ? earlier?.wasAskedAgain(claim) : undefined;
    if (recorded === true) throw new NotShared();
    const answer = await this.answer(claim, lease);
    const mayAskAgain = earlier !== undefined && recorded === undefined && jobState.fingerprints.rules !== undefined;
    if (mayAskAgain && !this.policy.mayShare(answer, claim.request, () => this.cookiesFor(claim.request)))
      throw new NotShared();
    return answer.response;
  }

  /** Drops the exchanges that are still open. Close the scheduler first, which ends the waits for a turn. */
  async close(): Promise<void> {
    this.wire.abort();
    await this.robots?.settled();
  }

  private async answer(claim: Claim, lease: SlotLease): Promise<Answer> {
    const shared = this.underWay.get(claim.fingerprint);
    if (shared !== undefined) {
      lease.end();
      return shared.catch((error: unknown) => {
        // The tries of all the requests that share an exchange count together.
        if (error instanceof Postponed && error.ms > 0) claim.failedTries++;
        throw error;
      });
    }
    const answer = this.obtain(claim, lease);
    this.underWay.set(claim.fingerprint, answer);
    try {
      return await answer;
    } finally {
      this.underWay.delete(claim.fingerprint);
    }
  }

  private async obtain(claim: Claim, lease: SlotLease): Promise<Answer> {
    const { cache, run, settings } = this.parts;
    const own =
      this.recentHops.get(claim.fingerprint) ?? asAnswer(await cache.get(run, claim.fingerprint, lease.reserve));
    if (own !== undefined) return this.weighed(claim, own);
    const mayReuse = this.parts.earlier?.isEmpty === false && isIdempotent(claim.request);
    const earlier = mayReuse
      ? await this.parts.earlier?.find(claim, (page) => this.fits(page, claim), lease.reserve)
      : undefined;
    const answer =
      earlier !== undefined && settings.cache === 'prefer'
        ? this.reuse(claim, earlier)
        : await this.download(claim, lease, earlier);
    this.weighed(claim, answer);
    lease.end();
    if (settings.cache !== 'off') await cache.put(run, claim.fingerprint, answer.response, answer.request);
    else if (claim.request.hop !== undefined && answer.response.body.length <= LARGEST_RECENT_HOP)
      this.recentHops.set(claim.fingerprint, answer);
    await this.yieldQueue.wait();
    return answer;
  }

  private fits({ stored, hasSameArgs }: EarlierPage, { request }: Claim): boolean {
    if (!this.policy.hasSameHeaders(stored, request, hasSameArgs)) return false;
    return (
      this.parts.settings.cache !== 'prefer' ||
      this.policy.mayPrefer(stored, hasSameArgs, () => this.cookiesFor(request))
    );
  }

  private reuse({ request }: Claim, { stored }: EarlierPage): Answer {
    const response = { ...stored, url: request.url };
    this.wire.replayCookies(response);
    this.parts.summary.reused++;
    const writes = this.policy.writes || undefined;
    return { response, request: stored.request && { ...stored.request, reader: readerOf(request), writes } };
  }

  private cookiesFor(request: QueuedRequest): string {
    return cookiesIn(this.wire.withCookies({ ...request, headers: this.renewCookies(request, request.headers) }));
  }

  private renewCookies({ url, renewals }: QueuedRequest, headers: QueuedRequest['headers']): QueuedRequest['headers'] {
    return renewals && this.parts.settings.cookies ? withRenewals(headers, url, renewals) : headers;
  }

  private weighed(claim: Claim, answer: Answer): Answer {
    this.parts.onBody?.(claim, (packedBodyOf(answer.response)?.bytes ?? answer.response.body).length);
    return answer;
  }

  private async download(claim: Claim, lease: SlotLease, earlier: EarlierPage | undefined): Promise<Answer> {
    const { request: queued, address } = claim;
    const { method, body } = queued;
    const headers = this.wire.withReferer(claim);
    this.wire.credentials.admit(queued);
    const request = { url: address ?? queued.url, method, headers: this.renewCookies(queued, headers), body };
    this.robots?.check(request.url);
    const attempt = new Attempt(queued, earlier, this.wire, this.policy, this.vagueHosts);
    try {
      let stored = await this.send(claim, lease, request, attempt);
      if (stored.status === 304 && earlier !== undefined && attempt.isConfirmed) {
        this.parts.summary.reused++;
        stored = confirmed(earlier.stored, stored);
      }
      if (isTransient(stored.status)) throw FetchError.ofStatus(stored.status);
      // On the last try the page is taken as it is, with a notice.
      const setback = stored.rendering?.setback;
      if (setback !== undefined && setback.isFinal !== true && this.willRetry(claim))
        throw faultOf('sub-request', 'a sub-request failed');
      const response = address === undefined ? stored : { ...stored, url: queued.url };
      return { response, request: this.policy.recordOf(queued, response, attempt.sent) };
    } catch (error) {
      throw error instanceof FetchError ? this.retryOrGiveUp(claim, error) : error;
    }
  }

  private willRetry({ request, failedTries }: Claim): boolean {
    return isIdempotent(request) && failedTries < this.parts.settings.retries;
  }

  private async send(claim: Claim, lease: SlotLease, request: HttpRequest, attempt: Attempt): Promise<StoredResponse> {
    const { loaded, watch } = this.parts;
    const { render, idempotent } = claim.request;
    const rendering = render && { idempotent, willRetry: this.willRetry(claim) };
    const isUnsafe = !isIdempotent(claim.request);
    const writes = isWrite(claim.request);
    if (writes) this.policy.countWrite();
    if (isUnsafe) await this.recordSending(claim);
    let mayHaveBeenSent = false;
    const exchange = (changed: HttpRequest): Promise<StoredResponse> =>
      attempt.exchange({ ...changed, render, ...rendering }, lease).then(
        (response) => ((mayHaveBeenSent = true), response),
        (error: unknown) => {
          const isHeldBack = error instanceof Postponed ? !error.mayBeSent : error instanceof UsageError;
          mayHaveBeenSent ||= error instanceof DownloadError ? error.fault.sent : !isHeldBack;
          throw error;
        },
      );
    try {
      if (loaded.spider.middleware.length === 0)
        return await (isUnsafe || render !== undefined ? exchange(request) : attempt.exchange(request, lease));
      // A turn that is held while waiting may be the one that the others need.
      return await watch(
        claim,
        () =>
          withMiddlewareTimeout(loaded.spider, claim.request, exchange, (send) =>
            throughMiddleware(loaded, request, send, this.wire.credentials),
          ),
        () => lease.end(),
      );
    } finally {
      if (writes) this.policy.countWrite();
      if (isUnsafe && !mayHaveBeenSent) this.sent.set(claim.fingerprint, undefined);
    }
  }

  private async recordSending({ fingerprint, request }: Claim): Promise<void> {
    if (this.sent.get(fingerprint) === true) {
      const message = `this ${request.method} may have reached the server already, so it is not sent again`;
      throw new FetchError('uncertain', message, `${request.method} not sent again`);
    }
    this.sent.set(fingerprint, true);
    await this.parts.jobState.synced();
  }

  private retryOrGiveUp(claim: Claim, error: FetchError): Error {
    const { settings, summary } = this.parts;
    const code = error instanceof DownloadError ? error.fault.code : undefined;
    if (code === 'blocked') return new FetchError('blocked', error.message, 'private address');
    const mayPass = error instanceof DownloadError ? error.retryable : error.kind === 'status';
    const isSpent = this.sent.get(claim.fingerprint) === true;
    const tries = ++claim.failedTries;
    if (mayPass && !isSpent && tries <= settings.retries) {
      summary.retries++;
      return new Postponed(Math.max(backoffMs(settings.retryDelayMs, tries), 1));
    }
    const advice =
      mayPass && isSpent ? `. A ${claim.request.method} is not sent again unless it is marked idempotent` : '';
    return new FetchError(error.kind, afterTries(error.message, tries) + advice, code ?? error.reason, error.status);
  }
}
