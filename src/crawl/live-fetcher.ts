import { DownloadError, faultOf } from '../download/faults.js';
import { UsageError } from '../model/errors.js';
import { RecentMap } from '../model/recent-map.js';
import type { HttpRequest } from '../model/request.js';
import type { Cache, Claim, Notes } from '../model/seams.js';
import { isTransient } from '../model/statuses.js';
import { FetchError, isIdempotent, type Snapshot } from '../model/visit.js';
import type { LoadedSpider } from '../runner/project.js';
import { packedBodyOf } from '../store/packed-snapshot.js';
import { firstStored } from '../store/page-cache.js';
import { throughMiddleware } from './middleware.js';
import { afterTries, backoffMs } from './retries.js';
import { conditionsFor, confirmed } from './revalidation.js';
import { type RobotsParts, RobotsPolicy } from './robots-policy.js';
import { Trickle } from './trickle.js';
import { Postponed, type Turn } from './turn.js';
import type { Watch } from './visitor.js';
import { Wire, type WireParts } from './wire.js';

/** A new URL is looked for in each earlier crawl, so a store of many crawls must not slow every request. */
const CRAWLS_TO_REVALIDATE = 16;
/** With no cache, these stand in for it, so that the page to which many URLs redirect is not fetched for each. */
const RECENT_HOPS = 8;
const LARGEST_RECENT_HOP = 2 * 1024 * 1024;

export interface LiveParts extends WireParts, Omit<RobotsParts, 'wire'> {
  readonly loaded: LoadedSpider;
  readonly cache: Cache;
  readonly run: number;
  /** The spider's earlier crawls, the newest first. */
  readonly earlierRuns: readonly number[];
  readonly watch: Watch;
  /** Told as soon as a visit has its body, before that is stored. */
  readonly onBody?: (claim: Claim, bytes: number) => void;
}

/** A crawl's fetcher. It downloads an exchange once in a run however many callbacks want it, and keeps the response. */
export class LiveFetcher {
  readonly wire: Wire;
  private readonly robots: RobotsPolicy | undefined;
  private readonly underWay: Map<string, Promise<Snapshot>> = new Map();
  /** Exchanges that must not be made twice, from just before they are sent. */
  private readonly sent: Notes<boolean>;
  private readonly earlierRuns: readonly number[];
  private readonly recentHops: RecentMap<Snapshot> = new RecentMap(RECENT_HOPS);
  private readonly trickle: Trickle = new Trickle();

  constructor(private readonly parts: LiveParts) {
    const { cache, robots } = parts.settings;
    this.wire = new Wire(parts);
    this.robots = robots ? new RobotsPolicy({ ...parts, wire: this.wire }) : undefined;
    this.sent = parts.ledger.notes('sent');
    this.earlierRuns = parts.earlierRuns.slice(
      0,
      { off: 0, revalidate: CRAWLS_TO_REVALIDATE, prefer: Infinity }[cache],
    );
  }

  async fetch(claim: Claim, turn: Turn): Promise<Snapshot> {
    const shared = this.underWay.get(claim.exchange);
    if (shared !== undefined) {
      turn.end();
      return shared.catch((error: unknown) => {
        // The tries of all the visits that share an exchange count together.
        if (error instanceof Postponed && error.ms > 0) claim.failedTries++;
        throw error;
      });
    }
    const snapshot = this.obtain(claim, turn);
    this.underWay.set(claim.exchange, snapshot);
    try {
      return await snapshot;
    } finally {
      this.underWay.delete(claim.exchange);
    }
  }

  /** Drops the exchanges that are still open. Close the scheduler first, which ends the waits for a turn. */
  async close(): Promise<void> {
    this.wire.abort();
    await this.robots?.settled();
  }

  private async obtain(claim: Claim, turn: Turn): Promise<Snapshot> {
    const { cache, run, settings, summary } = this.parts;
    const own = this.recentHops.get(claim.exchange) ?? (await cache.get(run, claim.exchange));
    if (own !== undefined) return this.weighed(claim, own);
    const mayReuse = this.earlierRuns.length > 0 && isIdempotent(claim.visit);
    const earlier = mayReuse ? await firstStored(cache, this.earlierRuns, claim.exchange) : undefined;
    let snapshot: Snapshot;
    if (earlier !== undefined && settings.cache === 'prefer') {
      snapshot = { ...earlier, url: claim.visit.url };
      this.wire.replayCookies(snapshot);
      summary.reused++;
    } else snapshot = await this.download(claim, turn, earlier);
    this.weighed(claim, snapshot);
    turn.end();
    if (settings.cache !== 'off') await cache.put(run, claim.exchange, snapshot);
    else if (claim.visit.hop !== undefined && snapshot.body.length <= LARGEST_RECENT_HOP)
      this.recentHops.set(claim.exchange, snapshot);
    await this.trickle.wait();
    return snapshot;
  }

  private weighed(claim: Claim, snapshot: Snapshot): Snapshot {
    this.parts.onBody?.(claim, (packedBodyOf(snapshot)?.bytes ?? snapshot.body).length);
    return snapshot;
  }

  private async download(claim: Claim, turn: Turn, earlier: Snapshot | undefined): Promise<Snapshot> {
    const { method, headers, body } = claim.visit;
    const url = claim.address ?? claim.visit.url;
    this.robots?.check(url);
    const conditions = earlier && conditionsFor(claim.visit, earlier);
    const send = async (request: HttpRequest): Promise<Snapshot> => {
      const isConditional = earlier !== undefined && conditions !== undefined;
      if (!isConditional) return this.send(claim, turn, request);
      const snapshot = await this.send(claim, turn, { ...request, headers: { ...request.headers, ...conditions } });
      if (snapshot.status !== 304) return snapshot;
      this.parts.summary.reused++;
      return confirmed(earlier, snapshot);
    };
    try {
      const snapshot = await send({ url, method, headers, body });
      if (isTransient(snapshot.status)) throw FetchError.ofStatus(snapshot.status);
      // On the last try the page is taken as it is, with a notice.
      const mayRetry = isIdempotent(claim.visit) && claim.failedTries < this.parts.settings.retries;
      if (mayRetry && snapshot.rendering?.setback !== undefined) throw faultOf('sub-request', 'a sub-request failed');
      return claim.address === undefined ? snapshot : { ...snapshot, url: claim.visit.url };
    } catch (error) {
      throw error instanceof FetchError ? this.retryOrGiveUp(claim, error) : error;
    }
  }

  private async send(claim: Claim, turn: Turn, request: HttpRequest): Promise<Snapshot> {
    const { wire } = this;
    const { loaded, watch } = this.parts;
    const { render } = claim.visit;
    const isUnsafe = !isIdempotent(claim.visit);
    if (isUnsafe) await this.recordSending(claim);
    let mayHaveBeenSent = false;
    const exchange = (changed: HttpRequest): Promise<Snapshot> =>
      wire.exchange({ ...changed, render }, turn).then(
        (snapshot) => ((mayHaveBeenSent = true), snapshot),
        (error: unknown) => {
          const isHeldBack = error instanceof Postponed ? !error.mayBeSent : error instanceof UsageError;
          mayHaveBeenSent ||= error instanceof DownloadError ? error.fault.sent : !isHeldBack;
          throw error;
        },
      );
    try {
      if (loaded.spider.middleware.length === 0)
        return await (isUnsafe || render !== undefined ? exchange(request) : wire.exchange(request, turn));
      // A turn that is held while waiting may be the one that the others need.
      return await watch(
        claim,
        () => throughMiddleware(loaded, request, exchange),
        () => turn.end(),
      );
    } finally {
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
