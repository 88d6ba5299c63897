import { hostnameOf, hostOf } from '../../util/urls.js';
import type { ExchangeOptions } from '../downloader/downloader.js';
import { IgnoreRequest, Postponed } from '../model/errors.js';
import type { Claim } from '../model/job-state.js';
import { type DownloadRequest, toDownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import { SavedSet } from '../model/saved-set.js';
import { OffsiteFilter } from '../scheduler/offsite-filter.js';
import type { SlotLease } from '../scheduler/slot-lease.js';
import { BlockMiddleware } from './blocks.js';
import { CacheMiddleware } from './cache/middleware.js';
import { CachePolicy } from './cache/policy.js';
import { RevalidationMiddleware } from './cache/revalidation.js';
import { CookiesMiddleware } from './cookies.js';
import { CredentialsMiddleware } from './credentials.js';
import { HeadersMiddleware } from './headers.js';
import { SessionLogins } from './login/logins.js';
import { LookaheadMiddleware } from './lookahead.js';
import { type Attempt, compose, type Fetch, type MiddlewareContext, type SendOptions } from './middleware.js';
import { ProxyMiddleware } from './proxy/middleware.js';
import { RedirectChains } from './redirect/chains.js';
import { RedirectMiddleware } from './redirect/middleware.js';
import { countStartsOver, startOver } from './redirect/start-over.js';
import { RetryMiddleware } from './retry.js';
import { RobotsMiddleware } from './robots.js';
import { ARRIVAL_MIDDLEWARE, SendOnceMiddleware } from './send-once.js';
import { SharedHostsMiddleware } from './shared-hosts.js';
import { SpiderMiddleware } from './spider-middleware.js';
import { ThrottleMiddleware } from './throttle.js';

/** This process's `Downloader`, or one on other machines. */
export interface PageDownloader {
  fetch(request: DownloadRequest, options: ExchangeOptions, lease: SlotLease): Promise<StoredResponse>;
}

/** The way from a claimed request to its response, through each downloader middleware. */
export class DownloadChain {
  readonly redirects: RedirectChains;
  /** For `page.retry()`: forgets the stored page, and goes on as after a block. */
  readonly retry: (claim: Claim, response: StoredResponse, reason: string) => Promise<never>;
  private readonly fetchPage: Fetch;
  private readonly fetchFile: Fetch;
  private readonly credentials: CredentialsMiddleware;
  private readonly robots: RobotsMiddleware | undefined;
  /** Hosts that the user named, which may be at private addresses. */
  private readonly namedHosts: SavedSet;
  private readonly aborter: AbortController = new AbortController();

  constructor(
    private readonly context: MiddlewareContext,
    private readonly downloader: PageDownloader,
  ) {
    const { loaded, settings, jobState, run } = context;
    const offsite = new OffsiteFilter(loaded.spider.allowedDomains, null);
    const { hostnames } = offsite;
    const hasOwnMiddleware = loaded.spider.middleware.length > 0;
    const policy = new CachePolicy(jobState, settings, hasOwnMiddleware);
    const cookies = new CookiesMiddleware(context);
    const sendOnce = new SendOnceMiddleware(jobState, policy);
    const retries = new RetryMiddleware(context, sendOnce);
    const proxies = new ProxyMiddleware(context);
    const blocks = new BlockMiddleware(context, proxies);
    const logins = loaded.spider.isLoggedOut === undefined ? undefined : new SessionLogins(context, sendOnce);
    const isRefusal = async (claim: Claim, stored: StoredResponse): Promise<boolean> =>
      (await blocks.findReason(claim, stored)) !== undefined || (await logins?.isRefusal(claim, stored)) === true;
    const cache = new CacheMiddleware(context, policy, cookies, isRefusal);
    this.retry = async (claim, response, reason) => {
      const error = blocks.report(claim, response, reason);
      await cache.discard(claim);
      claim.failedTries = Math.max(claim.failedTries, countStartsOver(claim.request));
      const outcome = retries.retryOrGiveUp(claim, error);
      const restart = startOver(claim.request);
      if (!(outcome instanceof Postponed) || restart === undefined) throw outcome;
      await context.scheduler.sleep(outcome.ms);
      throw new IgnoreRequest(restart);
    };
    this.credentials = new CredentialsMiddleware(context, hostnames);
    this.redirects = new RedirectChains(context, cookies);
    this.namedHosts = new SavedSet(jobState.notes('named'));
    for (const hostname of hostnames) this.namedHosts.add(hostname);

    // Every request passes these, after those below. Cookies go on after the wait for the host, so they are the latest.
    const send = compose<SendOptions>(
      [
        proxies,
        new ThrottleMiddleware(context),
        context.hosts && new SharedHostsMiddleware(context, context.hosts),
        cookies,
        this.credentials,
      ],
      (request, options) => this.download(request, options),
    );
    this.robots = settings.robots ? new RobotsMiddleware(context, send) : undefined;
    // A file is kept in the file store, and follows its own redirects.
    this.fetchFile = compose<Attempt>(
      [
        new LookaheadMiddleware(context, offsite, blocks.hasOwnTest || logins !== undefined, logins),
        new HeadersMiddleware(context, cookies, this.credentials),
        this.robots,
        retries,
        blocks,
        sendOnce,
        hasOwnMiddleware ? new SpiderMiddleware(context, this.credentials) : undefined,
        ARRIVAL_MIDDLEWARE,
        new RevalidationMiddleware(policy),
      ],
      send,
    );
    this.fetchPage = compose<Attempt>(
      [run.kind === 'crawl' ? new RedirectMiddleware(context, this.redirects) : undefined, cache],
      this.fetchFile,
    );
  }

  /** One try. With no lease from the frontier, it waits for one. */
  async fetch(claim: Claim, given?: SlotLease): Promise<StoredResponse> {
    const { scheduler, bodies } = this.context;
    const { url, fileFolder } = claim.request;
    // A hold may be waiting for the page that waits for this file.
    const lease = given ?? (await scheduler.acquire(hostOf(url), fileFolder === undefined ? 'lateWaiters' : 'waiters'));
    const request = toDownloadRequest(claim);
    const attempt: Attempt = { claim, lease, reserve: bodies && ((bytes) => bodies.reserve(claim, bytes)) };
    try {
      if (fileFolder !== undefined) return await this.fetchFile(request, { claim, lease });
      lease.request = claim.request;
      return await this.fetchPage(request, attempt);
    } finally {
      lease.end();
    }
  }

  /** A start request's host may be at a private address, and its origin gets the spider's credentials. */
  addStart(url: string): void {
    this.namedHosts.add(hostnameOf(url));
    this.credentials.addStart(url);
  }

  /** Drops the downloads that are still open. Close the scheduler first, which ends the waits for a lease. */
  async close(): Promise<void> {
    this.aborter.abort();
    await this.robots?.settled();
  }

  private download(
    request: DownloadRequest,
    { lease, keepFirst, reserve, finish }: SendOptions,
  ): Promise<StoredResponse> {
    const { signal } = this.aborter;
    const named = this.namedHosts.has(hostnameOf(request.url));
    let isSent = false;
    const onSent = (): void => {
      isSent = true;
      this.context.signals.emit('requestSent');
      lease.sent();
    };
    return this.downloader
      .fetch(finish?.(request) ?? request, { named, onSent, keepFirst, signal, reserve }, lease)
      .catch((error: unknown) => {
        throw signal.aborted && !(error instanceof Postponed) ? new Postponed(0, isSent) : error;
      });
  }
}
