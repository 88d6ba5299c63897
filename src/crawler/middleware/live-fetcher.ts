import { DownloadError, faultOf } from '../downloader/faults.js';
import { withRenewals } from '../downloader/own-cookies.js';
import { UsageError } from '../../util/errors.js';
import { NotShared, readerOf } from '../model/redirect-chain.js';
import { RecentMap } from '../../util/recent-map.js';
import type { HttpRequest } from '../../document/request/request.js';
import type { Cache, Claim, Notes, StoredSnapshot } from '../model/interfaces.js';
import { isTransient } from '../../document/request/statuses.js';
import { FetchError, isIdempotent, type Snapshot, type Visit } from '../model/queued-request.js';
import type { LoadedSpider } from '../executor/project.js';
import { packedBodyOf } from '../storage/packed-response.js';
import { type Answer, CachePolicy, cookiesIn, isWrite } from './cache/policy.js';
import type { EarlierCrawls, EarlierPage } from './cache/earlier-crawls.js';
import { withMiddlewareTimeout } from '../engine/middleware-timeout.js';
import { throughMiddleware } from './spider-middleware.js';
import { afterTries, backoffMs } from './retry.js';
import { Attempt, confirmed } from './cache/revalidation.js';
import { type RobotsParts, RobotsPolicy } from './robots/middleware.js';
import { Trickle } from '../engine/yield-queue.js';
import { Postponed, type Turn } from '../scheduler/slot-lease.js';
import type { Watch } from '../engine/scraper.js';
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
  /** Told as soon as a visit has its body, before that is stored. */
  readonly onBody?: (claim: Claim, bytes: number) => void;
}

function asAnswer(stored: StoredSnapshot | undefined): Answer | undefined {
  return stored && { response: stored, request: stored.request };
}

/** A crawl's fetcher. It keeps each response, and gives it to each callback that asks and may share it. */
export class LiveFetcher {
  readonly wire: Wire;
  private readonly robots: RobotsPolicy | undefined;
  private readonly underWay: Map<string, Promise<Answer>> = new Map();
  /** Exchanges that must not be made twice, from just before they are sent. */
  private readonly sent: Notes<boolean>;
  private readonly policy: CachePolicy;
  private readonly vagueHosts: Set<string> = new Set();
  private readonly recentHops: RecentMap<Answer> = new RecentMap(RECENT_HOPS);
  private readonly trickle: Trickle = new Trickle();

  constructor(private readonly parts: LiveParts) {
    const { settings, ledger, loaded } = parts;
    this.wire = new Wire(parts);
    this.robots = settings.robots ? new RobotsPolicy({ ...parts, wire: this.wire }) : undefined;
    this.sent = ledger.notes('sent');
    this.policy = new CachePolicy(
      ledger.fingerprints,
      settings,
      ledger.notes('writes'),
      loaded.spider.middleware.length > 0,
    );
  }

  /** Throws `NotShared` if the answer that the run has for the request was meant for another. */
  async fetch(claim: Claim, turn: Turn): Promise<Snapshot> {
    const { earlier, settings, ledger } = this.parts;
    // Stored answers go to the callbacks that had them, in whichever order those come now.
    const recorded = settings.cache === 'prefer' ? earlier?.wasAskedAgain(claim) : undefined;
    if (recorded === true) throw new NotShared();
    const answer = await this.answer(claim, turn);
    const mayAskAgain = earlier !== undefined && recorded === undefined && ledger.fingerprints.rules !== undefined;
    if (mayAskAgain && !this.policy.mayShare(answer, claim.visit, () => this.cookiesFor(claim.visit)))
      throw new NotShared();
    return answer.response;
  }

  /** Drops the exchanges that are still open. Close the scheduler first, which ends the waits for a turn. */
  async close(): Promise<void> {
    this.wire.abort();
    await this.robots?.settled();
  }

  private async answer(claim: Claim, turn: Turn): Promise<Answer> {
    const shared = this.underWay.get(claim.exchange);
    if (shared !== undefined) {
      turn.end();
      return shared.catch((error: unknown) => {
        // The tries of all the visits that share an exchange count together.
        if (error instanceof Postponed && error.ms > 0) claim.failedTries++;
        throw error;
      });
    }
    const answer = this.obtain(claim, turn);
    this.underWay.set(claim.exchange, answer);
    try {
      return await answer;
    } finally {
      this.underWay.delete(claim.exchange);
    }
  }

  private async obtain(claim: Claim, turn: Turn): Promise<Answer> {
    const { cache, run, settings } = this.parts;
    const own = this.recentHops.get(claim.exchange) ?? asAnswer(await cache.get(run, claim.exchange, turn.reserve));
    if (own !== undefined) return this.weighed(claim, own);
    const mayReuse = this.parts.earlier?.isEmpty === false && isIdempotent(claim.visit);
    const earlier = mayReuse
      ? await this.parts.earlier?.find(claim, (page) => this.fits(page, claim), turn.reserve)
      : undefined;
    const answer =
      earlier !== undefined && settings.cache === 'prefer'
        ? this.reuse(claim, earlier)
        : await this.download(claim, turn, earlier);
    this.weighed(claim, answer);
    turn.end();
    if (settings.cache !== 'off') await cache.put(run, claim.exchange, answer.response, answer.request);
    else if (claim.visit.hop !== undefined && answer.response.body.length <= LARGEST_RECENT_HOP)
      this.recentHops.set(claim.exchange, answer);
    await this.trickle.wait();
    return answer;
  }

