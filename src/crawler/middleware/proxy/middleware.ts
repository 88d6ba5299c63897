import { WeirError } from '../../../util/errors.js';
import { RecentMap } from '../../../util/recent-map.js';
import { hostOf } from '../../../util/urls.js';
import { DownloadError } from '../../downloader/faults.js';
import { Postponed } from '../../model/errors.js';
import { digestOf } from '../../model/fingerprint.js';
import type { Claim, KeyValueState } from '../../model/job-state.js';
import { type DownloadRequest, isIdempotent } from '../../model/queued-request.js';
import { headerOf, type StoredResponse } from '../../model/response.js';
import { findResponseBlock } from '../../spider/response-block.js';
import type { DownloaderMiddleware, Fetch, MiddlewareContext, SendOptions } from '../middleware.js';
import { type PooledProxy, ProxyPool } from './pool.js';

const POOLS_REMEMBERED = 256;
const POLL_MS = 50;
/** Once each proxy has failed this many times more than `retries`, the pool is given up. */
const EXTRA_FAILURES = 3;
/** These may be the proxy's doing or the site's. */
const DOUBTFUL_FAULTS: ReadonlySet<string> = new Set([
  'cut-short',
  'protocol',
  'proxy',
  'proxy-refused',
  'reset',
  'timeout',
  'tls',
]);

interface ProxyList {
  readonly pool: ProxyPool;
  /** Keyed digests, which stand for the proxies in the store. */
  readonly ids: readonly string[];
}

/** One request's tries. */
interface Tries {
  readonly failed: Set<PooledProxy>;
  last?: { readonly pool: ProxyPool; readonly proxy: PooledProxy; readonly host: string };
}

/** What a proxy answers for a plain HTTP request when it can't reach the site, or its plan is used up. Through a tunnel, only the site answers. */
function isGatewayError({ url }: DownloadRequest, response: StoredResponse): boolean {
  if (![402, 502, 503, 504].includes(response.status) || !url.startsWith('http:')) return false;
  return headerOf(response, 'retry-after') === undefined && findResponseBlock(response) === undefined;
}

/** Chooses a proxy for each request that has a list of them, and goes on to another if one fails. */
export class ProxyMiddleware implements DownloaderMiddleware<SendOptions> {
  private readonly shared: ProxyList | undefined;
  private readonly ownLists: RecentMap<ProxyList> = new RecentMap(POOLS_REMEMBERED);
  /** The id of each session's proxy. */
  private readonly pinned: KeyValueState<string>;
  private readonly tries: WeakMap<Claim, Tries> = new WeakMap();
  private sessions: number = 0;

  constructor(private readonly context: MiddlewareContext) {
    const { proxy } = context.settings;
    this.shared = typeof proxy === 'string' ? undefined : this.createList(proxy);
    this.pinned = context.jobState.notes('proxies');
  }

  fetch(request: DownloadRequest, options: SendOptions, next: Fetch<SendOptions>): Promise<StoredResponse> {
    const list = this.findList(request);
    return list === undefined ? next(request, options) : this.fetchThrough(list, request, options, next);
  }

  /** The host has blocked the claim's last try, so its requests go through the other proxies for a while. */
  noteBlocked(claim: Claim): void {
    const last = this.tries.get(claim)?.last;
    last?.pool.blocked(last.proxy, last.host);
  }

  private findList({ proxy }: DownloadRequest): ProxyList | undefined {
    if (proxy === undefined) return this.shared;
    if (typeof proxy === 'string') return undefined;
    const key = proxy.join(' ');
    const list = this.ownLists.get(key) ?? this.createList(proxy);
    this.ownLists.set(key, list);
    return list;
  }

  private createList(urls: readonly string[]): ProxyList {
    const { clock, settings, jobState } = this.context;
    return {
      pool: new ProxyPool(urls.length, clock, settings.retryDelayMs),
      ids: urls.map((url) => jobState.fingerprints.ofRepeatedSecret(url)),
    };
  }

