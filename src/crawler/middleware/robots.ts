import { isSuccess } from '../../document/request/statuses.js';
import { RecentMap } from '../../util/recent-map.js';
import { hostOf, originOf, splitUserInfo } from '../../util/urls.js';
import { DownloadError } from '../downloader/faults.js';
import { FetchError, Postponed } from '../model/errors.js';
import type { KeyValueState } from '../model/job-state.js';
import type { DownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext, SendOptions } from './middleware.js';
import { readLocation } from './redirect/redirects.js';
import { afterTries, backoffMs } from './retry.js';
import { parseRobots, ROBOTS_MAX_BYTES } from '../../document/robots/robots.js';

/** RFC 9309, 2.4. */
const LIFETIME_MS = 24 * 60 * 60 * 1000;
/** How long a host stays given up, or an expired copy stays in use, before robots.txt is asked for again. */
const UNREACHABLE_LIFETIME_MS = 10 * 60 * 1000;
/** RFC 9309, 2.3.1.2, asks for at least five. */
const MAX_REDIRECTS = 10;
/** The others are read again from the job state. */
const ORIGINS_IN_MEMORY = 1024;
const NOTABLE_DELAY_MS = 5000;

/** A robots.txt in Base64, or why there is none to be had. */
type RobotsFile =
  { readonly file: string } | { readonly kind: FetchError['kind']; readonly reason: string; readonly message: string };
type SavedRules = RobotsFile & { readonly expiresAt: number };

interface Rules {
  readonly saved: SavedRules;
  readonly robots: ReturnType<typeof parseRobots> | undefined;
}

/** Fetches, keeps and applies each origin's robots.txt, by RFC 9309. */
export class RobotsMiddleware implements DownloaderMiddleware {
  private readonly saved: KeyValueState<SavedRules>;
  private readonly parsed: RecentMap<Rules> = new RecentMap(ORIGINS_IN_MEMORY);
  private readonly loading: Map<string, Promise<void>> = new Map();
  private readonly startedAt: number;

  constructor(
    private readonly context: MiddlewareContext,
    private readonly send: Fetch<SendOptions>,
  ) {
    this.saved = context.jobState.notes('robots');
    this.startedAt = context.clock.now();
  }

