import { isSuccess } from '../../../document/request/statuses.js';
import { hostOf } from '../../../util/urls.js';
import { IgnoreRequest, Postponed } from '../../model/errors.js';
import type { DownloadRequest, QueuedRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import type { QueuePosition } from '../../storage/frontier.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext } from '../middleware.js';
import { NO_OUTPUT, type RedirectChains } from './chains.js';

/** Restarted chains wait in a slot of their own beside their host's. No host's name has a space. */
const SUFFIX = ' alone';
/** Ahead of any priority. */
const FIRST = -(2 ** 60);
const POLL_MS = 5;
const CALLBACK_POLL_MS = 25;

/**
 * Where a request waits in a crawl. A redirect goes before the others of its priority, while its cookie or its signed
 * URL is still good. Among restarted chains, one that has begun goes first.
 */
export function placeRequest({ url, priority = 0, redirectedFrom, restarts }: QueuedRequest): QueuePosition {
  const isFirst = redirectedFrom === undefined;
  if (restarts === undefined) return { slotKey: hostOf(url), rank: (isFirst ? 0 : -0.5) - priority };
  return { slotKey: hostOf(redirectedFrom?.[0] ?? url) + SUFFIX, rank: isFirst ? FIRST : 2 * FIRST };
}

/**
 * Skips a page that another chain has brought in. It runs restarted chains one at a time, with nothing else asked of
 * their host, as a person with one tab would. A gate that remembers the last page then sends each chain back to its own.
 */
export class RedirectMiddleware implements DownloaderMiddleware {
  /** What ends each hold: on a slot of restarts while one of its requests runs, and on its host while it has any. */
  private readonly holds: Map<string, () => void> = new Map();
  /** The fingerprints of the redirects' targets that are on their way to a callback. */
  private readonly unjudged: Set<string> = new Set();

  constructor(
    private readonly context: MiddlewareContext,
    private readonly chains: RedirectChains,
  ) {
    for (const key of context.jobState.slotKeys()) if (key.endsWith(SUFFIX)) this.hold(key.slice(0, -SUFFIX.length));
    context.signals.on('committing', ({ slotKey, request, fingerprint }) => {
      if (request.hop !== undefined && request.hop.looksOnly !== true) this.unjudged.delete(fingerprint);
      if (slotKey.endsWith(SUFFIX)) this.endRestart(slotKey);
    });
  }

  fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { fingerprint, request: queued } = attempt.claim;
    if (queued.restarts !== undefined) return this.fetchAlone(request, attempt, next);
    if (queued.hop?.looksOnly === true) return this.look(request, attempt, next);
    if (queued.hop !== undefined) this.unjudged.add(fingerprint);
    return this.fetchUnlessLanded(request, attempt, next);
  }

  /** A chain is merged with another only once the callback has taken their page, since it may call `page.retry()`. */
  private async look(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const response = await this.fetchUnlessLanded(request, attempt, next);
    if (isSuccess(response.status) && this.unjudged.has(attempt.claim.fingerprint))
      throw new Postponed(CALLBACK_POLL_MS);
    return response;
  }

  private fetchUnlessLanded(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    if (this.chains.hasLanded(attempt.claim.request)) return Promise.reject(new IgnoreRequest(NO_OUTPUT));
    attempt.claim.askedAt = Date.now();
    return next(request, attempt);
  }

  private async fetchAlone(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { slotKey } = attempt.claim;
    const host = slotKey.slice(0, -SUFFIX.length);
    this.hold(slotKey);
    this.hold(host);
    attempt.lease.end();
    while (this.context.scheduler.countInFlight(host) > 0) await this.wait(0);
    for (;;) {
      try {
        return await this.fetchUnlessLanded(request, attempt, next);
      } catch (error) {
        // Its slot is held, so it waits here.
        if (!(error instanceof Postponed)) throw error;
        await this.wait(error.ms);
      }
    }
  }

  private hold(slotKey: string): void {
    if (!this.holds.has(slotKey)) this.holds.set(slotKey, this.context.scheduler.hold(slotKey));
  }

  private endRestart(slotKey: string): void {
    const isLast = this.context.jobState.peek(slotKey) === undefined;
    for (const held of isLast ? [slotKey, slotKey.slice(0, -SUFFIX.length)] : [slotKey]) {
      this.holds.get(held)?.();
      this.holds.delete(held);
    }
  }

  private async wait(ms: number): Promise<void> {
    await this.context.scheduler.sleep(Math.max(ms, POLL_MS));
    if (this.context.scheduler.isClosed) throw new Postponed();
  }
}