  private async fetchThrough(
    list: ProxyList,
    request: DownloadRequest,
    options: SendOptions,
    next: Fetch<SendOptions>,
  ): Promise<StoredResponse> {
    const { pool } = list;
    const { claim } = options;
    const tries = (claim && this.tries.get(claim)) ?? { failed: new Set<PooledProxy>() };
    if (claim !== undefined) this.tries.set(claim, tries);
    const isUnsafe = !isIdempotent(claim?.request ?? request);
    const timeoutMs = request.timeoutMs ?? this.context.settings.timeoutMs;
    for (;;) {
      const proxy = await this.waitForProxy(list, request, options, tries, isUnsafe);
      const { failures, hasWorked } = proxy;
      tries.last = { pool, proxy, host: hostOf(request.url) };
      /** A try is not the request's to pay for if the proxy was in doubt already, and another is not. */
      const failInDoubt = (maySend: boolean, wastedMs?: number): boolean => {
        pool.failed(proxy, failures, undefined, wastedMs);
        tries.failed.add(proxy);
        const hasOther = pool.proxies.some((other) => other.failures === 0 && !tries.failed.has(other));
        return maySend && hasOther && (!hasWorked || failures > 0);
      };
      try {
        const response = await next({ ...request, proxyIndex: proxy.index }, options);
        // Sites limit each address's rate, so the retry goes through another.
        if (response.status === 429) tries.failed.add(proxy);
        if (!isGatewayError(request, response)) this.noteSuccess(list, proxy, request);
        // A site says 503 far more often than a proxy that has worked.
        else if (response.status === 503 && hasWorked) pool.release(proxy);
        else if (failInDoubt(!isUnsafe)) continue;
        return response;
      } catch (error) {
        const fault = error instanceof DownloadError ? error.fault : undefined;
        if (fault?.isProxyDown === true) this.rest(pool, proxy, failures, fault.message);
        else if (fault === undefined || !DOUBTFUL_FAULTS.has(fault.code) || fault.isFinal === true) {
          pool.release(proxy);
          throw error;
        } else if (!failInDoubt(!isUnsafe || !fault.sent, fault.code === 'timeout' ? timeoutMs : 0)) throw error;
      }
    }
  }

  private async waitForProxy(
    list: ProxyList,
    request: DownloadRequest,
    { lease }: SendOptions,
    { failed: tried }: Tries,
    isUnsafe: boolean,
  ): Promise<PooledProxy> {
    const { scheduler, settings } = this.context;
    const { pool } = list;
    for (;;) {
      const needs = { host: hostOf(request.url), first: this.findPinned(list, request), tried, isUnsafe };
      const proxy = pool.choose(needs, request.timeoutMs ?? settings.timeoutMs);
      if (proxy !== undefined) return proxy;
      if (pool.proxies.every(({ failures }) => failures >= settings.retries + EXTRA_FAILURES)) throw this.giveUp(list);
      lease.end();
      await scheduler.sleep(POLL_MS);
      if (scheduler.isClosed) throw new Postponed();
    }
  }

  /** With the setting's proxies down, each page would fail in turn. A stop keeps them all for a resume. */
  private giveUp(list: ProxyList): Error {
    const message = `No proxy works: ${list.pool.proxies[0].downBecause}`;
    if (list !== this.shared) return new DownloadError({ code: 'proxy-refused', message, sent: false, head: null });
    this.context.signals.emit('fault', new WeirError(`${message}. Nothing was sent without one.`));
    return new Postponed();
  }

  /** New sessions take turns too. */
  private findPinned({ ids }: ProxyList, { session }: DownloadRequest): number | undefined {
    if (session === undefined) return undefined;
    const key = digestOf(session);
    const known = ids.indexOf(this.pinned.get(key) ?? '');
    if (known !== -1) return known;
    const index = this.sessions++ % ids.length;
    this.pinned.set(key, ids[index]);
    return index;
  }

  /** A session moves only to a proxy that has worked for it, so a site that is down moves none. */
  private noteSuccess({ pool, ids }: ProxyList, proxy: PooledProxy, { session }: DownloadRequest): void {
    pool.worked(proxy);
    const key = session === undefined ? undefined : digestOf(session);
    if (key !== undefined && this.pinned.get(key) !== ids[proxy.index]) this.pinned.set(key, ids[proxy.index]);
  }

  private rest(pool: ProxyPool, proxy: PooledProxy, failuresBefore: number, cause: string): void {
    if (proxy.downBecause === undefined) this.context.signals.emit('note', `A proxy is resting: ${cause}.`);
    pool.failed(proxy, failuresBefore, cause);
  }
}
