import { BloomFilter } from '../../../util/bloom-filter.js';
import { RecentMap } from '../../../util/recent-map.js';
import { nameReader } from '../../model/dedupe-key.js';
import { IgnoreRequest, Postponed } from '../../model/errors.js';
import type { Claim } from '../../model/job-state.js';
import { type DownloadRequest, isIdempotent, isSpidersOwn, type QueuedRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import { packedBodyOf } from '../../storage/packed-response.js';
import type { CookiesMiddleware } from '../cookies.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext } from '../middleware.js';
import { askAgain } from '../redirect/duplicates.js';
import { EarlierCrawls, type EarlierPage } from './earlier-crawls.js';
import type { Answer, CachePolicy } from './policy.js';
import { applyConfirmation } from './revalidation.js';

/** With no cache, these stand in for it, so that the page to which many URLs redirect is not fetched for each. */
const RECENT_TARGETS = 8;
const LARGEST_RECENT_TARGET = 2 * 1024 * 1024;
/** A larger body is stored before its callback runs, while it still counts against the memory for bodies. */
const LARGEST_WRITTEN_BEHIND = 512 * 1024;

/**
 * Lets waiters go one in each turn of the event loop. Pages leave the cache's transaction together, and were their
 * callbacks run back to back, finished downloads would wait unread with their hosts idle.
 */
class YieldQueue {
  private readonly waiters: (() => void)[] = [];

  wait(): Promise<void> {
    return new Promise((resolve) => {
      if (this.waiters.push(resolve) === 1) setImmediate(() => this.release());
    });
  }

  private release(): void {
    this.waiters.shift()?.();
    if (this.waiters.length > 0) setImmediate(() => this.release());
  }
}

/** `stored` resolves once the cache has the page. */
type Obtained = Answer & { readonly stored?: Promise<void> };

/** Keeps each response, and gives it to each request that may share it: in this run, or in a later crawl. */
export class CacheMiddleware implements DownloaderMiddleware {
  /** A reparse has none. It downloads only what its crawl lacks, and that once. */
  private readonly earlier: EarlierCrawls | undefined;
  private readonly underWay: Map<string, { answer: Promise<Answer> | undefined }> = new Map();
  /** A request that comes meanwhile must not be given the page that is about to be forgotten. */
  private readonly discarding: Map<string, Promise<unknown>> = new Map();
  private readonly recentTargets: RecentMap<Answer> = new RecentMap(RECENT_TARGETS);
  /** Their callbacks have turned down a page, so no earlier crawl's copy will do. */
  private readonly retried: WeakSet<Claim> = new WeakSet();
  private readonly yieldQueue: YieldQueue = new YieldQueue();
  /** Spares most requests a look at the cache. A resumed run has none. */
  private readonly storedHere: BloomFilter | undefined;

  /** `isRefusal` tells the blocks and login pages that an earlier crawl has stored as if they were pages. */
  constructor(
    private readonly context: MiddlewareContext,
    private readonly policy: CachePolicy,
    private readonly cookies: CookiesMiddleware,
    private readonly isRefusal: (claim: Claim, stored: StoredResponse) => Promise<boolean>,
  ) {
    const { store, run, settings } = context;
    this.earlier = run.kind === 'crawl' ? new EarlierCrawls(store, run, settings.cache) : undefined;
    this.storedHere = context.isNewRun === true ? new BloomFilter() : undefined;
  }

  async fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { settings, jobState } = this.context;
    const { claim } = attempt;
    // Stored answers go to the callbacks that had them, in whichever order those come now.
    const recorded = settings.cache === 'prefer' ? this.earlier?.wasAskedAgain(claim) : undefined;
    if (recorded === true) throw new IgnoreRequest(askAgain(claim.request));
    while (this.discarding.has(claim.fingerprint)) await this.discarding.get(claim.fingerprint);
    const shared = this.underWay.get(claim.fingerprint)?.answer;
    const answer = await (shared === undefined ? this.lead(request, attempt, next) : this.join(shared, attempt));
    const mayAskAgain =
      this.earlier !== undefined && recorded === undefined && jobState.fingerprints.rules !== undefined;
    if (mayAskAgain && !this.policy.mayShare(answer, claim.request, () => this.cookies.describe(claim.request)))
      throw new IgnoreRequest(askAgain(claim.request));
    return answer.response;
  }

  /** Forgets the response that a claim was given, so that its next try downloads. */
  async discard(claim: Claim): Promise<void> {
    const { fingerprint } = claim;
    const discarded = this.forgetUnlessShared(claim);
    const ended = discarded.catch(() => {});
    this.discarding.set(fingerprint, ended);
    await ended;
    if (this.discarding.get(fingerprint) === ended) this.discarding.delete(fingerprint);
    return discarded;
  }

  private async forgetUnlessShared(claim: Claim): Promise<void> {
    const { store, run, jobState } = this.context;
    // The page, and the other requests for it, may still be on their way to the disk.
    await jobState.written();
    // A reparse must find the page that another callback, or a start request with other data, has had.
    if (store.historyOf(run).hasOtherReader(claim.fingerprint, nameReader(claim.request))) {
      if (isIdempotent(claim.request)) throw new IgnoreRequest(askAgain(claim.request));
      return;
    }
    this.retried.add(claim);
    await store.cache.forget(run.id, claim.fingerprint);
  }

  private lead(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<Answer> {
    const { fingerprint } = attempt.claim;
    const answer = this.obtain(request, attempt, next);
    const entry: { answer: Promise<Answer> | undefined } = { answer };
    const forget = (): void => {
      // A map's outgrown tables keep their entries until a full collection, and this would keep the page.
      entry.answer = undefined;
      this.underWay.delete(fingerprint);
    };
    this.underWay.set(fingerprint, entry);
    answer.then(({ stored }) => stored).then(forget, forget);
    return answer;
  }

  private join(shared: Promise<Answer>, { claim, lease }: Attempt): Promise<Answer> {
    lease.end();
    return shared.catch((error: unknown) => {
      // The tries of all the requests that share a download count together.
      if (error instanceof Postponed && error.ms > 0) claim.failedTries++;
      throw error;
    });
  }

  private async obtain(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<Obtained> {
    const { store, run, settings } = this.context;
    const { claim, lease, reserve } = attempt;
    const recent = this.recentTargets.get(claim.fingerprint);
    if (recent !== undefined && !this.retried.has(claim)) return this.hold(claim, recent);
    const mayBeStored = this.storedHere?.mayHave(claim.fingerprint) ?? true;
    const own = mayBeStored ? await store.cache.get(run.id, claim.fingerprint, reserve) : undefined;
    if (own !== undefined) return this.hold(claim, { response: own, request: own.request });
    const earlier =
      this.earlier?.isEmpty === false && isIdempotent(claim.request) && !this.retried.has(claim)
        ? await this.earlier.find(
            claim,
            (page) => this.fits(page, claim.request) && this.isRefusal(claim, page.stored).then((is) => !is),
            reserve,
          )
        : undefined;
    const answer =
      earlier !== undefined && settings.cache === 'prefer'
        ? this.reuse(claim.request, earlier)
        : await this.download(request, { claim, lease, reserve, earlier }, next);
    this.hold(claim, answer);
    lease.end();
    if (settings.cache !== 'off') return this.store(claim, answer);
    if (!isSpidersOwn(claim.request) && answer.response.body.length <= LARGEST_RECENT_TARGET)
      this.recentTargets.set(claim.fingerprint, answer);
    return answer;
  }

  /** Most pages go on to their callbacks at once. Their commits are not saved before they are. */
  private async store({ fingerprint, request }: Claim, answer: Answer): Promise<Obtained> {
    const { store, run, jobState } = this.context;
    const { response } = answer;
    this.storedHere?.add(fingerprint);
    // A resume reads the page from the cache. It must have a login's cookie too, and number the credentials as now.
    const needed = jobState.fingerprints.digestCredentials(request) ? jobState.written() : this.cookies.saving;
    const { length } = packedBodyOf(response) ?? response.body;
    if (needed === undefined && isIdempotent(request) && length <= LARGEST_WRITTEN_BEHIND) {
      // The callback may change `page.body` while another thread packs it.
      const stored = store.putCopy(run.id, fingerprint, response, answer.request);
      jobState.saveAfter(stored);
      return { response, request: answer.request, stored };
    }
    await needed;
    await store.cache.put(run.id, fingerprint, response, answer.request);
    await this.yieldQueue.wait();
    return answer;
  }

  private fits({ stored, hasSameArgs }: EarlierPage, request: QueuedRequest): boolean {
    if (!this.policy.hasSameHeaders(stored, request, hasSameArgs)) return false;
    const isPreferred = this.context.settings.cache === 'prefer';
    return !isPreferred || this.policy.mayPrefer(stored, hasSameArgs, () => this.cookies.describe(request));
  }

  private reuse(request: QueuedRequest, { stored }: EarlierPage): Answer {
    const response = { ...stored, url: request.url };
    this.cookies.keepStored(response, request.session);
    this.context.signals.emit('responseReused');
    const writes = this.policy.writes || undefined;
    return { response, request: stored.request && { ...stored.request, reader: nameReader(request), writes } };
  }

  private async download(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<Answer> {
    const { request: queued, address } = attempt.claim;
    const { writes } = this.policy;
    let response = await next(request, attempt);
    if (response.status === 304 && attempt.earlier !== undefined && attempt.isConfirmed === true) {
      this.context.signals.emit('responseReused');
      response = applyConfirmation(attempt.earlier.stored, response);
    }
    if (address !== undefined) response = { ...response, url: queued.url };
    const { sent = { request: queued, cookies: '', writes } } = attempt;
    return { response, request: this.policy.buildRecord(queued, response, sent) };
  }

  /** Counts a body as soon as a request has it, before it is stored. */
  private hold(claim: Claim, answer: Answer): Answer {
    this.context.bodies?.hold(claim, (packedBodyOf(answer.response)?.bytes ?? answer.response.body).length);
    return answer;
  }
}