  private fits({ stored, hasSameArgs }: EarlierPage, { visit }: Claim): boolean {
    if (!this.policy.hasSameHeaders(stored, visit, hasSameArgs)) return false;
    return (
      this.parts.settings.cache !== 'prefer' || this.policy.mayPrefer(stored, hasSameArgs, () => this.cookiesFor(visit))
    );
  }

  private reuse({ visit }: Claim, { stored }: EarlierPage): Answer {
    const response = { ...stored, url: visit.url };
    this.wire.replayCookies(response);
    this.parts.summary.reused++;
    const writes = this.policy.writes || undefined;
    return { response, request: stored.request && { ...stored.request, reader: readerOf(visit), writes } };
  }

  private cookiesFor(visit: Visit): string {
    return cookiesIn(this.wire.withCookies({ ...visit, headers: this.renewCookies(visit, visit.headers) }));
  }

  private renewCookies({ url, renewals }: Visit, headers: Visit['headers']): Visit['headers'] {
    return renewals && this.parts.settings.cookies ? withRenewals(headers, url, renewals) : headers;
  }

  private weighed(claim: Claim, answer: Answer): Answer {
    this.parts.onBody?.(claim, (packedBodyOf(answer.response)?.bytes ?? answer.response.body).length);
    return answer;
  }

  private async download(claim: Claim, turn: Turn, earlier: EarlierPage | undefined): Promise<Answer> {
    const { visit, address } = claim;
    const { method, body } = visit;
    const headers = this.wire.withReferer(claim);
    this.wire.credentials.admit(visit);
    const request = { url: address ?? visit.url, method, headers: this.renewCookies(visit, headers), body };
    this.robots?.check(request.url);
    const attempt = new Attempt(visit, earlier, this.wire, this.policy, this.vagueHosts);
    try {
      let snapshot = await this.send(claim, turn, request, attempt);
      if (snapshot.status === 304 && earlier !== undefined && attempt.isConfirmed) {
        this.parts.summary.reused++;
        snapshot = confirmed(earlier.stored, snapshot);
      }
      if (isTransient(snapshot.status)) throw FetchError.ofStatus(snapshot.status);
      // On the last try the page is taken as it is, with a notice.
      const setback = snapshot.rendering?.setback;
      if (setback !== undefined && setback.isFinal !== true && this.willRetry(claim))
        throw faultOf('sub-request', 'a sub-request failed');
      const response = address === undefined ? snapshot : { ...snapshot, url: visit.url };
      return { response, request: this.policy.recordOf(visit, response, attempt.sent) };
    } catch (error) {
      throw error instanceof FetchError ? this.retryOrGiveUp(claim, error) : error;
    }
  }

  private willRetry({ visit, failedTries }: Claim): boolean {
    return isIdempotent(visit) && failedTries < this.parts.settings.retries;
  }

  private async send(claim: Claim, turn: Turn, request: HttpRequest, attempt: Attempt): Promise<Snapshot> {
    const { loaded, watch } = this.parts;
    const { render, idempotent } = claim.visit;
    const rendering = render && { idempotent, willRetry: this.willRetry(claim) };
    const isUnsafe = !isIdempotent(claim.visit);
    const writes = isWrite(claim.visit);
    if (writes) this.policy.countWrite();
    if (isUnsafe) await this.recordSending(claim);
    let mayHaveBeenSent = false;
    const exchange = (changed: HttpRequest): Promise<Snapshot> =>
      attempt.exchange({ ...changed, render, ...rendering }, turn).then(
        (snapshot) => ((mayHaveBeenSent = true), snapshot),
        (error: unknown) => {
          const isHeldBack = error instanceof Postponed ? !error.mayBeSent : error instanceof UsageError;
          mayHaveBeenSent ||= error instanceof DownloadError ? error.fault.sent : !isHeldBack;
          throw error;
        },
      );
    try {
      if (loaded.spider.middleware.length === 0)
        return await (isUnsafe || render !== undefined ? exchange(request) : attempt.exchange(request, turn));
      // A turn that is held while waiting may be the one that the others need.
      return await watch(
        claim,
        () =>
          withMiddlewareTimeout(loaded.spider, claim.visit, exchange, (send) =>
            throughMiddleware(loaded, request, send, this.wire.credentials),
          ),
        () => turn.end(),
      );
    } finally {
      if (writes) this.policy.countWrite();
      if (isUnsafe && !mayHaveBeenSent) this.sent.set(claim.exchange, undefined);
    }
  }

  private async recordSending({ exchange, visit }: Claim): Promise<void> {
    if (this.sent.get(exchange) === true) {
      const message = `this ${visit.method} may have reached the server already, so it is not sent again`;
      throw new FetchError('uncertain', message, `${visit.method} not sent again`);
    }
    this.sent.set(exchange, true);
    await this.parts.ledger.synced();
  }

  private retryOrGiveUp(claim: Claim, error: FetchError): Error {
    const { settings, summary } = this.parts;
    const code = error instanceof DownloadError ? error.fault.code : undefined;
    if (code === 'blocked') return new FetchError('blocked', error.message, 'private address');
    const mayPass = error instanceof DownloadError ? error.retryable : error.kind === 'status';
    const isSpent = this.sent.get(claim.exchange) === true;
    const tries = ++claim.failedTries;
    if (mayPass && !isSpent && tries <= settings.retries) {
      summary.retries++;
      return new Postponed(Math.max(backoffMs(settings.retryDelayMs, tries), 1));
    }
    const advice =
      mayPass && isSpent ? `. A ${claim.visit.method} is not sent again unless it is marked idempotent` : '';
    return new FetchError(error.kind, afterTries(error.message, tries) + advice, code ?? error.reason, error.status);
  }
}