  /** Throws a `FetchError` if the URL may not be fetched, and `Postponed` while that is being found out. */
  fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { url } = request;
    const origin = originOf(url);
    const shared = this.findRules(origin);
    const failureKey = this.nameFailure(request);
    const isOwn = failureKey !== origin && (shared === undefined || 'kind' in shared.saved);
    const rules = isOwn ? this.findRules(failureKey) : shared;
    if (rules === undefined || this.hasExpired(rules.saved)) {
      if (!this.loading.has(origin)) this.loading.set(origin, this.load(origin, request, rules?.saved));
      throw new Postponed();
    }
    const { saved, robots } = rules;
    if ('kind' in saved) throw new FetchError(saved.kind, saved.message, saved.reason);
    if (robots?.allows(url, this.context.settings.userAgent) === false)
      throw new FetchError('robots', 'robots.txt disallows it', 'disallowed');
    return next(request.render?.actions === undefined ? request : { ...request, robots: saved.file }, attempt);
  }

  async settled(): Promise<void> {
    await Promise.all(this.loading.values());
  }

  /** A request's own proxy may be why there is no robots.txt, and that must not cost the others their host. */
  private nameFailure({ url, proxy }: DownloadRequest): string {
    if (proxy === undefined) return originOf(url);
    return `${originOf(url)} ${this.context.jobState.fingerprints.ofRepeatedSecret(String(proxy))}`;
  }

  /** A resume gives another chance to a host that was given up. */
  private hasExpired(saved: SavedRules): boolean {
    const { expiresAt } = saved;
    return (
      expiresAt <= this.context.clock.now() || ('kind' in saved && expiresAt - UNREACHABLE_LIFETIME_MS < this.startedAt)
    );
  }

  private findRules(origin: string): Rules | undefined {
    const known = this.parsed.get(origin);
    if (known !== undefined) return known;
    const saved = this.saved.get(origin);
    return saved && this.remember(origin, saved);
  }

  private remember(origin: string, saved: SavedRules): Rules {
    const robots = 'file' in saved && saved.file !== '' ? parseRobots(Buffer.from(saved.file, 'base64')) : undefined;
    const rules = { saved, robots };
    this.parsed.set(origin, rules);
    return rules;
  }

  private async load(origin: string, page: DownloadRequest, old: SavedRules | undefined): Promise<void> {
    const { scheduler, settings, clock, signals } = this.context;
    const slotKey = hostOf(page.url);
    const release = scheduler.hold(slotKey);
    try {
      const fetched = await this.fetchWithRetries(new URL('/robots.txt', page.url).href, page);
      const kept = 'kind' in fetched && old !== undefined && 'file' in old ? old : fetched;
      const saved = { ...kept, expiresAt: clock.now() + ('file' in fetched ? LIFETIME_MS : UNREACHABLE_LIFETIME_MS) };
      const key = 'kind' in saved ? this.nameFailure(page) : origin;
      this.saved.set(key, saved);
      const delayMs = this.remember(key, saved).robots?.crawlDelayMs(settings.userAgent) ?? 0;
      // A host's http and https sides share a slot, and one that names no delay must not undo the other's.
      if (delayMs > 0 || old !== undefined) scheduler.setCrawlDelay(slotKey, delayMs);
      if (delayMs >= Math.max(NOTABLE_DELAY_MS, settings.delayMs + 1))
        signals.emit('note', `${slotKey} asks for ${delayMs / 1000} s between requests, in its robots.txt.`);
    } catch (error) {
      if (!(error instanceof Postponed)) signals.emit('fault', error);
    } finally {
      this.loading.delete(origin);
      release();
    }
  }

  private async fetchWithRetries(url: string, page: DownloadRequest): Promise<RobotsFile> {
    const { scheduler, settings } = this.context;
    for (let tries = 1; ; tries++) {
      const isLast = tries > settings.retries;
      let problem: string;
      try {
        const { status, body } = (await this.fetchThroughRedirects(url, page)) ?? {
          status: 404,
          body: Buffer.alloc(0),
        };
        if (isSuccess(status)) return { file: Buffer.from(body).toString('base64') };
        // Any 4xx allows everything, but one that says "later" is given its chances first.
        if (status < 500 && (isLast || (status !== 429 && status !== 408))) return { file: '' };
        problem = `HTTP ${status}`;
      } catch (error) {
        if (!(error instanceof DownloadError)) throw error;
        const { code, message } = error.fault;
        if (code === 'blocked') return { kind: 'blocked', reason: 'private address', message };
        if (!error.retryable) return unreachable(url, message, code);
        if (isLast) return unreachable(url, afterTries(message, tries), code);
        problem = message;
      }
      if (isLast) return unreachable(url, afterTries(problem, tries), problem);
      await scheduler.sleep(backoffMs(settings.retryDelayMs, tries));
    }
  }

  /** Gives nothing if the redirects lead nowhere that may be asked, which counts as having no robots.txt. */
  private async fetchThroughRedirects(first: string, { proxy }: DownloadRequest): Promise<StoredResponse | undefined> {
    for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      try {
        const request = { url, method: 'GET', headers: {}, body: null, proxy };
        const lease = await this.context.scheduler.acquire(hostOf(url));
        const response = await this.send(request, { lease, keepFirst: ROBOTS_MAX_BYTES + 1 });
        const location = readLocation(response);
        if (location === undefined) return response;
        url = location.href;
      } catch (error) {
        const isDeadEnd =
          error instanceof DownloadError
            ? redirects > 0 && error.fault.code === 'blocked'
            : error instanceof FetchError;
        if (isDeadEnd) return undefined;
        throw error;
      }
    }
    return undefined;
  }
}

function unreachable(url: string, problem: string, cause: string): RobotsFile {
  const message = `its host was given up, because ${splitUserInfo(url)[1]} could not be had: ${problem}`;
  return { kind: 'download', reason: `robots.txt unreachable: ${cause}`, message };
}
